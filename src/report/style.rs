//! The terminal's colours and width. Reports are always written with colours, and `anstream` strips
//! them where the output is no terminal.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use judge_exec::verdict::Verdict;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const LABEL: Style = AnsiColor::Cyan.on_default();

/// In columns: the width to use when stdout is no terminal, and the least to use when it is one.
const LOG_WIDTH: usize = 100;
const LEAST_WIDTH: usize = 40;

pub fn of_verdict(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Ac => AnsiColor::Green,
        Verdict::Wa | Verdict::Je => AnsiColor::Red,
        Verdict::Tle | Verdict::Mle | Verdict::Ole => AnsiColor::Yellow,
        Verdict::Re | Verdict::Ce => AnsiColor::Magenta,
    };
    colour.on_default().bold()
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Writes a line in one style.
pub fn write_line(out: &mut dyn Write, style: Style, text: impl Display) -> io::Result<()> {
    writeln!(out, "{}", paint(style, text))
}

/// Green for a success, and red for a failure.
pub fn of_success(success: bool) -> Style {
    if success { GOOD } else { BAD }
}

/// The columns of the terminal on stdout, or a usual width for a log.
pub fn width() -> usize {
    match rustix::termios::tcgetwinsize(io::stdout()) {
        Ok(size) if size.ws_col > 0 => usize::from(size.ws_col).max(LEAST_WIDTH),
        _ => LOG_WIDTH,
    }
}

/// The columns that `text` takes, styled or not.
pub fn columns(text: &str) -> usize {
    anstream::adapter::strip_str(text).map(str::width).sum()
}

/// What `write` writes, without its styles.
pub fn unstyled(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut styled = Vec::new();
    // Writing to memory cannot fail.
    let _ = write(&mut styled);
    anstream::adapter::strip_str(&String::from_utf8_lossy(&styled)).to_string()
}
