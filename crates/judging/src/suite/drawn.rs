//! The cases that rules draw from the description, and the files that pin them.
//!
//! Another release of `judge` may draw other bytes for the same rule. So once `judge gen` has
//! written a case, its file is the case, as a lock file fixes the versions of packages.

use std::cell::RefCell;
use std::path::PathBuf;

use super::inputs::Made;
use super::manifest::{MANIFEST, Manifest, Pin, digest_of, shortened};
use super::redraw::{Redraws, Try};
use crate::problem::{Case, Description, GENERATED, InputSource, Problem, Recipe};
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, interrupted};
use judge_exec::store::Key;
use judge_spec::{Draw, Spacing};

pub const THIS_RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The release that wrote manifests of version 1.
const FIRST_RELEASE: &str = "0.1.0";

/// Gives the inputs of a problem's drawn cases.
pub struct DrawnCases<'a> {
    harness: &'a Harness<'a>,
    folder: PathBuf,
    /// Empty where nothing is pinned, or all is to be drawn again.
    manifest: Manifest,
}

/// What one case is drawn from.
pub struct DrawnCase<'a> {
    case: &'a Case,
    /// The problem's description, narrowed by the rule's `where`.
    description: &'a Description,
    constraints: &'a str,
    draw: Draw,
}

impl<'a> DrawnCase<'a> {
    /// `None` if the case is a file, or a generator prints it.
    pub fn of(problem: &'a Problem, case: &'a Case) -> Option<Self> {
        let InputSource::Drawn { rule, index, seed } = case.input else {
            return None;
        };
        let Recipe::Drawn {
            description,
            constraints,
            strategy,
            size,
        } = &problem.rules[rule].recipe
        else {
            return None;
        };
        let draw = Draw {
            seed,
            index,
            strategy: *strategy,
            size: *size,
        };
        Some(Self {
            case,
            description,
            constraints,
            draw,
        })
    }

    /// A hash of all that the user has said about the case. Stored manifests hold it, so it must
    /// be the same in every release. Comments and spacing do not count.
    fn recipe(&self, problem: &Problem) -> String {
        let draw = &self.draw;
        let mut text = format!(
            "{} {} {} {} {} {}\0",
            draw.seed,
            draw.index,
            draw.strategy.map_or("any".into(), |it| it.to_string()),
            draw.size.map_or("any".into(), |it| it.to_string()),
            problem.complete.is_some(),
            problem.skip_answer.as_deref().unwrap_or_default(),
        );
        let description = self.description.text.lines();
        for line in description.chain(self.constraints.lines()) {
            let without_comment = line.split(" # ").next().unwrap_or(line).trim();
            if !without_comment.is_empty() && !without_comment.starts_with('#') {
                text += &without_spacing(without_comment);
                text.push('\n');
            }
        }
        shortened(blake3::hash(text.as_bytes()))
    }
}

impl<'a> DrawnCases<'a> {
    pub fn new(harness: &'a Harness<'a>, keeps_pins: bool) -> Result<Self> {
        let problem = harness.problem;
        let draws = |case| DrawnCase::of(problem, case).is_some();
        let mut cases = Self {
            harness,
            folder: PathBuf::new(),
            manifest: Manifest::default(),
        };
        if let Some(cases_dir) = &problem.cases_dir
            && keeps_pins
            && problem.cases.iter().any(draws)
        {
            cases.folder = cases_dir.join(GENERATED);
            cases.manifest = Manifest::read(&cases.folder)?;
            if !cases.manifest.has_recipes() {
                let message = "an earlier release wrote this, so the drawn cases are kept even if their rules have changed";
                let help = "run `judge gen` to record the rules, or `judge gen --redraw` if they have changed";
                let warning = Error::new(message).in_file(&cases.folder.join(MANIFEST));
                harness.engine.warn(&warning.help(help));
            }
        }
        Ok(cases)
    }

    /// The input of a case: its pinned file if that is intact, or else a new draw.
    pub fn input(&self, drawn: &DrawnCase, redraws: &Redraws, cancel: Cancel) -> Result<Made> {
        let named = drawn.draw.strategy.filter(|_| drawn.draw.index == 0);
        if let Some(family) =
            named.filter(|it| it.is_family() && !drawn.description.spec.suits(*it))
        {
            let message = format!(
                "the strategy `{family}` of case {} finds nothing to work on in this description",
                drawn.case.name
            );
            let help =
                "name another strategy, or describe the input as what it is, such as `tree n: u v`";
            let warning = Error::new(message).in_file(&drawn.description.path);
            self.harness.engine.warn(&warning.help(help));
        }
        let Some((digest, pin)) = self.pin(drawn) else {
            return self.draw(drawn, 0, redraws, cancel);
        };
        let path = self.folder.join(format!("{}.in", drawn.case.name));
        if path.is_file() {
            let input = Data::read_text(&path)?;
            if digest_of(&input)? == *digest {
                // With no recipe to compare, a file is kept for as long as its rule allows it.
                if !self.manifest.has_recipes()
                    && (drawn.description.objection(&input, Spacing::Strict)?).is_some()
                {
                    return self.draw(drawn, 0, redraws, cancel);
                }
                let shortfall = pin.shortfall.as_ref().map(|message| {
                    let error = Error::new(message).in_file(&drawn.description.path);
                    error.help("state the true bounds, or write a generator program")
                });
                return Ok(Made {
                    pin: Some(pin),
                    shortfall,
                    ..Made::fixed(input)
                });
            }
        }
        let made = self.draw(drawn, pin.repeats, redraws, cancel)?;
        if digest_of(&made.input)? != *digest {
            return Err(cannot_be_drawn_again(&pin, path.exists()).in_file(&path));
        }
        Ok(Made {
            pin: Some(pin),
            is_new: false,
            ..made
        })
    }

