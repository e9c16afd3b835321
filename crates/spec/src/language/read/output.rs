//! Reads a solution's output by the description of its format. It is more lenient than the reader
//! of inputs: any spacing is allowed, and any spelling of a real.

use super::{InputReader, Spacing, Subject, checked};
use crate::language::data::{Column, Input};
use crate::language::error::Invalid;
use crate::language::model::Model;
use crate::language::number;

/// Reads and validates `bytes`. `known` holds the values of the case's input and expected answer,
/// which constraints may refer to. The result is `known` with the output's values added.
///
/// It first reads line by line, since line ends tell alternatives and lists apart. If that fails,
/// it reads again with line ends as spaces.
pub fn read(model: &Model, known: &Input, bytes: &[u8]) -> Result<Input, Invalid> {
    let bytes = tidy(bytes);
    let start = |subject| {
        let mut reader = InputReader::new(model, &bytes, Spacing::Lenient);
        reader.subject = subject;
        reader.input = known.clone();
        (reader.input.columns).resize(model.vars.len(), Column::default());
        (reader.input.run_ends).resize(model.scopes.len(), Vec::new());
        reader
    };
    let mut reader = start(Subject::OutputLines);
    if reader.file().is_ok() {
        return checked(reader, None, || start(Subject::OutputLines));
    }
    reader = start(Subject::OutputWords);
    let misread = reader.file().err();
    checked(reader, misread, || start(Subject::OutputWords))
}

/// `bytes` with no byte order mark, with tabs and the like turned into spaces, with no spaces at
/// the ends of lines, and with a final newline.
fn tidy(bytes: &[u8]) -> Vec<u8> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let mut tidy = Vec::with_capacity(bytes.len() + 1);
    let last_newline = match bytes.last() {
        None | Some(b'\n') => None,
        Some(_) => Some(&b'\n'),
    };
    for &byte in bytes.iter().chain(last_newline) {
        while byte == b'\n' && tidy.last() == Some(&b' ') {
            tidy.pop();
        }
        let is_blank = matches!(byte, b'\t' | b'\r' | b'\x0b' | b'\x0c');
        tidy.push(if is_blank { b' ' } else { byte });
    }
    tidy
}

/// As `number::parse`, but a real may have an exponent, a sign or more decimals, and is rounded.
pub fn parse_number(token: &[u8], decimals: u32) -> Result<(i128, u8), String> {
    match number::parse(token, decimals) {
        Err(error) if decimals > 0 => {
            let text = std::str::from_utf8(token).ok();
            let real = text.and_then(|text| rounded(text, decimals)).ok_or(error)?;
            Ok((real, decimals as u8))
        }
        parsed => parsed,
    }
}

/// The real `text` as a count of 10^-`decimals`, rounded to the nearest. It works on the digits,
/// since an `f64` would lose those of a long number.
fn rounded(text: &str, decimals: u32) -> Option<i128> {
    // Rust's parser knows the forms of a real. It also takes `inf` and `nan`.
    if !text.parse::<f64>().ok()?.is_finite() {
        return None;
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let mantissa = mantissa.trim_start_matches(['+', '-']);
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // How many digits stand before the point once the number is multiplied by 10^`decimals`.
    let kept = whole.len() as i64 + i64::from(decimals) + i64::from(exponent.parse::<i16>().ok()?);
    let digits = whole.bytes().chain(fraction.bytes());
    let mut digits = digits.map(|digit| i128::from(digit - b'0'));
    let mut size = 0i128;
    for _ in 0..kept {
        size = size
            .checked_mul(10)?
            .checked_add(digits.next().unwrap_or(0))?;
    }
    if kept >= 0 && digits.next().unwrap_or(0) >= 5 {
        size = size.checked_add(1)?;
    }
    Some(if text.starts_with('-') { -size } else { size })
}
