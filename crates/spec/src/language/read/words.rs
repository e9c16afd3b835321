//! The lowest level of reading an input by its description: single values, fixed text, and the
//! blanks and line ends between them.
//!
//! Every value of a large input passes through here. So a short integer after a single space has
//! an inlined fast path, and all else is left to the `unusual_` functions.

use super::{InputReader, Subject, output};
use crate::language::error::{Invalid, quote};
use crate::language::model::VarId;
use crate::language::number;
use crate::language::pattern::PartialText;

impl<'a> InputReader<'a> {
    pub(super) fn literal(&mut self, text: &[u8]) -> Result<(), Invalid> {
        self.separator(&String::from_utf8_lossy(text))?;
        let ahead = self.bytes.get(self.at..self.at + text.len());
        if !matches!(ahead, Some(found) if self.model.is_same_word(found, text)) {
            let (expected, found) = (quote(text), quote(self.token()));
            return self.invalid(format!("expected {expected}, found {found}"));
        }
        self.at += text.len();
        Ok(())
    }

    /// Reads the next value of the name `var`, and appends it to that name's column.
    #[inline]
    pub(super) fn value(&mut self, var: VarId) -> Result<(), Invalid> {
        let model = self.model;
        if model.is_text(var) {
            self.text(var)?;
        } else {
            self.separator(&model.vars[var].name)?;
            match number::parse_short(&self.bytes[self.at..]) {
                Some((value, length)) if model.decimals(var) == 0 => {
                    self.input.columns[var].push(value.into());
                    self.at += length;
                }
                _ => self.unusual_number(var)?,
            }
        }
        self.note_line(var, self.line);
        Ok(())
    }

    /// The slow path, for reals, long integers and malformed numbers.
    fn unusual_number(&mut self, var: VarId) -> Result<(), Invalid> {
        let token = self.token();
        let decimals = self.model.decimals(var);
        let parsed = match self.subject {
            Subject::Input => number::parse(token, decimals),
            _ => output::parse_number(token, decimals),
        };
        let (value, places) = match parsed {
            Ok(parsed) => parsed,
            Err(error) => {
                let name = &self.model.vars[var].name;
                return self.invalid(format!("{name} = {} {error}", quote(token)));
            }
        };
        self.at += token.len();
        let column = &mut self.input.columns[var];
        column.push(value);
        if decimals > 0 {
            column.places.resize(column.rows(), places);
        }
        Ok(())
    }

    fn text(&mut self, var: VarId) -> Result<(), Invalid> {
        if self.is_empty_string(var) {
            self.input.columns[var].push_text(b"");
            return Ok(());
        }
        let gap = usize::from(self.line_has_value);
        if self.may_hold_spaces[var] && self.bytes.get(self.at + gap) == Some(&b' ') {
            // Any spaces after the separator belong to the string.
            self.at += gap;
            self.line_has_value = true;
        } else {
            self.separator(&self.model.vars[var].name)?;
        }
        let text = if self.may_hold_spaces[var] {
            self.rest_of_line()
        } else {
            self.token()
        };
        self.at += text.len();
        self.input.columns[var].push_text(text);
        Ok(())
    }

    /// Whether `var` is empty here: its pattern allows that, and the line ends. An empty string
    /// takes no room, so it cannot be recognised anywhere else.
    fn is_empty_string(&mut self, var: VarId) -> bool {
        let empty = PartialText::whole(&[]);
        matches!(self.bytes.get(self.at), None | Some(b'\n'))
            && self
                .model
                .patterns_of(var)
                .any(|pattern| self.cursor.matches(&self.input, pattern, empty) == Ok(true))
    }

