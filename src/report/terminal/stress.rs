//! The terminal's report of `judge stress` and `judge shrink`: how far the search for a failing
//! input went, and the input that it ended with.

use std::fmt::Display;
use std::io::{self, Write};

use super::run::{write_details, write_message};
use crate::report::blocks;
use crate::report::escape::one_line;
use crate::report::style::{BAD, BOLD, CAUTION, DIM, GOOD, of_verdict, paint};
use judge_exec::verdict::{Verdict, show_size};
use judge_judging::run::{counted, show_ms};
use judge_search::{Counterexample, Guess, Mode, ReportedInput, Shrinking, StressResult};

/// A counterexample is meant to be read whole, so it gets more lines than other inputs.
const INPUT_LINES: usize = 30;

pub fn write_stress(out: &mut dyn Write, result: &StressResult) -> io::Result<()> {
    if let Some((mark, headline)) = headline(result) {
        let solution = paint(BOLD, one_line(&result.solution));
        writeln!(out, "{mark} {solution}: {headline}")?;
    }
    if let Some(words) = &result.compile_error {
        return write_message(out, words);
    }
    if let Some(shown) = result.shown() {
        write_input(out, shown)?;
    }
    if let Some(found) = &result.counterexample {
        write_provenance(out, result, found)?;
        if let Some(guess) = &result.guess {
            write_doubts(out, guess, found)?;
        }
        if let Some(original) = &found.original {
            write_original(out, found, original)?;
        }
    }
    for line in [effort(result), reach(result)].into_iter().flatten() {
        writeln!(out, "{}", paint(DIM, line))?;
    }
    match (&result.guess, result.mode) {
        (Some(guess), Some(_)) => {
            let is_given = result.counterexample.as_ref().is_some_and(|it| it.given);
            describe_guess(out, guess, result.shown().is_some() && !is_given)
        }
        _ => Ok(()),
    }
}

/// The mark and the words of the first line. There is none if an error came before any result.
fn headline(result: &StressResult) -> Option<(impl Display, String)> {
    let painted = |verdict| paint(of_verdict(verdict), verdict).to_string();
    let (style, mark, words) = if result.compile_error.is_some() {
        (BAD, "✗", painted(Verdict::Ce))
    } else if let Some(found) = &result.counterexample {
        (BAD, "✗", painted(found.shown.verdict))
    } else if let Some(slowest) = &result.slowest {
        let time = show_ms(slowest.case.cpu_ms);
        (GOOD, "✓", format!("the slowest input found takes {time}"))
    } else if result.interrupted {
        let words = "interrupted, with no counterexample so far";
        (CAUTION, "-", words.to_owned())
    } else if result.fell_short {
        let words = "no counterexample so far, but the search fell short";
        (CAUTION, "-", words.to_owned())
    } else if result.error.is_none() {
        (GOOD, "✓", nothing_found(result, result.mode?))
    } else {
        return None;
    };
    Some((paint(style, mark), words))
}

/// A guessed description, how far it can be trusted, and how to correct it.
pub fn write_guess(out: &mut dyn Write, guess: &Guess) -> io::Result<()> {
    describe_guess(out, guess, true)
}

/// It warns only if the report `shows_new_inputs`, since only those can be illegal.
fn describe_guess(out: &mut dyn Write, guess: &Guess, shows_new_inputs: bool) -> io::Result<()> {
    let is_read = guess.guessed.is_empty() && guess.unread.is_empty();
    let source = if is_read {
        "was read from the statement"
    } else {
        "is a guess"
    };
    let (style, trust) = if guess.validated {
        (DIM, ". The validators checked each input.")
    } else if is_read {
        (DIM, ".")
    } else if shows_new_inputs {
        (CAUTION, ", and nothing vouches that the inputs are legal.")
    } else {
        (DIM, ", so it may leave out some legal inputs.")
    };
    let line = format!("The description {source}{trust}");
    writeln!(out, "{}", paint(style, line))?;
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
    write_details(out, &shown.case, INPUT_LINES)?;
    match &shown.saved {
        Some(saved) => blocks::field(out, "saved", saved)?,
        None => blocks::field(out, "file", &shown.path)?,
    }
    blocks::field(out, "replay", &shown.replay)
}

