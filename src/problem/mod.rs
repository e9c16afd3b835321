//! The problem model, and one loader a format. Loaders describe, and run nothing.

mod archive;
mod attachments;
mod cms;
mod conventions;
mod description;
mod formats;
mod kattis;
mod library_checker;
mod loading;
mod manifest;
mod metadata;
mod model;
mod naming;
mod overrides;
mod package;
mod plain;
mod polygon;
mod scoring;
mod settings_file;
mod subtask;
mod tree;
mod values;
mod waiver;
mod yaml;

pub use attachments::{Bundle, is_header, language_of};
pub use conventions::{Conventions, StderrRule};
pub use description::Description;
pub use loading::{Loaded, SHELL_FOLDER, load, program_at};
pub use manifest::Manifest;
pub use metadata::Metadata;
pub use model::*;
pub use overrides::Overrides;
pub use plain::{FOUND, GENERATED};
pub use scoring::{Acceptance, Aggregation, Grading, Group, Member};
pub use subtask::Subtask;
pub use tree::{files, glob, matches_within, natural};
