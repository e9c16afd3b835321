//! Pressing all seven handles of a cross toggles only its centre. Doing so for every closed handle
//! opens the board, and two presses of one handle cancel. So a handle is pressed exactly when its
//! cross holds an odd number of closed ones.

use std::io;

/// The presses that open `board`, as rows and columns counted from 1.
pub fn presses(board: &str) -> Vec<(usize, usize)> {
    let mut closed = Vec::new();
    for (row, line) in board.split_whitespace().enumerate() {
        closed.extend(line.match_indices('+').map(|(column, _)| (row, column)));
    }
    let mut presses = Vec::new();
    for row in 0..4 {
        for column in 0..4 {
            let in_cross = closed.iter().filter(|&&(r, c)| r == row || c == column);
            if in_cross.count() % 2 == 1 {
                presses.push((row + 1, column + 1));
            }
        }
    }
    presses
}

pub fn main() -> io::Result<()> {
    let presses = presses(&io::read_to_string(io::stdin())?);
    println!("{}", presses.len());
    for (row, column) in presses {
        println!("{row} {column}");
    }
    Ok(())
}