/// Why the counterexample may be illegal. These lines are not indented, which makes them notes of
/// the report files too.
fn write_doubts(out: &mut dyn Write, guess: &Guess, found: &Counterexample) -> io::Result<()> {
    if guess.validated || found.given {
        return Ok(());
    }
    let broken = (guess.broken.iter())
        .map(|it| format!("it breaks the guess `{it}`, so check that it is legal"));
    let unread = (guess.unread.iter())
        .map(|it| format!("a sentence that was not understood may rule it out: {it}"));
    for line in broken.chain(unread) {
        writeln!(out, "{}", paint(CAUTION, one_line(&line)))?;
    }
    Ok(())
}

/// The legal input that a doubtful counterexample was shrunk from.
fn write_original(
    out: &mut dyn Write,
    found: &Counterexample,
    original: &ReportedInput,
) -> io::Result<()> {
    let origin = one_line(&found.origin);
    let verdict = original.verdict;
    let title =
        format!("The input above was shrunk from {origin}, which is legal and gets {verdict}:");
    writeln!(out, "  {}", paint(BOLD, title))?;
    let mut original = original.clone();
    // The last words of a crash are long, and those of the shrunk input are just above.
    if let Some(evidence) = &mut original.case.evidence
        && verdict == Verdict::Re
    {
        evidence.stderr = Default::default();
    }
    write_input(out, &original)
}

/// Where the counterexample came from, and how far it was shrunk.
fn write_provenance(
    out: &mut dyn Write,
    result: &StressResult,
    found: &Counterexample,
) -> io::Result<()> {
    if found.flaky {
        let note = "the verdict varies between runs on this same input: look for uninitialised \
                    memory or randomness";
        writeln!(out, "{}", paint(CAUTION, note))?;
    }
    let origin = one_line(&found.origin);
    let size = show_size(found.original_bytes);
    let start = match result.mode {
        Some(Mode::Shrink) => format!("{origin} ({size})"),
        _ => format!("case {} ({size}, from {origin})", found.index),
    };
    let line = match (found.shrinking, found.shrunk) {
        (Shrinking::Impossible, _) => {
            format!("this is {start}; to shrink it, describe the input with --spec")
        }
        (Shrinking::Stopped, true) => {
            format!("partly shrunk from {start}; `judge shrink` can go on from here")
        }
        (Shrinking::Finished, true) => format!("shrunk from {start}"),
        (Shrinking::Stopped, false) if result.mode != Some(Mode::Shrink) => {
            format!("found in {start}; `judge shrink` can try to make it smaller")
        }
        (Shrinking::Stopped | Shrinking::Finished, false) => format!("found in {start}"),
    };
    writeln!(out, "{}", paint(DIM, line))
}

/// How many cases were tried, and how fast.
fn effort(result: &StressResult) -> Option<String> {
    if result.mode? == Mode::Shrink || result.runs == 0 {
        return None;
    }
    let mut line = counted(result.runs as usize, "case");
    if let Some(different) = result.different_runs {
        line += &format!(" ({different} different)");
    }
    let rate = result.runs as f64 * 1000.0 / result.elapsed_ms.max(1.0);
    line += &format!(" in {} ({rate:.0} a second)", show_ms(result.elapsed_ms));
    if result.own_cases > 0 {
        line += &format!(", after {} of the problem's own", result.own_cases);
    }
    if result.mode != Some(Mode::Exhaustive) {
        line += &format!(", seed {}", result.seed);
    }
    if let Some(shard) = result.shard {
        line += &format!(", shard {shard}");
    }
    // Reports of earlier releases lack it.
    if result.total_ms > 0.0 {
        line += &format!("; {} in all", show_ms(result.total_ms));
    }
    Some(line)
}

/// Says on how large inputs the outputs were compared with the reference's. After a counterexample,
/// or under `shrink`, it says so only if the reference could not answer some inputs.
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
