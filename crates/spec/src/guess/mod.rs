//! Guesses a description of an input's format and constraints from a problem's cases and statement.
//!
//! `statement` turns the text into hints about the input's lines, and `layout` searches for the
//! lines that fit the cases. `stated`, `facts` and `strings` then propose constraints, called
//! clauses. `draft` validates the cases to keep the clauses that all of them meet, and `bounds`
//! adds the bounds that are still missing. `witness` asks the problem's programs about the rest.

mod bounds;
mod clause;
mod column;
mod draft;
mod expr;
mod facts;
mod knowledge;
mod layout;
pub mod output;
pub mod samples;
mod stated;
mod statement;
mod strings;
#[cfg(test)]
mod tests;
mod witness;

use self::clause::{Clause, ClauseSource};
use self::draft::{Draft, Refutation};
use self::knowledge::Knowledge;
use self::layout::{Layout, Unexplained};
use self::statement::Statement;
pub use self::witness::Witness;

/// A rival layout is tried if a program takes less than this share of the best one's draws.
const TRUSTED_SHARE: f64 = 0.9;
/// It wins if the program takes this much more of its draws.
const CLEAR_LEAD: f64 = 0.25;

/// A description that every case meets.
#[derive(Debug, Default)]
pub struct Guess {
    pub text: String,
    /// Where the cases are not as the statement says.
    pub conflicts: Vec<Misfit>,
    /// Whether a random input could be generated from the description.
    pub can_draw: bool,
    /// The same description without what only the cases suggest.
    pub loose_text: String,
    /// The lines of `text` that only the cases suggest.
    pub guessed: Vec<String>,
    /// The sentences that were not understood, or that a case contradicts.
    pub unread: Vec<String>,
}

/// The programs that can be asked about an input.
#[derive(Clone, Copy, Default)]
pub struct Witnesses<'a> {
    pub validator: Option<Witness<'a>>,
    /// A right solution, which takes an input if it does not crash on it.
    pub reference: Option<Witness<'a>>,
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
pub fn guess(cases: &[&str], statement: &str, witnesses: Witnesses) -> Result<Guess, Misfit> {
    let mut statement = Statement::parse(statement);
    let mut found = layout::search(cases, &statement);
    // Misread names make the right layout so costly that the search may never reach it.
    if found.is_err() && !statement.mentions.is_empty() {
        statement.mentions.clear();
        found = layout::search(cases, &statement);
    }
    let found = found.map_err(unexplained)?;
    let best = learn(found.best, cases, &statement);
    let rival = found.rival.map(|it| learn(it, cases, &statement));
    let mut draft = draft(&best, cases)?;
    let mut other_layout = rival.as_ref().map(|it| &it.layout);
    // In the right layout, the statement's formulas hold.
    if let Some(rival) = rival.as_ref().filter(|_| draft.contradictions() > 0)
        && let Ok(other) = self::draft(rival, cases)
        && other.contradictions() < draft.contradictions()
    {
        draft = other;
        other_layout = Some(&best.layout);
    } else if let (Some(witness), Some(rival)) =
        (witnesses.validator.or(witnesses.reference), &rival)
        && let share = draft.share_taken(witness)
        && share < TRUSTED_SHARE
        && let Ok(other) = self::draft(rival, cases)
        && other.share_taken(witness) > share + CLEAR_LEAD
    {
        draft = other;
        other_layout = None;
    }
    if let Some(validator) = witnesses.validator {
        draft.ask(validator, cases);
    }
    let mut guess = Guess {
        can_draw: draft.make_drawable(),
        text: draft.text(),
        loose_text: draft.loose_text(),
        ..Guess::default()
    };
    let marked = guess
        .text
        .lines()
        .filter_map(|it| it.strip_suffix("# guess"));
    guess.guessed = marked.map(|it| it.trim().to_owned()).collect();

    // If the layout is not the statement's, report the runner-up and where the statement's fails.
    let mut notes = Vec::new();
    if !draft.knowledge.layout.is_stated {
        if let Some(layout) = other_layout {
            notes.push("This layout fits the cases too:".to_owned());
            let lines = layout.lines(&|_| None, &|_| false);
            notes.extend(lines.iter().map(|line| format!("  {line}")));
        }
        if let Some((case, line)) = found.departure.filter(|_| !statement.hints.is_empty()) {
            let message = "this line is not as the statement's format has it".to_owned();
            guess.conflicts.push(Misfit::new(case, line, message));
        }
    }
    notes.extend(account_for_sentences(&draft, &mut guess));
    notes.dedup();
    guess.text += &comments(&notes);
    Ok(guess)
}

/// The clauses that the statement and the cases suggest for a layout, and that all cases meet.
fn draft<'k>(knowledge: &'k Knowledge, cases: &[&str]) -> Result<Draft<'k>, Misfit> {
    let (mut clauses, unread) = stated::clauses(knowledge);
    clauses.extend(facts::proposals(knowledge, &clauses));
    let mut draft = Draft {
        knowledge,
        types: types(knowledge, &clauses),
        clauses,
        dropped: Vec::new(),
        unread,
    };
    draft.refute(cases).map_err(|failure| match failure {
        Refutation::Case(case, invalid) => Misfit::new(case, Some(invalid.line), invalid.message),
        Refutation::Unusable(message) => Misfit::new(0, Some(1), message),
    })?;
    draft.prune();
    Ok(draft)
}

/// Adds to `guess` each sentence that the description does not express, and returns a note on each.
fn account_for_sentences(draft: &Draft, guess: &mut Guess) -> Vec<String> {
    let mut notes = Vec::new();
    // A pattern may take only its letters from a sentence that says more.
    let decimals = draft
        .types
        .iter()
        .filter(|it| it.text.starts_with("decimals"));
    let all = Vec::from_iter(draft.clauses.iter().chain(decimals).cloned());
    for (index, sentence) in draft.knowledge.statement.sentences.iter().enumerate() {
        let is_own = |it: &&(Clause, _)| it.0.origin == ClauseSource::Formula(index);
        let failure = draft
            .dropped
            .iter()
            .find(is_own)
            .filter(|_| sentence.is_binding());
        if let Some((clause, Refutation::Case(case, invalid))) = failure {
            notes.push(format!(
                "Left out, since a case breaks `{}`: {}",
                clause.text, sentence.text
            ));
            let message = format!("this line contradicts the statement: {}", invalid.message);
            guess
                .conflicts
                .push(Misfit::new(*case, Some(invalid.line), message));
        } else if failure.is_some()
            || draft.unread.contains(&index)
            || stated::is_left_out(draft.knowledge, index, &all)
        {
            notes.push(format!("Not understood: {}", sentence.text));
        } else {
            continue;
        }
        guess.unread.push(sentence.text.clone());
    }
    notes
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
        column if column.decimals > 0 => {
            let stated = stated::decimals(knowledge).find(|it| it.0 >= column.decimals);
            let (decimals, origin) = stated.unwrap_or((column.decimals, ClauseSource::Guess));
            Some(Clause::new(
                origin,
                format!("decimals {} {decimals}", knowledge.name(var)),
            ))
        }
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
