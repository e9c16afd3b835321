//! `judge init`, and the help that a newcomer reads.

use crate::support::{Folder, needs};

fn assert_scaffold_is_judged(language: &str) {
    let folder = Folder::new();
    folder.judge(&format!("init new -l {language}")).exits(0);
    let ran = folder.json("run -C new --strict").exits(0);
    assert_eq!(ran.verdicts(), ["AC", "WA"], "{language}");
}

#[test]
fn the_scaffold_is_judged_as_it_expects() {
    for language in ["cpp", "c", "rust", "python"] {
        assert_scaffold_is_judged(language);
    }
}

#[test]
fn the_scaffolds_in_java_and_javascript_are_too() {
    needs!("javac", "node");
    assert_scaffold_is_judged("java");
    assert_scaffold_is_judged("js");
}

#[test]
fn each_kind_of_scaffold_is_judged_as_it_expects() {
    for (flags, score) in [
        ("--checker new -l cpp", None),
        ("new --checker --subtasks -l python", Some(30.0)),
        ("new --interactive -l cpp", None),
        ("new --interactive --subtasks -l python", Some(30.0)),
        ("new --subtasks -l c", Some(30.0)),
    ] {
        let folder = Folder::new();
        folder.judge(&format!("init {flags}")).exits(0);
        let ran = folder.json("run -C new --strict").exits(0);
        assert_eq!(ran.verdicts(), ["AC", "WA"], "{flags}");
        assert_eq!(ran.submissions()[1]["score"].as_f64(), score, "{flags}");
        assert_eq!(ran.stderr, "", "{flags}");
    }
}

#[test]
fn stress_shrinks_the_wrong_solution_of_the_scaffold_with_a_checker() {
    let folder = Folder::new();
    folder.judge("init --checker -l python").exits(0);
    let found = folder.json("stress solutions/wrong.py").exits(1).document();
    assert_eq!(found["counterexample"]["input"], "2\n-2 -1\n");
}

#[test]
fn nothing_is_overwritten_or_half_written() {
    let folder = Folder::with(&[("input.spec", "mine")]);
    folder
        .judge("init")
        .exits(2)
        .complains("input.spec exists already");
    assert_eq!(folder.read("input.spec"), "mine");
    assert_eq!(std::fs::read_dir(folder.root()).unwrap().count(), 1);
    folder
        .judge("init new -l cobol")
        .exits(2)
        .complains("use one of cpp");
}

#[test]
fn each_commands_help_has_an_example() {
    let folder = Folder::new();
    let help = folder.judge("--help").exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "));
    let commands = Vec::from_iter(listed.filter_map(|line| line.split_whitespace().next()));
    assert!(commands.contains(&"run"), "{help}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        let help = folder.judge(&format!("{command} --help")).exits(0).stdout;
        let examples = help.split_once("\nExample").map_or("", |(_, rest)| rest);
        assert!(examples.contains(&format!("judge {command}")), "{help}");
    }
}

#[test]
fn help_puts_the_common_flags_first() {
    let help = Folder::new().judge("stress --help").exits(0).stdout;
    let headings = [
        "Options",
        "Common",
        "Problem",
        "Limits",
        "Reports",
        "This machine",
    ];
    let places = headings.map(|heading| help.find(&format!("\n{heading}:\n")));
    assert!(places[0].is_some() && places.is_sorted(), "{help}");
}

#[test]
fn verbose_logs_go_to_stderr_and_only_on_request() {
    let folder = Folder::new();
    folder.judge("init -l python").exits(0);
    assert_eq!(folder.judge("run").exits(0).stderr, "");
    let run = folder
        .json("run -v")
        .exits(0)
        .complains("solutions/right.py");
    assert_eq!(run.document()["kind"], "run");
    let search = folder.judge("stress solutions/right.py --runs 50 -v");
    search.exits(0).complains("source");
}

#[test]
fn help_lists_only_the_flags_that_matter_but_all_are_accepted() {
    let folder = Folder::new();
    let flags = |line: &str| {
        let help = folder.judge(line).exits(0).stdout;
        let list = help.split("\nExample").next().unwrap_or_default();
        let rows = list.lines().filter(|row| row.trim().starts_with('-'));
        let long = |row: &str| {
            Some(
                row.split_whitespace()
                    .find(|it| it.starts_with("--"))?
                    .to_owned(),
            )
        };
        Vec::from_iter(rows.filter_map(long))
    };
    assert_eq!(flags("completions --help"), ["--help"]);
    assert_eq!(
        flags("help doctor"),
        ["--help", "--directory", "--format", "--sandbox"]
    );
    assert!(flags("validate -h").contains(&"--validator".into()));
    assert!(flags("run --help").len() > 30);
    folder
        .judge("completions bash -j 2 --time-limit 2s --strict")
        .exits(0);
    folder.judge("--version").exits(0).prints("judge 0.");
}

#[test]
fn bash_completes_a_flag() {
    let script = r#"source <(judge completions bash)
        COMP_WORDS=(judge run --base) COMP_CWORD=2
        _judge judge --base run && echo "${COMPREPLY[@]}""#;
    assert_eq!(Folder::new().paste(script).exits(0).stdout, "--baseline\n");
}

#[test]
fn stress_shrinks_the_scaffolds_wrong_solution() {
    let folder = Folder::new();
    let next = folder.json("init").exits(0).document()["next"].take();
    let stress = format!("{} --format json", next[1].as_str().unwrap());
    let found = folder.paste(&stress).exits(1).document();
    assert_eq!(found["counterexample"]["input"], "1\n-1\n");
}

#[test]
fn chosen_cases_need_not_hold_the_expected_failure() {
    let folder = Folder::new();
    folder.judge("init -l python").exits(0);
    let ran = folder.json("run --case sample").exits(0);
    assert!(ran.verdicts().iter().all(|it| it == "AC"), "{ran}");
    let ran = folder.json("run solutions/right.py --case random").exits(0);
    let name = ran.deciding_case("AC")["name"].take();
    assert!(name.as_str().unwrap().starts_with("random-"), "{name}");
}
