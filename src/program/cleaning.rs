//! Turns a source as it was saved into one that its compiler takes.

use super::language::Family;
use crate::data::Data;

pub fn is_text(contents: &[u8]) -> bool {
    !contents.contains(&0) && str::from_utf8(contents).is_ok()
}

/// The source as a compiler wants it. Legacy encodings stay as bytes where the compiler takes
/// them; elsewhere they become U+FFFD, which is harmless in a comment.
pub fn cleaned(source: &[u8], family: Family, replacements: &[(String, String)]) -> Vec<u8> {
    let mended = Data::from(source.to_vec())
        .mended()
        .and_then(|text| text.to_vec());
    let mut source = mended.unwrap_or_else(|_| source.to_vec());
    let mut opening = source.split(|&byte| byte == b'\n').take(2);
    let declares_encoding = family == Family::Python
        && opening
            .any(|line| line.starts_with(b"#") && memchr::memmem::find(line, b"coding").is_some());
    let needs_utf8 = matches!(
        family,
        Family::Utf8 | Family::Rust | Family::Python | Family::Java
    );
    if needs_utf8 && !declares_encoding {
        source = String::from_utf8_lossy(&source).into_owned().into_bytes();
    }
    for (pattern, replacement) in replacements {
        let starts: Vec<usize> = memchr::memmem::find_iter(&source, pattern).collect();
        for start in starts.into_iter().rev() {
            source.splice(start..start + pattern.len(), replacement.bytes());
        }
    }
    source
}
