//! Makes one row of a diff: a line of the answer beside a line of the output. Long lines are cut to
//! the part that differs, and the differing tokens are marked for highlighting.

use std::io;
use std::ops::Range;

use super::agreement::shared_prefix;
use super::align::{Method, Pairing, side_by_side, stretches};
use super::scan::{Blanks, Scanner, TokenSpacing, read_range};
use super::visible::{is_continuation, visible};
use super::{Focus, Line, Pair, Row, Span};
use judge_exec::data::Data;

/// The most bytes shown of a line.
const WIDTH: u64 = 160;
/// The bytes shown ahead of the difference, in a line that has to be cut.
const LEAD: u64 = 24;
/// In tokens longer than this, such as a row of a grid, single characters are marked.
const SHORT_TOKEN: usize = 12;

/// The part of a line that is shown.
#[derive(Default)]
struct ShownPart {
    bytes: Vec<u8>,
    marked: Vec<bool>,
    /// The bytes before this are known to agree.
    agreed: usize,
    cut_before: bool,
    cut_after: bool,
}

/// The row for the two lines of `pairing`. `focus` is the difference that the diff opens with.
pub fn row(texts: Pair<&Data>, pairing: &Pairing, focus: Focus) -> io::Result<Row> {
    let ranges = (pairing.lines).map(|line| line.map_or(0..0, |line| line.range.clone()));
    let starts = ranges.as_ref().map(|range| range.start);
    let (agreed, first_byte) = if pairing.differs {
        first_difference(texts, ranges.clone(), focus)?
    } else {
        (starts, starts)
    };
    let fits = |range: &Range<u64>| range.end - range.start <= WIDTH;
    let both_fit = fits(&ranges.answer) && fits(&ranges.output);
    let lead = if both_fit { WIDTH } else { LEAD };
    let sides = texts.zip(ranges).zip(agreed.zip(first_byte));
    let mut pieces = sides.try_map(|((text, line), (agreed, first_byte))| {
        ShownPart::read(text, line, first_byte.saturating_sub(lead), agreed)
    })?;
    // A line that only one side has needs no marks, unless the diff is about spacing.
    let has_both = pairing.lines.answer.is_some() && pairing.lines.output.is_some();
    if pairing.differs && (has_both || focus.spacing_only) {
        mark(&mut pieces, focus);
    }
    let lines = pairing.lines.zip(pieces).map(|(place, piece)| {
        place.map(|it| Line {
            number: it.number,
            spans: piece.spans(),
        })
    });
    Ok(Row {
        differs: pairing.differs,
        answer: lines.answer,
        output: lines.output,
    })
}

/// Where two lines first differ: the offsets of the unequal tokens, and those of the unequal bytes.
fn first_difference(
    texts: Pair<&Data>,
    lines: Pair<Range<u64>>,
    focus: Focus,
) -> io::Result<(Pair<u64>, Pair<u64>)> {
    let open = |from: Pair<u64>| {
        (texts.zip(lines.as_ref()).zip(from)).try_map(|((text, line), from)| {
            let scanner = Scanner::over(text, from.clamp(line.start, line.end)..line.end);
            scanner.map(|it| it.folding_case(focus.ignore_case))
        })
    };
    let mut scanners = open(focus.offsets)?;
    let spacing = if focus.spacing_only {
        TokenSpacing::STRICT
    } else {
        TokenSpacing::FREE
    };
    scanners.find_unequal_tokens(spacing)?;
    let token_starts = scanners.token_starts();
    let mut scanners = open(token_starts)?;
    scanners.find_unequal_bytes()?;
    Ok((token_starts, scanners.offsets()))
}

/// Pairs up the words of the two lines, and marks what differs in each pair.
fn mark(pieces: &mut Pair<ShownPart>, focus: Focus) {
    let words = pieces.as_ref().map(|piece| piece.words(focus));
    let texts = (pieces.as_ref().zip(words.as_ref()))
        .map(|(piece, words)| Vec::from_iter(words.iter().map(|w| &piece.bytes[w.clone()])));
    let cut = pieces.answer.cut_after || pieces.output.cut_after;
    let method = if cut || words.answer.len() == words.output.len() {
        Method::ByPosition
    } else {
        Method::ShortestEdit
    };
    let mut marks: Pair<Vec<Range<usize>>> = Pair::default();
    for stretch in stretches(texts.as_ref().map(Vec::as_slice), method) {
        let stretch = words.as_ref().zip(stretch).map(|(words, at)| &words[at]);
        for partners in side_by_side(stretch) {
            let found = differing_parts(pieces.as_ref(), partners, focus);
            marks.answer.extend(found.answer);
            marks.output.extend(found.output);
        }
    }
    pieces.answer.mark(marks.answer);
    pieces.output.mark(marks.output);
}

