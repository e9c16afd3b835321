//! Files as people save them.

use super::{c, sum_problem};
use crate::support::Folder;

#[test]
fn every_file_may_have_been_saved_on_windows() {
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| {
            format!("\u{FEFF}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| text.trim_end().into(),
    ];
    // It answers only if it gets the very bytes of the clean input.
    let echo = c(r#"char input[32] = "";
        fread(input, 1, 31, stdin);
        if (!__builtin_strcmp(input, "1\n2\n")) printf("%s", input);"#);
    let files = [
        (
            "judge.toml",
            "[problems.p]\ncases = 'cases'\nspec = 'p.spec'\nchecker = 'lines'\nsubmissions = { 'a.c' = 'AC' }\n",
        ),
        ("p.spec", "a\nb\nwhere\n  1 <= a, b <= 9\n"),
        ("cases/1.in", "1\n2\n"),
        ("cases/1.ans", "1\n2\n"),
        ("a.c", &echo),
    ];
    let clean = Folder::with(&files).json("run").exits(0).document();
    for save in savings {
        let folder = Folder::new();
        for (name, text) in files {
            folder.write(name, save(text));
        }
        let run = folder.json("run").exits(0);
        assert_eq!(
            run.document()["problems"][0]["suite"],
            clean["problems"][0]["suite"]
        );
        assert_eq!(run.stderr, "");
        folder.judge("validate").exits(0);
    }
}

#[test]
fn stray_spaces_warn_in_run_and_fail_validate() {
    let folder = sum_problem();
    folder
        .write("p.spec", "a b\n")
        .write("cases/1.in", "1  2 \n\n")
        .write("a.py", super::SUM_PY);
    folder
        .judge("run a.py --spec p.spec")
        .exits(0)
        .complains("1.in:1");
    folder
        .judge("validate --spec p.spec")
        .exits(1)
        .prints("1.in:1");
}

#[test]
fn no_spelling_of_a_non_number_passes_a_tolerance() {
    let folder = sum_problem();
    let check = |output: &str, answer: &str| {
        folder.write("out", output).write("ans", answer);
        folder
            .judge("check cases/1.in out --answer ans --checker float:1e-6")
            .status
    };
    for output in ["nan", "inf", "1e999"] {
        assert_eq!(check(output, "3"), 1, "{output}");
    }
    assert_eq!(
        [
            check("3.0000001", "3"),
            check("inf", "inf"),
            check("1e308", "inf")
        ],
        [0, 0, 1]
    );
}

#[test]
fn hostile_output_stays_text() {
    let folder = sum_problem();
    folder.write(
        "a.c",
        c(r#"fwrite("\xff\0\x1b[2J\n::error::x\n", 1, 18, stdout);"#),
    );
    let run = folder.judge("run a.c").exits(1);
    assert!(!run.stdout.contains(['\x1b', '\0']), "{run}");
    assert!(
        !run.stdout
            .lines()
            .any(|line| line.trim_start().starts_with("::")),
        "{run}"
    );
    let case = folder.json("run a.c").deciding_case("WA");
    assert_eq!(
        case["evidence"]["output"]["text"],
        "\\xFF\0\x1b[2J\n::error::x\n"
    );
}
