//! Fills in placeholders such as `{main}` in the build and run commands of `languages.toml`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use crate::error::{Error, Result, nearest};

/// The file that `{binary}` stands for. No source is likely to have this name.
pub const BINARY: &str = "program.bin";
const PLACEHOLDERS: &str =
    "binary class dir flags jvm link main memory memory-kib shim source sources warm";

/// The words that each placeholder stands for. One that is not set stands for none.
#[derive(Debug, Clone, Default)]
pub struct Values(BTreeMap<&'static str, Vec<OsString>>);

impl Values {
    pub fn list<W: AsRef<OsStr>>(
        mut self,
        name: &'static str,
        words: impl IntoIterator<Item = W>,
    ) -> Self {
        let words = words.into_iter().map(|word| word.as_ref().into());
        self.0.insert(name, words.collect());
        self
    }

    pub fn one(self, name: &'static str, word: impl AsRef<OsStr>) -> Self {
        self.list(name, [word])
    }

    /// Fills in the placeholders of `template`. A word is repeated for each value of its
    /// placeholder, and so is left out if that has none. What is filled in is never scanned again,
    /// since a file's name may hold braces.
    pub fn fill(&self, template: &[impl AsRef<str>]) -> Vec<OsString> {
        let words = template.iter().map(AsRef::as_ref);
        words.flat_map(|word| self.fill_word(word)).collect()
    }

    fn fill_word(&self, word: &str) -> Vec<OsString> {
        let Some((before, name, after)) = split(word) else {
            return vec![word.into()];
        };
        // `{source}` is another name for `{main}`.
        let name = if name == "source" { "main" } else { name };
        let mut filled = Vec::new();
        for value in self.0.get(name).into_iter().flatten() {
            for rest in self.fill_word(after) {
                filled.push([before.as_ref(), &**value, &*rest].join(OsStr::new("")));
            }
        }
        filled
    }
}

/// Splits a word at its first placeholder: the text before, the name, and the text after. A shell's
/// `${x}` is no placeholder.
fn split(word: &str) -> Option<(&str, &str, &str)> {
    word.match_indices('{').find_map(|(start, _)| {
        let before = &word[..start];
        let (name, after) = word[start + 1..].split_once('}')?;
        let is_name = name.len() > 1 && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        (is_name && !before.ends_with('$')).then_some((before, name, after))
    })
}

pub fn mentions(template: &[String], name: &str) -> bool {
    let placeholder = format!("{{{name}}}");
    template.iter().any(|word| word.contains(&placeholder))
}

/// Fails if `word` has a placeholder that is not known.
pub fn check(word: &str) -> Result<()> {
    match split(word) {
        None => Ok(()),
        Some((_, name, after)) if PLACEHOLDERS.split(' ').any(|it| it == name) => check(after),
        Some((_, name, _)) => {
            let help = match nearest(name, PLACEHOLDERS.split(' ')) {
                Some(near) => format!("did you mean {{{near}}}?"),
                None => "use {sources}, {main}, {binary}, {dir}, {flags} or {memory}".into(),
            };
            Err(Error::new(format!("{{{name}}} is not a placeholder")).help(help))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_spread_and_values_stay_text() {
        let values = Values::default()
            .list("flags", ["a", "b"])
            .one("main", "{flags}.c");
        let filled = values.fill(&["-D{flags}", "{main}", "-x{shim}", "${home}"]);
        assert_eq!(filled, ["-Da", "-Db", "{flags}.c", "${home}"]);
    }
}
