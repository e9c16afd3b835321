//! Finds two mistakes in a description of outputs that would let a wrong output pass. One is a
//! *claim*, a word such as `NO` that stands in place of a solution, which is described as a
//! variable and not as fixed text. The other is a real that is rounded too coarsely for its
//! tolerance.

use super::Description;
use crate::SpecError;
use crate::language::expr::Expr;
use crate::language::model::Scope;
use crate::language::number::MAX_DECIMALS;
use crate::language::output::OutputModel;
use crate::language::parser::lexer::{ANSWER, Token, TokenKind};
use crate::language::pattern::{Atom, Pattern, Piece};

/// How many more decimals a real needs than its tolerance has. Rounding then widens the tolerance
/// by at most 0.1%.
const SPARE_DECIMALS: u32 = 3;

/// Fails if a claim such as `NO` would escape comparison with the answer, or if rounding could
/// bring a wrong real within its tolerance.
pub fn insist_on_exact_reading(output: &OutputModel) -> Result<(), SpecError> {
    let description = Description::of(output)?;
    for scope in &description.model.scopes {
        refuse_named_claim(&description, scope)?;
    }
    let mut statements = description.statements();
    statements.try_for_each(|statement| refuse_coarse_real(&description, statement))
}

/// Fails if `form` is an alternative whose variables can each hold only one word, as in `or: no`
/// with `no in [Nn][Oo]`. Only fixed text counts as a claim, and is compared with the answer.
fn refuse_named_claim(description: &Description, form: &Scope) -> Result<(), SpecError> {
    let model = description.model;
    let is_own = form.vars.iter().all(|&var| var >= description.first_name);
    if !form.optional || !form.children.is_empty() || !is_own {
        return Ok(());
    }
    let word_of = |&var| model.patterns_of(var).find_map(only_word);
    let words = Option::<Vec<_>>::from_iter(form.vars.iter().map(word_of));
    let (Some(words), Some(&var)) = (words, form.vars.first()) else {
        return Ok(());
    };
    let var = &model.vars[var];
    let message = format!(
        "`{}` is a name, so this form would not be compared with the answer's",
        var.name
    );
    let help = format!(
        "write it as the fixed text `\"{}\"`, and add `ignore case` after `where`",
        words.join(" ")
    );
    Err(SpecError::new(description.in_text(&var.span), message).help(help))
}

/// The word in capitals, if all that `pattern` matches is one word in various letter cases.
fn only_word(pattern: &Pattern) -> Option<String> {
    let of_piece = |piece: &Piece| {
        if piece.least != Expr::Const(1) || piece.most != Some(Expr::Const(1)) {
            return None;
        }
        match &piece.atom {
            Atom::Group(group) => only_word(group),
            Atom::Class(class) => {
                let capital = |byte: u8| Some(char::from(byte.to_ascii_uppercase()).to_string());
                the_same(class.bytes().map(capital))
            }
        }
    };
    let of_choice = |pieces: &Vec<Piece>| pieces.iter().map(of_piece).collect();
    the_same(pattern.choices.iter().map(of_choice))
}

/// The word, if all of `words` are the same one.
fn the_same(mut words: impl Iterator<Item = Option<String>>) -> Option<String> {
    let first = words.next()?;
    if words.all(|word| word == first) {
        first
    } else {
        None
    }
}

/// Fails if the constraint `statement` compares a real with a tolerance too fine for its decimals.
/// With `decimals x 6`, an error of 1.4e-6 is rounded, and meets `abs(x - answer.x) <= 1e-6`.
fn refuse_coarse_real(description: &Description, statement: &[Token]) -> Result<(), SpecError> {
    let is_answer = |token: &Token| token.name().is_some_and(|name| name.starts_with(ANSWER));
    let is_inequality = |token: &Token| ["<", "<=", ">=", ">"].iter().any(|sign| token.is(sign));
    let measures_error = statement.iter().any(is_inequality)
        && (statement.iter()).any(|token| token.is("abs") || is_answer(token));
    let places = (0..statement.len()).filter_map(|at| decimal_place(&statement[at..]));
    let place = match places.max() {
        Some(place) if measures_error => place,
        _ => return Ok(()),
    };
    let model = description.model;
    let needed = place.saturating_add(SPARE_DECIMALS).min(MAX_DECIMALS);
    for var in description.value_names() {
        let name = &model.vars[var].name;
        let decimals = model.decimals(var);
        if let Some(token) = statement.iter().find(|token| token.is(name))
            && (1..needed).contains(&decimals)
        {
            let message = format!(
                "`{name}` is rounded to {decimals} decimals, which would hide a larger error than \
                 this allows"
            );
            let help = format!("write `decimals {name} {needed}`; outputs may still print fewer");
            return Err(SpecError::new(description.in_text(&token.span), message).help(help));
        }
    }
    Ok(())
}

/// The place of the first digit, if `tokens` start with a number below 1: 6 for `2e-6` or `10^-6`.
fn decimal_place(tokens: &[Token]) -> Option<u32> {
    use TokenKind::{Number, Symbol};
    let kinds = tokens.iter().filter(|token| !token.is("(")).take(4);
    match Vec::from_iter(kinds.map(|token| &token.kind))[..] {
        [Number(10, 0), Symbol("^"), Symbol("-"), Number(place, 0)] => u32::try_from(*place).ok(),
        [Number(digits, places), ..] => {
            let place = places.checked_sub(digits.checked_ilog10()?)?;
            (place > 0).then_some(place)
        }
        _ => None,
    }
}
