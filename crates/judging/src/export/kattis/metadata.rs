//! An exported package's statement, and the keys of `problem.yaml` that describe it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use super::Version;
use crate::export::{Export, quoted, rename_main_file};
use judge_exec::data::Data;
use judge_exec::error::Result;

const LICENSES: [&str; 6] = [
    "public domain",
    "cc0",
    "cc by",
    "cc by-sa",
    "educational",
    "permission",
];

/// A statement's files, with the main ones named as the format wants them.
pub struct Statement(BTreeMap<PathBuf, Data>);

impl Statement {
    pub fn of(export: &Export) -> Result<Self> {
        let mut statement = Self(export.statement_files()?);
        if let Some(old) = statement.0.remove(&PathBuf::from("problem.tex")) {
            statement.0.entry("problem.en.tex".into()).or_insert(old);
        }
        for extension in ["tex", "md", "pdf"] {
            if statement.languages(&["tex", "md", "pdf"]).is_empty() {
                rename_main_file(
                    &mut statement.0,
                    extension,
                    format!("problem.en.{extension}"),
                );
            }
        }
        if statement.languages(&["tex", "md"]).is_empty() {
            let title = export
                .title()
                .replace(|it: char| "\\{}$&#^_%~".contains(it), " ");
            let text = format!("\\problemname{{{title}}}\n");
            statement
                .0
                .insert("problem.en.tex".into(), text.as_str().into());
            export.warn("problem.en.tex has only a title: give the problem a `statement` in LaTeX or Markdown");
        }
        Ok(statement)
    }

    /// Those of its main files with one of these extensions.
    pub fn languages(&self, extensions: &[&str]) -> Vec<&str> {
        let parts = self
            .0
            .keys()
            .filter_map(|it| it.to_str()?.strip_prefix("problem.")?.split_once('.'));
        parts
            .filter(|it| extensions.contains(&it.1))
            .map(|it| it.0)
            .collect()
    }

    /// Returns the lines of `problem.yaml` that go with it.
    pub fn write(&self, export: &Export, version: Version) -> Result<String> {
        let (title, metadata) = (export.title(), &export.problem.metadata);
        let (folder, author_key, name) = match version {
            Version::Legacy => ("problem_statement", "author", json!(title)),
            Version::Draft => {
                let languages = self.languages(&["tex", "md"]).into_iter();
                (
                    "statement",
                    "credits",
                    languages.map(|it| (it, title)).collect(),
                )
            }
        };
        export.root.join(folder).write_all(&self.0)?;
        let mut text = format!("name: {name}\nuuid: {}\n", uuid(export));
        text.extend(
            metadata
                .author
                .iter()
                .map(|it| format!("{author_key}: {}\n", quoted(it))),
        );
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

/// The format's name for a license such as `CC-BY-SA-4.0`. Its own are for version 4 or later.
fn license(given: &str) -> Option<&'static str> {
    let letters = |text: &str| text.to_lowercase().replace([' ', '-'], "");
    let given = letters(given);
    let bare = given.replace("cc01.0", "cc0");
    let bare = bare.trim_end_matches("4.0");
    LICENSES.into_iter().find(|known| letters(known) == bare)
}

/// The same for each export of a problem, so that a system sees it as an update.
fn uuid(export: &Export) -> String {
    let author = export.problem.metadata.author.as_deref().unwrap_or("");
    let hex = blake3::hash(
        [&export.problem.name, export.title(), author]
            .join("\0")
            .as_bytes(),
    )
    .to_hex();
    // Version 8, which is for schemes of one's own.
    format!(
        "{}-{}-8{}-8{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[12..15],
        &hex[15..18],
        &hex[18..30]
    )
}
