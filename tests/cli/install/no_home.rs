//! Where the user's cache folder cannot be written, a temporary one serves.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::geteuid;

use crate::support::{Folder, JUDGE, Ran};

/// A user id with no passwd entry, as `docker run --user` may give.
const STRANGER: u32 = 54321;

/// A problem that any user can read, with a `tmp` that any user can write.
fn problem() -> Folder {
    let folder = Folder::with(&[
        ("p/tests/1.in", "1 2\n"),
        ("p/tests/1.ans", "3\n"),
        (
            "p/a.c",
            "int puts(const char *);\nint main() { puts(\"3\"); }",
        ),
        ("p/wrong.sh", "echo 4"),
    ]);
    // Another user may not be able to reach the checkout.
    Ran::of(folder.program("cp").args([JUDGE, "judge"])).exits(0);
    folder.paste("chmod -R a+rX . && mkdir -m 777 tmp").exits(0);
    folder
}

/// `judge` with no variable that places the cache. It is not run as root, who can write anywhere.
fn judge(folder: &Folder, line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", &format!("exec ../judge {line}")])
        .current_dir(folder.path("p"))
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .env("TMPDIR", folder.path("tmp"));
    if geteuid().is_root() {
        command.uid(STRANGER).gid(STRANGER);
    }
    command
}

#[track_caller]
fn assert_uses_a_temporary_cache(folder: &Folder, command: &mut Command, status: i32) {
    let ran = Ran::of(command).exits(status).complains("JUDGE_CACHE_DIR");
    let warnings = ran.stderr.matches("using a temporary cache").count();
    assert_eq!(warnings, 1, "{ran}");
    assert_eq!(folder.paste("ls -A tmp").exits(0).stdout, "");
}

#[test]
fn a_home_that_is_a_file_or_is_unknown() {
    let folder = problem();
    let file = folder.path("p/a.c");
    for (line, status) in [("run a.c", 0), ("run wrong.sh", 1), ("cache", 0)] {
        assert_uses_a_temporary_cache(&folder, judge(&folder, line).env("HOME", &file), status);
    }
    // Only root can become a user who has no passwd entry.
    if geteuid().is_root() {
        assert_uses_a_temporary_cache(&folder, &mut judge(&folder, "run a.c"), 0);
    }
}

#[test]
fn a_read_only_home_with_or_without_a_cache() {
    let folder = problem();
    let mut run = judge(&folder, "run a.c");
    run.env("HOME", folder.path("home"));
    folder.paste("mkdir -m 555 home").exits(0);
    assert_uses_a_temporary_cache(&folder, &mut run, 0);

    folder.paste("chmod 777 home").exits(0);
    let usual = Ran::of(&mut run).exits(0);
    assert!(!usual.stderr.contains("temporary cache"), "{usual}");

    folder.paste("chmod -R a-w home/.cache/judge").exits(0);
    assert_uses_a_temporary_cache(&folder, &mut run, 0);
    folder.paste("chmod -R u+w home").exits(0);
}

#[test]
fn a_cache_folder_that_the_user_named_is_never_replaced() {
    let folder = problem();
    Ran::of(judge(&folder, "run a.c").env("JUDGE_CACHE_DIR", folder.path("p/a.c")))
        .exits(2)
        .complains("cannot make the cache");
}

#[test]
fn the_temporary_cache_of_a_killed_command_goes_with_the_next() {
    let folder = problem();
    let home = folder.path("p/a.c");
    let mut watch = judge(&folder, "run wrong.sh --watch");
    watch.env("HOME", &home).stderr(Stdio::piped());
    let mut child = watch.stdout(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let is_waiting = lines.any(|line| line.unwrap().contains("watching for changes"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(is_waiting);
    folder.paste("ls tmp/*/judge-cache-1").exits(0);

    assert_uses_a_temporary_cache(&folder, judge(&folder, "run a.c").env("HOME", &home), 0);
}
