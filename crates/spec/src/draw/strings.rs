//! Draws the strings of an input. It proposes strings for a name until the solver takes one.
//!
//! A string of one class of letters, such as `[a-z]{n}`, is written here, at a chosen length and
//! with the counts of letters that the constraints ask for. Any other is written by `patterns.rs`.
//!
//! A string may follow a *family*, such as palindromes, or a *template*, which is a small input
//! that is being scaled up. A style's `spread` grows with retries, and makes strings vary more.

use super::context::Context;
use super::goal::Sizes;
use super::patterns::{self, MAX_LENGTH, PatternWriter, Vocabulary};
use super::sampler::{Distribution, Style};
use super::shapes::sequences::SequenceFamily;
use super::sizes;
use super::strategies::Strategy;
use crate::language::error::SpecError;
use crate::language::eval::occurrences;
use crate::language::expr::{Expr, Text};
use crate::language::model::{Model, VarId};
use crate::language::pattern::Pattern;
use crate::rng::Rng;
use crate::roles::Role;
use crate::solve::{Refusal, Side, Solver, Stuck, implied};

/// How many proposals may break a constraint before the solver is told that it is at a dead end.
const ATTEMPTS: usize = 12;
/// A string that keeps repeating earlier ones is made up to this many letters longer.
const MOST_EXTRA_LETTERS: i128 = 12;
/// A string of the `pool` strategy starts as a part of one of this many latest strings.
const RECENT_STRINGS: usize = 8;

/// What the strings of one name can be made from.
pub struct TextRules {
    /// The letters that every required pattern allows.
    letters: Vec<u8>,
    /// A required pattern that is more than one class of letters, such as `"-"? [0-9]+`.
    shape: Option<Pattern>,
    /// Patterns and words that constraints mention without always requiring them.
    options: Vec<Pattern>,
}

impl TextRules {
    pub fn of(model: &Model, var: VarId) -> TextRules {
        let required = implied::required_patterns(model, var).map(|id| &model.patterns[id].1);
        let required = Vec::from_iter(required);
        let optional = model.patterns_of(var).filter(|it| !required.contains(it));
        let mut options = Vec::from_iter(optional.cloned());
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
        let mut alphabets = required.iter().map(|pattern| pattern.alphabet());
        let mut letters = Vec::from_iter(alphabets.next().iter().flat_map(|it| it.bytes()));
        alphabets.for_each(|other| letters.retain(|&letter| other.contains(letter)));
        let shape = required.into_iter().rfind(|it| it.as_class().is_none());
        TextRules {
            letters,
            shape: shape.cloned(),
            options,
        }
    }
}

pub struct StringDrawer<'a> {
    /// For each name.
    rules: &'a [TextRules],
    vocabulary: Vocabulary,
}

impl<'a> StringDrawer<'a> {
    pub fn new(rules: &'a [TextRules]) -> Self {
        let vocabulary = Vocabulary::default();
        StringDrawer { rules, vocabulary }
    }

    pub fn start_row(&mut self) {
        self.vocabulary.start_row();
    }

    pub fn draw(&mut self, cx: &mut Context, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        if let Some(text) = self.token(cx, solver, var)
            && solver.try_text(var, &text).is_ok()
        {
            return Ok(());
        }
        let rules = &self.rules[var];
        let mut style = cx.styles[var];
        let mut conflicts = 0;
        // The last few of a set of distinct strings take as many tries as there are strings.
        for attempt in 0..ATTEMPTS + solver.input.columns[var].rows() {
            if conflicts == ATTEMPTS || (attempt > ATTEMPTS && solver.should_restart()) {
                break;
            }
            let mut pattern = rules.shape.as_ref();
            if rules.letters.is_empty() || attempt % 2 == 1 {
                pattern = cx.rng.choose(&rules.options).or(pattern);
            }
            let mark = solver.mark();
            let text = match pattern {
                Some(pattern) => self.of_pattern(cx, solver, var, pattern, style),
                None if rules.letters.is_empty() => Ok(Vec::new()),
                None => of_letters(cx, solver, var, &rules.letters, style),
            };
            solver.undo(mark);
            match solver.try_text(var, &text?) {
                Ok(()) => return Ok(()),
                Err(Refusal::Repeat) if attempt > 0 => cx.styles[var].widen(),
                Err(Refusal::Repeat) => {}
                Err(Refusal::Conflict) => conflicts += 1,
            }
            if attempt > 0 {
                let strategy = [Strategy::Uniform, Strategy::Uniform, Strategy::Mixed][attempt % 3];
                style = strategy.method().style(cx.rng);
                style.spread = attempt as i128;
            }
        }
        Err(Stuck::DeadEnd)
    }

    /// The first try for a word, which is a short string whose length is not a size of the input.
    /// It is the template's word, or one whose length is left to chance.
    fn token(&mut self, cx: &mut Context, solver: &mut Solver, var: VarId) -> Option<Vec<u8>> {
        let model = solver.model;
        if cx.roles.of(var) != Role::Token || !cx.follows_family(model.vars[var].scope) {
            return None;
        }
        if let Some(template) = &cx.template {
            let text = template.original_text(model, var)?;
            let fits = solver.domains[var].contains(text.len() as i128);
            return fits.then(|| text.to_vec());
        }
        let pattern = model.patterns_of(var).next()?;
        let suits = patterns::suits_free_length(cx, pattern) && self.rules[var].options.is_empty();
        if !suits || cx.goal.sizes == Sizes::Least {
            return None;
        }
        let style = cx.styles[var];
        Some(PatternWriter::new(cx, solver, &mut self.vocabulary, style).free(var, pattern))
    }

