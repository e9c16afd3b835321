//! `mirror-trap --trap NAME [--heading WAY] [--mirrors N] [--scale tight|wide] SEED` prints a
//! crowded layout that sets the trap. A wide one spans the plane, and is padded to 200 mirrors.

use std::process::ExitCode;

use generators::args;
use generators::mirrors::MAX_MIRRORS;
use generators::mirrors::ray::{DOWN, Heading, LEFT, RIGHT, UP};
use generators::mirrors::trap::Trap;

const HEADINGS: [(&str, Option<Heading>); 5] = [
    ("any", None),
    ("right", Some(RIGHT)),
    ("up", Some(UP)),
    ("left", Some(LEFT)),
    ("down", Some(DOWN)),
];

fn main() -> ExitCode {
    args::run(|args, rng| {
        let trap = args.choice("trap", &Trap::NAMED)?;
        let heading = args.choice("heading", &HEADINGS)?;
        let count = args.number("mirrors", 1..=MAX_MIRRORS)?.unwrap_or(12);
        let mut layout = trap
            .set(count, heading, rng)
            .ok_or(format!("found no such layout of {count} mirrors"))?;
        if args.choice("scale", &[("tight", false), ("wide", true)])? {
            layout.stretch(rng);
            layout.pad(MAX_MIRRORS, rng);
        }
        Ok(layout)
    })
}