/// What to mark of two words that stand side by side.
fn differing_parts(
    pieces: Pair<&ShownPart>,
    words: Pair<Option<&Range<usize>>>,
    focus: Focus,
) -> Pair<Vec<Range<usize>>> {
    let sides = pieces.zip(words);
    let bytes = sides.map(|(piece, word)| word.map_or(&[][..], |w| &piece.bytes[w.clone()]));
    let shared = shared_prefix(bytes.answer, bytes.output);
    // Where the line is cut, a word may be partly or wholly out of view. It is marked only if the
    // part in view differs.
    let may_go_on = sides.zip(bytes).map(|((piece, word), bytes)| {
        let at_edge = word.is_none_or(|word| word.end == piece.bytes.len());
        piece.cut_after && at_edge && shared == bytes.len()
    });
    let are_equal = bytes.answer == bytes.output
        || focus.ignore_case && bytes.answer.eq_ignore_ascii_case(bytes.output);
    if are_equal || may_go_on.answer || may_go_on.output {
        return Pair::default();
    }
    let by_character = [bytes.answer, bytes.output]
        .iter()
        .all(|word| word.len() > SHORT_TOKEN && word.is_ascii());
    words.map(|word| match word {
        Some(word) if by_character => (0..word.len())
            .filter(|&at| bytes.answer.get(at) != bytes.output.get(at))
            .map(|at| word.start + at..word.start + at + 1)
            .collect(),
        word => Vec::from_iter(word.cloned()),
    })
}

impl ShownPart {
    /// Reads up to `WIDTH` bytes of `line` from the offset `from`, without splitting a character.
    fn read(text: &Data, line: Range<u64>, from: u64, agreed: u64) -> io::Result<Self> {
        let mut start = from.max(line.start);
        let end = line.end.min(start + WIDTH);
        let mut bytes = read_range(text, start..end)?;
        let (cut_before, cut_after) = (start > line.start, end < line.end);
        if cut_before {
            let stray = bytes.iter().take(3).take_while(|b| is_continuation(**b));
            start += bytes.drain(..stray.count()).len() as u64;
        }
        if cut_after {
            let stray = bytes.utf8_chunks().last().map_or(0, |c| c.invalid().len());
            bytes.truncate(bytes.len() - stray);
        }
        Ok(Self {
            marked: vec![false; bytes.len()],
            agreed: bytes.len().min(agreed.saturating_sub(start) as usize),
            bytes,
            cut_before,
            cut_after,
        })
    }

    /// The ranges of its tokens after `agreed`. In a diff about spacing, each blank is a word too.
    fn words(&self, focus: Focus) -> Vec<Range<usize>> {
        let is_blank = |byte: &u8| Blanks::ALL.has(*byte);
        let mut end = self.agreed;
        self.bytes[self.agreed..]
            .chunk_by(|a, b| !is_blank(a) && !is_blank(b))
            .filter_map(|word| {
                end += word.len();
                (focus.spacing_only || !is_blank(&word[0])).then(|| end - word.len()..end)
            })
            .collect()
    }

    fn mark(&mut self, ranges: Vec<Range<usize>>) {
        for range in ranges {
            self.marked[range].fill(true);
        }
    }

    /// Splits it into runs of marked and unmarked bytes, with `…` where it was cut.
    fn spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut add = |text: String, marked: bool| spans.push(Span { text, marked });
        if self.cut_before {
            add("…".to_owned(), false);
        }
        let mut rest = self.bytes.as_slice();
        for run in self.marked.chunk_by(|a, b| a == b) {
            let (bytes, after) = rest.split_at(run.len());
            rest = after;
            let line = bytes.strip_suffix(b"\n");
            let text = visible(line.unwrap_or(bytes));
            if run[0] {
                add(text.replace(' ', "·") + line.map_or("", |_| "↵"), true);
            } else if !text.is_empty() {
                add(text, false);
            }
        }
        if self.cut_after {
            add("…".to_owned(), false);
        }
        spans
    }
}
