//! Normalises a source's encoding and line ends, so that its compiler accepts it.

use super::language::Family;
use crate::data;

const UTF8_BOM: &[u8] = "\u{feff}".as_bytes();

pub fn is_text(contents: &[u8]) -> bool {
    !contents.contains(&0) && str::from_utf8(contents).is_ok()
}

/// The source with LF line ends, no BOM, and each of `replacements` (old text, new text) made. A
/// source in a legacy encoding keeps its bytes, unless its `family` of languages takes only UTF-8.
pub fn cleaned(source: &[u8], family: Family, replacements: &[(String, String)]) -> Vec<u8> {
    let mut source = match data::decode(source) {
        Ok(text) => data::with_clean_lines(text.as_bytes()),
        Err(_) => data::with_clean_lines(source.strip_prefix(UTF8_BOM).unwrap_or(source)),
    };
    let mut opening = source.split(|&byte| byte == b'\n').take(2);
    let declares_encoding = family == Family::Python
        && opening
            .any(|line| line.starts_with(b"#") && memchr::memmem::find(line, b"coding").is_some());
    let needs_utf8 = matches!(
        family,
        Family::Utf8 | Family::Rust | Family::Python | Family::Java
    );
    if needs_utf8 && !declares_encoding {
        source = with_stray_bytes_as_latin1(&source).into_bytes();
    }
    for (pattern, replacement) in replacements {
        let starts: Vec<usize> = memchr::memmem::find_iter(&source, pattern).collect();
        for start in starts.into_iter().rev() {
            source.splice(start..start + pattern.len(), replacement.bytes());
        }
    }
    source
}

/// For compilers that refuse anything but UTF-8, even in a comment. Each byte that is not UTF-8
/// becomes the letter with its number, so texts that differ in the source still differ.
fn with_stray_bytes_as_latin1(source: &[u8]) -> String {
    let mut text = String::with_capacity(source.len());
    for chunk in source.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}
