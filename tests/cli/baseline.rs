//! `judge run --baseline`

use crate::reports::problem;
use crate::support::Folder;

#[test]
fn only_regressions_fail() {
    let folder = problem();
    folder.judge("run --json old.json").exits(1);
    folder
        .judge("run --baseline old.json")
        .exits(0)
        .prints("nothing changed");

    folder.write("square.py", folder.read("right.py"));
    let ran = folder.judge("run --baseline old.json").exits(0);
    ran.prints("newly passing  square.py: WA → AC");

    folder.write("right.py", "print(1)");
    let ran = folder
        .json("run --baseline old.json --json old.json")
        .exits(1);
    let first = &ran.document()["baseline"][0];
    assert_eq!(
        [&first["kind"], &first["path"], &first["case"]],
        ["newly_failing", "right.py", "two"]
    );
}

#[test]
fn a_clear_loss_of_speed_is_a_regression() {
    let folder = problem();
    folder.judge("run right.py --json old.json").exits(0);
    let spin = "import time\nwhile time.process_time() < 0.6: pass\n";
    folder.write("right.py", spin.to_owned() + &folder.read("right.py"));
    let ran = folder
        .judge("run ./right.py --baseline old.json --case two")
        .exits(1);
    ran.prints("slower");
}

/// The solution is slow only while a file is there, and its slow time is stored.
#[test]
fn one_slow_reading_is_no_regression() {
    let folder = Folder::with(&[("tests/1.in", "\n"), ("tests/1.ans", "0\n")]);
    let flag = folder.path("busy");
    let source = format!(
        "#include <stdio.h>\n#include <time.h>\n\
         int main() {{ if (fopen({flag:?}, \"r\")) while (clock() < CLOCKS_PER_SEC / 2); puts(\"0\"); }}"
    );
    folder.write("a.c", source);
    let run = |flags: &str| folder.json(&format!("run a.c --sandbox off {flags}"));
    run("--json old.json").exits(0);
    folder.write("busy", "");
    run("--fresh --baseline old.json").exits(1).prints("slower");
    std::fs::remove_file(flag).unwrap();
    assert!(run("").deciding_case("AC")["cpu_ms"].as_f64().unwrap() > 400.0);
    run("--baseline old.json").exits(0);
}

#[test]
fn a_baseline_may_have_been_through_windows_but_must_be_a_run() {
    let folder = problem();
    let report = format!("\u{FEFF}{}", folder.json("run").stdout);
    folder.write(
        "old.json",
        Vec::from_iter(report.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    folder.judge("run --baseline old.json").exits(0);

    for (text, complaint) in [
        ("{\"version\": 1, \"kind\": \"stress\"}", "of kind `stress`"),
        ("{\"version\": 9, \"kind\": \"run\"}", "has version 9"),
        (&"[".repeat(100_000), "not a JSON report"),
    ] {
        folder.write("old.json", text);
        folder
            .judge("run --baseline old.json")
            .exits(2)
            .complains(complaint);
    }
}
