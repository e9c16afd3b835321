//! Writes a built-in checker's message, such as "line 2: expected `3`, found `4`". Lines and tokens
//! are counted only here, so that comparing a right output does not pay for it.

use std::io;

use super::numbers::real;
use super::{CompareOptions, Method};
use crate::diff::Pair;
use crate::diff::scan::{Blanks, Scanner, TokenSpacing};
use crate::diff::scan::{back_to, count_newlines, line_start, read_range};
use crate::diff::visible::{is_continuation, visible};
use judge_exec::data::Data;

/// The most bytes of a token that are quoted.
pub const QUOTED: usize = 40;
/// How many of them come before the difference, in a token too long to quote.
const LEAD: u64 = 12;

/// The message for an answer and an output that first differ at the byte `offsets`.
pub fn describe(
    texts: Pair<&Data>,
    offsets: Pair<u64>,
    options: &CompareOptions,
) -> io::Result<String> {
    let starts = match options.method {
        Method::Bytes | Method::WholeLines => word_starts(texts, offsets)?,
        _ => offsets,
    };
    let sides = texts.zip(starts);
    let mut scanners = sides.try_map(|(text, at)| Scanner::over(text, at..text.len()))?;
    scanners.find_unequal_bytes()?;
    let shared = scanners.output.offset() - starts.output;
    let is_too_long = shared >= QUOTED as u64;
    let skipped = if is_too_long { shared - LEAD } else { 0 };
    let words = sides.try_map(|(text, at)| word_at(text, at + skipped, options))?;
    let names = words.as_ref().map(|word| name(word, skipped));
    let place = place(texts.output, starts.output, &words.output)?;
    let mut message = match (words.answer.is_empty(), words.output.is_empty()) {
        (_, true) if texts.output.is_empty() => {
            format!("the output is empty: expected {}", names.answer)
        }
        (_, true) => {
            let line = count_newlines(texts.answer, 0..starts.answer)? + 1;
            format!(
                "the output ends early: expected {} on line {line}",
                names.answer
            )
        }
        (true, _) => format!("{place}: expected the end, found {}", names.output),
        _ => format!("{place}: expected {}, found {}", names.answer, names.output),
    };
    if options.tolerance.is_some()
        && skipped == 0
        && let (Some(expected), Some(found)) = (real(&words.answer), real(&words.output))
        && (found - expected).is_finite()
    {
        message += &format!(" (off by {:.2e})", (found - expected).abs());
    }
    Ok(message)
}

/// Backs up from differing bytes to the start of their tokens, unless they lie in the spacing.
fn word_starts(texts: Pair<&Data>, offsets: Pair<u64>) -> io::Result<Pair<u64>> {
    let sides = texts.zip(offsets);
    let next = sides.try_map(|(text, at)| read_range(text, at..at + 1))?;
    let in_word = next.map(|byte| byte.iter().any(|&byte| !Blanks::ALL.has(byte)));
    if !in_word.answer && !in_word.output {
        return Ok(offsets);
    }
    sides.try_map(|(text, at)| back_to(text, at, |byte| Blanks::ALL.has(byte)))
}

/// The token or the one blank at `offset`, cut just past what can be quoted.
fn word_at(text: &Data, offset: u64, options: &CompareOptions) -> io::Result<Vec<u8>> {
    let spacing = TokenSpacing {
        ignored: Blanks::NONE,
        ..options.spacing
    };
    let mut scanner = Scanner::over(text, offset..offset + QUOTED as u64 + 1)?;
    Ok(scanner.next_token(spacing)?.head().to_vec())
}

/// Where `word` is in the output, such as "line 2, token 3".
fn place(output: &Data, offset: u64, word: &[u8]) -> io::Result<String> {
    let line = count_newlines(output, 0..offset)? + 1;
    let start = line_start(output, offset)?;
    if word.iter().all(|&byte| Blanks::ALL.has(byte)) {
        return Ok(format!("line {line}, column {}", offset - start + 1));
    }
    let mut scanner = Scanner::over(output, start..offset)?;
    let mut token = 1;
    while !scanner.next_token(TokenSpacing::FREE)?.is_end() {
        token += 1;
    }
    Ok(match token {
        1 => format!("line {line}"),
        _ => format!("line {line}, token {token}"),
    })
}

/// How a message shows a token. `skipped` is how many bytes were cut from its start to give `word`.
pub fn name(word: &[u8], skipped: u64) -> String {
    let is_char_start = |at: &usize| word.get(*at).is_none_or(|&byte| !is_continuation(byte));
    match word {
        b"" => "nothing".to_owned(),
        b"\n" => "the end of the line".to_owned(),
        b" " => "a space".to_owned(),
        _ => {
            let (start, before) = match skipped {
                0 => (0, ""),
                _ => ((0..4).find(is_char_start).unwrap_or(0), "…"),
            };
            let (end, after) = if word.len() > QUOTED {
                let cut = (QUOTED - 3..=QUOTED).rfind(is_char_start);
                (cut.unwrap_or(QUOTED), "…")
            } else {
                (word.len(), "")
            };
            format!("`{before}{}{after}`", visible(&word[start..end]))
        }
    }
}
