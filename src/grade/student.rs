//! One student of a class: who they are, and where their work lies.

use super::labels::Site;
use super::tree::Entry;

/// One row of the sheet.
#[derive(Clone, Default)]
pub struct Student {
    pub name: String,
    pub site: Option<Site>,
    /// The site's id for them, or else the roster's. It may be empty.
    pub id: String,
    /// What else they may go by on a roster, such as an email address.
    pub aliases: Vec<String>,
    pub is_late: bool,
    /// Their place among the students of the roster.
    pub roster_row: Option<usize>,
    /// Whether some work may be theirs though none is known to be, so that a 0 would be a guess.
    pub is_in_doubt: bool,
    pub parts: Vec<Part>,
    pub notes: Vec<String>,
}

/// An entry at the top of an export.
#[derive(Clone)]
pub struct Part {
    pub entry: Entry,
    /// What the student called it. Empty for a folder or a zip that stands for the whole hand-in.
    pub name: String,
    /// Greater for a later upload.
    pub time: u64,
}

impl Student {
    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
