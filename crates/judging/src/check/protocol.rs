//! How checker programs are called, and how their answers are read: testlib, Kattis, CMS, oj.

use super::described::shows_crash;
use super::{CheckRequest, Credit, Ruling};
use crate::problem::{CheckerProtocol, Conventions};
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::Result;
use judge_exec::process::{Captured, Lease};
use judge_exec::verdict::Verdict;

pub const INPUT: &str = "input";
pub const OUTPUT: &str = "output";
pub const ANSWER: &str = "answer";
pub const FEEDBACK: &str = "feedback/";

/// How much of a checker's message is kept, and how much is read: Kattis's `validation_output`.
const LONGEST_MESSAGE: usize = 4096;
const LONGEST_READ: usize = 8 << 20;

/// Lays the files in the checker's folder. Returns its arguments and its stdin.
pub fn lay_out(
    protocol: CheckerProtocol,
    lease: &mut Lease,
    request: CheckRequest,
) -> Result<(Vec<String>, Data)> {
    let (names, stdin) = match protocol {
        CheckerProtocol::Testlib | CheckerProtocol::Oj => {
            ([INPUT, OUTPUT, ANSWER], Data::default())
        }
        CheckerProtocol::Cms => ([INPUT, ANSWER, OUTPUT], Data::default()),
        CheckerProtocol::Kattis => ([INPUT, ANSWER, FEEDBACK], request.output.clone()),
        CheckerProtocol::Score => unreachable!("a scoring program is given no files"),
    };
    lease.put(INPUT, request.input)?;
    lease.put(ANSWER, request.answer)?;
    match protocol {
        CheckerProtocol::Kattis => lease.make_folder(FEEDBACK)?,
        _ => drop(lease.put(OUTPUT, request.output)?),
    }
    // Absolute, for the checkers that change their folder.
    let paths = names.map(|name| lease.folder().join(name).to_string_lossy().into_owned());
    Ok(([&paths[..], request.args].concat(), stdin))
}

/// What a finished checker or interactor, called `who` in messages, has decided.
pub fn ruling(
    protocol: CheckerProtocol,
    who: &str,
    run: &Captured,
    lease: &Lease,
    conventions: &Conventions,
) -> Result<Ruling> {
    let ruling = match protocol {
        CheckerProtocol::Testlib => testlib(run),
        CheckerProtocol::Kattis => kattis(run, lease)?,
        CheckerProtocol::Cms => cms(run),
        CheckerProtocol::Oj => oj(run),
        CheckerProtocol::Score => unreachable!("a scoring program gives no verdict of its own"),
    };
    let shorten = |ruling: Ruling| Ruling {
        message: shortened(&ruling.message, &conventions.sought_messages),
        ..ruling
    };
    Ok(ruling.map(shorten).unwrap_or_else(|complaint| {
        let complaint = complaint.unwrap_or_else(|| run.outcome.describe());
        let message = format!("{who} {complaint}\n{}", run.stderr_tail());
        Ruling::new(Verdict::Je, message.trim_end())
    }))
}

/// The start of a message, and whichever of `sought` the rest of it holds.
fn shortened(message: &str, sought: &[String]) -> String {
    let mut kept = message[..message.floor_char_boundary(LONGEST_MESSAGE)].to_owned();
    for part in sought {
        if !kept.contains(part) && message.contains(part) {
            kept += &format!("\n… {part}");
        }
    }
    kept
}

/// A ruling, or how the program broke its protocol, if its way of ending does not say it all.
type Reading = Result<Ruling, Option<String>>;

