//! Folders that are more than they look: other systems' packages, cph's files, and repositories.

use std::os::unix::fs::symlink;

use crate::support::{Folder, needs};

#[test]
fn another_systems_package_is_not_judged_as_a_plain_folder() {
    for (file, text, cases) in [
        ("testdata/config.yaml", "checker: chk.cc", "testdata"),
        ("init.yml", "archive: a.zip", "."),
        ("config.yml", "title: A\ntime_limit: 5000", "."),
        ("problem.conf", "n_tests 1", "."),
        ("data/data.yml", "subtasks:\n- score: 100", "data"),
        ("problem.json", r#"{"name":"a","time_limit":1}"#, "tests"),
    ] {
        let folder = Folder::with(&[("a.sh", "cat"), (&format!("p/{file}"), text)]);
        folder
            .write(&format!("p/{cases}/1.in"), "1\n")
            .write(&format!("p/{cases}/1.out"), "1\n");
        for line in ["run a.sh -C p", "run a.sh --cases p"] {
            folder
                .judge(line)
                .exits(2)
                .complains(&format!("{file} has settings of"));
            folder
                .judge(&format!("{line} --checker tokens --time-limit 5"))
                .exits(0);
        }
    }
}

#[test]
fn it_is_named_in_a_contest_and_under_a_marker_that_kattis_has_too() {
    let folder = Folder::with(&[
        ("contest/a/problem.yaml", "title: A\npid: P1"),
        ("contest/a/testdata/config.yaml", "time: 5s"),
        ("contest/b/init.yml", "test_cases: []"),
        (
            "contest/c/judge.toml",
            "[problems.c]\nsubmissions.'a.sh' = 'AC'",
        ),
        ("contest/c/a.sh", "cat"),
        ("contest/c/cases/c/1.in", "1\n"),
        ("contest/c/cases/c/1.ans", "1\n"),
    ]);
    let ran = folder
        .judge("run -C contest")
        .exits(2)
        .prints("1 as expected");
    ran.complains("settings of Hydro")
        .complains("settings of DMOJ");
}

#[test]
fn a_config_file_about_something_else_is_no_obstacle() {
    let files = [
        ("config.yml", "theme: dark"),
        ("a.sh", "cat"),
        ("1.in", "1\n"),
        ("1.out", "1\n"),
    ];
    Folder::with(&files).judge("run a.sh").exits(0);
}

fn kept_by_cph(fields: &str) -> Folder {
    let prob =
        format!(r#"{{"name": "A", {fields}, "tests": [{{"input": "4", "output": "1 3"}}]}}"#);
    Folder::with(&[
        (".cph/.a.sh_01.prob", &prob),
        ("a.sh", "echo 2 2"),
        (
            "sum.sh",
            r#"read -r a b <"$2"; [ $((a + b)) = "$(cat "$1")" ]"#,
        ),
    ])
}

#[test]
fn cphs_checker_judges() {
    let folder = kept_by_cph(r#""customCheckerPath": "sum.sh""#);
    folder.judge("run").exits(0);
    folder.judge("run a.sh --cases .cph/.a.sh_01.prob").exits(0);
    folder.write("a.sh", "echo 2 3").judge("run").exits(1);
    let lost = kept_by_cph(r#""customCheckerPath": "gone.py""#);
    lost.judge("run").exits(2).complains("its checker");
}

#[test]
fn cphs_dialogues_are_not_judged_as_cases() {
    let ran = kept_by_cph(r#""interactive": true"#).judge("run").exits(2);
    assert!(!ran.complains("is interactive").stdout.contains("WA"));
}

/// A task three folders down in `repo`, whose generator is a link to the top.
fn archive() -> Folder {
    let folder = Folder::with(&[
        ("repo/print.sh", "echo 5"),
        ("repo/2031/final/t/task.yaml", "infile: ''\noutfile: ''"),
        ("repo/2031/final/t/gen/GEN", "1"),
        ("repo/2031/final/t/sol/solution.sh", "cat"),
    ]);
    symlink(
        "../../../../print.sh",
        folder.path("repo/2031/final/t/gen/generator.sh"),
    )
    .unwrap();
    folder
}

#[test]
fn a_task_is_found_deep_in_the_folder_that_is_named() {
    let folder = archive();
    for line in ["run -C repo", "run -C repo -p t"] {
        folder.judge(line).exits(0).prints("AC 100/100");
    }
    folder.write("repo/2032/t/task.yaml", "infile: ''");
    folder
        .judge("run -C repo -p final/t")
        .exits(0)
        .prints("AC 100/100");
    folder
        .judge("run -C repo -p t")
        .exits(2)
        .complains("fits both");
}

#[test]
fn a_generator_imports_a_helper_that_is_linked_from_the_named_folder() {
    needs!("python3");
    let folder = archive();
    folder.write("repo/bounds.py", "N = 5").write(
        "repo/2031/final/t/gen/generator.py",
        "import bounds\nprint(bounds.N)",
    );
    folder
        .paste("cd repo/2031/final/t/gen && rm generator.sh && ln -s ../../../../bounds.py")
        .exits(0);
    folder
        .judge("run -C repo -p t")
        .exits(0)
        .prints("AC 100/100");
}

#[test]
fn a_file_of_a_declared_submission_may_be_a_link_to_another_submission() {
    let folder = crate::kattis::package("");
    folder
        .paste("cd submissions/accepted && mkdir b && ln -s ../a.sh b/b.sh")
        .exits(0);
    assert_eq!(folder.json("run").exits(0).verdicts(), ["AC", "AC"]);
}

#[test]
fn a_link_may_lead_anywhere_in_the_repository_that_tracks_the_package() {
    needs!("git");
    let (folder, line) = (archive(), "run -C repo/2031/final/t");
    folder
        .paste("cd repo && git init -q && git add print.sh")
        .exits(0);
    // So far it is as a stranger's package that was unpacked in the user's repository.
    folder
        .judge(line)
        .exits(2)
        .complains("leads outside the package");
    folder.paste("cd repo && git add .").exits(0);
    folder.judge(line).exits(0);
    for target in ["../../../../.git/config", "../../../../../private.sh"] {
        folder.write("private.sh", "echo 5");
        folder
            .paste(&format!(
                "ln -sf {target} repo/2031/final/t/gen/generator.sh"
            ))
            .exits(0);
        folder
            .judge(line)
            .exits(2)
            .complains("leads outside the package");
    }
}
