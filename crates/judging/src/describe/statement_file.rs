//! Finds a problem's statement, and reads its text.

use std::path::{Path, PathBuf};

use crate::problem::files;
use judge_exec::data::read_document;
use judge_exec::error::{Context, Error, Result};

/// The files and folders in which a statement is usually kept, in order of preference.
const PLACES: [&str; 17] = [
    "statement.txt",
    "statement.md",
    "statement.tex",
    "statement.html",
    "statement.htm",
    "task.md",
    "problem.md",
    "problem.tex",
    "problem.txt",
    "problem.html",
    "task.html",
    "page.html",
    "statements/english/problem.tex",
    "problem_statement",
    "statement",
    "statements",
    "testo",
];
/// No statement is this long, and the time to read one must be bounded.
const MAX_BYTES: usize = 256 << 10;
/// A saved web page is mostly scripts and markup, which are dropped at once.
const MAX_PAGE_BYTES: usize = 2 << 20;

pub fn find(root: &Path) -> Option<PathBuf> {
    PLACES.iter().find_map(|place| {
        let path = root.join(place);
        if path.is_dir() {
            return best_in(&path);
        }
        path.is_file().then_some(path)
    })
}

/// The likeliest statement in `folder`: a source before a web page, then an English one, and then
/// one called "problem".
fn best_in(folder: &Path) -> Option<PathBuf> {
    let is_statement = |name: &str| {
        let is_text = [".tex", ".md", ".txt", ".html"]
            .iter()
            .any(|it| name.ends_with(it));
        is_text && !name.contains("solution") && !name.contains("tutorial")
    };
    let rank = |name: &str| {
        let is_english = name.contains(".en.") || name.contains("english");
        (
            name.ends_with(".html"),
            !is_english,
            !name.contains("problem"),
        )
    };
    let all = files(folder).ok()?.into_iter();
    let texts = all.filter(|file| is_statement(&file.name));
    Some(texts.min_by_key(|file| rank(&file.name))?.path)
}

/// The statement's text. In a Library Checker package it is a template, whose `@{param.NAME}`
/// commands are filled in from the `info.toml` beside it.
pub fn read(path: &Path) -> Result<String> {
    let text = read_document(path)?;
    let is_page = path
        .extension()
        .is_some_and(|it| it == "html" || it == "htm");
    let max_bytes = if is_page { MAX_PAGE_BYTES } else { MAX_BYTES };
    if text.len() > max_bytes || text.starts_with("%PDF") || text.contains('\0') {
        let error = Error::new(format!(
            "a statement must be text of at most {} KiB",
            max_bytes >> 10
        ));
        return Err(error
            .in_file(path)
            .help("paste its input section and constraints into a text file"));
    }
    let settings = path.with_file_name("info.toml");
    let mut table = toml::Table::new();
    if text.contains("@{param.") && settings.is_file() {
        table = read_document(&settings)?
            .parse()
            .on_path("read", &settings)?;
    }
    Ok(filled_in(&text, table.get("params")))
}

/// Expands the `@{...}` commands of a Library Checker template, and keeps only its English parts.
/// Any other text stays as it is.
fn filled_in(template: &str, params: Option<&toml::Value>) -> String {
    let mut parts = template.split("@{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    let mut is_english = true;
    for part in parts {
        let (command, after) = part.split_once('}').unwrap_or(("", part));
        let value = match command.split_once('.') {
            Some(("lang", language)) => {
                is_english = matches!(language, "en" | "end");
                String::new()
            }
            Some(("keyword", word)) => word.to_owned(),
            Some(("param", name)) => params
                .and_then(|it| it.get(name))
                .map_or("?".into(), ToString::to_string),
            _ => String::new(),
        };
        if is_english {
            text += &(value + after);
        }
    }
    text
}
