//! The problems, checkers, suites and verdicts of `judge`.
//!
//! A **problem** ([`problem::Problem`]) is plain data: cases, limits, programs and submissions,
//! loaded from any of the supported formats. Loading runs nothing. A **harness**
//! ([`trial::Harness`]) is a problem with its own programs built: the checker, the validators, the
//! reference and the interactor. With it, a **trial** ([`trial::Trial`]) runs one program on one
//! input, to a verdict.
//!
//! A **suite** ([`suite::Suite`]) is a problem's cases made ready, with each input generated and
//! validated and each answer found. A **run** ([`run::judge_problem`]) judges the submissions on
//! the suite in parallel, and gives each a verdict and a score. An **export** ([`export`]) writes
//! the problem and its suite as a package for another judging system.
//!
//! Each module uses only those before it: [`diff`], [`compare`], [`problem`], [`describe`],
//! [`check`], [`trial`], [`suite`], [`run`], [`export`].
//!
//! Running a program needs the `judge` binary as its supervisor. A built-in checker does not:
//!
//! ```
//! use judge_exec::data::Data;
//! use judge_judging::compare::Comparer;
//!
//! let checker: Comparer = "float:1e-6".parse().unwrap();
//! let answer = Data::from("0.5\n");
//! let objection = |output: &str| checker.compare(&Data::from(output), &answer, &[]).unwrap();
//!
//! assert_eq!(objection("0.5000001\n"), None);
//! assert_eq!(
//!     objection("0.51\n").unwrap(),
//!     "line 1: expected `0.5`, found `0.51` (off by 1.00e-2)"
//! );
//! ```

pub mod check;
pub mod compare;
pub mod describe;
pub mod diff;
pub mod export;
pub mod problem;
pub mod run;
pub mod suite;
pub mod trial;
