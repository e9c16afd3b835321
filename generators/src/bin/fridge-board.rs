//! `fridge-board --presses N [--including CELL] SEED` prints a board that needs N presses, and
//! `fridge-board --closed CELL` one with a single closed handle. Cells count from 1, row by row.

use std::process::ExitCode;

use generators::args;
use generators::fridge::{Board, CELLS};

fn main() -> ExitCode {
    args::run(|args, rng| {
        if let Some(cell) = args.number("closed", 1..=CELLS)? {
            return Ok(Board(1 << (cell - 1)));
        }
        let presses = args.number("presses", 1..=CELLS)?;
        let including = args.number("including", 1..=CELLS)?;
        let presses = presses.ok_or("give --presses or --closed")?;
        Ok(Board::needing(presses, including.map(|cell| cell - 1), rng))
    })
}
