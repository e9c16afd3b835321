//! Guesses an input description from a problem's cases and its statement.
//!
//! `statement` reads the text into hints, and `layout` searches for the lines that fit the cases.
//! `stated`, `facts` and `strings` then propose constraints. `draft` keeps those that every case
//! meets, by the input language's own reader, and `bounds` adds the bounds that are still missing.

mod bounds;
mod clause;
mod column;
mod draft;
mod expr;
mod facts;
mod layout;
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

/// `cases` are sorted by size, and there is at least one.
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
        Refutation::Case(case, invalid) => Misfit {
            case,
            line: Some(invalid.line),
            message: invalid.message,
        },
        Refutation::Unusable(message) => Misfit {
            case: 0,
            line: Some(1),
            message,
        },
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
    if let Some(rival) = found.rival.filter(|_| !knowledge.layout.is_stated) {
        let lines = learn(rival, cases, &statement)
            .layout
            .lines(&|_| None, &|_| false);
        notes.push("This layout fits the cases too:".to_owned());
        notes.extend(lines.iter().map(|line| format!("  {line}")));
    }
    if let Some((case, line)) = found
        .departure
        .filter(|_| statement.has_format && !knowledge.layout.is_stated)
    {
        let message = "this line is not as the statement's format has it".to_owned();
        guess.conflicts.push(Misfit {
            case,
            line,
            message,
        });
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
            guess.conflicts.push(Misfit {
                case: *case,
                line: Some(invalid.line),
                message,
            });
        } else if failure.is_some()
            || unread.contains(&index)
            || stated::is_left_out(sentence, index, &draft.clauses)
        {
            notes.push(format!("Not understood: {}", sentence.text));
        }
    }
    guess.text.extend(comments(&notes));
    Ok(guess)
}

fn unexplained(
    Unexplained {
        case,
        line,
        gave_up,
    }: Unexplained,
) -> Misfit {
    let what = if line.is_some() {
        "this line"
    } else {
        "the end of this case"
    };
    let message = match gave_up {
        true => format!("the search reached its limit with no layout that explains {what}"),
        false => format!("no layout of the cases explains {what}"),
    };
    Misfit {
        case,
        line,
        message,
    }
}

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

/// The notes as comments. A description has a greatest size, so they have one too.
fn comments(notes: &[String]) -> impl Iterator<Item = String> {
    const MAX_NOTES: usize = 60;
    const MAX_CHARACTERS: usize = 240;
    let comment = |note: &String| {
        let text = String::from_iter(
            note.chars()
                .filter(|it| !it.is_control())
                .take(MAX_CHARACTERS),
        );
        format!(
            "# {text}{}\n",
            if note.chars().count() > MAX_CHARACTERS {
                "…"
            } else {
                ""
            }
        )
    };
    let more = notes.len().checked_sub(MAX_NOTES + 1);
    (notes.iter().take(MAX_NOTES).map(comment))
        .chain(more.map(|it| format!("# And {} more.\n", it + 1)))
}
