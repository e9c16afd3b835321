//! `connected(g, ".")`: in the grid whose rows are the strings `g`, the *open* cells, which hold
//! one of the given letters, form one piece. All other cells are *walls*.

use crate::language::check::{Check, Validation, Violation};
use crate::language::data::Input;
use crate::language::error::{Parsed, Span};
use crate::language::model::{Model, ScopeId, VarId};
use crate::language::parser::lexer::TokenKind;
use crate::language::parser::{Parser, Syntax};
use crate::language::pattern::ByteSet;

pub const SYNTAX: Syntax = Syntax {
    keywords: &["connected"],
    constraint: parse,
    block: None,
};

/// Strings that are the rows of a grid, in which each open cell can be reached from any other.
#[derive(Debug)]
pub struct ConnectedGrid {
    var: VarId,
    open: ByteSet,
    span: Span,
}

fn parse(parser: &mut Parser, _: &str, span: &Span) -> Parsed<bool> {
    // Without quoted letters after `(g,`, this is the `connected` of graphs, parsed elsewhere.
    let letters = match parser.tokens.get(parser.at + 3).map(|token| &token.kind) {
        Some(TokenKind::Quoted(letters)) if parser.eat("(") => letters,
        _ => return Ok(false),
    };
    let var = parser.string()?;
    parser.expect(",")?;
    parser.at += 1;
    parser.expect(")")?;
    parser.group_of(parser.model.vars[var].scope, None, span)?;
    parser.add_structure(ConnectedGrid {
        var,
        open: letters.iter().copied().collect(),
        span: span.clone(),
    });
    Ok(true)
}

/// The letters of a grid in one array, with a frame of `OUTSIDE` so that each has four neighbours.
struct Grid {
    cells: Vec<u8>,
    /// The length of a row with its frame.
    stride: usize,
    /// The input's row for the first row inside the frame.
    first_row: usize,
}

/// No pattern can hold this byte.
const OUTSIDE: u8 = 0;

impl Grid {
    fn neighbours(&self, cell: usize) -> [usize; 4] {
        [cell - self.stride, cell - 1, cell + 1, cell + self.stride]
    }

    /// The row and the column, from 1.
    fn place(&self, cell: usize) -> [usize; 2] {
        [cell / self.stride, cell % self.stride]
    }
}

impl ConnectedGrid {
    /// The grid under `row` of [`Check::group`], such as that of one test.
    fn grid(&self, model: &Model, input: &Input, row: usize) -> Grid {
        let rows = input.rows_under(model, model.vars[self.var].scope, (self.group(model), row));
        let text = |row| input.columns[self.var].text(row).unwrap_or_default();
        let stride = rows.clone().map(|row| text(row).len()).max().unwrap_or(0) + 2;
        let mut cells = vec![OUTSIDE; stride * (rows.len() + 2)];
        for (row, line) in rows.clone().zip(cells.chunks_mut(stride).skip(1)) {
            line[1..=text(row).len()].copy_from_slice(text(row));
        }
        Grid {
            cells,
            stride,
            first_row: rows.start,
        }
    }

    /// The first open cell, and one that cannot be reached from it.
    fn cut_off(&self, grid: &Grid) -> Option<[usize; 2]> {
        let is_open = |&letter: &u8| self.open.contains(letter) && letter != OUTSIDE;
        let mut unreached = Vec::from_iter(grid.cells.iter().map(is_open));
        let first = unreached.iter().position(|&it| it)?;
        let mut waiting = vec![first];
        unreached[first] = false;
        while let Some(cell) = waiting.pop() {
            for next in grid.neighbours(cell) {
                if std::mem::take(&mut unreached[next]) {
                    waiting.push(next);
                }
            }
        }
        Some([first, unreached.iter().position(|&it| it)?])
    }
}

impl Check for ConnectedGrid {
    fn group(&self, model: &Model) -> ScopeId {
        model.parent(model.repeating(model.vars[self.var].scope))
    }

