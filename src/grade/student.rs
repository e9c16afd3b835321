//! One student of a class: who they are, and where their work lies.

use super::labels::Site;
use super::tree::Entry;

/// A student, who gets one row of the grade sheet.
#[derive(Clone, Default)]
pub struct Student {
    pub name: String,
    /// The course site that their hand-in came from, if known.
    pub site: Option<Site>,
    /// The site's id for them, or else the roster's. It may be empty.
    pub id: String,
    /// What else they may go by on a roster, such as an email address.
    pub aliases: Vec<String>,
    pub is_late: bool,
    /// Their place among the students of the roster.
    pub roster_row: Option<usize>,
    /// Whether a hand-in with no known owner may be theirs. They then get no score, instead of a 0.
    pub is_in_doubt: bool,
    pub parts: Vec<Part>,
    pub notes: Vec<String>,
}

/// A file, a folder or a zip that a student has handed in.
#[derive(Clone)]
pub struct Part {
    pub entry: Entry,
    /// What the student called it. Empty for a folder or a zip that stands for the whole hand-in.
    pub name: String,
    /// Orders a student's uploads: it is greater for a later one. It has no fixed unit.
    pub time: u64,
}

impl Part {
    /// A part from an export that does not tell the time of an upload.
    pub fn undated(entry: &Entry, name: String) -> Self {
        Self {
            entry: entry.clone(),
            name,
            time: 0,
        }
    }
}

impl Student {
    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
