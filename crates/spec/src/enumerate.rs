//! Lists every input that a description allows, once each, smallest first.
//!
//! An input is a sequence of choices. Each is a *rank*: the index of a value among those that the
//! constraints still allow, simplest first. An input's *cost* is the sum of the ranks of its sizes
//! and of its choices with many options. Each pass yields the inputs whose cost lies in one *band*,
//! and the bands rise. So one huge range cannot keep the other values from changing.

use crate::language::error::SpecError;
use crate::language::model::VarId;
use crate::language::pattern::PartialText;
use crate::solve::{Chooser, Solver, Stuck, implied};
use crate::spec::Spec;
use crate::{letters, repair};

/// A choice with at most this many options adds nothing to the cost, unless it is a size.
const NARROW: i128 = 10;

/// One step of an enumeration. Steps are short, so that the caller can stop between any two.
pub enum Step {
    Input(Vec<u8>),
    /// This step found no new input: its choices broke a constraint, or an earlier pass had them.
    Nothing,
    Finished,
}

/// The state of going through all inputs.
pub struct Enumeration {
    spec: Spec,
    /// The choices of the next input. Those beyond the end are all of rank 0.
    choices: Vec<Decision>,
    /// The least and the greatest cost of the inputs that this pass yields.
    band: (i128, i128),
    /// Whether this pass has left out an input as too costly.
    cut_short: bool,
    finished: bool,
}

/// One choice: which of its options is taken, and whether that rank counts towards the cost.
#[derive(Clone, Copy)]
struct Decision {
    rank: i128,
    options: i128,
    costly: bool,
}

impl Spec {
    /// Every legal input, once each, smallest first.
    pub fn enumerate(&self) -> Enumeration {
        Enumeration {
            spec: self.clone(),
            choices: Vec::new(),
            band: (0, 0),
            cut_short: false,
            finished: false,
        }
    }
}

impl Enumeration {
    pub fn step(&mut self) -> Result<Step, SpecError> {
        if self.finished {
            return Ok(Step::Finished);
        }
        let mut solver = Solver::new(&self.spec.system);
        let mut replay = RecordedChoices {
            choices: &mut self.choices,
            next: 0,
        };
        let step = match solver.fill(&mut replay) {
            Err(Stuck::Fatal(error)) => return Err(self.spec.source.placed(error)),
            Ok(())
                if self.cost() >= self.band.0 && repair::is_valid(solver.model, &solver.input) =>
            {
                Step::Input(self.spec.print(&solver.input))
            }
            _ => Step::Nothing,
        };
        self.advance();
        Ok(step)
    }

    fn cost(&self) -> i128 {
        let costly = self.choices.iter().filter(|choice| choice.costly);
        costly.map(|choice| choice.rank).sum()
    }

    /// Moves to the next choices within the band, like an odometer, or else starts a new pass.
    fn advance(&mut self) {
        let mut cost = self.cost();
        while let Some(last) = self.choices.last_mut() {
            if last.rank + 1 < last.options {
                if !last.costly || cost < self.band.1 {
                    last.rank += 1;
                    return;
                }
                self.cut_short = true;
            }
            cost -= if last.costly { last.rank } else { 0 };
            self.choices.pop();
        }
        // Bands widen, because each pass goes through the cheaper inputs again.
        let top = self.band.1;
        self.band = (top + 1, top + 1 + top / 8);
        self.finished = !std::mem::take(&mut self.cut_short);
    }
}

/// Makes the solver's choices: it replays the recorded ones, then takes and records rank 0.
struct RecordedChoices<'a> {
    choices: &'a mut Vec<Decision>,
    next: usize,
}

impl RecordedChoices<'_> {
    /// The rank to take among `options`.
    fn rank(&mut self, options: i128, costly: bool) -> Result<i128, Stuck> {
        if options == 0 {
            return Err(Stuck::DeadEnd);
        }
        if self.next == self.choices.len() {
            self.choices.push(Decision {
                rank: 0,
                options,
                costly,
            });
        }
        self.next += 1;
        Ok(self.choices[self.next - 1].rank)
    }

    fn number(&mut self, solver: &Solver, var: VarId) -> Result<i128, Stuck> {
        let domain = solver.bounded(var)?;
        let costly = domain.size() > NARROW || solver.system.sizes[var];
        Ok(domain.by_rank(self.rank(domain.size(), costly)?))
    }

    /// Chooses a string: its length, and then each letter among those that its patterns allow.
    fn text(&mut self, solver: &mut Solver, var: VarId) -> Result<Vec<u8>, Stuck> {
        let model = solver.model;
        let length = self.number(solver, var)? as usize;
        let mut letters = letters::of(model, var);
        let required = || implied::required_patterns(model, var).map(|id| &model.patterns[id].1);
        letters.retain(|&letter| required().all(|pattern| pattern.alphabet().contains(letter)));
        let mut text = Vec::new();
        while text.len() < length {
            let mut viable = letters.clone();
            for pattern in required().filter(|pattern| pattern.as_class().is_none()) {
                viable.retain(|&letter| {
                    let known = &[&text[..], &[letter]].concat();
                    let start = PartialText { known, length };
                    solver.cursor.matches(&solver.input, pattern, start) != Ok(false)
                });
            }
            let options = viable.len() as i128;
            text.push(viable[self.rank(options, options > NARROW)? as usize]);
        }
        Ok(text)
    }
}

impl Chooser for RecordedChoices<'_> {
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        let model = solver.model;
        let chosen = if let Some(case) = model.case_of(var) {
            let form = self.rank(model.cases[case].forms.len() as i128, false)?;
            solver.try_form(case, form as usize)
        } else if model.is_text(var) {
            let text = self.text(solver, var)?;
            solver.try_text(var, &text)
        } else {
            let number = self.number(solver, var)?;
            solver.try_number(var, number)
        };
        chosen.or(Err(Stuck::DeadEnd))
    }
}
