//! Normalises names of people, problems and files, so that case and punctuation do not matter.

use unicode_normalization::UnicodeNormalization;

/// The runs of letters and digits, in lower case. Accents stay, however they were encoded.
pub fn accented_words(text: &str) -> Vec<String> {
    // Turkish has two letters i, whose capitals other languages pair differently.
    let text = text.replace(['ı', 'İ'], "i");
    let text = String::from_iter(text.to_lowercase().nfkc());
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !is_accent(letter));
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// The [`accented_words`] without their accents, which course sites and file systems may drop.
pub fn words(text: &str) -> Vec<String> {
    // Unicode does not decompose these letters into a base letter and an accent.
    let plain = |letter| match letter {
        'đ' => 'd',
        'ł' => 'l',
        'ø' => 'o',
        other => other,
    };
    let without_accents = |word: &String| {
        let letters = word.nfd().filter(|&letter| !is_accent(letter));
        letters.map(plain).nfc().collect()
    };
    accented_words(text).iter().map(without_accents).collect()
}

/// The [`words`] run together: `Max-Sum` gives `maxsum`.
pub fn squeezed(text: &str) -> String {
    words(text).concat()
}

/// The words of a file's or a problem's name, with each number apart: `Ex01` gives `ex` and `1`.
pub fn words_and_numbers(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for word in words(text) {
        let letters = Vec::from_iter(word.chars());
        for run in letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            let run = String::from_iter(run);
            parts.push(run.parse::<u64>().map_or(run, |number| number.to_string()));
        }
    }
    parts
}

fn is_accent(letter: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&letter)
}
