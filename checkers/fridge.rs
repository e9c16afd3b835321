//! `fridge INPUT OUTPUT ANSWER`, in testlib's protocol: plays the presses on the board.
//!
//! An output passes if its count matches its presses, they open every handle, and the answer has
//! no fewer. Their order is free.

use std::process::ExitCode;
use std::{env, fs};

/// One bit for each handle, row by row, set where it is closed.
type Board = u16;

enum Rejection {
    Wrong(String),
    Malformed(String),
    /// The problem is at fault, not the solution.
    Failure(String),
}

fn parse_board(input: &[u8]) -> Option<Board> {
    let signs: Vec<_> = tokens(input).flatten().collect();
    let is_board = signs.len() == 16 && signs.iter().all(|sign| b"+-".contains(sign));
    let bits = signs.iter().rev().map(|&&sign| Board::from(sign == b'+'));
    is_board.then(|| bits.fold(0, |board, bit| board << 1 | bit))
}

fn show(board: Board) -> String {
    let sign = |cell: usize| if board >> cell & 1 == 1 { '+' } else { '-' };
    let row = |row: usize| (4 * row..4 * row + 4).map(sign).collect::<String>();
    [0, 1, 2, 3].map(row).join(" / ")
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
    text.split(u8::is_ascii_whitespace)
        .filter(|token| !token.is_empty())
}

/// Like testlib, refuses `+5`, `007` and `-0`.
fn integer(token: &[u8]) -> Result<i64, Rejection> {
    let shown = token[..token.len().min(24)].escape_ascii().to_string();
    let number = shown.parse::<i64>().ok();
    number
        .filter(|number| number.to_string().as_bytes() == token)
        .ok_or_else(|| Rejection::Malformed(format!("expected an integer, found \"{shown}\"")))
}

/// The number of presses in `text`, provided that they open `board`.
fn play(mut board: Board, text: &[u8]) -> Result<i64, Rejection> {
    let mut tokens = tokens(text);
    let empty = || Rejection::Malformed("expected the number of presses, found nothing".into());
    let count = integer(tokens.next().ok_or_else(empty)?)?;
    let mut listed = 0;
    while let Some(row) = tokens.next() {
        listed += 1;
        let row = integer(row)?;
        let halved = || Rejection::Malformed(format!("press {listed} has a row but no column"));
        let column = integer(tokens.next().ok_or_else(halved)?)?;
        if !(1..=4).contains(&row) || !(1..=4).contains(&column) {
            return Err(Rejection::Wrong(format!(
                "press {listed}, ({row}, {column}), is outside the board"
            )));
        }
        board ^= 0x000f << (4 * (row - 1)) | 0x1111 << (column - 1);
    }
    let fault = if listed != count {
        format!("the count is {count}, but the list has {listed}")
    } else if board != 0 {
        format!("the presses leave {} of 16 closed", board.count_ones())
    } else {
        return Ok(count);
    };
    let left = show(board);
    Err(Rejection::Wrong(format!("{fault}; board left: {left}")))
}

fn check(paths: &[std::ffi::OsString]) -> Result<i64, Rejection> {
    use Rejection::{Failure, Malformed, Wrong};
    let [input, output, answer, ..] = paths else {
        return Err(Failure("usage: fridge INPUT OUTPUT ANSWER".into()));
    };
    let read = |path| fs::read(path).map_err(|error| format!("cannot read {path:?}: {error}"));
    let board = parse_board(&read(input).map_err(Failure)?)
        .ok_or_else(|| Failure("the input is not a board".into()))?;
    let least = play(board, &read(answer).map_err(Failure)?).map_err(
        |(Wrong(why) | Malformed(why) | Failure(why))| Failure(format!("in the answer, {why}")),
    )?;
    let used = play(board, &read(output).map_err(Malformed)?)?;
    if used > least {
        Err(Wrong(format!(
            "not minimal: the board opens, but with {used} presses where {least} will do"
        )))
    } else if used < least {
        Err(Failure(format!(
            "the output opens the board with {used} presses, but the answer has {least}"
        )))
    } else {
        Ok(used)
    }
}

fn main() -> ExitCode {
    let paths: Vec<_> = env::args_os().skip(1).collect();
    let (status, message) = match check(&paths) {
        Ok(presses) => (0, format!("ok opened with {presses} presses")),
        Err(Rejection::Wrong(why)) => (1, format!("wrong answer {why}")),
        Err(Rejection::Malformed(why)) => (2, format!("wrong output format {why}")),
        Err(Rejection::Failure(why)) => (3, format!("FAIL {why}")),
    };
    eprintln!("{message}");
    ExitCode::from(status)
}
