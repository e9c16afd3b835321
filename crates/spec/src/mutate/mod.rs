//! Random changes to an input, with which a search explores the inputs near it.
//!
//! A change is one small function, which returns `None` if the input has nothing that it applies
//! to. It need not keep the input valid, since `repair` moves the result to a valid input
//! afterwards. A *cell* is one value of the input, given as its name and its row.

mod hints;
mod rows;
mod splice;
mod texts;
mod values;

use std::ops::Range;

use crate::edit::{self, Cell};
use crate::language::data::Input;
use crate::language::model::{ROOT, VarId};
use crate::repair;
use crate::rng::Rng;
use crate::solve::interval::Interval;
use crate::solve::system::System;
use crate::spec::Spec;

/// How many changes may come to nothing before an input is given up.
const ATTEMPTS: usize = 30;
/// A large input gets fewer attempts, so that together they go over about this many values.
const EFFORT: usize = 1_000_000;

type Mutation = fn(&mut Mutator) -> Option<()>;

/// The changes that need no [`MutationHints`], each after its weight in the random choice.
const MUTATIONS: [(usize, Mutation); 18] = [
    (4, |it| it.change_value()),
    (4, |it| it.step()),
    (3, |it| it.copy_value()),
    (2, |it| it.overwrite_stretch()),
    (1, |it| it.redraw_row()),
    (1, |it| it.shift_column()),
    (1, |it| it.shift_row()),
    (1, |it| it.shift_equal_values()),
    (1, |it| it.make_consecutive()),
    (3, |it| it.change_letters()),
    (2, |it| it.copy_token()),
    (2, |it| it.cut(Amount::Little)),
    (1, |it| it.cut(Amount::Any)),
    (3, |it| it.grow_by_one()),
    (2, |it| it.repeat_part()),
    (1, |it| it.tile_rows()),
    (1, |it| it.copy_row()),
    (2, |it| it.reorder()),
];

/// What a mutation may draw on besides the input itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct MutationHints<'a> {
    /// Another valid input, to splice with.
    pub other: Option<&'a [u8]>,
    /// The numeric constants in the sources of the programs under test.
    pub numbers: &'a [i128],
    /// The same, as they follow one another in the sources.
    pub in_order: &'a [i128],
    pub words: &'a [Vec<u8>],
    /// The operands of comparisons. Where the input holds the first, the second is tried.
    pub replacements: &'a [(i128, i128)],
    pub changes: Changes,
}

/// Which changes a mutation prefers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Changes {
    #[default]
    Any,
    /// Removing an item, one time in four.
    Shortening,
}

/// An input that is being changed.
pub struct Mutator<'a> {
    pub system: &'a System,
    pub rng: &'a mut Rng,
    pub input: Input,
}

/// How much of an array or a string a change affects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Amount {
    /// One or two items.
    Little,
    Any,
}

impl Spec {
    /// A valid input that differs a little from `bytes`. `None` if `bytes` is invalid, or
    /// nothing near it is valid.
    pub fn mutate(&self, bytes: &[u8], seed: u64, hints: &MutationHints) -> Option<Vec<u8>> {
        let original = self.read(bytes).ok()?;
        let mut rng = Rng::new(seed, "mutate", 0);
        let attempts = EFFORT / (1 + edit::weight(self.model(), &original));
        let mutant = (0..attempts.clamp(2, ATTEMPTS)).find_map(|attempt| {
            let mut mutator = Mutator {
                system: &self.system,
                rng: &mut rng,
                input: original.clone(),
            };
            // A change by a hint stands alone, since a second one would most likely spoil it.
            let by_hint = attempt < ATTEMPTS / 2 && mutator.follow_hint(self, hints).is_some();
            if !by_hint {
                (0..mutator.rng.pick(&[1, 1, 1, 2, 3])).for_each(|_| mutator.one_of(&MUTATIONS));
            }
            repair::repaired(&self.system, mutator.input).filter(|mutant| *mutant != original)
        });
        mutant.map(|mutant| self.print(&mutant))
    }
}

impl Mutator<'_> {
    /// Makes one of these changes that applies.
    fn one_of(&mut self, mutations: &[(usize, Mutation)]) {
        let weighted = mutations.iter().flat_map(|&(weight, it)| vec![it; weight]);
        let weighted = Vec::from_iter(weighted);
        (0..ATTEMPTS).find_map(|_| self.rng.pick(&weighted)(self));
    }

    /// A random cell of one of the `wanted` names.
    fn some_cell(&mut self, wanted: impl Fn(VarId) -> bool) -> Option<Cell> {
        let vars: Vec<VarId> = (0..self.input.columns.len())
            .filter(|&var| self.input.columns[var].rows() > 0 && wanted(var))
            .collect();
        let var = *self.rng.choose(&vars)?;
        let row = self.rng.below(self.input.columns[var].rows());
        self.input.columns[var].get(row).map(|_| (var, row))
    }

    /// A cell that holds anything but a count.
    fn some_value(&mut self) -> Option<Cell> {
        let system = self.system;
        self.some_cell(|var| !system.sizes[var] || system.model.is_text(var))
    }

    /// A cell that holds a number other than a count or a tag.
    fn some_number(&mut self) -> Option<Cell> {
        let vars = edit::value_vars(self.system);
        self.some_cell(|var| vars.contains(&var))
    }

    fn some_text(&mut self) -> Option<Cell> {
        let vars = edit::text_vars(&self.system.model);
        self.some_cell(|var| vars.contains(&var))
    }

    /// A count or a string whose length can vary.
    fn some_size(&mut self) -> Option<Cell> {
        let system = self.system;
        self.some_cell(|var| system.sizes[var] && system.initial[var].value().is_none())
    }

    /// A random name in an array or a repeat, the rows of one such array, and its parent's row.
    fn some_run(&mut self) -> Option<(VarId, Range<usize>, usize)> {
        let model = &self.system.model;
        let (var, row) = self.some_cell(|var| model.vars[var].scope != ROOT)?;
        let scope = model.vars[var].scope;
        let parent = self.input.parent_row(scope, row);
        Some((var, self.input.run(scope, parent), parent))
    }

    /// A random range within `0..length`, which must not be empty. Its size is log-uniform.
    fn stretch(&mut self, length: usize) -> Range<usize> {
        let size = self.rng.log_uniform(Interval::new(1, length as i128)) as usize;
        let start = self.rng.below(length - size + 1);
        start..start + size
    }

    /// All of `0..length`, or a part.
    fn all_or_stretch(&mut self, length: usize) -> Range<usize> {
        if self.rng.one_in(3) {
            0..length
        } else {
            self.stretch(length)
        }
    }

    /// Sets a number, as near to `value` as its bounds allow.
    fn set(&mut self, (var, row): Cell, value: i128) {
        let value = self.system.initial[var].nearest(value);
        self.input.columns[var].set(row, value);
    }

    fn set_text(&mut self, (var, row): Cell, text: &[u8]) {
        edit::set_text(&mut self.input, var, row, text);
    }

    fn get(&self, (var, row): Cell) -> Option<i128> {
        self.input.columns[var].get(row)
    }

    fn text(&self, (var, row): Cell) -> Option<Vec<u8>> {
        self.input.columns[var].text(row).map(<[u8]>::to_vec)
    }
}
