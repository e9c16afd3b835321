//! An exported Kattis package's statement, and its title, author and license in `problem.yaml`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use super::Version;
use crate::export::{Export, quoted, rename_main_file};
use judge_exec::data::Data;
use judge_exec::error::Result;

/// The licenses that the format knows.
const LICENSES: [&str; 6] = [
    "public domain",
    "cc0",
    "cc by",
    "cc by-sa",
    "educational",
    "permission",
];

/// The kinds of file that a statement can be, the preferred one first.
const EXTENSIONS: [&str; 3] = ["tex", "md", "pdf"];

/// A statement's files, with the main ones named as the format wants them.
pub struct Statement(BTreeMap<PathBuf, Data>);

impl Statement {
    pub fn of(export: &Export, version: Version) -> Result<Self> {
        let mut statement = Self(export.statement_files()?);
        if let Some(old) = statement.0.remove(&PathBuf::from("problem.tex")) {
            statement.0.entry("problem.en.tex".into()).or_insert(old);
        }
        for extension in EXTENSIONS {
            if statement.languages(&EXTENSIONS).is_empty() {
                let name = format!("problem.en.{extension}");
                rename_main_file(&mut statement.0, extension, name);
            }
        }
        let (readable, advice): (&[&str], _) = match version {
            Version::Legacy => (&["tex"], "LaTeX, or export `kattis-2025` for Markdown"),
            Version::V2025 => (&EXTENSIONS, "LaTeX or Markdown"),
        };
        if statement.languages(readable).is_empty() {
            let text = format!("\\problemname{{{}}}\n", as_latex(export.title()));
            statement
                .0
                .insert("problem.en.tex".into(), text.as_str().into());
            export.warn(&format!(
                "problem.en.tex has only a title: give the problem a `statement` in {advice}"
            ));
        }
        Ok(statement)
    }

    /// The languages in which it has a main file, such as `problem.en.tex`, with one of these
    /// extensions.
    pub fn languages(&self, extensions: &[&str]) -> Vec<&str> {
        let names = self.0.keys().filter_map(|it| it.to_str());
        let parts = names.filter_map(|it| it.strip_prefix("problem.")?.split_once('.'));
        let wanted = parts.filter(|(_, extension)| extensions.contains(extension));
        wanted.map(|(language, _)| language).collect()
    }

    /// Writes the statement's files, and returns the lines of `problem.yaml` that go with them.
    pub fn write(&self, export: &Export, version: Version) -> Result<String> {
        let title = export.title();
        let metadata = &export.problem.metadata;
        let (folder, author_key, name) = match version {
            Version::Legacy => ("problem_statement", "author", json!(title)),
            Version::V2025 => {
                let languages = self.languages(&EXTENSIONS).into_iter();
                let titles: serde_json::Value = languages.map(|it| (it, title)).collect();
                ("statement", "credits", titles)
            }
        };
        export.root.join(folder).write_all(&self.0)?;
        let mut text = format!("name: {name}\nuuid: {}\n", uuid(export));
        if let Some(author) = &metadata.author {
            text += &format!("{author_key}: {}\n", quoted(author));
        }
        match metadata.license.as_deref().map(|it| (it, license(it))) {
            None => {}
            Some((_, Some(known))) if known == "public domain" || metadata.author.is_some() => {
                text += &format!("license: {known}\n")
            }
            Some((_, Some(_))) => {
                export.leave_out("the license", "the format needs an `author` to go with it")
            }
            Some((given, None)) => {
                let why = format!("the format knows only {}", LICENSES.join(", "));
                export.leave_out(&format!("the license `{given}`"), &why);
                text += &format!("# license: {}\n", quoted(given));
            }
        }
        Ok(text)
    }
}

/// `text` with the characters escaped that have a meaning in LaTeX.
fn as_latex(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '\\' => "\\textbackslash{}".to_owned(),
        '^' | '~' => format!("\\{letter}{{}}"),
        '{' | '}' | '$' | '&' | '#' | '_' | '%' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// The format's name for a license such as `CC-BY-SA-4.0`. Its names for Creative Commons licenses
/// mean version 4 or later, so an older version has none.
fn license(given: &str) -> Option<&'static str> {
    let letters = |text: &str| text.to_lowercase().replace([' ', '-'], "");
    let given = letters(given);
    let bare = given.replace("cc01.0", "cc0");
    let bare = bare.trim_end_matches("4.0");
    LICENSES.into_iter().find(|known| letters(known) == bare)
}

/// A UUID that is the same for each export of a problem, so that a judge sees it as an update.
fn uuid(export: &Export) -> String {
    let author = export.problem.metadata.author.as_deref().unwrap_or("");
    let identity = [&export.problem.name, export.title(), author].join("\0");
    let hex = blake3::hash(identity.as_bytes()).to_hex();
    let [a, b, c, d, e] = [0..8, 8..12, 12..15, 15..18, 18..30].map(|digits| &hex.as_str()[digits]);
    // Version 8, which is for schemes of one's own.
    format!("{a}-{b}-8{c}-8{d}-{e}")
}
