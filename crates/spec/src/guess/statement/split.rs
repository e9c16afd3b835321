//! Splits a paragraph of a statement into sentences, and a sentence into its promises.

use super::markup::is_among;

/// The word by which a statement makes a promise.
pub const PROMISED: &str = "guaranteed";
/// A piece of a sentence with one of these words says something by itself.
const VERBS: &str = "is are was has have does do doesn't don't will won't can cannot exists exist \
    contains contain appears appear occurs occur connects connect forms form lies lie";
/// After one of these words, all that follows depends on it.
const CONDITIONS: &str =
    "if when whenever unless where which such either both between meaning means i.e. —";

/// Splits a paragraph at each full stop, except in a formula or before a lower-case word.
pub fn sentences(paragraph: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut in_math = false;
    for (at, letter) in paragraph.char_indices() {
        in_math ^= letter == '$';
        let after = &paragraph[at + letter.len_utf8()..];
        let goes_on = || {
            after
                .trim_start()
                .starts_with(|it: char| it.is_lowercase() || it == ',')
        };
        if letter == '.' && !in_math && after.starts_with(' ') && !goes_on() {
            found.push(paragraph[start..=at].trim());
            start = at + 1;
        }
    }
    found.push(paragraph[start..].trim());
    found.retain(|it| !it.is_empty());
    found
}

/// Splits "It is guaranteed that A, and B" in two, so that each promise must be accounted for. A
/// sentence that describes a line stays whole, as does one that promises nothing and is not
/// `binding`.
pub fn promises(sentence: &str, is_binding: bool) -> Vec<&str> {
    let promise = sentence.to_ascii_lowercase().find(PROMISED);
    let first = match promise {
        Some(at) => at + PROMISED.len(),
        None if is_binding
            && !has(sentence, "line lines note integer integers")
            && !sentence.contains('≤') =>
        {
            0
        }
        None => return vec![sentence],
    };
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, _) in sentence.match_indices(' ').filter(|it| it.0 > first) {
        let (piece, rest) = (&sentence[start.max(first)..at], &sentence[at + 1..]);
        let opens = |words: &str| rest.split(' ').next().is_some_and(|it| is_among(it, words));
        let is_joint = opens("and")
            || piece.ends_with(',') && opens("no all") && !rest.starts_with("no matter");
        if is_joint && !is_conditional(piece) && is_clause(piece) && has_own_subject(rest) {
            pieces.push(sentence[start..at].trim_end_matches(','));
            start = at + 1;
        }
    }
    pieces.push(&sentence[start..]);
    pieces
}

fn has(text: &str, words: &str) -> bool {
    text.split([' ', ','])
        .any(|it| is_among(&it.to_lowercase(), words))
}

fn is_conditional(piece: &str) -> bool {
    let mut openings = ["that for ", "that at ", "For "].into_iter();
    has(piece, CONDITIONS) || openings.any(|it| piece.contains(it))
}

/// Whether `piece` has a verb, and leaves no formula or bracket open.
fn is_clause(piece: &str) -> bool {
    has(piece, VERBS)
        && piece.matches('$').count().is_multiple_of(2)
        && piece.matches('(').count() == piece.matches(')').count()
}

/// Whether `rest` is like "and the sum is even", and not like "and is even" or "and b".
fn has_own_subject(rest: &str) -> bool {
    /// A verb further off than this more likely has another subject.
    const LONGEST_SUBJECT: usize = 8;
    let own = rest.split(", and ").next().unwrap_or(rest);
    let mut words = own.split(' ').skip_while(|it| is_among(it, "and that"));
    words.next().is_some_and(|it| !is_among(it, VERBS))
        && words
            .take(LONGEST_SUBJECT)
            .any(|it| has(it.trim_end_matches('.'), VERBS))
}
