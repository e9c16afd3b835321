//! Writes a report as CSV that Excel and LibreOffice read correctly, and never take for formulas.

use std::io::{self, Write};

use super::escape::one_line;
use super::{Document, Publish};

/// One cell of a sheet.
pub enum Cell {
    Text(String),
    Number(f64),
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// An empty cell for `None`.
    pub fn number(number: Option<f64>) -> Self {
        number.map_or(Self::text(""), Self::Number)
    }

    fn written(&self) -> String {
        let mut text = match self {
            Self::Number(number) => return number.to_string(),
            Self::Text(text) => one_line(text),
        };
        // Quotes do not keep a spreadsheet from taking these for the start of a formula.
        let formula_signs = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
        if text.trim_start().starts_with(formula_signs) {
            text.insert(0, '\'');
        }
        text
    }
}

pub fn write<T: Publish>(out: &mut dyn Write, document: &Document<T>) -> io::Result<()> {
    // Without a BOM, Excel reads the file in the machine's legacy encoding.
    write!(out, "\u{feff}")?;
    let mut sheet = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        // Some spreadsheets split cells at `;`. The writer quotes any cell that holds the comment
        // character, so naming `;` as that keeps such cells whole.
        .comment(Some(b';'))
        .from_writer(out);
    for row in document.body.sheet() {
        sheet.write_record(row.iter().map(Cell::written))?;
    }
    sheet.flush()
}