    /// Moves to the start of the next value, past one space unless it is the first on its line.
    /// `name` is for error messages.
    #[inline]
    fn separator(&mut self, name: &str) -> Result<(), Invalid> {
        let gap = usize::from(self.line_has_value);
        let plain = matches!(self.bytes.get(self.at + gap), Some(&byte) if byte > b' ')
            && (gap == 0 || self.bytes[self.at] == b' ');
        if plain {
            self.at += gap;
        } else {
            self.unusual_separator(name)?;
        }
        self.line_has_value = true;
        Ok(())
    }

    /// The slow path, for anything but a single space: skips it if that is allowed, or else fails.
    fn unusual_separator(&mut self, name: &str) -> Result<(), Invalid> {
        if self.subject == Subject::OutputWords && self.bytes.get(self.at) == Some(&b'\n') {
            self.line_has_value = false;
        }
        if !self.line_has_value {
            self.skip_blank_lines();
        }
        let blanks = self.blanks();
        self.at += blanks.len();
        let expected: &[u8] = if self.line_has_value { b" " } else { b"" };
        match self.bytes.get(self.at) {
            None => self.invalid(format!(
                "expected `{name}`, found the end of the {}",
                self.noun()
            )),
            Some(b'\n') if self.line_has_value => {
                self.invalid(format!("expected `{name}`, found the end of the line"))
            }
            Some(b'\n') => self.invalid(format!("expected `{name}`, found a blank line")),
            Some(_) if self.line_has_value && blanks.is_empty() => {
                self.invalid(format!("expected a space before `{name}`"))
            }
            Some(_) if self.lenient || blanks == expected => Ok(()),
            Some(_) => self.invalid(format!("stray space before `{name}`")),
        }
    }

    #[inline]
    pub(super) fn end_line(&mut self) -> Result<(), Invalid> {
        let line_has_value = std::mem::replace(&mut self.line_has_value, false);
        if self.bytes.get(self.at) != Some(&b'\n') {
            let blanks = self.blanks().len();
            let is_at_end = matches!(self.bytes.get(self.at + blanks), None | Some(b'\n'));
            if is_at_end && self.lenient {
                self.at += blanks;
            } else if is_at_end {
                return self.invalid(if blanks > 0 {
                    "stray space at the end of the line"
                } else if line_has_value {
                    "the last line has no line end"
                } else {
                    "expected an empty line, found the end of the input"
                });
            } else if self.lenient && blanks > 0 && self.subject == Subject::OutputWords {
                // The next line of the layout continues on this line of the file.
                self.at += blanks;
                return Ok(());
            } else if self.lenient && !line_has_value {
                // An empty line may have been left out.
                return Ok(());
            } else {
                let found = quote(&self.rest_of_line()[blanks..]);
                return self.invalid(format!("expected the end of the line, found {found}"));
            }
        }
        self.at = self.bytes.len().min(self.at + 1);
        self.line += 1;
        Ok(())
    }

    pub(super) fn skip_blank_lines(&mut self) {
        while self.lenient && self.at < self.bytes.len() {
            let end = self.at + self.blanks().len();
            if !matches!(self.bytes.get(end), None | Some(b'\n')) {
                break;
            }
            self.at = self.bytes.len().min(end + 1);
            self.line += 1;
        }
    }

    /// The bytes from here up to the first for which `stop` holds. It does not move on.
    fn ahead(&self, stop: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.bytes[self.at..];
        let end = rest.iter().position(|&byte| stop(byte));
        &rest[..end.unwrap_or(rest.len())]
    }

    pub(super) fn blanks(&self) -> &'a [u8] {
        self.ahead(|byte| !is_blank(byte))
    }

    pub(super) fn token(&self) -> &'a [u8] {
        self.ahead(|byte| is_blank(byte) || byte == b'\n')
    }

    pub(super) fn rest_of_line(&self) -> &'a [u8] {
        self.ahead(|byte| byte == b'\n')
    }
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(super) fn trim_end(text: &[u8]) -> &[u8] {
    let last = text.iter().rposition(|&byte| !is_blank(byte));
    &text[..last.map_or(0, |last| last + 1)]
}
