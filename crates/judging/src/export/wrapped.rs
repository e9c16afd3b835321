//! An exported program with `build` and `run` scripts, so that the judging system which imports it
//! needs to know nothing of its language.
//!
//! All its files are written to one folder, and none relies on its permissions. DOMjudge keeps only
//! each file's base name and contents, and BAPCtools refuses a subfolder. So `build` first copies
//! each file to the path at which the program expects it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::plain_name;
use super::scripts::{INNER, command_line, shell_word};
use super::staging::OutputFolder;
use crate::problem;
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::program::Portable;

/// The subfolder in which `adapter.sh` seeks the checker that follows an interactor.
const CHECKER: &str = "checker";

/// The names that no file of the program may take. DOMjudge renames an interactor's `run` to
/// `runjury`.
const RESERVED: [&str; 5] = ["build", "run", "runjury", INNER, CHECKER];

const BUILD_START: &str = r#"#!/bin/sh
set -e
cd "$(dirname "$0")"
place() { mkdir -p "$(dirname "$2")"; cp -f "$1" "$2"; }
"#;

const PACKED_START: &str = r#"#!/bin/sh
# The program in source/, built, and packed into one file.
here=$(mktemp -d) || exit 1
trap 'rm -rf "$here"' EXIT
unpack() { mkdir -p "$(dirname "$here/$1")" && base64 -d >"$here/$1" && chmod +x "$here/$1"; }
"#;

/// A program with its scripts, before it is written.
pub struct Wrapped {
    /// By the paths that `build` gives them.
    files: BTreeMap<PathBuf, Data>,
    /// The command lines that build it, each with the folder to run it in.
    builds: Vec<(PathBuf, String)>,
    run: String,
}

impl Wrapped {
    /// `adapter` is the body of the `run` script.
    pub fn new(program: &Portable, adapter: &str) -> Self {
        let inner = Path::new(INNER);
        let files = program.files.iter();
        let files = files.map(|(path, contents)| (inner.join(path), contents.clone()));
        let mut builds = Vec::new();
        if !program.build.is_empty() {
            builds.push((inner.to_owned(), command_line(&program.build)));
        }
        let command = command_line(&program.run);
        Self {
            files: files.collect(),
            builds,
            run: format!(
                "#!/bin/sh\nhere=$(dirname \"$0\")\nprogram() {{ {command} \"$@\"; }}\n{adapter}"
            ),
        }
    }

    /// Adds the checker that gives the final verdict after this interactor has accepted.
    pub fn add_checker(&mut self, checker: Self) {
        let folder = Path::new(CHECKER);
        self.files
            .insert(folder.join("run"), checker.run.as_str().into());
        for (path, contents) in checker.files {
            self.files.insert(folder.join(path), contents);
        }
        for (path, command) in checker.builds {
            self.builds.push((folder.join(path), command));
        }
    }

    pub fn write(&self, folder: &OutputFolder) -> Result<()> {
        let mut taken = BTreeSet::from(RESERVED.map(String::from));
        let mut flat = BTreeMap::new();
        let mut build = BUILD_START.to_owned();
        for (path, contents) in &self.files {
            let name = flat_name(path, &mut taken);
            let target = shell_word(&path.to_string_lossy());
            build += &format!("place {name} {target}\n");
            if contents.is_script_or_binary() {
                build += &format!("chmod +x {target}\n");
            }
            flat.insert(name.into(), contents.clone());
        }
        for (path, command) in &self.builds {
            build += &format!("(cd {} && {command})\n", path.display());
        }
        flat.insert("build".into(), build.as_str().into());
        flat.insert("run".into(), self.run.as_str().into());
        folder.write_all(&flat)
    }
}

/// A name for the file at `path` that is not yet `taken`. Those are kept in lower case, since a
/// package may be unpacked where letter case does not count.
fn flat_name(path: &Path, taken: &mut BTreeSet<String>) -> String {
    let own = plain_name(&path.strip_prefix(INNER).unwrap_or(path).to_string_lossy());
    let mut name = own.clone();
    let mut number = 1;
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{number}-{own}");
    }
    name
}

/// A wrapped program that has been built in the folder `built`, as one script which unpacks it each
/// time that it runs.
pub fn packed(built: &Path) -> Result<Data> {
    let mut script = PACKED_START.to_owned();
    for file in problem::files(built)? {
        // `build` has copied the other files at the top into subfolders.
        if file.name != "run" && !file.name.contains('/') {
            continue;
        }
        let bytes = Data::read_raw(&file.path)?.to_vec();
        let text = BASE64_STANDARD.encode(bytes.on_path("read", &file.path)?);
        let name = shell_word(&file.name);
        script += &format!("unpack {name} <<'END.'\n{text}\nEND.\n");
    }
    script += "\"$here/run\" \"$@\"\n";
    Ok(script.as_str().into())
}
