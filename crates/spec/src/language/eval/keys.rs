//! Evaluates keys, which are the values or tuples that rows are compared by, and searches for them.
//! A *row* is one repetition of an array or a `repeat`. A [`Cursor`] points at the current rows.
//!
//! A key's *group* is an enclosing repeat, or the whole file. Rows are compared only with others
//! under the same row of the group, such as those of the same test. A *lookup* is a search such as
//! `x in values(a)` or `x in earlier(a)`. Each lookup has an index from the digest of a key to the
//! first row that has it, which is filled as rows are searched.

use std::ops::Range;

use super::{Cursor, KeyValue, Undefined};
use crate::language::data::Input;
use crate::language::expr::Expr;
use crate::language::model::{Among, Key, KeyPart};

impl Cursor<'_> {
    /// Appends the key of the current row to `into`. If a part of the key has no value, it appends
    /// nothing and returns `false`.
    pub fn key<'i>(
        &mut self,
        input: &'i Input,
        key: &[KeyPart],
        into: &mut Vec<KeyValue<'i>>,
    ) -> bool {
        let before = into.len();
        for part in key {
            into.extend(match part {
                KeyPart::Number(expr) => self.eval(input, expr).ok().map(KeyValue::Number),
                KeyPart::Text(var) => self.text(input, *var).ok().map(KeyValue::Text),
            });
        }
        let whole = into.len() == before + key.len();
        if !whole {
            into.truncate(before);
        }
        whole
    }

    /// Hashes the current row's key together with the current row of its group, so that equal keys
    /// under different rows of the group do not match. `None` if a part of the key has no value.
    pub fn digest(&mut self, input: &Input, key: &Key) -> Option<u128> {
        let mut values = Vec::new();
        self.key(input, &key.parts, &mut values)
            .then(|| digest(self.rows[key.group], &values))
    }

    /// The range of rows that `model.lookups[id]` searches from the cursor's position: all those
    /// under the current row of the key's group, or for `earlier` only those before the current
    /// row. It first extends the lookup's index to the end of that range.
    pub fn searched_rows(&mut self, input: &Input, id: usize) -> Result<Range<usize>, Undefined> {
        let model = self.model;
        let lookup = &model.lookups[id];
        let key = &lookup.key;
        // The row that decides what is searched is not in the input.
        if self.rows[lookup.base()] >= input.rows(lookup.base()) {
            return Err(Undefined::Absent);
        }
        let mut rows = input.rows_under(model, key.scope, (key.group, self.rows[key.group]));
        if lookup.among == Among::Earlier {
            rows.end = self.rows[key.scope];
        }
        if self.indexes[id].rows < rows.end {
            // Move the cursor to each row that is not yet indexed, and then put it back.
            let place = self.rows.clone();
            for row in self.indexes[id].rows..rows.end {
                self.go(input, key.scope, row);
                let digest = self.digest(input, key);
                self.indexes[id].add(row, digest);
            }
            self.rows = place;
        }
        Ok(rows)
    }

    /// Whether the tuple `needle` is the key of one of the rows that lookup `id` searches.
    pub(super) fn is_member(
        &mut self,
        input: &Input,
        needle: &[Expr],
        id: usize,
    ) -> Result<bool, Undefined> {
        let key = &self.model.lookups[id].key;
        let mut values = Vec::new();
        for (wanted, part) in needle.iter().zip(&key.parts) {
            values.push(match (wanted, part) {
                (_, KeyPart::Number(_)) => KeyValue::Number(self.eval(input, wanted)?),
                (Expr::Var(var), _) => KeyValue::Text(self.text(input, *var)?),
                _ => KeyValue::Text(self.letters(input, wanted)?),
            });
        }
        let end = self.searched_rows(input, id)?.end;
        // The digest includes the group's row, so no match lies before the range. One may lie after
        // it, since the index can hold rows from a longer search.
        let first = self.indexes[id].first_row(digest(self.rows[key.group], &values));
        Ok(matches!(first, Some(row) if row < end))
    }
}

/// Hashes a key together with the row of its group. At 128 bits, two different keys do not collide
/// in practice.
fn digest(group_row: usize, values: &[KeyValue]) -> u128 {
    // The golden ratio's bits. Multiplying by an odd number mixes bits without losing any.
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let mix = |digest: u128, part: u128| (digest.rotate_left(61) ^ part).wrapping_mul(ODD);
    values
        .iter()
        .fold(mix(ODD, group_row as u128), |digest, value| match value {
            KeyValue::Number(number) => mix(digest, *number as u128),
            KeyValue::Text(text) => {
                let start = mix(digest, text.len() as u128);
                text.iter().fold(start, |it, &byte| mix(it, byte.into()))
            }
        })
}