    /// Whether the input of `case` is yet to be drawn, and so depends on those of other cases.
    pub fn is_unsettled(&self, case: &Case) -> bool {
        let drawn = DrawnCase::of(self.harness.problem, case);
        case.made.is_none() && drawn.is_some_and(|it| self.pin(&it).is_none())
    }

    pub fn listed_digest(&self, case: &Case) -> Option<String> {
        self.manifest.input_digest(&case.name).cloned()
    }

    /// The listed digest of a case and its pin, unless its recipe has changed since.
    fn pin(&self, drawn: &DrawnCase) -> Option<(&String, Pin)> {
        let case = &*drawn.case.name;
        let digest = self.manifest.input_digest(case)?;
        let recipe = drawn.recipe(self.harness.problem);
        if self.manifest.has_recipes() {
            let pin = self.manifest.drawn.get(case)?;
            return (pin.recipe == recipe).then(|| (digest, pin.clone()));
        }
        Some((digest, new_pin(recipe, FIRST_RELEASE)))
    }

    /// Draws a case that has so far given `repeats` inputs which other cases have.
    pub fn draw(
        &self,
        drawn: &DrawnCase,
        repeats: u64,
        redraws: &Redraws,
        cancel: Cancel,
    ) -> Result<Made> {
        let description = drawn.description;
        let first = description.spec.another_draw(&drawn.draw, repeats);
        let mut pin = new_pin(drawn.recipe(self.harness.problem), THIS_RELEASE);
        pin.repeats = repeats;
        // Each try writes over these, so they end up with the try that was accepted.
        let pin = RefCell::new(pin);
        let shortfall = RefCell::new(None);
        let attempt = |attempt: Try| {
            let mut draw = first;
            draw.seed += attempt.number << 32;
            if attempt.smaller.is_some() {
                draw.size = attempt.smaller;
                // The index picks the strategy, and some strategies are refused at every size.
                draw.index += attempt.number;
            }
            let case = description.spec.draw_case(&draw, &interrupted);
            let mut case = case.map_err(|error| description.error(error))?;
            // A size that the rule does not name is no promise.
            case.shortfall.take_if(|_| drawn.draw.size.is_none());
            let mut pin = pin.borrow_mut();
            pin.strategy = Some(case.strategy.to_string());
            pin.size = Some(case.size.to_string());
            pin.shortfall = case.shortfall.as_ref().map(|it| it.message.clone());
            shortfall.replace(case.shortfall.map(|it| description.error(it)));
            let input = Data::spool(|sink| sink.write_all(&case.bytes));
            input.map(Some).context("cannot keep a drawn input")
        };
        let source = Key::new("drawn").with(repeats.to_string());
        let input = redraws.first_legal(drawn.case, source, cancel, &attempt)?;
        let mut pin = pin.into_inner();
        let key = source.with(&pin.recipe);
        let drawn_by = redraws.first_note(drawn.case, key, pin.drawn_by().unwrap_or_default())?;
        if let Some((strategy, size)) = drawn_by.split_once(", ") {
            pin.strategy = Some(strategy.to_owned());
            pin.size = Some(size.to_owned());
        }
        Ok(Made {
            input,
            pin: Some(pin),
            shortfall: shortfall.into_inner(),
            is_new: true,
        })
    }
}

/// Keeps only the spaces that part two names or numbers.
fn without_spacing(line: &str) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut text = String::new();
    for piece in line.split_whitespace() {
        if text.ends_with(is_in_word) && piece.starts_with(is_in_word) {
            text.push(' ');
        }
        text += piece;
    }
    text
}

fn new_pin(recipe: String, release: &str) -> Pin {
    Pin {
        recipe,
        release: release.to_owned(),
        strategy: None,
        size: None,
        repeats: 0,
        shortfall: None,
    }
}

/// The error for a pinned case whose file is lost, and for which a draw now gives another input.
fn cannot_be_drawn_again(pin: &Pin, was_edited: bool) -> Error {
    let state = if was_edited {
        "was edited"
    } else {
        "is missing"
    };
    let mut message = format!(
        "this pinned file {state}, and judge {THIS_RELEASE} does not draw the input that judge {} drew",
        pin.release
    );
    if pin.release == THIS_RELEASE {
        message += "; a validator, `complete` or the reference may have changed";
    }
    Error::new(message).help("restore the file, or draw all cases anew with `judge gen --redraw`")
}
