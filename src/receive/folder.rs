//! Writes the folder of a received problem. No field of the request is ever used as a path.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_judging::problem::Task;

const MANIFEST: &str = "judge.toml";
/// At four bytes each, a name of this many characters is still allowed.
const MAX_NAME_CHARACTERS: usize = 60;
const DEFAULT_SOURCE: &str = "#include <iostream>\n\nint main() {\n}\n";

/// The source that each new folder starts with.
pub struct Template {
    file_name: String,
    text: Data,
}

impl Template {
    /// With no path, an empty C++ program.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else {
            let (file_name, text) = ("main.cpp".to_owned(), DEFAULT_SOURCE.into());
            return Ok(Self { file_name, text });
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

/// The problems of a contest go into a folder of their own.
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
        // The samples of an interactive problem are dialogues, and would be wrong as cases.
        task.write_samples(&folder.join(if task.interactive {
            "dialogues"
        } else {
            "tests"
        }))?;
        template.text.save(&folder.join(&template.file_name))?;
        let manifest = heading + &manifest(&name, task, template, &mut warnings);
        Data::from(manifest.as_str()).save(&folder.join(MANIFEST))?;
    }
    if task.interactive {
        let warning = Error::new(format!(
            "{name} is interactive, so its samples are no cases"
        ));
        warnings.push(warning.help("write an interactor, and put its inputs into tests/"));
    }
    let (name, folder, samples) = (task.name.clone(), shown(&folder), task.samples());
    Ok(Received {
        name,
        folder,
        samples,
        created,
        warnings,
    })
}

/// Makes a folder called `slug`, with a number if that is taken, or finds the one that an earlier
/// click made for this problem. Gives its name, its path, and whether it is new.
fn claim(parent: &Path, slug: &str, heading: &str) -> Result<(String, PathBuf, bool)> {
    let (mut name, mut number) = (slug.to_owned(), 1);
    loop {
        let folder = parent.join(&name);
        match fs::create_dir(&folder) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                if fs::read_to_string(folder.join(MANIFEST)).is_ok_and(|it| it.starts_with(heading))
                {
                    return Ok((name, folder, false));
                }
            }
            made => {
                return made
                    .on_path("make", &folder)
                    .map(|()| (name, folder.clone(), true));
            }
        }
        number += 1;
        name = format!("{slug}-{number}");
    }
}

fn manifest(name: &str, task: &Task, template: &Template, warnings: &mut Vec<Error>) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let table = format!("problems.{}", quoted(name));
    let mut lines = vec![
        "version = 1".to_owned(),
        String::new(),
        format!("[{table}]"),
    ];
    match task.time_limit() {
        Some(time) => lines.push(format!("time-limit = \"{}ms\"", time.as_millis())),
        None => warnings.push(Error::new(format!("{name} came with no usable time limit"))),
    }
    match task.memory_limit() {
        Some(bytes) => lines.push(format!("memory-limit = \"{}MiB\"", bytes >> 20)),
        None => warnings.push(Error::new(format!(
            "{name} came with no usable memory limit"
        ))),
    }
    lines.push("cases = \"tests\"".to_owned());
    let files = task.named_files(warnings);
    for (key, file) in [("input", files.input), ("output", files.output)] {
        lines.extend(file.map(|it| format!("files.{key} = {}", quoted(&it))));
    }
    lines.push("# checker = \"float:1e-6\"  # if the answers are reals".to_owned());
    lines.push(format!(
        "\n[{table}.submissions]\n{} = \"AC\"\n",
        quoted(&template.file_name)
    ));
    lines.join("\n")
}

/// The letters and digits of `text`, with a hyphen for whatever lies between them.
fn slug(text: &str, otherwise: &str) -> String {
    let text = text.to_lowercase();
    let words = Vec::from_iter(
        text.split(|it: char| !it.is_alphanumeric())
            .filter(|it| !it.is_empty()),
    );
    let slug = String::from_iter(words.join("-").chars().take(MAX_NAME_CHARACTERS));
    let slug = slug.trim_end_matches('-');
    if slug.is_empty() { otherwise } else { slug }.to_owned()
}

fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}
