//! Reads the trace that an instrumented program writes to stderr as it ends. It guides the search.
//!
//! Each record is three little-endian 64-bit words: a tag and two values. The tag is
//! `4 * site + kind`, where a *site* is a place in the program. Kind 0 is an edge of the control
//! flow with its count, and the others are comparisons with their operands. The last record holds a
//! marker, the number of other records, and the number of steps.

use crate::data::Data;

const RECORD_BYTES: usize = 24;
/// The tag of the last record. Its lowest bit is set if the program ran to its end.
const MARKER: i64 = 0x6563_6172_742f_6a00;
/// How many records are read at most. No contest solution's trace has so many.
const MOST_RECORDS: usize = 1 << 15;

/// The branches and comparisons of one run.
#[derive(Debug, Default, Clone)]
pub struct Trace {
    /// Each edge that was taken, and how often.
    pub edges: Vec<(u64, u64)>,
    /// A site and its two operands. A site has up to three entries: the closest operands seen with
    /// the first below, equal to and above the second.
    pub comparisons: Vec<(u64, i64, i64)>,
    /// The edges taken in all, which measures work without a clock.
    pub steps: u64,
    /// Whether the tracer ended the run for taking too many steps.
    pub cut_short: bool,
}

impl Trace {
    /// `None` if the program crashed, or left without running its exit handlers.
    pub fn read(stderr: &Data) -> Option<Trace> {
        let bytes = stderr.tail(MOST_RECORDS * RECORD_BYTES).ok()?;
        // Read backwards, since the program's own stderr comes before the records.
        let (_, records) = bytes.as_rchunks::<RECORD_BYTES>();
        let mut records = records.iter().rev().map(|record| {
            let words = record.as_chunks::<8>().0;
            [0, 1, 2].map(|at| i64::from_le_bytes(words[at]))
        });
        let [marker, count, steps] = records.next().filter(|last| last[0] & !1 == MARKER)?;
        let mut trace = Trace {
            steps: steps as u64,
            cut_short: marker == MARKER,
            ..Trace::default()
        };
        for [tag, a, b] in records.take(count as usize) {
            match (tag as u64 / 4, tag & 3) {
                (edge, 0) => trace.edges.push((edge, a as u64)),
                (site, _) => trace.comparisons.push((site, a, b)),
            }
        }
        Some(trace)
    }
}
