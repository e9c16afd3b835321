//! Wraps an exported program in a folder with `build` and `run` scripts, so that the judging system
//! which imports it needs to know nothing of its language.
//!
//! An *adapter* is the body of a `run` script, which translates arguments and exit statuses between
//! two protocols. In it, the shell function `program` calls the program itself.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::staging::OutputFolder;
use crate::problem::{self, Description, Subtask, ValidatorProtocol};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::program::Portable;
use judge_spec::validator_sources;

/// Where the program's own files lie, apart from the scripts.
const INNER: &str = "program";

/// The adapter that changes nothing.
pub const AS_IT_IS: &str = "program \"$@\"\n";

const PACKED_START: &str = r#"#!/bin/sh
# The program in source/, built, and packed into one file.
here=$(mktemp -d) || exit 1
trap 'rm -rf "$here"' EXIT
unpack() { mkdir -p "$(dirname "$here/$1")" && base64 -d >"$here/$1" && chmod +x "$here/$1"; }
"#;

/// An adapter's line that drops a first argument `subtask=N`. All validators are given that, but
/// only the one made from the input's description understands it.
pub const DROP_SUBTASK: &str = "case $1 in subtask=*) shift ;; esac\n";

/// The adapter that makes a validator in the protocol `from` speak `to`.
pub fn validator(from: ValidatorProtocol, to: ValidatorProtocol) -> &'static str {
    match (from, to) {
        (ValidatorProtocol::Testlib, ValidatorProtocol::Kattis) => {
            "program \"$@\" && exit 42\nexit 43\n"
        }
        (ValidatorProtocol::Kattis, ValidatorProtocol::Testlib) => "program \"$@\"\n[ $? = 42 ]\n",
        _ => AS_IT_IS,
    }
}

/// Writes `program` with its scripts. `build` also builds the subfolder `checker`, if there is one.
pub fn wrap(folder: &OutputFolder, program: &Portable, adapter: &str) -> Result<()> {
    folder.join(INNER).write_all(&program.files)?;
    let mut build = "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n".to_owned();
    let mut run = "#!/bin/sh\nhere=$(dirname \"$0\")\n".to_owned();
    if let Ok(inner) = std::fs::read_to_string(folder.0.join("checker/build")) {
        // When `judge` runs a script, the sandbox shows it only the toolchains that its text names.
        // So the checker's build command is repeated here as a comment.
        let command = inner.lines().last().unwrap_or_default();
        build += &format!("# {command}\nchecker/build\n");
    }
    if !program.build.is_empty() {
        build += &format!("cd {INNER}\n{}\n", command_line(&program.build));
    }
    let command = command_line(&program.run);
    run += &format!("program() {{ {command} \"$@\"; }}\n{adapter}");
    let scripts = [("build", build), ("run", run)];
    let files = scripts.map(|(name, text)| (name.into(), text.as_str().into()));
    folder.write_all(&files.into())
}

/// Gives `folder` scripts that build and run the wrapped program in its subfolder `name`.
pub fn repeat_above(folder: &OutputFolder, name: &str) -> Result<()> {
    let here = "$(dirname \"$0\")";
    let mut files = BTreeMap::new();
    for script in ["build", "run"] {
        let path = folder.0.join(name).join(script);
        let text = std::fs::read_to_string(&path).on_path("read", &path)?;
        let text = text.replacen(here, &format!("{here}/{name}"), 1);
        files.insert(script.into(), text.as_str().into());
    }
    folder.write_all(&files)
}

/// The built files of a wrapped program as one script, which unpacks them each time that it runs.
pub fn packed(built: &Path) -> Result<Data> {
    let mut script = PACKED_START.to_owned();
    for file in problem::files(built)? {
        let bytes = Data::read_raw(&file.path)?.to_vec();
        let text = BASE64_STANDARD.encode(bytes.on_path("read", &file.path)?);
        let name = shell_word(&file.name);
        script += &format!("unpack {name} <<'END.'\n{text}\nEND.\n");
    }
    script += "\"$here/run\" \"$@\"\n";
    Ok(script.as_str().into())
}

pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// `words` quoted for a shell, with the program's own folder in place of [`Portable::FOLDER`].
pub fn command_line(words: &[OsString]) -> String {
    let quoted = |piece: &str| match shlex::try_quote(piece) {
        Ok(quoted) if !piece.is_empty() => quoted.into_owned(),
        _ => String::new(),
    };
    let word = |word: &OsString| {
        if word.is_empty() {
            return shell_word("");
        }
        let pieces = Vec::from_iter(word.to_string_lossy().split(Portable::FOLDER).map(quoted));
        pieces.join(&format!("\"$here\"/{INNER}"))
    };
    Vec::from_iter(words.iter().map(word)).join(" ")
}

/// The part of judge-spec that parses descriptions and reads texts by them.
pub fn language_files() -> BTreeMap<PathBuf, Data> {
    let place = |(name, text): (&str, &str)| (PathBuf::from(name), text.into());
    validator_sources().map(place).collect()
}

/// The Rust source of a validator in testlib's protocol that checks inputs by `description`.
pub fn description_validator(description: &Description, subtasks: &[Subtask]) -> Portable {
    let mut files = language_files();
    files.insert("main.rs".into(), include_str!("validator.rs.in").into());
    files.insert("input.spec".into(), description.text.as_str().into());
    let constraints = Vec::from_iter(subtasks.iter().map(|it| &it.constraints));
    let constraints = format!("{constraints:#?}\n");
    files.insert("subtasks.rs".into(), constraints.as_str().into());
    let build = ["rustc", "--edition=2021", "-O", "-o", "validate", "main.rs"];
    Portable {
        files,
        main: "main.rs".into(),
        include_dirs: Vec::new(),
        build: build.map(OsString::from).into(),
        run: vec![Path::new(Portable::FOLDER).join("validate").into()],
    }
}
