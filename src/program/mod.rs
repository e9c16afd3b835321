//! Source to runnable: languages, toolchains and builds.

mod builder;
mod cargo;
mod cleaning;
mod compile;
mod definition;
mod error;
mod go;
mod header;
mod imports;
mod java;
mod language;
mod memo;
mod portable;
mod runnable;
mod scripts;
mod sources;
mod staged;
mod template;
mod toolchain;
mod warm;

pub use builder::{Builder, Visibility};
pub use definition::{ExtraFile, Origin, Program};
pub use error::{BuildError, Built};
pub use language::{Language, LanguageSettings, Languages};
pub use portable::Portable;
pub use runnable::Runnable;
pub use toolchain::Tool;