fn testlib(run: &Captured) -> Reading {
    let words = words_of(run);
    let code = run.outcome.exit_code().ok_or(None)?;
    // Its exit status collides with the others, so the words decide.
    if let Some(rest) = words.strip_prefix("partially correct (") {
        let percent = rest
            .split_once(')')
            .and_then(|(percent, _)| number(percent));
        return Ok(Ruling {
            credit: percent.map(|percent| Credit::Fraction((percent / 100.0).min(1.0))),
            ..Ruling::new(Verdict::Wa, words)
        });
    }
    let without = |prefixes: &[&str]| {
        let rest = prefixes
            .iter()
            .find_map(|prefix| words.strip_prefix(prefix));
        rest.unwrap_or(&words).to_owned()
    };
    match code {
        0 => Ok(Ruling::new(Verdict::Ac, without(&["ok "]))),
        1 | 2 if shows_crash(&complaint(run)) => Err(Some("crashed".into())),
        1 | 2 | 4 | 8 => Ok(Ruling::new(Verdict::Wa, without(&["wrong answer "]))),
        3 => Err(Some(
            "found a fault in the input, the answer or itself".into(),
        )),
        // `quitpi` accepts the output, and leaves its worth to others.
        7 if words.starts_with("points points_info=") => Ok(Ruling::new(Verdict::Ac, words)),
        7 => {
            let points = without(&["points "])
                .split_whitespace()
                .next()
                .and_then(number);
            let points = points.ok_or("gave points, but no number".to_owned())?;
            let verdict = if points > 0.0 {
                Verdict::Ac
            } else {
                Verdict::Wa
            };
            Ok(Ruling {
                credit: Some(Credit::Points(points)),
                ..Ruling::new(verdict, words)
            })
        }
        42 | 43 => Err(Some(format!(
            "exited with code {code}; is its protocol `kattis`?"
        ))),
        _ => Err(None),
    }
}

fn kattis(run: &Captured, lease: &Lease) -> Result<Reading> {
    let feedback = |name: &str| -> Result<Option<String>> {
        Ok(lease.take(format!("{FEEDBACK}{name}"))?.as_ref().map(text))
    };
    let notes = [
        feedback("judgemessage.txt")?,
        feedback("teammessage.txt")?,
        Some(text(&run.stderr)),
    ];
    let message = notes
        .into_iter()
        .flatten()
        .find(|note| !note.is_empty())
        .unwrap_or_default();
    let verdict = match run.outcome.exit_code() {
        Some(42) => Verdict::Ac,
        Some(43) => Verdict::Wa,
        _ => {
            let error = feedback("judgeerror.txt")?;
            return Ok(Err(error.map(|it| {
                format!("{}: {}", run.outcome.describe(), shortened(&it, &[]))
            })));
        }
    };
    let credit = match (feedback("score.txt")?, feedback("score_multiplier.txt")?) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt"),
        (Some(score), None) => (number(&score).map(|points| Some(Credit::Points(points))))
            .ok_or("wrote no number to score.txt"),
        (None, Some(share)) => (fraction(&share).map(|share| Some(Credit::Fraction(share))))
            .ok_or("wrote no number from 0 to 1 to score_multiplier.txt"),
    };
    let ruling = credit.map(|credit| Ruling {
        verdict,
        message,
        credit,
    });
    Ok(ruling.map_err(|complaint| Some(complaint.into())))
}

fn cms(run: &Captured) -> Reading {
    if !run.outcome.succeeded() {
        return Err(None);
    }
    let share = text(&run.stdout).lines().next().and_then(fraction);
    let share = share.ok_or("printed no score from 0 to 1".to_owned())?;
    let message = match text(&run.stderr).lines().next().unwrap_or_default() {
        "translate:success" => "the output is right",
        "translate:wrong" => "the output is wrong",
        "translate:partial" => "the output is partly right",
        other => other,
    }
    .to_owned();
    Ok(Ruling {
        verdict: if share == 1.0 {
            Verdict::Ac
        } else {
            Verdict::Wa
        },
        message,
        credit: Some(Credit::Fraction(share)),
    })
}

fn oj(run: &Captured) -> Reading {
    let verdict = if run.outcome.exit_code().ok_or(None)? == 0 {
        Verdict::Ac
    } else {
        Verdict::Wa
    };
    Ok(Ruling::new(verdict, words_of(run)))
}

/// A program's stderr, without its middle if it is long. The sign of a crash may be at either end.
pub fn complaint(run: &Captured) -> String {
    let head = Excerpt::head(&run.stderr, LONGEST_MESSAGE);
    match head.truncated {
        true => format!("{}\n…\n{}", head.text, run.stderr_tail()),
        false => head.text,
    }
}

fn words_of(run: &Captured) -> String {
    text(if run.stderr.is_empty() {
        &run.stdout
    } else {
        &run.stderr
    })
}

fn text(stream: &Data) -> String {
    Excerpt::head(stream, LONGEST_READ)
        .text
        .trim_end()
        .to_owned()
}

fn number(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

fn fraction(text: &str) -> Option<f64> {
    number(text).filter(|share| (0.0..=1.0).contains(share))
}
