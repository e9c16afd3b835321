//! No case of `generators.yaml` or of a rule is lost, and none loses its settings.

use crate::support::Folder;

fn package(plan: &str) -> Folder {
    Folder::with(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nlimits: {time_limit: 2}",
        ),
        ("generators/generators.yaml", plan),
        ("generators/g.sh", "echo 1"),
        ("submissions/accepted/a.sh", "cat"),
    ])
}

fn secret(cases: &str) -> Folder {
    package(&format!("data:\n  secret:\n    data: {cases}\n"))
}

#[test]
fn an_entry_that_would_be_dropped_is_an_error() {
    for (cases, complaint) in [
        ("{a: {generator: g.sh}}", "did you mean `generate`?"),
        ("{a: {generate: g.sh, cuont: 4}}", "did you mean `count`?"),
        ("{a: {in: '1'}, a: {in: '2'}}", "the key `a` is repeated"),
        ("{group: {b: g.sh}}", "unknown key `b`"),
        (
            "{a: {generate: g.sh, count: 2}, a-1: g.sh}",
            "two cases named secret/a-1",
        ),
        ("[{a: g.sh, b: g.sh}]", "has just one key"),
        (
            "{a: g.sh, b: {include: [a], data: {a: {in: '2'}}}}",
            "two cases named secret/b/a",
        ),
    ] {
        secret(cases).judge("run").exits(2).complains(complaint);
    }
    let misspelt = package("data: {secrets: {data: {a: g.sh}}}");
    misspelt
        .judge("run")
        .exits(2)
        .complains("did you mean `secret`?");
    let lost = package("data: {sample: {data: {a: {copy: none}}}}");
    lost.judge("run")
        .exits(2)
        .complains("no input for the case");
}

#[test]
fn a_file_that_does_not_parse_fails_though_data_is_judged() {
    let folder = secret("[g.sh");
    folder
        .write("data/secret/a.in", "1\n")
        .write("data/secret/a.ans", "1\n");
    let ran = folder.judge("run").exits(2).prints("1 as expected");
    ran.complains("only the cases in data/ are used");
}

#[test]
fn settings_that_a_generator_writes_are_obeyed() {
    let folder = secret("{a: g.sh}");
    let writing = |yaml: &str| {
        let script =
            format!("echo 1 >testcase.in; echo 1.01 >testcase.ans; echo '{yaml}' >testcase.yaml");
        folder.write("generators/g.sh", script).judge("run")
    };
    writing("hint: none").exits(1);
    for _ in ["made", "stored"] {
        writing("output_validator_args: [float_tolerance, 0.1]").exits(0);
    }
    writing("output_validator_arg: []")
        .exits(2)
        .complains("unknown key");
}

#[test]
fn settings_that_data_lacks_come_from_the_file() {
    let folder = secret("{a: {in: '1', yaml: {output_validator_args: [float_tolerance, 0.1]}}}");
    folder
        .write("data/secret/a.in", "1\n")
        .write("data/secret/a.ans", "1.01\n");
    folder.judge("run").exits(0);
}

#[test]
fn a_case_is_answered_by_the_solution_that_it_names() {
    let folder = secret("{a: g.sh, b: {solution: /generators/nine.sh, data: {c: {in: '2'}}}}");
    folder.write("generators/nine.sh", "echo 9");
    let failed = folder.json("run").exits(1).deciding_case("WA");
    assert_eq!(failed["name"], "secret/b/c");
}

#[test]
fn a_rules_generator_reads_the_file_that_its_arguments_name() {
    let manifest = "[problems.p]\nreference = 'a.sh'
        generate = [{ name = 'w', program = 'g.sh', args = 'lists/words.txt' }]";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("a.sh", "cat"),
        ("g.sh", "cat $1"),
        ("lists/words.txt", "lamp\n"),
    ]);
    folder.judge("gen").exits(0);
    assert_eq!(folder.read("cases/p/generated/w-1.in"), "lamp\n");
}
