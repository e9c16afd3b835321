//! The forms in which the names of people, problems and files are compared.

use unicode_normalization::UnicodeNormalization;

/// The runs of letters and digits, in lower case. Accents stay, however they were encoded.
pub fn accented_words(text: &str) -> Vec<String> {
    let text = String::from_iter(text.to_lowercase().nfkc());
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !is_accent(letter));
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// The same without accents, which sites and file systems may drop.
pub fn words(text: &str) -> Vec<String> {
    // Unicode does not take these letters apart.
    let plain = |letter| match letter {
        'đ' => 'd',
        'ı' => 'i',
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

/// Those words run together.
pub fn squeezed(text: &str) -> String {
    words(text).concat()
}

fn is_accent(letter: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&letter)
}
