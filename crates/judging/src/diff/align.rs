//! Decides which lines or tokens of the answer and the output stand side by side in a diff.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::{Focus, Pair};

/// Where a line is in its text. It may be too long to hold, so lines are compared by digest.
#[derive(Debug, Clone)]
pub struct SourceLine {
    pub number: u64,
    /// With its newline.
    pub range: Range<u64>,
    pub digest: [u8; 32],
}

/// The lines of one row of a diff.
pub struct Pairing<'a> {
    pub lines: Pair<Option<&'a SourceLine>>,
    pub differs: bool,
}

/// How the items of two lists are paired.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// Item `i` goes with item `i`. This is for lists of equal length: where each item answers one
    /// query, a shortest edit would pair items that have nothing to do with each other.
    ByPosition,
    ShortestEdit,
}

/// Pairs the answer's lines with the output's. `lines` has a window of each text around `focus`,
/// the difference that the diff opens with. Lines before the focus are paired by position and never
/// marked as differing. The rest are paired by `method`.
pub fn align(lines: Pair<&[SourceLine]>, focus: Focus, method: Method) -> Vec<Pairing<'_>> {
    let before_focus = lines.zip(focus.offsets).map(|(lines, offset)| {
        let before = lines.iter().take_while(|line| line.range.end <= offset);
        before.count()
    });
    // How many lines end before the focus in both windows.
    let agreed = before_focus.answer.min(before_focus.output);
    let mut pairings: Vec<_> = side_by_side(lines.map(|lines| &lines[..agreed]))
        .map(|lines| Pairing {
            lines,
            differs: false,
        })
        .collect();

    let rest = lines.map(|lines| &lines[agreed..]);
    let digests = rest.map(|lines| Vec::from_iter(lines.iter().map(|line| line.digest)));
    for stretch in stretches(digests.as_ref().map(Vec::as_slice), method) {
        let stretch = rest.zip(stretch).map(|(lines, range)| &lines[range]);
        pairings.extend(side_by_side(stretch).map(|lines| {
            let digests = lines.map(|line| line.map(|line| line.digest));
            let differs = digests.answer != digests.output;
            Pairing { lines, differs }
        }));
    }
    pairings
}

/// Splits two lists into pairs of index ranges, whose items belong side by side.
pub fn stretches<T: Ord + std::hash::Hash>(
    items: Pair<&[T]>,
    method: Method,
) -> Vec<Pair<Range<usize>>> {
    if method == Method::ByPosition {
        return vec![items.map(|items| 0..items.len())];
    }
    let edits = similar::capture_diff_slices(Algorithm::Myers, items.answer, items.output);
    let ranges = |(_, answer, output): (DiffTag, _, _)| Pair { answer, output };
    Vec::from_iter(edits.iter().map(|edit| ranges(edit.as_tag_tuple())))
}

/// Pairs items by position. Past the end of the shorter list, its side is `None`.
pub fn side_by_side<T>(items: Pair<&[T]>) -> impl Iterator<Item = Pair<Option<&T>>> {
    let longer = items.answer.len().max(items.output.len());
    (0..longer).map(move |at| items.map(|items| items.get(at)))
}
