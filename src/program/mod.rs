//! Source to runnable: languages, toolchains and builds.

mod builder;
mod cargo;
mod cleaning;
mod compile;
mod definition;
mod dependencies;
mod diagnosis;
mod error;
mod go;
mod header;
mod imports;
mod installation;
mod instrument;
mod java;
mod language;
mod lookup;
mod memo;
mod portable;
mod python;
mod reach;
mod runnable;
mod scripts;
mod sources;
mod staged;
mod template;
mod toolchain;
mod warm;

pub use builder::{Builder, Visibility};
pub use definition::{ExtraFile, Origin, Owner, Program};
pub use error::{BuildError, Built};
pub use instrument::Trace;
pub use language::{Language, LanguageSettings, Languages};
pub use lookup::IMPORT_VARIABLES;
pub use portable::Portable;
pub use runnable::Runnable;
pub use toolchain::Tool;
