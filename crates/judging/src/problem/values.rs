//! Parsers of the values that `judge.toml`, packages and flags share, such as a time limit, a
//! checker or a program.

use std::path::Path;
use std::time::Duration;

use super::tree::existing;
use super::{CheckerConfig, CheckerProtocol, Problem, TimeRule};
use judge_exec::error::{Error, Result};
use judge_exec::program::{Origin, Program};
use judge_exec::verdict::parse_duration;

/// The most passes, which are runs of the solution on one case, that a problem may ask for.
const PASS_LIMIT: usize = 1000;
/// The time limit of a problem that has nothing to infer one from.
const FALLBACK_TIME: Duration = Duration::from_secs(10);

/// The value of `time-limit`.
#[derive(Debug, Clone, Copy)]
pub enum TimeLimit {
    Fixed(Duration),
    /// This many times the slowest accepted run, rounded up to whole seconds.
    Inferred(f64),
}

impl TimeLimit {
    /// Reads a time, `auto`, or a factor such as `auto:3`.
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.strip_prefix("auto:") {
            Some(text) => factor(text).map(Self::Inferred),
            None if text == "auto" => Ok(Self::Inferred(2.0)),
            None => parse_duration(text).map(Self::Fixed),
        }
    }

    /// Sets the problem's time limit, or the rule to infer one. It needs the problem's submissions.
    pub fn apply(self, problem: &mut Problem) {
        match self {
            Self::Fixed(time) => {
                problem.limits.time = time;
                problem.time_rule = None;
            }
            Self::Inferred(factor) => {
                let declared = problem.submissions.iter();
                let accepted = declared.filter(|it| it.expectation.passes_all());
                let rule = TimeRule {
                    factor,
                    step: Duration::from_secs(1),
                    timed: accepted.map(|one| (one.clone(), None)).collect(),
                };
                rule.apply(problem);
            }
        }
    }
}

impl TimeRule {
    /// Stores the rule. The fallback limit stands until the submissions have been timed.
    pub(super) fn apply(self, problem: &mut Problem) {
        problem.limits.time = FALLBACK_TIME;
        problem.time_rule = Some(self);
    }
}

/// A checker is a program if it exists or looks like a file. If not, it is the name of a built-in.
pub fn checker(base: &Path, text: &str, protocol: CheckerProtocol) -> Result<CheckerConfig> {
    let looks_like_file = text.contains('/') || text.contains('.') && !text.contains(':');
    if looks_like_file || base.join(text).exists() {
        let programs = vec![program(base, text)?];
        return Ok(CheckerConfig::Programs(programs, protocol));
    }
    CheckerConfig::builtin(text)
}

/// The program at a path, or else a command line such as `python3 -O a.py`.
pub fn program(base: &Path, text: impl AsRef<Path>) -> Result<Program> {
    let text = text.as_ref();
    if text.as_os_str().is_empty() {
        return Err(Error::new("the path of a program is empty"));
    }
    existing(base, text).map(Program::at).or_else(|missing| {
        let words = text.to_str().and_then(shlex::split).unwrap_or_default();
        if words.len() < 2 || !is_command(base, &words[0]) {
            return Err(missing);
        }
        let base = base.to_owned();
        Ok(Program::new(Origin::Command { words, base }))
    })
}

/// Whether a shell in the folder `base` would find the command `word`.
pub fn is_command(base: &Path, word: &str) -> bool {
    if word.contains('/') {
        return base.join(word).is_file();
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&search_path).any(|folder| folder.join(word).is_file())
}

/// Checks the name of a file that a solution opens in its working folder.
pub fn file_name(text: &str) -> Result<String, String> {
    if matches!(text, "" | "." | "..") || text.contains(['/', '\0']) {
        return Err(format!("`{text}` is not the plain name of a file"));
    }
    Ok(text.to_owned())
}

/// Checks `skip-answer`: the line that the reference prints to say that an input is illegal.
pub fn skip_answer(text: &str) -> Result<String, String> {
    match text.trim() {
        line if line.is_empty() || line.contains('\n') => {
            Err("the answer to skip must be one line of text, such as -1".to_owned())
        }
        line => Ok(line.to_owned()),
    }
}

pub fn passes(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|n| (1..=PASS_LIMIT).contains(n));
    count.ok_or(format!("the number of passes must be 1 to {PASS_LIMIT}"))
}

pub fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|x: &f64| x.is_finite());
    number.ok_or(format!("`{text}` is not a number"))
}

pub fn truth(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(format!("`{text}` is neither true nor false")),
    }
}

/// What the slowest run is multiplied by, to give a time limit.
pub fn factor(text: &str) -> Result<f64, String> {
    let factor = text.parse().ok().filter(|x| (1.0..=1000.0).contains(x));
    factor.ok_or(format!("`{text}` is not a factor from 1 to 1000"))
}

pub fn score_range(ends: &[f64]) -> Result<std::ops::RangeInclusive<f64>, String> {
    match *ends {
        [exact] if exact.is_finite() => Ok(exact..=exact),
        [least, most] if least <= most => Ok(least..=most),
        _ => Err("a score is a number, or [least, most]".to_owned()),
    }
}
