//! An exported program still works when an importer keeps only its files' names and contents.

use super::doubling;
use crate::support::Folder;

/// Each Kattis format, with the folder of its output validator.
const FORMATS: [(&str, &str); 2] = [
    ("kattis", "out/output_validators/validator"),
    ("kattis-2025", "out/output_validator"),
];

/// Copies the program at `path` to `flat` as DOMjudge imports it, and builds it there.
#[track_caller]
fn import(folder: &Folder, path: &str) {
    let subfolders = folder.paste(&format!("find {path} -mindepth 1 -type d"));
    assert_eq!(subfolders.exits(0).stdout, "");
    let script = format!(
        "set -e; rm -rf flat feedback; mkdir flat feedback; install -m 644 {path}/* flat
        chmod 755 flat/build flat/run; rm -r out; flat/build"
    );
    folder.paste(&script).exits(0);
}

/// The exit status of the imported validator when the solution prints `output`.
fn status(folder: &Folder, output: &str) -> i32 {
    let line = format!("echo {output} | flat/run 'cases/a b.in' 'cases/a b.ans' feedback/");
    folder.paste(&line).status
}

#[track_caller]
fn assert_judges_when_flat(folder: &Folder) {
    for (format, path) in FORMATS {
        folder.judge(&format!("export {format} out")).exits(0);
        import(folder, path);
        let statuses = [status(folder, "100"), status(folder, "7")];
        assert_eq!(statuses, [42, 43], "{format}");
    }
}

#[test]
fn a_checker_finds_headers_of_one_name_in_two_folders() {
    let folder = doubling("checker = 'check.c'");
    let source = r#"#include <stdio.h>
        #include "first/digit.h"
        #include "first-digit.h"
        #include "second/digit.h"
        int main(int n, char **v) { return fgetc(fopen(v[2], "r")) != A + B - C; }"#;
    folder
        .write("check.c", source)
        .write("first/digit.h", "#define A '0'")
        .write("first-digit.h", "#define B 3")
        .write("second/digit.h", "#define C 2");
    assert_judges_when_flat(&folder);
}

#[test]
fn a_checker_keeps_scripts_of_its_own() {
    let folder = doubling("checker = 'check'");
    folder
        .write("check/build", "#!/bin/sh\ncp 'my tools/same' program")
        .write("check/run", "#!/bin/sh\n\"${0%/*}/program\" \"$2\" \"$3\"")
        .write("check/my tools/same", "#!/bin/sh\ncmp -s \"$1\" \"$2\"");
    folder.paste("chmod -R +x check").exits(0);
    assert_judges_when_flat(&folder);
}

#[test]
fn an_interactor_keeps_its_checker() {
    let folder = doubling("interactor = 'talk/main.sh'\nchecker = 'check/main.sh'");
    folder
        .write("talk/main.sh", r#"cat "$1"; head -n 1 >"$2""#)
        .write("check/main.sh", r#"cmp -s "$2" "$3""#);
    assert_judges_when_flat(&folder);
}

#[test]
fn a_described_program_is_one_source_file() {
    let folder = doubling("spec = 'in.spec'\noutput-spec = 'out.spec'");
    folder
        .write("in.spec", "n # \"quoted\" \\ é\nwhere 1 <= n <= 50\n")
        .write("out.spec", "m\nwhere m = 2 * n\n")
        .export_for_a_quick_build("kattis-2025");
    let list = |path: &str| folder.paste(&format!("ls out/{path}")).stdout;
    assert_eq!(list("output_validator"), "build\ncheck.rs\nrun\n");
    assert_eq!(
        list("input_validators/description"),
        "build\nrun\nvalidate.rs\n"
    );
    folder.judge("validate -C out").exits(0);
    import(&folder, "out/output_validator");
    assert_eq!([status(&folder, "100"), status(&folder, "7")], [42, 43]);
}
