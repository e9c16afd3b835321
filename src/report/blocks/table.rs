//! A table for the terminal.

use std::io::{self, Write};

use crate::report::style::{DIM, columns, paint, width};

/// Columns of cells that are already escaped, and may be styled.
pub struct Table<'a> {
    /// A title that starts with `>` aligns its column to the right.
    titles: Vec<&'a str>,
    rows: Vec<Vec<String>>,
}

impl<'a> Table<'a> {
    pub fn new(titles: &[&'a str]) -> Self {
        Self {
            titles: titles.to_vec(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Prints the table without its empty columns. While it is wider than the terminal, the columns
    /// whose titles are in `optional` are dropped too, in that order.
    pub fn write(&self, out: &mut dyn Write, optional: &[&str]) -> io::Result<()> {
        let title = |at: usize| self.titles[at].trim_start_matches('>');
        // The index and the width of each column that is shown.
        let mut kept: Vec<(usize, usize)> = (0..self.titles.len())
            .filter_map(|at| {
                let widest = self.rows.iter().map(|row| columns(&row[at])).max()?;
                (widest > 0).then(|| (at, widest.max(columns(title(at)))))
            })
            .collect();
        for name in optional {
            if kept.iter().map(|(_, width)| width + 2).sum::<usize>() > width() + 2 {
                kept.retain(|(at, _)| title(*at) != *name);
            }
        }
        let titles = Vec::from_iter((0..self.titles.len()).map(|at| paint(DIM, title(at))));
        for row in std::iter::once(&titles).chain(&self.rows) {
            let cells = kept.iter().map(|&(at, width)| {
                let padding = " ".repeat(width - columns(&row[at]));
                if self.titles[at].starts_with('>') {
                    format!("{padding}{}", row[at])
                } else {
                    format!("{}{padding}", row[at])
                }
            });
            writeln!(out, "{}", Vec::from_iter(cells).join("  ").trim_end())?;
        }
        Ok(())
    }
}
