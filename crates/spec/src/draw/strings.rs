//! Draws strings: from a pattern, at a given length, with given counts of letters.

use super::sampler::{Distribution, Style};
use super::{Drawer, Strategy};
use crate::SpecError;
use crate::language::eval::occurrences;
use crate::language::expr::{Expr, Text};
use crate::language::model::{Model, VarId};
use crate::language::pattern::{ByteSet, Pattern};
use crate::roles::Role;
use crate::solve::{Refusal, Side, Solver, Stuck, implied};

/// How many strings may break a constraint before the row is given up.
const ATTEMPTS: usize = 12;
pub const MAX_LENGTH: i128 = 1 << 30;

/// What the strings of one name can be made from.
pub struct TextRules {
    /// The letters that every required pattern allows.
    letters: Vec<u8>,
    /// A required pattern that is more than one class.
    shape: Option<Pattern>,
    /// Patterns and words that constraints mention without always requiring them.
    options: Vec<Pattern>,
}

impl TextRules {
    pub fn of(model: &Model, var: VarId) -> TextRules {
        let required: Vec<&Pattern> = implied::required_patterns(model, var)
            .map(|id| &model.patterns[id].1)
            .collect();
        let mut options: Vec<Pattern> = model
            .patterns_of(var)
            .filter(|pattern| !required.contains(pattern))
            .cloned()
            .collect();
        for rule in &model.rules {
            rule.test.walk(&mut |part| match part {
                Expr::CompareText(_, Text::Var(subject), Text::Literal(word))
                | Expr::CompareText(_, Text::Literal(word), Text::Var(subject))
                    if *subject == var =>
                {
                    options.push(Pattern::words(std::iter::once(&word[..])));
                }
                _ => {}
            });
        }
        let alphabets: Vec<ByteSet> = required.iter().map(|pattern| pattern.alphabet()).collect();
        let allowed = |&letter: &u8| {
            !alphabets.is_empty() && alphabets.iter().all(|alphabet| alphabet.contains(letter))
        };
        let shape = required
            .into_iter()
            .rfind(|pattern| pattern.as_class().is_none())
            .cloned();
        TextRules {
            letters: (0..=u8::MAX).filter(allowed).collect(),
            shape,
            options,
        }
    }
}

impl Drawer {
    pub(super) fn text(
        &mut self,
        solver: &mut Solver,
        var: VarId,
        rules: &TextRules,
    ) -> Result<(), Stuck> {
        let planned = self.planned_token(solver, var, rules);
        if planned.is_some_and(|text| solver.try_text(var, &text).is_ok()) {
            return Ok(());
        }
        let mut style = self.styles[var];
        let mut conflicts = 0;
        // The last few of a set of distinct strings take as many tries as there are strings.
        for attempt in 0..ATTEMPTS + solver.input.columns[var].rows() {
            if conflicts == ATTEMPTS || (attempt > ATTEMPTS && solver.should_restart()) {
                break;
            }
            let optional =
                !rules.options.is_empty() && (rules.letters.is_empty() || attempt % 2 == 1);
            let pattern = match optional {
                true => Some(&rules.options[self.rng.below(rules.options.len())]),
                false => rules.shape.as_ref(),
            };
            let text = match pattern {
                Some(pattern) => self.text_from_pattern(solver, var, pattern, &style)?,
                None if rules.letters.is_empty() => Vec::new(),
                None => self.plain_text(solver, var, &rules.letters, &style)?,
            };
            match solver.try_text(var, &text) {
                Ok(()) => return Ok(()),
                Err(Refusal::Repeat) if attempt > 0 => self.styles[var].widen(),
                Err(Refusal::Repeat) => {}
                Err(Refusal::Conflict) => conflicts += 1,
            }
            if attempt > 0 {
                let strategy = match attempt % 3 {
                    2 => Strategy::Mixed,
                    _ => Strategy::Uniform,
                };
                style = Style::new(strategy, &mut self.rng);
                style.spread = attempt as i128;
            }
        }
        Err(Stuck::DeadEnd)
    }

    fn planned_token(&mut self, solver: &Solver, var: VarId, rules: &TextRules) -> Option<Vec<u8>> {
        let model = solver.model;
        if !self.plans_families(solver, model.vars[var].scope) || self.roles.of(var) != Role::Token
        {
            return None;
        }
        if let Some(template) = &self.template {
            let text = template.original_text(model, var)?;
            return solver.domains[var]
                .contains(text.len() as i128)
                .then(|| text.to_vec());
        }
        let pattern = model
            .patterns_of(var)
            .next()
            .filter(|_| rules.options.is_empty())?;
        self.token(solver, var, pattern)
    }

    pub(super) fn length(
        &mut self,
        solver: &mut Solver,
        var: VarId,
        style: &Style,
    ) -> Result<i128, Stuck> {
        let length = self.size(solver, var)?;
        // Short strings are soon used up.
        let length =
            solver.domains[var].nearest(length + self.rng.between(0, style.spread.min(12)));
        if length > MAX_LENGTH {
            let span = solver.model.vars[var].span.clone();
            return Err(SpecError::new(
                span,
                format!("a string of {length} characters is too long to draw"),
            )
            .into());
        }
        Ok(length)
    }

