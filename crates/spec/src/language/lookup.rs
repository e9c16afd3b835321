//! An index that says whether a value or tuple (a *key*) has occurred in the rows of an array or a
//! repeat. It serves the constraints `x in values(a)` and `x in earlier(a)`, and `distinct` when
//! inputs are generated.

use std::collections::HashMap;

/// The first row in which each key occurs. Keys are stored as 128-bit hashes, called digests.
#[derive(Clone, Default)]
pub struct KeyIndex {
    first_rows: HashMap<u128, usize>,
    /// The same as `(row, digest)` pairs in row order, so that the index can be rolled back.
    pub entries: Vec<(usize, u128)>,
    /// How many rows have been added.
    pub rows: usize,
}

impl KeyIndex {
    /// Adds `row`, which comes after all rows so far. `digest` is `None` if the row has no key.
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
