//! Programs as folders with `build` and `run` scripts, which turn one protocol into another.
//!
//! Each adapter is the body of a `run` script, in which `program` calls the program itself.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::staging::OutputFolder;
use crate::data::Data;
use crate::error::Result;
use crate::input::validator_sources;
use crate::problem::{CheckerProtocol, Description, Interactor, Subtask, ValidatorProtocol};
use crate::program::Portable;

/// Where the program's own files lie, apart from the scripts.
const INNER: &str = "program";

pub const AS_IT_IS: &str = "program \"$@\"\n";

const KATTIS_ARGUMENTS: &str = r#"input=$1 answer=$2 feedback=$3
shift 3
output=$feedback/output
"#;

const TESTLIB_ARGUMENTS: &str = r#"input=$1 output=$2 answer=$3
shift 3
"#;

const CALL_TESTLIB: &str = r#"program "$input" "$output" "$answer" "$@""#;
const CALL_CMS: &str = r#"score=$(program "$input" "$answer" "$output" "$@")"#;
const SCORE_IS_FULL: &str = r#"echo "$score" | awk 'NR == 1 { exit ($1 < 1) }'"#;
const TO_JUDGES: &str = r#"2>>"$feedback/judgemessage.txt""#;

const TESTLIB_STATUS_TO_KATTIS: &str = "case $? in
0 | 7) exit 42 ;;
1 | 2 | 4 | 8) exit 43 ;;
*) exit 1 ;;
esac
";

const KATTIS_CHECKER_TO_TESTLIB: &str = r#"feedback=$(mktemp -d) || exit 3
trap 'rm -rf "$feedback"' EXIT
program "$input" "$answer" "$feedback/" "$@" <"$output"
status=$?
[ ! -f "$feedback/judgemessage.txt" ] || cat "$feedback/judgemessage.txt" >&2
case $status in
42) exit 0 ;;
43) exit 1 ;;
*) exit 3 ;;
esac
"#;

pub fn checker_to_kattis(from: CheckerProtocol) -> String {
    let call = match from {
        CheckerProtocol::Kattis => return AS_IT_IS.to_owned(),
        CheckerProtocol::Testlib => {
            format!("{CALL_TESTLIB} {TO_JUDGES}\n{TESTLIB_STATUS_TO_KATTIS}")
        }
        CheckerProtocol::Oj => format!("{CALL_TESTLIB} {TO_JUDGES} && exit 42\nexit 43\n"),
        CheckerProtocol::Cms => {
            format!(
                "{{ {CALL_CMS}; }} {TO_JUDGES} || exit 1\n{SCORE_IS_FULL} && exit 42\nexit 43\n"
            )
        }
    };
    format!("{KATTIS_ARGUMENTS}trap 'rm -f \"$output\"' EXIT\ncat >\"$output\"\n{call}")
}

pub fn checker_to_testlib(from: CheckerProtocol) -> String {
    match from {
        CheckerProtocol::Testlib => AS_IT_IS.to_owned(),
        CheckerProtocol::Oj => "program \"$@\" || exit 1\n".to_owned(),
        CheckerProtocol::Kattis => format!("{TESTLIB_ARGUMENTS}{KATTIS_CHECKER_TO_TESTLIB}"),
        CheckerProtocol::Cms => {
            format!("{TESTLIB_ARGUMENTS}{CALL_CMS} || exit 3\n{SCORE_IS_FULL}\n")
        }
    }
}

/// If the interactor is `checked`, the Kattis validator in the subfolder `checker` decides.
pub fn testlib_interactor_to_kattis(interactor: &Interactor) -> String {
    let call = format!("{KATTIS_ARGUMENTS}program \"$input\" \"$output\" \"$answer\" {TO_JUDGES}");
    let check = r#" &&
    exec "$here/checker/run" "$input" "$answer" "$feedback" "$@" <"$output""#;
    // The checker's wrapper has a file of that name too.
    let call = call.replace("$feedback/output", "$feedback/interaction");
    let check = if interactor.checked { check } else { "" };
    format!("{call}{check}\n{TESTLIB_STATUS_TO_KATTIS}")
}

/// All validators get the same arguments, but only the description's knows this one.
pub const DROP_SUBTASK: &str = "case $1 in subtask=*) shift ;; esac\n";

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
        // A confined script is given only the toolchains that it names.
        let command = inner.lines().last().unwrap_or_default();
        build += &format!("# {command}\nchecker/build\n");
    }
    if !program.build.is_empty() {
        build += &format!("cd {INNER}\n{}\n", command_line(&program.build));
    }
    run += &format!(
        "program() {{ {} \"$@\"; }}\n{adapter}",
        command_line(&program.run)
    );
    let scripts = [("build", build), ("run", run)];
    let files = scripts.map(|(name, text)| (name.into(), text.as_str().into()));
    folder.write_all(&files.into())
}

fn command_line(words: &[OsString]) -> String {
    let quoted = |piece: &str| match shlex::try_quote(piece) {
        Ok(quoted) if !piece.is_empty() => quoted.into_owned(),
        _ => String::new(),
    };
    let word = |word: &OsString| {
        let pieces = Vec::from_iter(word.to_string_lossy().split(Portable::FOLDER).map(quoted));
        pieces.join(&format!("\"$here\"/{INNER}"))
    };
    Vec::from_iter(words.iter().map(word)).join(" ")
}

/// The input language's own reader with the description in it, as a testlib validator.
pub fn description_validator(description: &Description, subtasks: &[Subtask]) -> Portable {
    let module =
        validator_sources().map(|(name, text)| (Path::new("input").join(name), text.into()));
    let mut files = BTreeMap::<PathBuf, Data>::from_iter(module);
    files.insert("main.rs".into(), include_str!("validator.rs.in").into());
    files.insert("input.spec".into(), description.text.as_str().into());
    let constraints = Vec::from_iter(subtasks.iter().map(|it| &it.constraints));
    files.insert(
        "subtasks.rs".into(),
        format!("{constraints:#?}\n").as_str().into(),
    );
    let build = ["rustc", "--edition=2021", "-O", "-o", "validate", "main.rs"];
    Portable {
        files,
        main: "main.rs".into(),
        include_dirs: Vec::new(),
        build: build.map(OsString::from).into(),
        run: vec![Path::new(Portable::FOLDER).join("validate").into()],
    }
}
