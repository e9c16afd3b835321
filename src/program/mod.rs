//! Source to runnable: languages, toolchains and builds.

mod language;
mod source;

pub use language::{LanguageSettings, Languages};
pub use source::{Extra, Origin, Program};