    fn plain_text(
        &mut self,
        solver: &mut Solver,
        var: VarId,
        letters: &[u8],
        style: &Style,
    ) -> Result<Vec<u8>, Stuck> {
        let by_family =
            style.spread == 0 && self.plans_families(solver, solver.model.vars[var].scope);
        let wanted = match by_family.then(|| self.family_length(solver, var)).flatten() {
            Some(length) => length,
            None => self.length(solver, var, style)?,
        };
        let mark = solver.mark();
        if !solver.pin_near(var, wanted, Side::Below) {
            return Err(Stuck::DeadEnd);
        }
        let length = solver.domains[var].lo as usize;
        let planned = by_family.then(|| self.family_text(solver, var, letters, length));
        let mut text = planned
            .flatten()
            .unwrap_or_else(|| self.letters(letters, length, style));
        if style.distribution == Distribution::Pool && style.spread == 0 {
            self.copy_earlier(solver, var, letters, &mut text);
        }
        self.meet_text_counts(solver, var, letters, &mut text);
        solver.undo(mark);
        Ok(text)
    }

    pub(super) fn letters(&mut self, letters: &[u8], length: usize, style: &Style) -> Vec<u8> {
        let last = letters.len() - 1;
        let few = &letters[..=last.min(self.sampler.radius as usize % 3 + 1)];
        let rarity = self.rng.pick(&[4, 8, 32]);
        let mut letter = || match style.distribution {
            _ if style.spread > 0 => self.rng.pick(letters),
            Distribution::Uniform | Distribution::Any => self.rng.pick(letters),
            Distribution::Crowded | Distribution::Pool => self.rng.pick(few),
            Distribution::Bounds => self.rng.pick(&[letters[0], letters[last]]),
            Distribution::Low => letters[0],
            Distribution::High => letters[last],
            // One letter with a sprinkling of others: an open maze, or a blocked one.
            Distribution::Magnitudes if self.rng.one_in(rarity) => self.rng.pick(letters),
            Distribution::Magnitudes => letters[self.sampler.radius as usize % letters.len()],
        };
        let mut text: Vec<u8> = (0..length).map(|_| letter()).collect();
        if style.spread == 0 {
            style.arrange(&mut text, &mut self.rng);
        }
        text
    }

    /// Copies a part of an earlier string, so that prefixes and matches occur.
    fn copy_earlier(&mut self, solver: &Solver, var: VarId, letters: &[u8], text: &mut [u8]) {
        let strings: Vec<VarId> = (0..solver.model.vars.len())
            .filter(|&other| solver.model.is_text(other))
            .collect();
        let other = self.rng.pick(&strings);
        let column = &solver.input.columns[self.rng.pick(&[var, other])];
        let back = self.rng.below(column.rows().clamp(1, 8));
        let earlier = column
            .rows()
            .checked_sub(1 + back)
            .and_then(|row| column.text(row))
            .unwrap_or_default();
        let start = if self.rng.coin() {
            0
        } else {
            self.rng.below(earlier.len().saturating_sub(text.len()) + 1)
        };
        for (letter, &copied) in text
            .iter_mut()
            .zip(&earlier[start..])
            .filter(|(_, copied)| letters.contains(copied))
        {
            *letter = copied;
        }
    }

    /// Changes as few letters as it takes for each `count(s, "x")` to be one that is allowed.
    fn meet_text_counts(
        &mut self,
        solver: &mut Solver,
        var: VarId,
        letters: &[u8],
        text: &mut [u8],
    ) {
        let mut wanted: Vec<(u8, usize)> = Vec::new();
        for (id, counted) in solver.model.text_counts_of(var) {
            if let [letter] = counted.needle[..] {
                let slot = solver.system.text_count_slot(id);
                let present = occurrences(text, &[letter]) as i128;
                solver.pin_near(slot, present, Side::Above);
                let count = solver.domains[slot].nearest(present);
                wanted.push((letter, count.clamp(0, text.len() as i128) as usize));
            }
        }
        if wanted
            .iter()
            .all(|&(letter, count)| occurrences(text, &[letter]) == count)
        {
            return;
        }
        let uncounted: Vec<u8> = letters
            .iter()
            .copied()
            .filter(|letter| wanted.iter().all(|(counted, _)| counted != letter))
            .collect();
        let mut places: Vec<usize> = (0..text.len()).collect();
        self.rng.shuffle(&mut places);
        let (mut surplus, mut spare) = (Vec::new(), Vec::new());
        for at in places {
            match wanted.iter_mut().find(|(letter, _)| *letter == text[at]) {
                Some((_, 0)) => surplus.push(at),
                Some((_, missing)) => *missing -= 1,
                None => spare.push(at),
            }
        }
        for (letter, missing) in wanted {
            for at in std::iter::from_fn(|| surplus.pop().or_else(|| spare.pop())).take(missing) {
                text[at] = letter;
            }
        }
        for at in surplus.into_iter().filter(|_| !uncounted.is_empty()) {
            text[at] = self.rng.pick(&uncounted);
        }
    }
}
