//! The table of languages.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// A row of the language table. In `judge.toml`, each key overrides the built-in row's.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct LanguageSettings {
    /// File extensions, without the dot.
    pub extensions: Option<Vec<String>>,
    /// The compiler's command line. It may use `{sources}`, `{main}`, `{binary}` and `{flags}`.
    #[serde(alias = "build")]
    pub compile: Option<Vec<String>>,
    /// The command line of a run. It may use `{binary}`, `{main}`, `{dir}`, `{class}`, `{flags}`
    /// and `{memory}` (in MiB).
    pub run: Option<Vec<String>>,
    /// Flags for every program in the language.
    pub flags: Option<Vec<String>>,
    /// Scales the time limit for this language.
    pub time_multiplier: Option<f64>,
}

/// The built-in table, with a problem's changes.
#[derive(Debug, Clone, Default)]
pub struct Languages(BTreeMap<String, LanguageSettings>);

impl Languages {
    pub fn with(changes: BTreeMap<String, LanguageSettings>) -> crate::fault::Result<Self> {
        Ok(Self(changes))
    }
}
