//! `fridge INPUT OUTPUT ANSWER` prints an SVG of the board with the output's presses, what they
//! leave, and the answer's presses.

use std::{env, fs};

const STYLE: &str = "
svg { --paper: #fff; --ink: #1f2328; --tile: #eef1f4; --closed: #c93c37; --press: #0b6bcb }
@media (prefers-color-scheme: dark) {
  svg { --paper: #161b22; --ink: #e6edf3; --tile: #272e38; --closed: #c9453f; --press: #58a6ff }
}
text { fill: var(--ink); font: 13px system-ui, sans-serif; text-anchor: middle }
.title { font-weight: 600; font-size: 15px }
.paper { fill: var(--paper) }
.open rect { fill: var(--tile) }
.open path { stroke: var(--ink); stroke-width: 2; opacity: .4 }
.closed rect { fill: var(--closed) }
.closed path { stroke: #fff; stroke-width: 3 }
.press circle { fill: var(--press); stroke: var(--paper); stroke-width: 2 }
.press text { fill: var(--paper); font-size: 10px; font-weight: 700 }";

const TILE: usize = 44;
const PANEL: usize = 4 * TILE + 40;

/// Whether each handle is closed, row by row.
type Board = [bool; 16];

/// The presses that can be made out in an output.
struct Presses {
    cells: Vec<usize>,
    /// Whether they are all of it, and as many as it says.
    well_formed: bool,
}

impl Presses {
    fn parse(text: &str) -> Self {
        let numbers: Vec<Option<usize>> = text.split_whitespace().map(|t| t.parse().ok()).collect();
        let pairs = numbers.get(1..).unwrap_or_default().chunks(2);
        let cells: Vec<usize> = pairs
            .map_while(|pair| match *pair {
                [Some(row @ 1..=4), Some(column @ 1..=4)] => Some(4 * (row - 1) + column - 1),
                _ => None,
            })
            .collect();
        let well_formed = numbers.len() == 2 * cells.len() + 1 && numbers[0] == Some(cells.len());
        Self { cells, well_formed }
    }

    fn caption(&self) -> String {
        let count = self.cells.len();
        let noun = if count == 1 { "press" } else { "presses" };
        let flaw = if self.well_formed { "" } else { ", malformed" };
        format!("{count} {noun}{flaw}")
    }

    fn played_on(&self, board: Board) -> Board {
        std::array::from_fn(|handle| {
            let in_cross = |cell: &&usize| *cell / 4 == handle / 4 || *cell % 4 == handle % 4;
            board[handle] != (self.cells.iter().filter(in_cross).count() % 2 == 1)
        })
    }
}

fn print_panel(place: usize, [title, caption]: [&str; 2], board: Board, presses: &[usize]) {
    let middle = 2 * TILE - 2;
    println!(r#"<g transform="translate({} 0)">"#, 22 + place * PANEL);
    println!(r#"<text class="title" x="{middle}" y="28">{title}</text>"#);
    println!(r#"<text x="{middle}" y="244">{caption}</text>"#);
    for (cell, closed) in board.into_iter().enumerate() {
        let (x, y) = (cell % 4 * TILE, 46 + cell / 4 * TILE);
        let (class, sign) = match closed {
            true => ("closed", "M12 20h16M20 12v16"),
            false => ("open", "M13 20h14"),
        };
        println!(r#"<g class="{class}" transform="translate({x} {y})">"#);
        println!(r#"<rect width="40" height="40" rx="7"/><path d="{sign}"/></g>"#);
        let label = match presses.iter().filter(|&&press| press == cell).count() {
            0 => continue,
            1 => "✓".to_owned(),
            times @ 2..=9 => format!("×{times}"),
            _ => "9+".to_owned(),
        };
        println!(r#"<g class="press" transform="translate({x} {y})">"#);
        println!(r#"<circle cx="33" cy="7" r="10"/><text x="33" y="10.5">{label}</text></g>"#);
    }
    println!("</g>");
}

fn main() {
    // Whatever cannot be read is drawn as missing: a picture is most wanted when things go wrong.
    let [input, output, answer] = [1, 2, 3].map(|place| {
        let bytes = env::args_os().nth(place).and_then(|p| fs::read(p).ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    });
    let mut signs = input.chars().filter(|sign| "+-".contains(*sign));
    let board: Board = std::array::from_fn(|_| signs.next() == Some('+'));
    let (output, answer) = (Presses::parse(&output), Presses::parse(&answer));
    let left = output.played_on(board);
    let outcome = match left.iter().filter(|&&closed| closed).count() {
        0 => "all open".to_owned(),
        closed => format!("{closed} still closed"),
    };

    let width = 3 * PANEL;
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="264" viewBox="0 0 {width} 264">"#
    );
    println!(r#"<style>{STYLE}</style><rect class="paper" width="100%" height="100%" rx="8"/>"#);
    print_panel(0, ["Output", &output.caption()], board, &output.cells);
    print_panel(1, ["What it leaves", &outcome], left, &[]);
    print_panel(2, ["Answer", &answer.caption()], board, &answer.cells);
    println!("</svg>");
}
