//! Detects programs that print nothing at all. Any two such programs agree, so a command that
//! compares them has shown nothing and must not report success.

use std::io::Read;

use super::Harness;
use crate::check::Checker;
use judge_exec::data::Data;
use judge_exec::error::Error;
use judge_exec::program::Runnable;

/// Whether `text` holds nothing but spaces and line ends.
pub fn is_blank(text: &Data) -> bool {
    let is_space = |byte: std::io::Result<u8>| byte.is_ok_and(|it| it.is_ascii_whitespace());
    text.reader().is_ok_and(|it| it.bytes().all(is_space))
}

impl Harness<'_> {
    /// Whether outputs are known to be compared with answers, so that blank answers are suspect. A
    /// checker program, an interactor or a description of outputs may need no answer.
    pub fn judges_by_answers(&self) -> bool {
        self.problem.interactor.is_none()
            && self.problem.needs_answers()
            && !matches!(self.checker, Checker::Programs(..))
    }

    /// The error for `who`, which printed nothing on any input, with advice that fits `program`.
    pub fn silence_of(&self, who: &str, program: &Runnable) -> Error {
        let advice = self.named_files_advice(program).unwrap_or_else(|| {
            "does its main code run? If it writes to a file, name that with --output-file"
                .to_owned()
        });
        Error::new(format!("{who} printed nothing on any input")).help(advice)
    }
}