    fn of_pattern(
        &mut self,
        cx: &mut Context,
        solver: &mut Solver,
        var: VarId,
        pattern: &Pattern,
        style: Style,
    ) -> Result<Vec<u8>, Stuck> {
        let lengths = patterns::lengths(solver, pattern);
        solver.try_restrict(var, lengths);
        let wanted = length(cx, solver, var, style)?;
        Ok(PatternWriter::new(cx, solver, &mut self.vocabulary, style).near(var, pattern, wanted))
    }
}

/// Chooses the length of a string for `var`.
fn length(cx: &mut Context, solver: &mut Solver, var: VarId, style: Style) -> Result<i128, Stuck> {
    let size = sizes::choose(cx, solver, var)?;
    // Distinct short strings soon run out, so retries may be longer.
    let extra = cx.rng.between(0, style.spread.min(MOST_EXTRA_LETTERS));
    let length = solver.domains[var].nearest(size + extra);
    if length > MAX_LENGTH {
        let message = format!("a string of {length} characters is too long to draw");
        return Err(SpecError::new(solver.model.vars[var].span.clone(), message).into());
    }
    Ok(length)
}

/// A string of any of `letters`: the template's, the family's, or else random ones.
fn of_letters(
    cx: &mut Context,
    solver: &mut Solver,
    var: VarId,
    letters: &[u8],
    style: Style,
) -> Result<Vec<u8>, Stuck> {
    let model = solver.model;
    let by_family = style.spread == 0 && cx.follows_family(model.vars[var].scope);
    let mut original = if by_family {
        text_to_copy(cx, solver, var)
    } else {
        None
    };
    let wanted = match &original {
        Some(original) if cx.family_sets_size(model, var) => {
            // Searching a text for a pattern takes longest if that is half as long.
            let is_near_copy = cx.method.sequence == Some(SequenceFamily::NearCopy);
            let is_half = is_near_copy && cx.variant.is_multiple_of(3);
            original.len().div_ceil(if is_half { 2 } else { 1 }) as i128
        }
        _ => length(cx, solver, var, style)?,
    };
    if !solver.pin_near(var, wanted, Side::Below) {
        return Err(Stuck::DeadEnd);
    }
    let length = solver.domains[var].lo as usize;
    original.take_if(|text| !text.iter().all(|letter| letters.contains(letter)));
    let row = solver.input.columns[var].rows();
    let planned = match (&cx.template, cx.method.sequence) {
        _ if !by_family || length == 0 => None,
        (Some(template), _) => template.text(model, var, length),
        (None, family) => {
            family.map(|it| it.items(letters, length, original, row, cx.variant, cx.rng))
        }
    };
    let mut text = planned.unwrap_or_else(|| cx.sampler.letters(&style, letters, length, cx.rng));
    if style.distribution == Distribution::Pool && style.spread == 0 {
        copy_recent(solver, var, letters, &mut text, cx.rng);
    }
    meet_letter_counts(solver, var, letters, &mut text, cx.rng);
    Ok(text)
}

/// The string to start from, if the family copies earlier ones: the latest string of an earlier
/// name, or else of `var`.
fn text_to_copy(cx: &Context, solver: &Solver, var: VarId) -> Option<Vec<u8>> {
    if !cx.copies() {
        return None;
    }
    let column = &solver.input.columns[cx.roles.earlier_text(solver.model, var).unwrap_or(var)];
    let text = column.text(column.rows().checked_sub(1)?)?;
    (!text.is_empty()).then(|| text.to_vec())
}

/// Starts `text` with a part of a recent string, so that common prefixes and matches occur.
fn copy_recent(solver: &Solver, var: VarId, letters: &[u8], text: &mut [u8], rng: &mut Rng) {
    let model = solver.model;
    let strings = Vec::from_iter((0..model.vars.len()).filter(|&other| model.is_text(other)));
    let source = if rng.coin() { var } else { rng.pick(&strings) };
    let column = &solver.input.columns[source];
    let back = rng.below(column.rows().clamp(1, RECENT_STRINGS));
    let row = column.rows().checked_sub(1 + back);
    let recent = row.and_then(|row| column.text(row)).unwrap_or_default();
    let last_start = recent.len().saturating_sub(text.len());
    let start = if rng.coin() {
        0
    } else {
        rng.below(last_start + 1)
    };
    for (letter, copied) in text.iter_mut().zip(&recent[start..]) {
        if letters.contains(copied) {
            *letter = *copied;
        }
    }
}

/// Changes as few letters as it takes for each `count(s, "x")` to be one that is allowed.
fn meet_letter_counts(
    solver: &mut Solver,
    var: VarId,
    letters: &[u8],
    text: &mut [u8],
    rng: &mut Rng,
) {
    // Each counted letter, and how often it should occur.
    let mut wanted: Vec<(u8, usize)> = Vec::new();
    let mut is_met = true;
    for (id, counted) in solver.model.text_counts_of(var) {
        if let [letter] = counted.needle[..] {
            let slot = solver.system.text_count_slot(id);
            let present = occurrences(text, &[letter]) as i128;
            solver.pin_near(slot, present, Side::Above);
            let count = solver.domains[slot].nearest(present);
            wanted.push((letter, count.clamp(0, text.len() as i128) as usize));
            is_met &= count == present;
        }
    }
    if is_met {
        return;
    }
    let mut uncounted = letters.to_vec();
    uncounted.retain(|letter| wanted.iter().all(|(counted, _)| counted != letter));
    // The places whose letter is one too many, and those whose letter nothing counts.
    let (mut surplus, mut spare) = (Vec::new(), Vec::new());
    for at in rng.shuffled(0..text.len()) {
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
    for at in surplus {
        text[at] = *rng.choose(&uncounted).unwrap_or(&text[at]);
    }
}
