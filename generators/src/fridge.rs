//! Fridge boards, built backwards from the presses that open them.

use std::fmt;

use rand::seq::SliceRandom;

use crate::Rng;

/// The handles, numbered row by row.
pub const CELLS: usize = 16;

/// One bit for each handle, set where it is closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board(pub u16);

impl Board {
    /// The board after a press of `cell`, which toggles its row and its column.
    pub fn pressed(self, cell: usize) -> Self {
        let row = 0x000f << (cell / 4 * 4);
        let column = 0x1111 << (cell % 4);
        Self(self.0 ^ (row | column))
    }

    /// A board that needs exactly `presses` presses, `including` among them.
    ///
    /// Each board has one set of presses that opens it, so no shorter answer exists.
    pub fn needing(presses: usize, including: Option<usize>, rng: &mut Rng) -> Self {
        let mut cells: Vec<usize> = (0..CELLS).collect();
        cells.shuffle(rng);
        cells.sort_by_key(|&cell| Some(cell) != including);
        let chosen = cells.into_iter().take(presses);
        chosen.fold(Self::default(), Self::pressed)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for cell in 0..CELLS {
            f.write_str(if self.0 >> cell & 1 == 1 { "+" } else { "-" })?;
            if cell % 4 == 3 {
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
