//! A search: how far it went, and the input that it ended with.

use std::io::{self, Write};

use super::run::write_message;
use crate::report::blocks::{self, ANSWER_AND_OUTPUT, BRIEF};
use crate::report::escape::one_line;
use crate::report::style::{BAD, BOLD, CAUTION, DIM, GOOD, of_verdict, paint};
use judge_exec::verdict::{Verdict, show_size};
use judge_judging::run::{counted, show_ms};
use judge_search::{Counterexample, Guess, Mode, ReportedInput, Shrinking, StressResult};

/// A counterexample is meant to be read whole, so it gets more lines than other inputs.
const INPUT_LINES: usize = 30;

pub fn write_stress(out: &mut dyn Write, result: &StressResult) -> io::Result<()> {
    let solution = paint(BOLD, one_line(&result.solution));
    if let Some(words) = &result.compile_error {
        writeln!(
            out,
            "{} {solution}: {}",
            paint(BAD, "✗"),
            paint(of_verdict(Verdict::Ce), Verdict::Ce)
        )?;
        return write_message(out, words);
    }
    if let Some(found) = &result.counterexample {
        let verdict = found.shown.verdict;
        writeln!(
            out,
            "{} {solution}: {}",
            paint(BAD, "✗"),
            paint(of_verdict(verdict), verdict)
        )?;
        write_input(out, &found.shown)?;
        write_provenance(out, result, found)?;
    } else if let Some(slowest) = &result.slowest {
        writeln!(
            out,
            "{} {solution}: the slowest input found takes {}",
            paint(GOOD, "✓"),
            show_ms(slowest.case.cpu_ms)
        )?;
        write_input(out, slowest)?;
    } else if result.interrupted {
        writeln!(
            out,
            "{} {solution}: interrupted, with no counterexample so far",
            paint(CAUTION, "-")
        )?;
    } else if result.fell_short {
        writeln!(
            out,
            "{} {solution}: no counterexample so far, but the search fell short",
            paint(CAUTION, "-")
        )?;
    } else if let Some(mode) = result.mode.filter(|_| !result.aborted) {
        writeln!(
            out,
            "{} {solution}: {}",
            paint(GOOD, "✓"),
            nothing_found(result, mode)
        )?;
    }
    for line in [effort(result), reach(result)].into_iter().flatten() {
        writeln!(out, "{}", paint(DIM, line))?;
    }
    let guess = result.guess.as_ref().filter(|_| result.mode.is_some());
    guess.map_or(Ok(()), |it| write_guess(out, it))
}

/// A guessed description, how far it can be trusted, and how to correct it.
pub fn write_guess(out: &mut dyn Write, guess: &Guess) -> io::Result<()> {
    let trust = match guess.vouched {
        true => paint(
            DIM,
            "The description is a guess. The validators checked each input.",
        ),
        false => paint(
            CAUTION,
            "The description is a guess, and nothing vouches that the inputs are legal.",
        ),
    };
    writeln!(out, "{trust}")?;
    blocks::text(out, &guess.description)?;
    let advice = format!(
        "To correct it, run `{}`, edit the file, and add --spec guess.spec.",
        guess.save
    );
    writeln!(out, "{}", paint(DIM, one_line(&advice)))
}

fn nothing_found(result: &StressResult, mode: Mode) -> String {
    let whose = if result.shard.is_some() {
        " of this shard"
    } else {
        ""
    };
    match mode {
        Mode::Random | Mode::Exhaustive if result.own_reference => {
            "no crash or broken limit found; it is its own reference, so no wrong answer could show"
                .to_owned()
        }
        Mode::Shrink => "it passes this input, so there is nothing to shrink".to_owned(),
        Mode::Exhaustive if result.exhausted => format!(
            "right on all {}{whose}",
            counted(result.runs as usize, "legal input")
        ),
        Mode::Exhaustive => "no counterexample so far, but there are more legal inputs".to_owned(),
        Mode::Random | Mode::Slowest => "no counterexample found".to_owned(),
    }
}

