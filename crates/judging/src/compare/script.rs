//! A built-in checker as a Python script, for exports to systems that have no such checker.

use super::numbers::{TESTLIB_SLACK, Tolerance};
use super::{Comparer, Method};
use crate::diff::scan::TokenSpacing;
use judge_exec::error::Result;

impl Comparer {
    /// The script. It is called as a testlib checker, with [`Self::script_args`] after the files.
    pub const SCRIPT: &str = include_str!("compare.py");

    /// The arguments that make the script act like this checker on a case with the checker `args`.
    pub fn script_args(&self, args: &[String]) -> Result<Vec<String>> {
        let options = self.options(args)?;
        let method = match (options.method, options.spacing) {
            (Method::Bytes, _) => "bytes",
            (Method::WholeLines, _) => "whole-lines",
            (Method::OneToken, _) => "one-token",
            (Method::Tokens, TokenSpacing::STRICT) => "tokens-and-spaces",
            (Method::Tokens, TokenSpacing::BY_LINE) => "lines",
            (Method::Tokens, _) => "tokens",
            (Method::Unordered, TokenSpacing::BY_LINE) => "unordered-lines",
            (Method::Unordered, _) => "unordered-tokens",
        };
        let mut words = vec![method.to_owned()];
        let mut flag = |name: &str, is_set: bool| words.extend(is_set.then(|| name.to_owned()));
        flag("--ignore-case", options.ignore_case);
        flag("--ignore-prompts", options.ignore_prompts);
        flag("--allow-bom", options.allow_bom);
        let (absolute, relative) = match options.tolerance {
            None => return Ok(words),
            Some(Tolerance::Decimal { absolute, relative }) => {
                words.push("--decimal".to_owned());
                (absolute, relative)
            }
            Some(Tolerance::Binary { absolute, relative }) => (absolute, relative),
            Some(Tolerance::Testlib(most)) => (most + TESTLIB_SLACK, most + TESTLIB_SLACK),
            Some(Tolerance::TestlibAbsolute(most)) => (most + TESTLIB_SLACK, 0.0),
        };
        words.push("--tolerance".to_owned());
        words.extend([format!("{absolute:e}"), format!("{relative:e}")]);
        Ok(words)
    }
}
