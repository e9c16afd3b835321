//! Finds a problem's statement, and reads its text.

use std::path::{Path, PathBuf};

use crate::problem::files;
use judge_exec::data::read_document;
use judge_exec::error::{Context, Error, Result};

/// Where contestants and packages keep it. In a folder, the English one is taken if there is one.
const PLACES: [&str; 11] = [
    "statement.txt",
    "statement.md",
    "statement.tex",
    "task.md",
    "problem.md",
    "problem.tex",
    "statements/english/problem.tex",
    "problem_statement",
    "statement",
    "statements",
    "testo",
];
/// No statement is this long, and the time to read one must be bounded.
const MAX_BYTES: usize = 256 << 10;

pub fn find(root: &Path) -> Option<PathBuf> {
    PLACES
        .iter()
        .map(|place| root.join(place))
        .find_map(|path| {
            if !path.is_dir() {
                return path.is_file().then_some(path);
            }
            let texts = files(&path).ok()?.into_iter().filter(|file| {
                let is_text = [".tex", ".md", ".txt"]
                    .iter()
                    .any(|it| file.name.ends_with(it));
                is_text && !file.name.contains("solution") && !file.name.contains("tutorial")
            });
            let rank = |name: &str| {
                (
                    !name.contains(".en.") && !name.contains("english"),
                    !name.contains("problem"),
                )
            };
            texts
                .min_by_key(|file| rank(&file.name))
                .map(|file| file.path)
        })
}

pub fn read(path: &Path) -> Result<String> {
    let text = read_document(path)?;
    if text.len() > MAX_BYTES || text.starts_with("%PDF") || text.contains('\0') {
        let error = Error::new(format!(
            "a statement must be text of at most {} KiB",
            MAX_BYTES >> 10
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

/// The English text of one of Library Checker's templates. Any other text stays as it is.
fn filled_in(template: &str, params: Option<&toml::Value>) -> String {
    let mut parts = template.split("@{");
    let (mut text, mut is_english) = (parts.next().unwrap_or_default().to_owned(), true);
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
