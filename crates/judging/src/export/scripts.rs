//! The shell text in an exported program's `build` and `run` scripts.
//!
//! An *adapter* is the body of a `run` script, which translates arguments and exit statuses between
//! two protocols. In it, the shell function `program` calls the program itself.

use std::ffi::OsString;

use crate::problem::ValidatorProtocol;
use judge_exec::program::Portable;

/// Where `build` puts the program's own files, apart from the scripts.
pub const INNER: &str = "program";

/// The adapter that changes nothing.
pub const AS_IT_IS: &str = "program \"$@\"\n";

/// An adapter's line that drops a first argument `subtask=N`. All validators are given that, but
/// only the one made from the input's description understands it.
pub const DROP_SUBTASK: &str = "case $1 in subtask=*) shift ;; esac\n";

/// The adapter that makes a validator in the protocol `from` speak `to`.
pub fn validator(from: ValidatorProtocol, to: ValidatorProtocol) -> &'static str {
    match (from, to) {
        (ValidatorProtocol::Testlib, ValidatorProtocol::Kattis) => {
            "program \"$@\" && exit 42\nexit 43\n"
        }
        (ValidatorProtocol::Kattis, ValidatorProtocol::Testlib) => "program \"$@\"\n[ $? = 42 ]\n",
        _ => AS_IT_IS,
    }
}

pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// `words` quoted for a shell, with the program's own folder in place of [`Portable::FOLDER`].
pub fn command_line(words: &[OsString]) -> String {
    let quoted = |piece: &str| match shlex::try_quote(piece) {
        Ok(quoted) if !piece.is_empty() => quoted.into_owned(),
        _ => String::new(),
    };
    let word = |word: &OsString| {
        if word.is_empty() {
            return shell_word("");
        }
        let pieces = Vec::from_iter(word.to_string_lossy().split(Portable::FOLDER).map(quoted));
        pieces.join(&format!("\"$here\"/{INNER}"))
    };
    Vec::from_iter(words.iter().map(word)).join(" ")
}