fn write_input(out: &mut dyn Write, shown: &ReportedInput) -> io::Result<()> {
    let case = &shown.case;
    write_message(out, &case.message)?;
    if case.verdict == Verdict::Tle {
        blocks::field(
            out,
            "time",
            &format!(
                "{} of CPU, {} of wall clock",
                show_ms(case.cpu_ms),
                show_ms(case.wall_ms)
            ),
        )?;
    }
    if let Some(evidence) = &case.evidence {
        blocks::head(out, "input", &evidence.input, INPUT_LINES)?;
        match &evidence.diff {
            Some(diff) => blocks::diff(out, diff, ANSWER_AND_OUTPUT, BRIEF)?,
            None if case.verdict == Verdict::Wa => {
                blocks::head(out, "answer", &evidence.answer, BRIEF)?;
                blocks::head(out, "output", &evidence.output, BRIEF)?;
            }
            None => {}
        }
        if !evidence.stderr.text.is_empty() {
            blocks::tail(out, "stderr", &evidence.stderr, BRIEF)?;
        }
    }
    blocks::field(
        out,
        if shown.saved.is_some() {
            "saved"
        } else {
            "file"
        },
        shown.saved.as_ref().unwrap_or(&shown.path),
    )?;
    blocks::field(out, "replay", &shown.replay)
}

fn write_provenance(
    out: &mut dyn Write,
    result: &StressResult,
    found: &Counterexample,
) -> io::Result<()> {
    if found.flaky {
        let note = "the verdict varies between runs on this same input: look for uninitialised memory or randomness";
        writeln!(out, "{}", paint(CAUTION, note))?;
    }
    let (origin, size) = (one_line(&found.origin), show_size(found.original_bytes));
    let start = match result.mode {
        Some(Mode::Shrink) => format!("{origin} ({size})"),
        _ => format!("case {} ({size}, from {origin})", found.index),
    };
    let is_shrunk = found
        .shown
        .case
        .evidence
        .as_ref()
        .is_some_and(|evidence| evidence.input.bytes < found.original_bytes);
    let line = match (found.shrinking, is_shrunk) {
        (Shrinking::Impossible, _) => {
            format!("this is {start}; to shrink it, describe the input with --spec")
        }
        (Shrinking::Stopped, true) => {
            format!("partly shrunk from {start}; `judge shrink` can go on from here")
        }
        (Shrinking::Finished, true) => format!("shrunk from {start}"),
        (Shrinking::Stopped | Shrinking::Finished, false) => format!("found in {start}"),
    };
    writeln!(out, "{}", paint(DIM, line))
}

/// How many cases were tried, and how fast.
fn effort(result: &StressResult) -> Option<String> {
    result
        .mode
        .filter(|&mode| mode != Mode::Shrink && result.runs > 0)?;
    let rate = result.runs as f64 * 1000.0 / result.elapsed_ms.max(1.0);
    let seed = if result.mode == Some(Mode::Exhaustive) {
        String::new()
    } else {
        format!(", seed {}", result.seed)
    };
    let shard = result
        .shard
        .map_or(String::new(), |shard| format!(", shard {shard}"));
    let different =
        (result.different_runs).map_or(String::new(), |it| format!(" ({it} different)"));
    let own = match result.own_cases {
        0 => String::new(),
        count => format!(", after {count} of the problem's own"),
    };
    Some(format!(
        "{}{different} in {} ({rate:.0} a second){own}{seed}{shard}",
        counted(result.runs as usize, "case"),
        show_ms(result.elapsed_ms)
    ))
}

/// How far the search got, in sizes and magnitudes. With a counterexample in hand, that matters
/// only if the reference held it back.
fn reach(result: &StressResult) -> Option<String> {
    let answers = result.answers;
    let is_clean = result.counterexample.is_none() && result.mode != Some(Mode::Shrink);
    if answers.compared == 0 || !is_clean && answers.skipped == 0 {
        return None;
    }
    let compared = cases(
        answers.compared,
        answers.largest_compared,
        answers.magnitude_compared,
    );
    let mut reach = if result.own_reference {
        format!("it was compared only with itself, on {compared}")
    } else {
        format!("answers were compared on {compared}")
    };
    if answers.skipped > 0 {
        let skipped = cases(
            answers.skipped,
            answers.largest_skipped,
            answers.magnitude_skipped,
        );
        let fails = if answers.crashed {
            "crashes on, or is too slow for,"
        } else {
            "is too slow for"
        };
        reach += &format!(
            "\nthe reference {fails} {skipped}; those were tried only for RE, TLE and MLE"
        );
    }
    Some(reach)
}

/// As in "132 cases of up to 20 values, with numbers up to 40000".
fn cases(count: u64, most_values: u64, magnitude: u64) -> String {
    let mut text = counted(count as usize, "case");
    text += if count > 1 && most_values > 1 {
        " of up to "
    } else {
        " of "
    };
    text += &counted(most_values as usize, "value");
    if magnitude > 0 {
        text += &format!(", with numbers up to {magnitude}");
    }
    text
}
