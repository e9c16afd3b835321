//! CMS's and task-maker's score types, files and compiler flags.

use crate::interaction::DOUBLER;
use crate::kattis::{SMALL_ONLY, scores};
use crate::support::Folder;

const STREAMS: &str = "time_limit: 2\ninfile: ''\noutfile: ''\n";
pub const HALF_CREDIT: &str = r#"cmp -s "$2" "$3" && echo 1 || echo 0.5"#;

/// Doubles 1, 50 and 2. `sol/small.sh` fails the second.
fn task(file: &str, settings: &str) -> Folder {
    let folder = Folder::with(&[
        (file, settings),
        ("sol/small.sh", SMALL_ONLY),
        ("sol/solution.sh", DOUBLER),
    ]);
    for (index, n) in [1, 50, 2].iter().enumerate() {
        folder.write(&format!("input/input{index}.txt"), format!("{n}\n"));
    }
    folder
}

#[track_caller]
fn small_score(folder: &Folder) -> f64 {
    scores(&folder.json("run").exits(0))[0]
}

#[test]
fn a_subtask_is_a_count_a_pattern_or_a_list() {
    for (parameters, score) in [
        ("[[40, 1], [60, 2]]", 40.0),
        ("[[40, '000|002'], [50, '001'], [10, '002']]", 50.0),
        ("[[40, '00[01]'], [60, '.*2']]", 60.0),
        (
            "[{max_score: 7, testcases: ['000', '002']}, [3, ['001']]]",
            7.0,
        ),
    ] {
        let settings = format!(
            "{STREAMS}n_input: 3\nscore_type: GroupMin\nscore_type_parameters: {parameters}"
        );
        assert_eq!(
            small_score(&task("task.yaml", &settings)),
            score,
            "{parameters}"
        );
    }
    let settings =
        format!("{STREAMS}n_input: 3\nscore_type: GroupMin\nscore_type_parameters: [[1, '7']]");
    task("task.yaml", &settings)
        .judge("run")
        .exits(2)
        .complains("has no cases");
}

#[test]
fn task_makers_score_type_says_how_a_subtask_adds_up() {
    let score = |settings: &str, plan| {
        let folder = task("task.yaml.orig", &format!("time_limit: 2\n{settings}"));
        small_score(folder.write("gen/GEN", plan))
    };
    assert_eq!(score("", "#ST: 40\n1\n50\n#ST: 60\n2\n"), 60.0);
    assert_eq!(
        score("score_type: sum", "#ST: 40\n1\n50\n#ST: 60\n2\n"),
        80.0
    );
    assert_eq!(score("", "#ST: 90\n1\n50\n2\n"), 60.0);
    assert_eq!(score("score_precision: 1", "#ST: 100\n1\n50\n2\n"), 66.7);
}

#[test]
fn partial_credit_carries_over_to_a_dependent_subtask() {
    let folder = task("task.yaml.orig", "time_limit: 2");
    let plan = "#ST: 40\n#STNAME: a\n1\n50\n#ST: 60\n#STDEP: a\n2\n";
    folder
        .write("gen/GEN", plan)
        .write("check/checker.sh", HALF_CREDIT);
    assert_eq!(small_score(&folder), 50.0);
}

#[test]
fn a_task_toml_takes_its_cases_from_gen_toml() {
    let plan = "samples = { num = 1, pattern = 'sample$#' }
        N = 50
        group.tiny = { testcases = ['$#'], repeat = 2 }
        subtask.low = { score = 30, include = ['samples', 'tiny'] }
        subtask.high = { score = 70, include = ['*'], testcases = [{ args = ['$N'], generator = 'other' }] }";
    let folder = Folder::with(&[
        (
            "task.toml",
            "title = 'T'\ntime_limit = 1.5\nmemory_limit = 64",
        ),
        ("gen/gen.toml", plan),
        ("gen/generator.sh", "echo $1"),
        ("gen/other.sh", "echo $(($1 + 1))"),
        ("sample0", "7\n"),
        ("sol/small.sh", SMALL_ONLY),
        ("sol/solution.sh", DOUBLER),
    ]);
    let ran = folder.json("run").exits(0);
    assert_eq!(scores(&ran), [30.0, 100.0]);
    let problem = &ran.document()["problems"][0];
    assert_eq!(
        [&problem["case_count"], &problem["memory_limit_kib"]],
        [4, 64 << 10]
    );
    folder.write("gen/gen.toml", plan.replace("$N", "$M"));
    folder.judge("run").exits(2).complains("gen.toml:5");
}

#[test]
fn printing_does_not_stand_in_for_the_output_file() {
    let folder = task("task.yaml", "time_limit: 2");
    folder
        .write(
            "sol/solution.sh",
            "read -r n <input.txt; echo $((2 * n)) >output.txt",
        )
        .write("a.sh", "read -r n <input.txt; echo $((2 * n))");
    folder
        .judge("run a.sh")
        .exits(1)
        .prints("wrote no `output.txt`");
}

#[test]
fn solutions_are_built_as_cms_builds_them() {
    let folder = task("task.yaml", &format!("name: twice\n{STREAMS}"));
    let grader = |module: &str| {
        format!(
            "mod {module};\nfn main() {{ let text = std::io::read_to_string(std::io::stdin()).unwrap(); \
             println!(\"{{}}\", {module}::f(text.trim().parse().unwrap())); }}"
        )
    };
    let with_eval = "#include <stdio.h>\n#ifdef EVAL\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }\n#endif";
    folder
        .write("a.c", with_eval)
        .write("a.rs", "pub fn f(n: i32) -> i32 { 2 * n }");
    for module in ["source", "twice"] {
        folder.write("sol/grader.rs", grader(module));
        folder.judge("run a.c a.rs").exits(0);
    }
}
