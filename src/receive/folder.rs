//! Writes the folder of a problem that the browser has sent as a `Task`. The request is untrusted,
//! so a name from it is reduced to letters, digits and hyphens before it names a folder.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_judging::problem::{DIALOGUES, Task};

const MANIFEST: &str = "judge.toml";
/// A file name may have 255 bytes, and each character takes up to four.
const MAX_NAME_CHARACTERS: usize = 60;
const DEFAULT_SOURCE: &str = "#include <iostream>\n\nint main() {\n}\n";

/// The source that each new folder starts with.
pub struct Template {
    file_name: String,
    text: Data,
}

impl Template {
    /// Reads the template at `path`. With no path, it is an empty C++ program.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self {
                file_name: "main.cpp".to_owned(),
                text: DEFAULT_SOURCE.into(),
            });
        };
        let text = Data::read_raw(path)?;
        let file_name = match path.extension().map(|it| it.to_string_lossy()) {
            Some(extension) if extension == "java" => "Main.java".to_owned(),
            Some(extension) => format!("main.{extension}"),
            None => {
                let error = Error::new("a template needs an extension that tells its language");
                return Err(error.in_file(path));
            }
        };
        Ok(Self { file_name, text })
    }
}

/// A problem that has arrived.
#[derive(Serialize, JsonSchema)]
pub struct Received {
    /// Its title.
    pub name: String,
    pub folder: String,
    pub samples: usize,
    /// False if the folder was there already, and was left as it is.
    pub created: bool,
    #[serde(skip)]
    pub warnings: Vec<Error>,
}

/// Writes the folder of `task` in `root`. The problems of a contest share a parent folder there.
pub fn make(root: &Path, task: &Task, template: &Template) -> Result<Received> {
    let parent = match &task.batch {
        Some(batch) if batch.size > 1 => root.join(slug(&task.group, "contest")),
        _ => root.to_owned(),
    };
    fs::create_dir_all(&parent).on_path("make", &parent)?;
    let heading = format!("# {}\n# {}\n", comment(&task.name), comment(&task.url));
    let (name, folder, created) = claim(&parent, &slug(&task.name, "problem"), &heading)?;
    let mut warnings = Vec::from_iter(task.unread.clone());
    if created {
        let cases = folder.join("tests");
        if task.interactive {
            task.write_samples(&folder.join(DIALOGUES))?;
            fs::create_dir(&cases).on_path("make", &cases)?;
        } else {
            task.write_samples(&cases)?;
        }
        template.text.save(&folder.join(&template.file_name))?;
        let manifest = heading + &manifest(&name, task, template, &mut warnings);
        Data::from(manifest.as_str()).save(&folder.join(MANIFEST))?;
    }
    if task.interactive {
        let message = format!("{name} is interactive, so its samples are no cases");
        let help = "write an interactor, and put its inputs into tests/";
        warnings.push(Error::new(message).help(help));
    }
    Ok(Received {
        name: task.name.clone(),
        folder: shown(&folder),
        samples: task.samples(),
        created,
        warnings,
    })
}

/// Makes a folder called `slug`, with a number if that is taken, or finds this problem's earlier
/// one, whose `judge.toml` starts with `heading`. Gives its name, its path, and whether it is new.
fn claim(parent: &Path, slug: &str, heading: &str) -> Result<(String, PathBuf, bool)> {
    let mut name = slug.to_owned();
    let mut number = 1;
    loop {
        let folder = parent.join(&name);
        match fs::create_dir(&folder) {
            Ok(()) => return Ok((name, folder, true)),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(cause).on_path("make", &folder),
        }
        if fs::read_to_string(folder.join(MANIFEST)).is_ok_and(|it| it.starts_with(heading)) {
            return Ok((name, folder, false));
        }
        number += 1;
        name = format!("{slug}-{number}");
    }
}

/// The text of the problem's `judge.toml`.
fn manifest(name: &str, task: &Task, template: &Template, warnings: &mut Vec<Error>) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let table = format!("problems.{}", quoted(name));
    let unusable = |limit: &str| Error::new(format!("{name} came with no usable {limit} limit"));
    let mut lines = vec![format!("version = 1\n\n[{table}]")];
    match task.time_limit() {
        Some(time) => lines.push(format!("time-limit = \"{}ms\"", time.as_millis())),
        None => warnings.push(unusable("time")),
    }
    match task.memory_limit() {
        Some(bytes) => lines.push(format!("memory-limit = \"{}MiB\"", bytes >> 20)),
        None => warnings.push(unusable("memory")),
    }
    lines.push("cases = \"tests\"".to_owned());
    let files = task.named_files(warnings);
    for (key, file) in [("input", files.input), ("output", files.output)] {
        lines.extend(file.map(|it| format!("files.{key} = {}", quoted(&it))));
    }
    let advice = if task.interactive {
        "# interactor = \"interactor.py\"  # once you have written it"
    } else {
        "# checker = \"float:1e-6\"  # if statement.txt does not tell"
    };
    lines.push(advice.to_owned());
    let source = quoted(&template.file_name);
    lines.push(format!("\n[{table}.submissions]\n{source} = \"AC\"\n"));
    lines.join("\n")
}

/// The words of `text` in lower case, joined by hyphens, or `otherwise` if it has none.
fn slug(text: &str, otherwise: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let slug = String::from_iter(words.join("-").chars().take(MAX_NAME_CHARACTERS));
    let slug = slug.trim_end_matches('-');
    if slug.is_empty() { otherwise } else { slug }.to_owned()
}

/// `text` on one line, so that it cannot break out of a TOML comment.
fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}
