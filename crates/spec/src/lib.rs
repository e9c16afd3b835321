//! The input language. A *description* gives the format and the constraints of a problem's input.
//! From it, this crate validates inputs, draws random ones, enumerates, mutates and shrinks them.
//! Nothing here starts a process or touches a file.
//!
//! A description has a layout, which names the values line by line, and constraints after `where`.
//! [`Spec::parse`] turns it into a *model*. Each repeat or array is a *scope*, a scope's rows under
//! one row of its parent are a *run*, and an input is one *column* for each name. The module
//! `language` parses, reads and checks, and is also compiled into exported validators.
//!
//! Every new input is built by the solver in `solve`. It keeps an interval for each name, narrows
//! the intervals after each choice of a value, and leaves the choices to its caller: `draw` makes
//! them at random, `enumerate` in order, and `repair` close to an input that `mutate` or `shrink`
//! has edited. Constraints on many values at once, such as a tree or a convex polygon, are in
//! `structures`. Each input is validated as a whole before it is returned.
//!
//! ```
//! use judge_spec::{Draw, Probe, Size, Spacing, Spec};
//!
//! let spec = Spec::parse("n\na[n]\nwhere\n  1 <= n <= 100\n  1 <= a <= 9\n")?;
//! assert!(spec.validate(b"2\n5 10\n", Spacing::Strict).is_err());
//!
//! let largest = spec.draw(&Draw { size: Some(Size::Max), ..Draw::default() })?;
//! assert!(largest.starts_with(b"100\n"));
//!
//! // Suppose that a solution fails on any array that holds a 7.
//! let smallest = spec.shrink(b"4\n3 9 7 5\n", &mut |it| {
//!     if it.bytes[2..].contains(&b'7') { Probe::Fails } else { Probe::Passes }
//! });
//! assert_eq!(smallest.unwrap(), b"1\n7\n");
//! # Ok::<(), judge_spec::SpecError>(())
//! ```

mod bounds;
mod conjecture;
mod corners;
mod cut;
mod draw;
mod edit;
mod enumerate;
pub mod guess;
#[clippy::msrv = "1.63"]
mod language;
mod letters;
mod many_tests;
mod mend;
mod mutate;
mod outputs;
mod print;
mod repair;
mod rng;
mod roles;
mod shrink;
mod solve;
mod spec;
mod structures;
#[cfg(test)]
mod tests;
mod unchecked;

pub use self::bounds::Bound;
pub use self::corners::Corner;
pub use self::draw::RuleCase;
pub use self::draw::schedule::{Draw, SearchSize, Size};
pub use self::draw::strategies::Strategy;
pub use self::enumerate::{Enumeration, Step};
pub use self::language::error::{Invalid, SpecError, quote};
pub use self::language::output::{Choice, Output, OutputModel};
pub use self::language::read::Spacing;
pub use self::mutate::{Changes, MutationHints};
pub use self::outputs::{ChangeKind, OutputChange, output_changes, parse_output};
pub use self::shrink::{Probe, Proposal};
pub use self::spec::Spec;
pub use self::unchecked::{insist_on_a_check, insist_on_exact_reading};

macro_rules! sources {
    ($($name:literal)*) => {
        [$((concat!("language/", $name, ".rs"),
            include_str!(concat!("language/", $name, ".rs")))),*]
    };
}

/// The path and the text of each source file that parses descriptions and reads inputs. Exported
/// validators and checkers are made of these files, so the files may use only `std`.
pub fn validator_sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    let language = sources!(
        "mod" "check" "data" "error" "eval" "expr" "forms" "model" "number" "pattern" "read"
        "parser/mod" "parser/alternatives" "parser/case" "parser/constraints" "parser/layout" "parser/lexer"
        "parser/operands" "parser/operators" "parser/patterns" "parser/quantifiers"
        "parser/terms" "output" "parser/output" "read/output" "read/words"
        "lookup" "eval/keys" "eval/totals"
    );
    language.into_iter().chain(structures::checking_sources())
}
