//! Chooses the lines that a diff of an output and its answer shows. The texts may be huge, so only
//! a *window* of lines from each is aligned. It starts just before the *focus*: the byte offsets of
//! the first difference.

use std::io;

use super::align::{Method, SourceLine, align};
use super::scan::{Blanks, Scanner, back_to, count_newlines, line_start};
use super::{Diff, Focus, Pair, Row, marks};
use judge_exec::data::Data;

/// Agreeing lines shown on each side of a difference.
const CONTEXT: usize = 2;
/// Lines read for each row that may be shown. Agreeing lines are left out, so many more are read.
const LINES_PER_ROW: usize = 16;

/// The lines of one text from just before the first difference.
struct Window {
    lines: Vec<SourceLine>,
    /// The number of lines from its first one to the end of the text.
    lines_left: u64,
}

pub fn diff(texts: Pair<&Data>, focus: Focus, max_rows: usize) -> io::Result<Diff> {
    let max_lines = max_rows * LINES_PER_ROW;
    let starts = first_lines(texts, focus)?;
    let windows = texts
        .zip(starts)
        .try_map(|(text, start)| Window::read(text, start, max_lines, focus))?;
    let method = if windows.answer.lines_left == windows.output.lines_left {
        Method::ByPosition
    } else {
        Method::ShortestEdit
    };
    let mut pairings = align(windows.as_ref().map(|it| &it.lines[..]), focus, method);
    let cut_short = windows.answer.lines_left.max(windows.output.lines_left) > max_lines as u64;
    if cut_short {
        // Near the edge, a line's partner may lie just outside the window.
        pairings.truncate(max_lines / 2);
    }
    let near_a_difference = |&at: &usize| {
        let near = at.saturating_sub(CONTEXT)..pairings.len().min(at + CONTEXT + 1);
        pairings[near].iter().any(|pairing| pairing.differs)
    };
    let mut shown = (0..pairings.len()).filter(near_a_difference);
    let rows = (shown.by_ref().take(max_rows))
        .map(|at| marks::row(texts, &pairings[at], focus))
        .collect::<io::Result<Vec<Row>>>()?;
    Ok(Diff {
        spacing_only: focus.spacing_only,
        rows,
        truncated: cut_short || shown.next().is_some(),
    })
}

/// The byte at which each window starts: `CONTEXT` lines before that of the last agreeing token.
fn first_lines(texts: Pair<&Data>, focus: Focus) -> io::Result<Pair<u64>> {
    let mut starts = texts.zip(focus.offsets).try_map(|(text, offset)| {
        if focus.spacing_only {
            return line_start(text, offset);
        }
        line_start(text, back_to(text, offset, |byte| !Blanks::ALL.has(byte))?)
    })?;
    for _ in 0..CONTEXT {
        if starts.answer == 0 || starts.output == 0 {
            break;
        }
        starts = (texts.zip(starts)).try_map(|(text, start)| line_start(text, start - 1))?;
    }
    Ok(starts)
}

impl Window {
    fn read(text: &Data, start: u64, max_lines: usize, focus: Focus) -> io::Result<Self> {
        let first_number = count_newlines(text, 0..start)? + 1;
        let mut scanner = Scanner::over(text, start..text.len())?;
        let mut lines = Vec::new();
        while lines.len() < max_lines && scanner.peek()?.is_some() {
            let start = scanner.offset();
            let digest = digest_line(&mut scanner, focus)?;
            lines.push(SourceLine {
                number: first_number + lines.len() as u64,
                range: start..scanner.offset(),
                digest,
            });
        }
        // Skip the last byte, so that the last line counts once, with or without a final newline.
        let lines_beyond = match scanner.peek()? {
            Some(_) => count_newlines(text, scanner.offset()..text.len() - 1)? + 1,
            None => 0,
        };
        let lines_left = lines.len() as u64 + lines_beyond;
        Ok(Self { lines, lines_left })
    }
}

/// Reads a line. Unless the diff is about spacing, lines of the same tokens get the same digest.
fn digest_line(scanner: &mut Scanner, focus: Focus) -> io::Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    let mut squeezed = Vec::new();
    let mut in_token = false;
    loop {
        let chunk = scanner.chunk()?;
        let newline = memchr::memchr(b'\n', chunk);
        let piece = &chunk[..newline.map_or(chunk.len(), |at| at + 1)];
        if focus.spacing_only {
            hasher.update(piece);
        } else {
            squeezed.clear();
            for &byte in piece {
                let was_in_token = std::mem::replace(&mut in_token, !Blanks::ALL.has(byte));
                if in_token && !was_in_token {
                    squeezed.push(b' ');
                }
                if in_token {
                    squeezed.push(byte);
                }
            }
            if focus.ignore_case {
                squeezed.make_ascii_lowercase();
            }
            hasher.update(&squeezed);
        }
        let len = piece.len();
        scanner.advance(len);
        if newline.is_some() || len == 0 {
            return Ok(hasher.finalize().into());
        }
    }
}
