//! Builds programs, and runs them under limits and isolation. Nothing here knows of problems or
//! checkers.
//!
//! A [`program::Program`] says where some sources are. A [`program::Builder`] copies them, with the
//! files that they import, to a private folder and runs the compiler there. The result is kept in
//! the [`store::Store`], a cache in which each entry's [`store::Key`] is a digest of all that it
//! depends on. The caller gets a [`program::Runnable`].
//!
//! To run that, take a [`process::Lease`] from the [`process::Executor`]. A lease is the use of one
//! *supervisor*, a helper process with an empty working folder. The supervisor starts the program
//! (its *guest*) in a sandbox, stops it at its [`process::Budget`], and returns a
//! [`process::Outcome`]. Compilers run in the same way. A supervisor is a second copy of the
//! current executable, whose `main` must therefore call [`process::serve_if_asked`] first.
//!
//! Inputs and outputs are [`data::Data`]: immutable bytes, which stay in a file if they are large.
//! A submission's failure is a [`verdict::Verdict`], and a failure of the machine or the problem is
//! an [`error::Error`]. The two never mix.
//!
//! ```
//! use judge_exec::data::Data;
//! use judge_exec::store::Key;
//!
//! // A result is stored under a key made of all that it depends on.
//! let key_of = |input: &Data| Key::new("result").with(input.digest().unwrap().as_bytes());
//!
//! // Text is normalised first, so a case that was saved on Windows has the same key.
//! let input = Data::from("1 2\r\n3").mended()?;
//! assert_eq!(input.to_vec()?, b"1 2\n3\n");
//! assert_eq!(key_of(&input), key_of(&Data::from("1 2\n3\n")));
//! assert_ne!(key_of(&input), key_of(&Data::from("1 2\n4\n")));
//! # Ok::<(), std::io::Error>(())
//! ```

pub mod data;
pub mod error;
pub mod process;
pub mod program;
pub mod store;
pub mod verdict;
