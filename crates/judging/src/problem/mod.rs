//! [`Problem`], the model of a programming problem, and the loaders that build one from disk.
//!
//! [`load`] finds the problems at a path: those of a `judge.toml`, a package in another system's
//! format (Kattis, Polygon, CMS, Library Checker), or a plain folder of cases. It then applies the
//! command line's [`Overrides`]. Some commands let a pasted statement fill in what is still unsaid.
//! Loaders only read files: they build and run no program.

mod archive;
mod attachments;
mod call;
mod cms;
mod companion;
mod conventions;
mod description;
mod foreign;
mod formats;
mod generator_files;
mod kattis;
mod library_checker;
mod loading;
mod lookup;
mod manifest;
mod metadata;
mod model;
mod naming;
mod overrides;
mod package;
mod plain;
mod polygon;
mod scoring;
mod settings;
mod sources;
mod statement;
mod subtask;
mod tree;
mod values;
mod waiver;

pub use attachments::Bundle;
pub use companion::{DIALOGUES, Task};
pub use conventions::{Conventions, StderrRule};
pub use description::{Description, OutputDescription};
pub use kattis::CaseSettings;
pub use loading::{Loaded, SHELL_FOLDER, load};
pub use lookup::program_at;
pub use manifest::Manifest;
pub use metadata::Metadata;
pub use model::*;
pub use overrides::Overrides;
pub use plain::{FOUND, GENERATED, new_answer};
pub use scoring::{Acceptance, Aggregation, Grading, Group, Member};
pub use sources::{is_header, language_of, mentions};
pub use statement::{StatementUse, Unstated};
pub use subtask::Subtask;
pub use tree::{files, glob, matches_within, natural, natural_key};
