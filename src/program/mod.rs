//! Source to runnable: languages, toolchains and builds.

mod builder;
mod cargo;
mod compile;
mod header;
mod imports;
mod java;
mod language;
mod portable;
mod ready_made;
mod runnable;
mod source;
mod stage;
mod template;
mod toolchain;
mod warm;

pub use builder::{BuildError, Builder, Built, Visibility};
pub use language::{Language, LanguageSettings, Languages};
pub use portable::Portable;
pub use runnable::Runnable;
pub use source::{Extra, Origin, Program};
pub use toolchain::Tool;
