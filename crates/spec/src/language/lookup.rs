//! `x in values(a)` and `x in earlier(a)`: finding a value among those of a column.

use std::collections::HashMap;

use super::expr::{Expr, ScopeId};
use super::model::Key;

/// A search for `needle` among the values of `key`.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub needle: Vec<Expr>,
    pub key: Key,
    pub among: Among,
}

/// Which rows of the key's group a lookup searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    All,
    /// Those before the current one.
    Earlier,
}

impl Lookup {
    /// The innermost scope whose current row decides what is searched.
    pub fn base(&self) -> ScopeId {
        match self.among {
            Among::All => self.key.group,
            Among::Earlier => self.key.scope,
        }
    }
}

/// The first row of each different key, by its digest. It grows as rows are searched.
#[derive(Clone, Default)]
pub struct KeyIndex {
    first_rows: HashMap<u128, usize>,
    /// The same as pairs of a row and a digest, in the order of the rows.
    pub entries: Vec<(usize, u128)>,
    /// How many rows have been added.
    pub rows: usize,
}

impl KeyIndex {
    /// Adds `row`, which comes after all rows so far.
    pub fn add(&mut self, row: usize, digest: Option<u128>) {
        self.rows = row + 1;
        if let Some(digest) = digest {
            if *self.first_rows.entry(digest).or_insert(row) == row {
                self.entries.push((row, digest));
            }
        }
    }

    pub fn first_row(&self, digest: u128) -> Option<usize> {
        self.first_rows.get(&digest).copied()
    }

    /// How many entries come before `row`.
    pub fn entries_before(&self, row: usize) -> usize {
        self.entries.partition_point(|&(at, _)| at < row)
    }

    /// Forgets the rows from `row` on.
    pub fn truncate(&mut self, row: usize) {
        for (_, digest) in self.entries.drain(self.entries_before(row)..) {
            self.first_rows.remove(&digest);
        }
        self.rows = self.rows.min(row);
    }
}
