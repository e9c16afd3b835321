//! Skips quickly over the part in which a solution's output and the answer have the same tokens.
//! These are the inner loops of comparing: nearly every byte of a right output is read only here.
//!
//! Equal bytes are skipped eight at a time. Where the spacing keeps differing, blocks of both texts
//! are *squeezed*, which removes their blanks, and are then compared whole.

use super::Pair;
use super::spacing::TokenSpacing;

/// Squeezing has a set-up cost, so it waits until spacing has differed this often in a row.
const RESPACINGS_BEFORE_SQUEEZING: usize = 32;
/// The bytes squeezed at once.
const SQUEEZED: usize = 1024;

/// The lengths of a prefix of `answer` and one of `output` that are sure to hold the same tokens.
/// Both slices must start between tokens, and both prefixes end between tokens.
pub fn agreement(answer: &[u8], output: &[u8], spacing: TokenSpacing) -> Pair<usize> {
    let is_separator = |byte: u8| spacing.separators.has(byte);
    let (mut a, mut o) = (0, 0);
    let mut respacings = 0;
    loop {
        let shared = shared_prefix(&answer[a..], &output[o..]);
        let (a_end, o_end) = (a + shared, o + shared);
        let between_tokens = match (answer.get(a_end), output.get(o_end)) {
            (Some(&x), Some(&y)) if is_separator(x) && is_separator(y) => true,
            _ => shared > 0 && is_separator(answer[a_end - 1]),
        };
        let a_next = spacing.ignored.end_of_run(answer, a_end);
        let o_next = spacing.ignored.end_of_run(output, o_end);
        if !between_tokens || (a_next, o_next) == (a_end, o_end) {
            // The difference is not just in ignored blanks. Back up to the last token boundary.
            let last_separator = answer[a..a_end].iter().rposition(|&x| is_separator(x));
            let safe = last_separator.map_or(0, |at| at + 1);
            return Pair {
                answer: a + safe,
                output: o + safe,
            };
        }
        (a, o) = (a_next, o_next);
        respacings += 1;
        if respacings == RESPACINGS_BEFORE_SQUEEZING {
            let passed = squeezed_agreement(&answer[a..], &output[o..], spacing);
            (a, o) = (a + passed.answer, o + passed.output);
        }
    }
}

/// As `agreement`, but a block at a time. Where spacing differs throughout, a branch at the end of
/// every token would be mispredicted; squeezing the blanks out takes no branch.
fn squeezed_agreement(answer: &[u8], output: &[u8], spacing: TokenSpacing) -> Pair<usize> {
    let squeezer = Squeezer::new(spacing);
    let (mut expected, mut found) = ([0; SQUEEZED], [0; SQUEEZED]);
    let mut passed = Pair::<usize>::default();
    loop {
        let (answer, output) = (&answer[passed.answer..], &output[passed.output..]);
        let block = &answer[..answer.len().min(SQUEEZED - 1)];
        let Some(end) = block.iter().rposition(|&byte| spacing.separators.has(byte)) else {
            return passed;
        };
        let (_, len) = squeezer.squeeze(&block[..end], &mut expected, SQUEEZED);
        let (read, found_len) = squeezer.squeeze(output, &mut found, len);
        let ends_token = output
            .get(read)
            .is_some_and(|&byte| spacing.separators.has(byte));
        if len == 0 || !ends_token || expected[..len] != found[..found_len] {
            return passed;
        }
        passed.answer += end;
        passed.output += read;
    }
}

/// The class of each byte under a [`TokenSpacing`], as a table so that squeezing needs no branch.
struct Squeezer([ByteClass; 256]);

#[derive(Clone, Copy)]
struct ByteClass {
    /// 1 unless it is ignored.
    kept: u8,
    /// 1 unless it is a separator.
    in_token: u8,
}

impl Squeezer {
    fn new(spacing: TokenSpacing) -> Self {
        Self(std::array::from_fn(|byte| ByteClass {
            kept: (!spacing.ignored.has(byte as u8)).into(),
            in_token: (!spacing.separators.has(byte as u8)).into(),
        }))
    }

    /// Copies up to `most` bytes to `into`, without the ignored ones. The high byte of each is 1 if
    /// it continues a token, so `1 2` differs from `12`. Returns how many were read and written.
    fn squeeze(&self, bytes: &[u8], into: &mut [u16; SQUEEZED], most: usize) -> (usize, usize) {
        let (mut written, mut was_in_token) = (0, 0);
        for (read, &byte) in bytes.iter().enumerate() {
            if written >= most.min(SQUEEZED) {
                return (read, written);
            }
            let class = self.0[usize::from(byte)];
            into[written] = u16::from_le_bytes([byte, was_in_token & class.in_token]);
            written += usize::from(class.kept);
            was_in_token = class.in_token;
        }
        (bytes.len(), written)
    }
}

/// The number of bytes at the start of `a` and `b` that are equal.
#[inline]
pub fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 512;
    let mut at = 0;
    while let (Some(x), Some(y)) = (a[at..].first_chunk(), b[at..].first_chunk()) {
        let differing_bits = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if differing_bits != 0 {
            return at + differing_bits.trailing_zeros() as usize / 8;
        }
        at += 8;
        // A run this long is likely to go on, and then `memcmp` is the faster.
        if at == BLOCK {
            let blocks = a[at..].chunks_exact(BLOCK).zip(b[at..].chunks_exact(BLOCK));
            at += BLOCK * blocks.take_while(|(x, y)| x == y).count();
        }
    }
    let tail = a[at..].iter().zip(&b[at..]);
    at + tail.take_while(|(x, y)| x == y).count()
}
