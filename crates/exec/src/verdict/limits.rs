//! The limits on a solution's run, and the parsing and printing of times and sizes.

use std::time::Duration;

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
/// The largest time and size that can be given. Far above any real limit, they keep sums and
/// multiples of limits from overflowing.
const LONGEST: Duration = Duration::from_secs(30 * 24 * 3600);
const LARGEST: u64 = 1 << 44;

/// The time, memory and output that a problem allows a solution.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Limits {
    /// CPU time, with threads and children.
    pub time: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// Bytes of stdout, of stderr, and of files. With `None`, each case's size sets the limit.
    pub output: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: GIB,
            output: None,
        }
    }
}

/// Reads `2s`, `1.5`, `500ms`, `3m` or `1h`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = split_unit(text).and_then(|(number, unit)| match unit.as_str() {
        "ms" => Some(number / 1000.0),
        "" | "s" | "sec" | "second" | "seconds" => Some(number),
        "m" | "min" => Some(number * 60.0),
        "h" => Some(number * 3600.0),
        _ => None,
    });
    let seconds = seconds.ok_or(format!("`{text}` is not a time such as 2s or 500ms"))?;
    Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|time| (Duration::from_millis(1)..=LONGEST).contains(time))
        .ok_or(format!("the time `{text}` is not between 1ms and 30 days"))
}

/// Reads `64MiB`, `1GiB` or `256`. A bare number is MiB, and `MB` is `MiB`, as in statements.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let bytes = split_unit(text).and_then(|(number, unit)| match unit.as_str() {
        "b" => Some(number),
        "k" | "kb" | "kib" => Some(number * KIB as f64),
        "" | "m" | "mb" | "mib" => Some(number * MIB as f64),
        "g" | "gb" | "gib" => Some(number * GIB as f64),
        _ => None,
    });
    let bytes = bytes.ok_or(format!("`{text}` is not a size such as 64MiB or 1GiB"))?;
    Some(bytes as u64)
        .filter(|bytes| (1..=LARGEST).contains(bytes))
        .ok_or(format!("the size `{text}` is not between 1B and 16384GiB"))
}

fn split_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    Some((number.trim().parse().ok()?, unit.to_ascii_lowercase()))
}

pub fn show_duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds >= 1.0 => format!("{} s", rounded(seconds, 2)),
        seconds if seconds >= 0.01 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{} ms", rounded(seconds * 1000.0, 1)),
    }
}

pub fn show_size(bytes: u64) -> String {
    let (unit, name) = [(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")]
        .into_iter()
        .find(|(unit, _)| bytes >= *unit)
        .unwrap_or((1, "B"));
    format!("{} {name}", rounded(bytes as f64 / unit as f64, 1))
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        assert_eq!(parse_duration("1.5"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_duration("250 ms"), Ok(Duration::from_millis(250)));
        assert_eq!(parse_size("256 MB"), Ok(256 * MIB));
        assert_eq!(parse_size("64"), parse_size("64MiB"));
    }

    #[test]
    fn refuses_nonsense() {
        for text in [
            "",
            "0",
            "-1",
            "nan",
            "inf",
            "1e99",
            "2 parsecs",
            "99999999999",
        ] {
            assert!(parse_duration(text).is_err(), "{text}");
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
