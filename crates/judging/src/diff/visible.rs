//! Escapes the characters that a reader could not see, or that a terminal would take as commands.

/// Whether `letter` is invisible, looks like a space without being one, or steers the display.
pub fn is_hidden(letter: char) -> bool {
    letter.is_control()
        || (letter.is_whitespace() && letter != ' ')
        || matches!(letter,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{180E}' | '\u{FEFF}'
            | '\u{200B}'..='\u{200F}'
            | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}'
            | '\u{FFF9}'..='\u{FFFB}'
            | '\u{FFFE}'..='\u{FFFF}'
            | '\u{E0000}'..='\u{E007F}')
}

/// `bytes` on one line, with hidden characters and invalid UTF-8 written as escapes.
pub fn visible(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            push_visible(&mut text, letter);
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

pub fn push_visible(text: &mut String, letter: char) {
    if !is_hidden(letter) {
        text.push(letter);
    } else if letter.is_ascii() {
        text.extend((letter as u8).escape_ascii().map(char::from));
    } else {
        text.extend(letter.escape_unicode());
    }
}

/// Whether `byte` is inside a UTF-8 character, so that text should not be cut before it.
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_bytes_become_escapes_and_letters_stay() {
        let bytes = b"\xEF\xBB\xBF\xC3\xA9 \0\x1b[1m\r\t\xFF\xC2\xA0";
        assert_eq!(visible(bytes), r"\u{feff}é \x00\x1b[1m\r\t\xff\u{a0}");
    }
}
