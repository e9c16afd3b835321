//! A *structure* is a constraint on many values at once, such as a tree or `distinct`. Each has a
//! file here. A *scope* is an array or a `repeat`, with a *row* for each repetition. Its rows under
//! one row of its parent, such as the edges of one test, are a *run*.
//!
//! A file starts with the structure's `SYNTAX` and its [`Check`]. Exported validators hold that
//! part, so it needs only `std` and `language`, and keeps to Rust 1.63. The file ends with a
//! module `generate`, which implements [`Structure`].

use crate::cut::cutter::Cutter;
use crate::draw::context::{Column, ColumnPlan, Context, Method};
use crate::language::check::Check;
use crate::language::data::Input;
use crate::language::model::{Model, ScopeId};
use crate::language::parser::Syntax;
use crate::mend;
use crate::rng::Rng;
use crate::solve::implied::Implied;
use crate::solve::interval::Interval;
use crate::solve::system::System;
use crate::solve::{Solver, Stuck};

/// Declares each file as a module, and gathers its syntax, its type and its source. The files
/// after the semicolon have no syntax, and hold what several structures share.
macro_rules! register {
    ($($file:ident $(: $type:ident)?,)* ; $($shared:ident,)*) => {
        $(#[clippy::msrv = "1.63"] pub mod $file;)*
        $(#[clippy::msrv = "1.63"] pub mod $shared;)*

        pub const SYNTAX: &[Syntax] = &[$($file::SYNTAX),*];

        const SOURCES: &[(&str, &str)] = &[
            ("structures/mod.rs", concat!(
                $("pub mod ", stringify!($file), ";\n",)*
                $("pub mod ", stringify!($shared), ";\n",)*
                "pub const SYNTAX: &[super::language::parser::Syntax] = &[",
                $(stringify!($file), "::SYNTAX, ",)* "];\n",
            )),
            $((concat!("structures/", stringify!($file), ".rs"),
                include_str!(concat!(stringify!($file), ".rs"))),)*
            $((concat!("structures/", stringify!($shared), ".rs"),
                include_str!(concat!(stringify!($shared), ".rs"))),)*
        ];

        fn as_structure(check: &dyn Check) -> Option<&dyn Structure> {
            let any = check.as_any();
            None$($(.or_else(|| Some(any.downcast_ref::<$file::$type>()? as &dyn Structure)))?)*
        }
    };
}

// A file with no type is only syntax, which expands to other structures.
register! {
    balanced: Balanced,
    bipartite: Bipartite,
    connected: ConnectedGrid,
    convex: Convex,
    degree: Degree,
    disjoint: Disjoint,
    distinct: Distinct,
    graph: Graph,
    noncollinear: Noncollinear,
    permutation,
    polygon: Polygon,
    reaches: Reaches,
    sorted: Sorted,
    symmetric: Symmetric,
    ;
    graph_traits,
    points,
}

/// How a structure is drawn, cut and repaired. Each method is optional: whatever is drawn or
/// edited is checked afterwards, so leaving one out costs tries and never validity.
pub trait Structure: Check {
    /// Tells the solver what follows from the structure, such as how many edges can fit.
    fn imply(&self, _: &Model, _: &mut Implied) {}

    /// Before a run of this scope is drawn, sets its *plans*: the values meant for each name.
    fn plan_run(&self, _: &mut Context, _: &mut Solver, _: ScopeId) -> Planned {
        Ok(None)
    }

    /// Plans one name that has no plan yet, if it is this structure's.
    fn plan_column(&self, _: &mut Context, _: &System, _: Column) -> Option<ColumnPlan> {
        None
    }

    /// Gives a drawn input one of the structure's own shapes, before it is repaired.
    fn reshape(&self, _: &Method, _: &System, _: &mut Input, _: &mut Rng) {}

    /// A scope, and the most rows that can be drawn for it within the solver's domains. Where its
    /// count has no bound, there is no need to look beyond `enough` rows.
    fn most_rows(&self, _: &mut Solver, _enough: i128) -> Option<(ScopeId, i128)> {
        None
    }

    /// When a count is lowered, marks the scope's rows that go too, and updates the others.
    /// Returning `false` leaves it to the default, which removes the rows at the cut's positions.
    fn cut(&self, _: &mut Cutter, _: ScopeId, _removed: &mut [bool]) -> bool {
        false
    }

    /// Edits an input that meets the other rules until it has the structure. It keeps all counts.
    fn repair(&self, _: &System, _: &mut Input, _: &mut Rng) {}

    /// Inputs for the shrinker to try, with a simpler structure in `row` of [`Check::group`].
    fn simpler(&self, _: &System, _: &Input, _row: usize) -> Vec<Input> {
        Vec::new()
    }
}

/// The result of [`Structure::plan_run`]. It is `Ok(None)` if the scope is not the structure's.
pub type Planned = Result<Option<RunPlan>, Stuck>;

/// How far the plans for a run can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunPlan {
    /// They keep to the domains and to the structure, so the rows need no checks.
    Valid,
    /// The solver must check each row.
    Unchecked,
}

impl RunPlan {
    pub fn valid_if(is_valid: bool) -> Planned {
        Ok(Some(if is_valid {
            Self::Valid
        } else {
            Self::Unchecked
        }))
    }
}

pub fn of(model: &Model) -> impl Iterator<Item = &dyn Structure> {
    model.structures.iter().filter_map(|it| as_structure(&**it))
}

pub fn implied(model: &Model) -> Implied {
    let mut implied = Implied::default();
    of(model).for_each(|structure| structure.imply(model, &mut implied));
    implied
}

/// Keeps each count within what its structure can be drawn with. Returns whether that gave a bound
/// to a count that had none. `enough` is as for [`Structure::most_rows`].
pub fn limit_sizes(solver: &mut Solver, enough: i128) -> bool {
    let model = solver.model;
    let mut is_new_bound = false;
    for structure in of(model) {
        if let Some((scope, most)) = structure.most_rows(solver, enough) {
            is_new_bound |= !solver.length(scope).is_bounded();
            solver.try_narrow(&model.scopes[scope].count, Interval::at_most(most));
        }
    }
    is_new_bound
}

/// Turns what the solver has drawn into an input with all the structures.
pub fn finish(method: &Method, system: &System, input: &mut Input, rng: &mut Rng) {
    of(&system.model).for_each(|structure| structure.reshape(method, system, input, rng));
    repair(system, input, rng);
}

/// Edits `input` to meet the rules that the solver skips, such as `exists`, and then the
/// structures. It may not succeed.
pub fn repair(system: &System, input: &mut Input, rng: &mut Rng) {
    mend::mend(system, input, rng);
    of(&system.model).for_each(|structure| structure.repair(system, input, rng));
}

/// The path and text of each file here, without its module `generate`, for exported validators.
pub fn checking_sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    let checking = |text: &'static str| text.split("\n#[clippy::msrv").next().unwrap_or(text);
    SOURCES
        .iter()
        .map(move |&(path, text)| (path, checking(text)))
}