    fn check(&self, validation: &mut Validation, row: usize) -> Option<Violation> {
        let grid = self.grid(validation.model, validation.input, row);
        let [[r1, c1], [r2, c2]] = self.cut_off(&grid)?.map(|cell| grid.place(cell));
        let name = &validation.model.vars[self.var].name;
        let what = format!("{name}[{r2}][{c2}] is cut off from {name}[{r1}][{c1}]");
        Some(validation.breaks(&what, Some((self.var, grid.first_row + r2 - 1)), &self.span))
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use std::collections::VecDeque;

    use crate::draw::context::Method;
    use crate::draw::shapes::graphs::TreeShape;
    use crate::letters;
    use crate::rng::Rng;
    use crate::solve::system::System;
    use crate::structures::Structure;

    /// `free` holds the letters that may be overwritten: all but scarce ones, such as a maze's
    /// start. `open` and `wall` are the free letters to write for an open cell and for a wall.
    struct Letters {
        free: ByteSet,
        open: Option<u8>,
        wall: Option<u8>,
    }

    impl ConnectedGrid {
        fn letters(&self, system: &System) -> Letters {
            let mut free = letters::of(&system.model, self.var);
            free.retain(|&letter| !letters::is_scarce(system, self.var, letter));
            Letters {
                open: free.iter().copied().find(|&it| self.open.contains(it)),
                wall: free.iter().copied().find(|&it| !self.open.contains(it)),
                free: free.into_iter().collect(),
            }
        }

        fn store(&self, grid: &Grid, input: &mut Input) {
            let inner = &grid.cells[grid.stride..grid.cells.len() - grid.stride];
            for (row, line) in (grid.first_row..).zip(inner.chunks(grid.stride)) {
                let text = input.columns[self.var].text_mut(row);
                text.copy_from_slice(&line[1..=text.len()]);
            }
        }

        /// Joins every piece to the one at `start`, by writing `opening` over walls. It is one
        /// search that goes through walls only when no open cell is left. It keeps within the
        /// bounding box of the open cells, so that a border of walls stays whole.
        fn carve(&self, grid: &mut Grid, start: usize, letters: &Letters, opening: u8) {
            let (mut low, mut high) = (grid.place(start), grid.place(start));
            for (row, line) in grid.cells.chunks(grid.stride).enumerate() {
                let is_open = |&letter: &u8| self.open.contains(letter);
                if let Some(left) = line.iter().position(is_open)
                    && let Some(right) = line.iter().rposition(is_open)
                {
                    low[1] = low[1].min(left);
                    high = [row, high[1].max(right)];
                }
            }
            // For each cell, which of its four neighbours it was seen from. Those outside the box
            // count as seen.
            const UNSEEN: u8 = 4;
            let mut from = vec![0; grid.cells.len()];
            for row in low[0]..=high[0] {
                from[row * grid.stride..][low[1]..=high[1]].fill(UNSEEN);
            }
            from[start] = 0;
            let mut waiting = VecDeque::from([start]);
            while let Some(cell) = waiting.pop_front() {
                for (way, next) in grid.neighbours(cell).into_iter().enumerate() {
                    if from[next] != UNSEEN {
                        continue;
                    }
                    // In `neighbours`, direction `3 - way` is the opposite of `way`.
                    from[next] = 3 - way as u8;
                    if self.open.contains(grid.cells[next]) {
                        waiting.push_front(next);
                        let mut back = cell;
                        while !self.open.contains(grid.cells[back]) {
                            grid.cells[back] = opening;
                            back = grid.neighbours(back)[usize::from(from[back])];
                        }
                    } else if letters.free.contains(grid.cells[next]) {
                        waiting.push_back(next);
                    }
                }
            }
        }
    }

    impl Structure for ConnectedGrid {
        /// May redraw the grid as a snake or a maze, since random letters seldom give long paths.
        fn reshape(&self, method: &Method, system: &System, input: &mut Input, rng: &mut Rng) {
            let (model, letters) = (&system.model, self.letters(system));
            let (Some(open), Some(wall)) = (letters.open, letters.wall) else {
                return;
            };
            let shape = match method.tree {
                Some(TreeShape::Random) => return,
                Some(TreeShape::Path) if !rng.one_in(8) => snake,
                _ if rng.coin() => return,
                _ => rng.pick(&[snake, maze]),
            };
            for row in 0..input.rows(self.group(model)) {
                let mut grid = self.grid(model, input, row);
                // Half the time, the outermost cells stay as they are.
                let margin = 1 + rng.below(2);
                let [height, width] = [grid.cells.len() / grid.stride, grid.stride]
                    .map(|side| side.saturating_sub(2 * margin));
                for (at, is_open) in shape(height, width, rng).into_iter().enumerate() {
                    let cell =
                        &mut grid.cells[(at / width + margin) * grid.stride + at % width + margin];
                    if letters.free.contains(*cell) && self.open.contains(*cell) != is_open {
                        *cell = if is_open { open } else { wall };
                    }
                }
                self.store(&grid, input);
            }
        }

        fn repair(&self, system: &System, input: &mut Input, _: &mut Rng) {
            let (model, letters) = (&system.model, self.letters(system));
            for row in 0..input.rows(self.group(model)) {
                let mut grid = self.grid(model, input, row);
                if let (Some([start, _]), Some(opening)) = (self.cut_off(&grid), letters.open) {
                    self.carve(&mut grid, start, &letters, opening);
                    self.store(&grid, input);
                }
            }
        }
    }

    /// Which cells are open, row by row: one corridor that goes to and fro.
    fn snake(height: usize, width: usize, rng: &mut Rng) -> Vec<bool> {
        let is_open = |line: usize, at: usize, length: usize| {
            line.is_multiple_of(2) || at == [length - 1, 0][line / 2 % 2]
        };
        let is_upright = rng.coin();
        let mut open = Vec::new();
        for row in 0..height {
            open.extend((0..width).map(|column| {
                if is_upright {
                    is_open(column, row, height)
                } else {
                    is_open(row, column, width)
                }
            }));
        }
        open
    }

    /// The corridors of a random depth-first search over every other cell.
    fn maze(height: usize, width: usize, rng: &mut Rng) -> Vec<bool> {
        let mut open = vec![false; height * width];
        let mut path = Vec::from_iter((!open.is_empty()).then_some([0usize, 0]));
        while let Some(&[row, column]) = path.last() {
            open[row * width + column] = true;
            let mut ways = [
                [row.wrapping_sub(2), column],
                [row + 2, column],
                [row, column.wrapping_sub(2)],
                [row, column + 2],
            ];
            rng.shuffle(&mut ways);
            let is_new = |&[r, c]: &[usize; 2]| r < height && c < width && !open[r * width + c];
            if let Some([r, c]) = ways.into_iter().find(is_new) {
                open[row.midpoint(r) * width + column.midpoint(c)] = true;
                path.push([r, c]);
            } else {
                path.pop();
            }
        }
        open
    }
}
