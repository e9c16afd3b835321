//! `mirror-loop --mirrors N | --maze SIDE [--twist NAME] [--scale tight|wide] SEED` prints a layout
//! built on a closed course: a polygon of N mirrors, or a maze.

use std::process::ExitCode;

use generators::args;
use generators::mirrors::MAX_MIRRORS;
use generators::mirrors::circuit::{Circuit, Twist};
use generators::mirrors::maze::MAX_SIDE;

fn main() -> ExitCode {
    args::run(|args, rng| {
        let corners = args.number("mirrors", 4..=MAX_MIRRORS)?;
        let circuit = match (corners, args.number("maze", 1..=MAX_SIDE)?) {
            (Some(corners), None) => Circuit::polygon(corners / 2, rng),
            (None, Some(side)) => Circuit::maze(side, rng),
            _ => return Err("give either --mirrors or --maze".into()),
        };
        let mut layout = circuit.layout(args.choice("twist", &Twist::NAMED)?, rng);
        if args.choice("scale", &[("tight", false), ("wide", true)])? {
            layout.stretch(rng);
        }
        // A polygon has an even number of corners.
        layout.pad(corners.unwrap_or_default(), rng);
        Ok(layout)
    })
}
