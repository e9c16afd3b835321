//! How a checker program is called, and how its verdict is read, under each *protocol*: that of
//! testlib, Kattis, CMS or oj. A `Lease` is the sandbox that it runs in, with its working folder.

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

/// The bytes of a checker's message that are kept for reports.
const LONGEST_MESSAGE: usize = 4096;
/// The bytes of a checker's output that are read. It is Kattis's default for `validation_output`.
const LONGEST_READ: usize = 8 << 20;

/// Puts the files in the checker's folder. Returns its arguments and its stdin.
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

/// The verdict, message and score that a finished checker or interactor gave. Messages call it
/// `who`. One that broke its protocol gives a judge error (JE).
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

/// The start of a long message. The `sought` phrases that were cut off are added back, because a
/// package's expectations look for them.
fn shortened(message: &str, sought: &[String]) -> String {
    let mut kept = message[..message.floor_char_boundary(LONGEST_MESSAGE)].to_owned();
    for part in sought {
        if !kept.contains(part) && message.contains(part) {
            kept += &format!("\n… {part}");
        }
    }
    kept
}

/// A ruling, or else how the program broke its protocol. `Err(None)` means that its exit status or
/// signal is the whole explanation.
type Reading = Result<Ruling, Option<String>>;

/// testlib's exit statuses: 0 accepts, 3 is the checker's own failure, and 7 gives points. A wrong
/// answer is 1, a presentation error 2, extra output 4, and an early end of the output 8.
fn testlib(run: &Captured) -> Reading {
    let words = message_of(run);
    let code = run.outcome.exit_code().ok_or(None)?;
    // The exit status of a partial score can equal any of the others, so the message decides.
    if let Some(rest) = words.strip_prefix("partially correct (") {
        let percent = rest.split_once(')').and_then(|(text, _)| number(text));
        let credit = percent.map(|percent| Credit::Fraction((percent / 100.0).min(1.0)));
        return Ok(decided(false, words, credit));
    }
    let without = |prefix: &str| words.strip_prefix(prefix).unwrap_or(&words).to_owned();
    match code {
        0 => Ok(Ruling::new(Verdict::Ac, without("ok "))),
        1 | 2 if shows_crash(&complaint(run)) => Err(Some("crashed".into())),
        1 | 2 | 4 | 8 => Ok(Ruling::new(Verdict::Wa, without("wrong answer "))),
        3 => Err(Some(
            "found a fault in the input, the answer or itself".into(),
        )),
        // testlib's `quitpi` gives a text in place of points, so the output is just accepted.
        7 if words.starts_with("points points_info=") => Ok(Ruling::new(Verdict::Ac, words)),
        7 => {
            let rest = without("points ");
            let points = rest.split_whitespace().next().and_then(number);
            let points = points.ok_or("gave points, but no number".to_owned())?;
            Ok(decided(points > 0.0, words, Some(Credit::Points(points))))
        }
        42 | 43 => Err(Some(format!(
            "exited with code {code}; is its protocol `kattis`?"
        ))),
        _ => Err(None),
    }
}

/// Kattis's output validators exit with 42 to accept and 43 to reject. They write messages and
/// scores to files in the feedback folder.
fn kattis(run: &Captured, lease: &Lease) -> Result<Reading> {
    let feedback = |name: &str| -> Result<Option<String>> {
        Ok(lease.take(format!("{FEEDBACK}{name}"))?.as_ref().map(text))
    };
    let notes = [
        feedback("judgemessage.txt")?,
        feedback("teammessage.txt")?,
        Some(text(&run.stderr)),
    ];
    let message = notes.into_iter().flatten().find(|note| !note.is_empty());
    let accepts = match run.outcome.exit_code() {
        Some(42) => true,
        Some(43) => false,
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
    let ruling = credit.map(|credit| decided(accepts, message.unwrap_or_default(), credit));
    Ok(ruling.map_err(|complaint| Some(complaint.into())))
}

/// CMS's checkers print a score from 0 to 1 on stdout, and a message on stderr.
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
    let credit = Some(Credit::Fraction(share));
    Ok(decided(share == 1.0, message, credit))
}

/// The checkers of online-judge-tools accept with exit status 0, and reject with any other.
fn oj(run: &Captured) -> Reading {
    let code = run.outcome.exit_code().ok_or(None)?;
    Ok(decided(code == 0, message_of(run), None))
}

/// A ruling of AC or WA.
fn decided(accepts: bool, message: String, credit: Option<Credit>) -> Ruling {
    Ruling {
        verdict: if accepts { Verdict::Ac } else { Verdict::Wa },
        message,
        credit,
    }
}

/// A program's stderr, without its middle if it is long. The sign of a crash may be at either end.
pub fn complaint(run: &Captured) -> String {
    let head = Excerpt::head(&run.stderr, LONGEST_MESSAGE);
    if !head.truncated {
        return head.text;
    }
    format!("{}\n…\n{}", head.text, run.stderr_tail())
}

/// A checker's message: its stderr, or else its stdout.
fn message_of(run: &Captured) -> String {
    text(if run.stderr.is_empty() {
        &run.stdout
    } else {
        &run.stderr
    })
}

fn text(stream: &Data) -> String {
    let head = Excerpt::head(stream, LONGEST_READ);
    head.text.trim_end().to_owned()
}

fn number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    number.is_finite().then_some(number)
}

fn fraction(text: &str) -> Option<f64> {
    number(text).filter(|share| (0.0..=1.0).contains(share))
}
