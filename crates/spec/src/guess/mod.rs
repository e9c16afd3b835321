//! Guesses a description of an input's format and constraints from a problem's cases and statement.
//!
//! `statement` turns the text into hints about the input's lines, and `layout` searches for the
//! lines that fit the cases. `stated`, `facts` and `strings` then propose constraints, called
//! clauses. `draft` validates the cases to keep the clauses that all of them meet, and `bounds`
//! adds the bounds that are still missing.

mod bounds;
mod clause;
mod column;
mod draft;
mod expr;
mod facts;
mod layout;
pub mod output;
pub mod samples;
mod stated;
mod statement;
mod strings;
#[cfg(test)]
mod tests;

use self::clause::{Clause, ClauseSource, Knowledge};
use self::draft::{Draft, Refutation};
use self::layout::{Layout, Unexplained};
use self::statement::Statement;

/// A description that every case meets.
#[derive(Debug, Default)]
pub struct Guess {
    pub text: String,
    /// Where the cases are not as the statement says.
    pub conflicts: Vec<Misfit>,
    /// Whether a random input could be generated from the description.
    pub can_draw: bool,
    pub beyond: Vec<Beyond>,
}

/// A description of inputs far beyond a bound that was guessed from the cases alone. If a validator
/// accepts one, the guess is too narrow.
#[derive(Debug, Clone)]
pub struct Beyond {
    /// What sets those inputs apart, such as `n >= 100`.
    pub excess: String,
    pub text: String,
}

/// A line of a case that could not be explained.
#[derive(Debug)]
pub struct Misfit {
    pub case: usize,
    /// `None` at the end of the case.
    pub line: Option<usize>,
    pub message: String,
}

impl Misfit {
    fn new(case: usize, line: Option<usize>, message: String) -> Self {
        Self {
            case,
            line,
            message,
        }
    }
}

/// Guesses a description. `cases` must be sorted by size, and not empty. `statement` may be empty.
pub fn guess(cases: &[&str], statement: &str) -> Result<Guess, Misfit> {
    let statement = Statement::parse(statement);
    let found = layout::search(cases, &statement).map_err(unexplained)?;
    let knowledge = learn(found.best, cases, &statement);
    let (mut clauses, unread) = stated::clauses(&knowledge);
    clauses.extend(facts::proposals(&knowledge, &clauses));
    let mut draft = Draft {
        knowledge: &knowledge,
        types: types(&knowledge, &clauses),
        clauses,
        dropped: Vec::new(),
    };
    draft.refute(cases).map_err(|failure| match failure {
        Refutation::Case(case, invalid) => Misfit::new(case, Some(invalid.line), invalid.message),
        Refutation::Unusable(message) => Misfit::new(0, Some(1), message),
    })?;
    draft.prune();
    let can_draw = draft.make_drawable();
    let mut guess = Guess {
        text: draft.text(),
        conflicts: Vec::new(),
        can_draw,
        beyond: draft.beyond(),
    };
    let mut notes = Vec::new();
    // If the layout is not the statement's, report the runner-up and where the statement's fails.
    let is_stated = knowledge.layout.is_stated;
    if !is_stated && let Some(rival) = found.rival {
        let rival = learn(rival, cases, &statement).layout;
        let lines = rival.lines(&|_| None, &|_| false);
        notes.push("This layout fits the cases too:".to_owned());
        notes.extend(lines.iter().map(|line| format!("  {line}")));
    }
    if !is_stated
        && !statement.hints.is_empty()
        && let Some((case, line)) = found.departure
    {
        let message = "this line is not as the statement's format has it".to_owned();
        guess.conflicts.push(Misfit::new(case, line, message));
    }
    for (index, sentence) in statement.sentences.iter().enumerate() {
        let failure = draft
            .dropped
            .iter()
            .find(|it| it.0.origin == ClauseSource::Formula(index));
        if let Some((clause, Refutation::Case(case, invalid))) = failure {
            notes.push(format!(
                "Left out, since a case breaks `{}`: {}",
                clause.text, sentence.text
            ));
            let message = format!("this line contradicts the statement: {}", invalid.message);
            let conflict = Misfit::new(*case, Some(invalid.line), message);
            guess.conflicts.push(conflict);
        } else if failure.is_some()
            || unread.contains(&index)
            || stated::is_left_out(sentence, index, &draft.clauses)
        {
            notes.push(format!("Not understood: {}", sentence.text));
        }
    }
    guess.text += &comments(&notes);
    Ok(guess)
}

/// The error for a place in a case that no layout could read past.
fn unexplained(place: Unexplained) -> Misfit {
    let what = match place.line {
        Some(_) => "this line",
        None => "the end of this case",
    };
    let message = if place.gave_up {
        format!("the search reached its limit with no layout that explains {what}")
    } else {
        format!("no layout of the cases explains {what}")
    };
    Misfit::new(place.case, place.line, message)
}

/// Reads the cases by `layout`, decides which variables are strings, and names them all.
fn learn<'a>(layout: Layout, cases: &[&'a str], statement: &'a Statement) -> Knowledge<'a> {
    let mut knowledge = Knowledge {
        places: layout.places(),
        columns: column::columns(&layout, cases),
        layout,
        statement,
        cases: cases.len(),
    };
    for var in knowledge.vars() {
        knowledge.columns[var].is_string |= strings::is_digit_string(&knowledge, var);
    }
    knowledge
        .layout
        .name_vars(&|var| knowledge.columns[var].is_string);
    knowledge
}

/// The clauses without which the cases cannot be read: the patterns of strings, and `decimals`.
fn types(knowledge: &Knowledge, clauses: &[Clause]) -> Vec<Clause> {
    let clause = |var: usize| match &knowledge.columns[var] {
        _ if knowledge.places[var].is_tag => None,
        column if column.is_string => Some(strings::pattern(knowledge, var, clauses)),
        column if column.decimals > 0 => Some(Clause::guess(format!(
            "decimals {} {}",
            knowledge.name(var),
            column.decimals
        ))),
        _ => None,
    };
    knowledge.vars().filter_map(clause).collect()
}

/// The notes as comment lines. They are cut short, so that the description stays within the
/// parser's limit on size.
fn comments(notes: &[String]) -> String {
    const MAX_NOTES: usize = 60;
    const MAX_CHARACTERS: usize = 240;
    let mut text = String::new();
    for note in notes.iter().take(MAX_NOTES) {
        let printable = note.chars().filter(|it| !it.is_control());
        let shown = String::from_iter(printable.take(MAX_CHARACTERS));
        let is_cut = note.chars().count() > MAX_CHARACTERS;
        text += &format!("# {shown}{}\n", if is_cut { "…" } else { "" });
    }
    if notes.len() > MAX_NOTES {
        text += &format!("# And {} more.\n", notes.len() - MAX_NOTES);
    }
    text
}
