//! Chooses the lines of a diff and sets them side by side.

use std::io;
use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::scan::{Blanks, Scanner, back_to, count_newlines, line_start};
use super::{Diff, Focus, Pair, Row, marks};
use crate::data::Data;

/// Agreeing lines shown on each side of a difference.
const CONTEXT: usize = 2;
/// Lines read for each row that may be shown.
const LINES_PER_ROW: usize = 16;

/// A line, which may be too long to hold.
#[derive(Debug, Clone)]
pub struct Place {
    pub number: u64,
    /// With its newline.
    pub range: Range<u64>,
    digest: [u8; 32],
}

struct Window {
    lines: Vec<Place>,
    /// From its first line to the end of the text.
    lines_left: u64,
}

pub struct Pairing<'a> {
    pub lines: Pair<Option<&'a Place>>,
    pub differs: bool,
}

pub fn diff(texts: Pair<&Data>, focus: Focus, max_rows: usize) -> io::Result<Diff> {
    let reach = max_rows * LINES_PER_ROW;
    let starts = first_lines(texts, focus)?;
    let windows = texts
        .zip(starts)
        .try_map(|(text, start)| Window::read(text, start, reach, focus))?;
    let mut pairings = align(windows.as_ref(), focus);
    let cut_short = windows.answer.lines_left.max(windows.output.lines_left) > reach as u64;
    if cut_short {
        // Near the edge, a line's partner may lie just outside the window.
        pairings.truncate(reach / 2);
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

/// Where each window starts: at the line of the last token that agrees, and some lines before.
fn first_lines(texts: Pair<&Data>, focus: Focus) -> io::Result<Pair<u64>> {
    let mut starts = texts.zip(focus.offsets).try_map(|(text, offset)| {
        let anchor = match focus.spacing_only {
            true => offset,
            false => back_to(text, offset, |byte| !Blanks::ALL.has(byte))?,
        };
        line_start(text, anchor)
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
    fn read(text: &Data, start: u64, reach: usize, focus: Focus) -> io::Result<Self> {
        let first_number = count_newlines(text, 0..start)? + 1;
        let mut scanner = Scanner::over(text, start..text.len())?;
        let mut lines = Vec::new();
        while lines.len() < reach && scanner.peek()?.is_some() {
            let start = scanner.offset();
            let digest = digest_line(&mut scanner, focus.spacing_only)?;
            lines.push(Place {
                number: first_number + lines.len() as u64,
                range: start..scanner.offset(),
                digest,
            });
        }
        // Leaving out the last byte counts a last line alike with and without its newline.
        let lines_beyond = match scanner.peek()? {
            Some(_) => count_newlines(text, scanner.offset()..text.len() - 1)? + 1,
            None => 0,
        };
        let lines_left = lines.len() as u64 + lines_beyond;
        Ok(Self { lines, lines_left })
    }
}

/// Reads a line. Unless `spacing_counts`, lines of the same tokens get the same digest.
fn digest_line(scanner: &mut Scanner, spacing_counts: bool) -> io::Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    let (mut squeezed, mut in_token) = (Vec::new(), false);
    loop {
        let chunk = scanner.chunk()?;
        let newline = memchr::memchr(b'\n', chunk);
        let piece = &chunk[..newline.map_or(chunk.len(), |at| at + 1)];
        if spacing_counts {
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
            hasher.update(&squeezed);
        }
        let len = piece.len();
        scanner.advance(len);
        if newline.is_some() || len == 0 {
            return Ok(hasher.finalize().into());
        }
    }
}

fn align(windows: Pair<&Window>, focus: Focus) -> Vec<Pairing<'_>> {
    let lines = windows.map(|window| window.lines.as_slice());
    let before_focus = lines.zip(focus.offsets).map(|(lines, offset)| {
        let before = lines.iter().take_while(|line| line.range.end <= offset);
        before.count()
    });
    let agreed = before_focus.answer.min(before_focus.output);
    let mut pairings: Vec<_> = side_by_side(lines.map(|lines| &lines[..agreed]))
        .map(|lines| Pairing {
            lines,
            differs: false,
        })
        .collect();

    let rest = lines.map(|lines| &lines[agreed..]);
    let digests = rest.map(|lines| Vec::from_iter(lines.iter().map(|line| line.digest)));
    let in_step = windows.answer.lines_left == windows.output.lines_left;
    for stretch in stretches(digests.as_ref().map(Vec::as_slice), in_step) {
        let stretch = rest.zip(stretch).map(|(lines, range)| &lines[range]);
        pairings.extend(side_by_side(stretch).map(|lines| {
            let digests = lines.map(|line| line.map(|line| line.digest));
            let differs = digests.answer != digests.output;
            Pairing { lines, differs }
        }));
    }
    pairings
}

/// Splits two lists into stretches whose items belong side by side.
///
/// Lists that are `in_step` are one stretch: where each item answers one query, a shortest edit
/// would pair items that have nothing to do with each other.
pub fn stretches<T: Ord + std::hash::Hash>(
    items: Pair<&[T]>,
    in_step: bool,
) -> Vec<Pair<Range<usize>>> {
    if in_step {
        return vec![items.map(|items| 0..items.len())];
    }
    let edits = similar::capture_diff_slices(Algorithm::Myers, items.answer, items.output);
    let ranges = |(_, answer, output): (DiffTag, _, _)| Pair { answer, output };
    Vec::from_iter(edits.iter().map(|edit| ranges(edit.as_tag_tuple())))
}

pub fn side_by_side<T>(items: Pair<&[T]>) -> impl Iterator<Item = Pair<Option<&T>>> {
    let longer = items.answer.len().max(items.output.len());
    (0..longer).map(move |at| items.map(|items| items.get(at)))
}
