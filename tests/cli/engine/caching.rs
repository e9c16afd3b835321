//! Whatever the cache holds, the result is that of an empty one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::{SOLVE, SUM_PY, c, sum_problem};
use crate::support::Ran;

fn visit_files(folder: &Path, visit: &dyn Fn(&Path)) {
    for entry in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if entry.is_dir() {
            visit_files(&entry, visit)
        } else {
            visit(&entry)
        }
    }
}

#[test]
fn a_result_is_stored_and_marked_unless_fresh_or_warm() {
    let folder = sum_problem().with_own_cache();
    folder.write("a.py", SUM_PY);
    let stored = |line| folder.json(line).deciding_case("AC")["stored"] == true;
    assert!(!stored("run a.py --warm"));
    assert!(stored("run a.py --warm"));
    assert!(!stored("run a.py"));
    assert!(stored("run a.py"));
    assert!(!stored("run a.py --fresh"));
    folder.write("a.py", "print(4)\n");
    folder.judge("run a.py").exits(1);
    folder
        .judge("run a.py")
        .exits(1)
        .prints("stored from an earlier run")
        .prints("replay:");
}

#[test]
fn every_ingredient_of_a_verdict_counts() {
    let folder = sum_problem();
    let verdict = |flags: &str| {
        folder
            .json(&format!("run a.c {flags}"))
            .verdicts()
            .remove(0)
    };
    folder.write(
        "a.c",
        format!("#include \"value.h\"\n{}", c("puts(VALUE);")),
    );
    for (value, expected) in [("3", "AC"), ("4", "WA"), ("3", "AC"), ("3.0", "WA")] {
        folder.write("value.h", format!("#define VALUE \"{value}\"\n"));
        assert_eq!(verdict(""), expected);
    }
    assert_eq!(verdict("--checker float:1e-6"), "AC");
    assert_eq!(verdict("--output-limit 2B"), "OLE");
    for (code, expected) in [(0, "AC"), (1, "WA")] {
        folder.write("check.sh", format!("exit {code}\n"));
        assert_eq!(verdict("--checker check.sh"), expected);
    }
    folder.write("cases/1.ans", "3.0\n");
    assert_eq!(verdict(""), "AC");
}

#[test]
fn a_changed_compiler_builds_anew() {
    let (folder, tools) = (sum_problem(), crate::support::Folder::new());
    folder.write("a.c", c("printf(\"%d\", VALUE);"));
    let path = format!(
        "{}:{}",
        tools.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    for (value, expected) in [(3, "AC"), (44, "WA")] {
        tools.write(
            "bin/gcc",
            format!("#!/bin/sh\nexec /usr/bin/gcc -DVALUE={value} \"$@\"\n"),
        );
        fs::set_permissions(tools.path("bin/gcc"), fs::Permissions::from_mode(0o755)).unwrap();
        Ran::of(folder.command("run a.c --format json").env("PATH", &path)).deciding_case(expected);
    }
}

#[test]
fn solutions_with_one_name_are_kept_apart() {
    let folder = sum_problem();
    folder
        .write("right/a.c", c(SOLVE))
        .write("wrong/a.c", c("puts(\"0\");"));
    assert_eq!(
        folder.json("run right/a.c wrong/a.c").verdicts(),
        ["AC", "WA"]
    );
}

#[test]
fn a_damaged_cache_is_rebuilt_in_silence() {
    let folder = sum_problem().with_own_cache();
    folder
        .write("a.c", c(SOLVE))
        .write("b.py", "print(4)\n")
        .write("broken.c", "?");
    let damages: [&dyn Fn(&Path); 4] = [
        &|_| {},
        &|file| fs::write(file, "").unwrap(),
        &|file| {
            let bytes = fs::read(file).unwrap();
            fs::write(
                file,
                bytes
                    .iter()
                    .map(|&byte| {
                        if byte == b'W' {
                            b'A'
                        } else {
                            byte ^ u8::from(byte == b'4')
                        }
                    })
                    .collect::<Vec<_>>(),
            )
            .unwrap();
        },
        &|file| fs::set_permissions(file, fs::Permissions::from_mode(0o400)).unwrap(),
    ];
    for damage in damages {
        visit_files(&folder.cache(), damage);
        let run = folder.json("run a.c b.py broken.c");
        assert_eq!(run.verdicts(), ["AC", "WA", "CE"], "{run}");
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn processes_share_an_empty_cache() {
    let folder = sum_problem().with_own_cache();
    folder
        .write("a.c", c(SOLVE))
        .write("b.c", c("puts(\"0\");"));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(folder.json("run a.c b.c").verdicts(), ["AC", "WA"]));
        }
    });
}

#[test]
fn the_cache_is_capped_and_cleaned_and_other_files_are_left() {
    let folder = sum_problem().with_own_cache();
    fs::write(folder.cache().join("mine"), "keep").unwrap();
    folder.write("a.c", c(SOLVE)).write("a.py", SUM_PY);
    let size = || folder.json("cache").document()["bytes"].as_u64().unwrap();
    folder.judge("run a.c").exits(0);
    assert!(size() > 100 << 10);
    folder.judge("run a.py --cache-limit 100KiB").exits(0);
    assert!((1..=100 << 10).contains(&size()));
    folder.judge("cache clean").exits(0).prints("removed");
    assert_eq!(size(), 0);
    assert!(folder.cache().join("mine").exists());
}
