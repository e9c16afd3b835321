//! The table of languages: how each is compiled and run. The built-in rows are in languages.toml,
//! and a problem can change them or add its own.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::Deserialize;

use super::template;
use crate::error::{Error, Result, nearest};

static BUILT_IN: LazyLock<Languages> = LazyLock::new(|| {
    let table: toml::Table = include_str!("languages.toml")
        .parse()
        .expect("the table parses");
    let rows = table.into_iter().map(|(name, row)| Language {
        name,
        ..row.try_into().expect("a row is a language")
    });
    Languages(rows.collect())
});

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

/// Selects special handling of a language's sources, such as finding imports. `Plain` has none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Family {
    #[default]
    Plain,
    /// Plain, but the compiler refuses anything but UTF-8.
    Utf8,
    C,
    Rust,
    Python,
    Java,
    JavaScript,
    Pascal,
}

/// A row of the language table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    aliases: Vec<String>,
    pub extensions: Vec<String>,
    pub(super) family: Family,
    pub(super) compile: Vec<String>,
    /// The flags for `{link}` in `compile`. They link statically, and add the shim that lets a
    /// loaded program be forked for each case. They are dropped where they fail.
    pub(super) link: Vec<String>,
    /// Tried in turn on a source that does not compile, unless a flag has chosen the standard.
    pub(super) other_standards: Vec<Standard>,
    pub(super) run: Vec<String>,
    pub(super) flags: Vec<String>,
    pub(super) env: Vec<String>,
    /// The runtime's own footprint, which is granted on top of the memory limit.
    pub(super) runtime_mib: u64,
    pub(super) time_multiplier: Option<f64>,
}

/// A version of a language, other than the one that its `compile` line names.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(super) struct Standard {
    pub flag: String,
    /// It is tried only if the compiler's error holds one of these texts. Empty means always.
    #[serde(default)]
    pub signs: Vec<String>,
}

impl Language {
    /// The compiler and the interpreter that must be installed for this language.
    pub fn tools(&self) -> Vec<&str> {
        let first_words = self.compile.first().into_iter().chain(self.run.first());
        let mut tools = Vec::from_iter(first_words.map(String::as_str));
        tools.retain(|word| !word.contains('{'));
        tools.dedup();
        tools
    }

    /// Whether its compiler is given every source of a program, and finds the entry itself.
    pub fn compiles_all_sources(&self) -> bool {
        template::mentions(&self.compile, "sources")
    }

    pub(super) fn owns(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.extensions.iter().any(|own| extension == own.as_str())
    }

    fn is_called(&self, name: &str) -> bool {
        let mut names = self.aliases.iter().chain([&self.name]);
        names.any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Applies a problem's settings to this row, and checks the result.
    fn change(&mut self, settings: LanguageSettings) -> Result<()> {
        if let Some(extensions) = settings.extensions {
            let bare = extensions.iter().map(|it| it.trim_start_matches('.'));
            self.extensions = bare.map(str::to_owned).collect();
        }
        if let Some(run) = settings.run {
            // Another interpreter must not depend on the built-in compiler or syntax check.
            let is_interpreted = ["main", "source"]
                .iter()
                .any(|it| template::mentions(&run, it));
            if self.family == Family::Python || is_interpreted && run.first() != self.run.first() {
                self.compile.clear();
            }
            self.run = run;
        }
        if let Some(compile) = settings.compile {
            self.compile = compile;
            self.other_standards.clear();
        }
        self.flags = settings.flags.unwrap_or_default();
        self.time_multiplier = settings.time_multiplier;
        if self.run.is_empty() && template::mentions(&self.compile, "binary") {
            self.run = vec!["{binary}".into()];
        }
        if self.run.is_empty() {
            return Err(Error::new("it has no `run` command line"));
        }
        if !(0.01..=100.0).contains(&self.time_multiplier.unwrap_or(1.0)) {
            return Err(Error::new("`time-multiplier` is not between 0.01 and 100"));
        }
        let mut words = self.compile.iter().chain(&self.run);
        words.try_for_each(|word| template::check(word))
    }
}

/// The built-in table, with a problem's changes.
#[derive(Debug, Clone)]
pub struct Languages(Arc<[Language]>);

impl Default for Languages {
    fn default() -> Self {
        BUILT_IN.clone()
    }
}

impl Languages {
    /// The built-in table with `changes`, each of which alters the row of that name or adds one.
    pub fn with(changes: BTreeMap<String, LanguageSettings>) -> Result<Self> {
        let mut rows = BUILT_IN.0.to_vec();
        for (name, settings) in changes {
            let known = rows.iter().position(|row| row.is_called(&name));
            let mut row = known.map_or_else(Language::default, |index| rows.remove(index));
            // A row that names its extensions goes first, to take them from the built-in ones.
            let index = match known {
                Some(index) if settings.extensions.is_none() => index,
                _ => 0,
            };
            if known.is_none() {
                row.name.clone_from(&name);
            }
            row.change(settings)
                .map_err(|error| error.during(format!("language `{name}`")))?;
            rows.insert(index, row);
        }
        Ok(Self(rows.into()))
    }

    pub fn is_built_in(&self) -> bool {
        self.0 == BUILT_IN.0
    }

    pub fn iter(&self) -> impl Iterator<Item = &Language> {
        self.0.iter()
    }

    pub fn named(&self, name: &str) -> Result<&Language> {
        self.iter().find(|row| row.is_called(name)).ok_or_else(|| {
            let near = nearest(name, self.iter().map(|row| row.name.as_str()));
            let help = match near.filter(|near| strsim::levenshtein(near, name) <= 2) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("add it to judge.toml as [languages.{name}]"),
            };
            Error::new(format!("the language `{name}` is not known")).help(help)
        })
    }

    /// The language that a file's extension stands for.
    pub fn of_file(&self, path: &Path) -> Option<&Language> {
        self.iter().find(|row| row.owns(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(settings: &str) -> Result<Languages> {
        Languages::with(toml::from_str(settings).unwrap())
    }

    #[test]
    fn a_row_can_take_over_an_extension() {
        let languages = with("pypy.extensions = ['.py']").unwrap();
        assert_eq!(languages.of_file(Path::new("a.py")).unwrap().name, "pypy3");
    }

    #[test]
    fn a_mistyped_placeholder_is_refused() {
        let error = with("ruby.run = ['ruby', '{mian}']").unwrap_err();
        assert_eq!(error.help.as_deref(), Some("did you mean {main}?"));
    }
}
