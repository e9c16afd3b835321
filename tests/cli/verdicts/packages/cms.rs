//! CMS's and task-maker's generators, validators and scores.

use crate::interaction::DOUBLER;
use crate::kattis::{SMALL_ONLY, scores};
use crate::support::Folder;

const SETTINGS: &str = "time_limit: 2\ninfile: ''\noutfile: ''\n";
const TWO_SUBTASKS: &str = "#ST: 25\n1\n#ST: 75\n2\n50\n";

fn task(plan: &str) -> Folder {
    Folder::with(&[
        ("task.yaml", SETTINGS),
        ("gen/GEN", plan),
        ("gen/generator.sh", "echo $1"),
        ("sol/small.sh", SMALL_ONLY),
        ("sol/solution.sh", DOUBLER),
    ])
}

#[test]
fn a_generator_reads_the_files_that_its_arguments_or_its_source_name() {
    let folder = task("statement/first.txt\n");
    folder
        .write(
            "gen/generator.sh",
            "echo $(($(cat $1) + $(cat gen/offset.txt)))",
        )
        .write("statement/first.txt", "3\n")
        .write("gen/offset.txt", "4\n")
        .write("a.sh", "echo 14");
    folder.judge("run a.sh").exits(0);
    folder.write("statement/first.txt", "5\n");
    folder.judge("run a.sh").exits(1);
}

#[test]
fn a_score_type_counts_only_with_its_parameters_and_the_number_of_inputs() {
    let folder = task(TWO_SUBTASKS);
    let stated =
        format!("{SETTINGS}score_type: GroupMin\nscore_type_parameters: [[70, 2], [30, 1]]\n");
    folder.write("task.yaml", &stated);
    let ran = folder.json("run").exits(0).complains("only together");
    assert_eq!(scores(&ran), [25.0, 100.0]);
    folder.write("task.yaml", format!("{stated}n_input: 3"));
    assert_eq!(scores(&folder.json("run").exits(0)), [70.0, 100.0]);
}

#[test]
fn the_validator_gets_the_input_as_a_file_and_each_of_its_subtasks() {
    let folder = task(TWO_SUBTASKS);
    folder.write(
        "gen/validator.sh",
        r#"[ "$2" = 2 ] || [ "$(cat "$1")" -lt 10 ]"#,
    );
    folder
        .judge("validate")
        .exits(0)
        .prints("3 inputs: all valid");
    folder.write("gen/GEN", "#ST: 25\n50\n#ST: 75\n2\n");
    folder.judge("validate").exits(1).prints("1 invalid");
    folder.judge("run").exits(2).complains("invalid input");
    folder.write(
        "gen/GEN",
        "#ST: 25\n#STDEP: b\n1\n#ST: 75\n#STNAME: b\n50\n",
    );
    folder.judge("validate").exits(1).prints("1 invalid");
}

#[test]
fn a_task_without_subtasks_is_validated_as_the_first() {
    let folder = task("1\n2\n");
    folder
        .write("gen/validator.sh", r#"[ "$2" = 1 ]"#)
        .write("mine/1.in", "3\n");
    folder.judge("validate").exits(0);
    folder.judge("run sol/small.sh --cases mine").exits(0);
}

#[test]
fn what_would_lose_a_case_or_a_check_is_an_error() {
    for (path, text, complaint) in [
        (
            "gen/GEN",
            "#ST: 50\n1\n#st: 50\n2\n",
            "GEN:3: unknown directive `st`",
        ),
        ("gen/GEN", "#ST: 50\n1\n#ST 50\n2\n", "`:` must follow `ST`"),
        ("gen/GEN", "#ST: 50\n1\n2 #ST: 50\n", "a line of its own"),
        (
            "gen/GEN",
            "#ST: 5\n#STNAME: a\n1\n#ST: 5\n#STNAME: a\n2\n",
            "two groups named `a`",
        ),
        (
            "task.yaml",
            "time_limit: 2\nn_input: 2\nscore_type: Sum\nscore_type_parameters: 50",
            "gen/ lists 3 cases",
        ),
        ("task.yaml", "time_limit: 2\ntimeout: 3", "are one setting"),
        ("task.yaml", "output_only: ture", "neither true nor false"),
        (
            "sol/a.sh",
            "# @check-accepted: subtask3",
            "matches no subtask",
        ),
    ] {
        task(TWO_SUBTASKS)
            .write(path, text)
            .judge("run")
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn an_input_beyond_the_count_is_left_out_unless_gen_lists_the_cases() {
    let folder = task("1\n");
    folder
        .write("input/input0.txt", "1\n")
        .write("input/input2.txt", "2\n");
    folder
        .judge("run")
        .exits(0)
        .complains("the input is left out");
    folder
        .write("gen/GEN", "")
        .judge("run")
        .exits(2)
        .complains("the input is left out");
}

#[test]
fn comments_in_any_encoding_are_only_comments() {
    let folder = task("# Note: ST 1 is small\n# ST 1\n#ST: 100 # all\n1\n");
    let source = [b"# caf\xe9\n# @check-wrong-answer: *\n", DOUBLER.as_bytes()].concat();
    folder.write("sol/latin.sh", source);
    folder.judge("run").exits(1).prints("sol/latin.sh: AC");
}
