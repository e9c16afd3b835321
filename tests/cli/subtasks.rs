//! Groups with constraints, `skip-answer` and `complete`.

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

const SPEC: &str = "n\nwhere\n  1 <= n <= 1000\n";
const GROUPS: &str = "groups = [{ name = 'small', where = 'n <= 10', points = 30 },\
                      { name = 'all', where = 'n <= 1000', points = 70 }]";

/// "Print n", with the cases 5 and 500. `small.sh` is right up to 10.
pub fn echo_problem(settings: &str) -> Folder {
    let manifest = format!(
        "[problems.p]\nspec = 'p.spec'\nreference = 'right.sh'\ncases = 'cases'\n{settings}\n"
    );
    Folder::with(&[
        ("judge.toml", &manifest),
        ("p.spec", SPEC),
        ("right.sh", "read n; echo $n"),
        ("small.sh", "read n; echo $((n > 10 ? 0 : n))"),
        ("cases/five.in", "5\n"),
        ("cases/many.in", "500\n"),
    ])
}

fn score(ran: &Ran) -> f64 {
    ran.submissions()[0]["score"].as_f64().unwrap()
}

/// The numbers of each input that `gen` wrote for `rule`.
fn generated(folder: &Folder, rule: &str, count: usize) -> Vec<Vec<i64>> {
    let read = |number| folder.read(&format!("cases/generated/{rule}-{number}.in"));
    let numbers = |text: String| {
        text.split_whitespace()
            .map(|it| it.parse().unwrap())
            .collect()
    };
    (1..=count).map(read).map(numbers).collect()
}

#[test]
fn where_alone_takes_every_case_that_meets_it() {
    let expected =
        "submissions = { 'small.sh' = { score = 30, groups = { small = 'AC', all = 'WA' } } }";
    let folder = echo_problem(&format!("{GROUPS}\n{expected}"));
    assert_eq!(score(&folder.json("run").exits(0)), 30.0);
    let inputs = folder.json("validate").exits(0).document()["problems"][0]["inputs"].take();
    assert_eq!(inputs[0]["groups"], json!(["small", "all"]));
    assert_eq!(inputs[1]["groups"], json!(["all"]));
    folder.judge("validate").prints("group small: 1 input");

    folder.write("cases/found/seven.in", "7\n");
    folder.write("small.sh", "read n; echo $((n > 6 ? 0 : n))");
    assert_eq!(score(&folder.json("run").exits(1)), 0.0);
}

#[test]
fn shards_agree_on_the_members() {
    let folder = echo_problem(GROUPS);
    folder.judge("run small.sh --shard 1/2 --json 1.json");
    folder.judge("run small.sh --shard 2/2 --json 2.json");
    assert_eq!(score(&folder.json("merge 1.json 2.json")), 30.0);
}

#[test]
fn listed_cases_must_meet_the_constraints() {
    let folder = echo_problem("groups = [{ name = 'small', where = 'n <= 10', cases = '*' }]");
    for (line, status) in [
        ("validate", 1),
        ("validate cases/many.in", 1),
        ("run right.sh", 2),
        ("gen", 2),
    ] {
        let ran = folder.judge(line).exits(status);
        let said = ran.stdout + &ran.stderr;
        for part in ["many.in:1", "group `small`", "n <= 10"] {
            assert!(said.contains(part), "{line}: {said}");
        }
    }
    folder.write("outside.in", "500\n");
    folder.judge("validate outside.in").exits(0);
}

#[test]
fn mistakes_in_groups_are_named() {
    for (settings, complaint) in [
        (
            "groups = [{ name = 'a', where = 'n = 77', points = 1 }]",
            "group `a` has no cases",
        ),
        (
            "groups = [{ name = 'a', where = 'm <= 5' }]",
            "judge.toml:5",
        ),
        (
            "generate = [{ name = 'r', group = 'tiny' }]",
            "group `tiny`",
        ),
        (
            "generate = [{ name = 'r', where = 'n > 50', group = 'a' }]\ngroups = [{ name = 'a', where = 'n < 9' }]",
            "rule `r` in group `a`",
        ),
    ] {
        echo_problem(settings)
            .judge("run right.sh")
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn a_groups_rules_draw_within_its_constraints() {
    let rules = "generate = [{ name = 'small', count = 4 }, { name = 'edge', group = 'small', size = 'max' },\
                 { name = 'odd', group = 'small', where = 'n > 8', count = 3 }]";
    let folder = echo_problem(&format!("{GROUPS}\n{rules}"));
    folder.judge("gen").exits(0);
    for (rule, count, least) in [("small", 4, 1), ("edge", 1, 1), ("odd", 3, 9)] {
        let inputs = generated(&folder, rule, count);
        assert!(
            inputs.iter().all(|it| (least..=10).contains(&it[0])),
            "{inputs:?}"
        );
    }
}

#[test]
fn a_case_is_validated_for_each_of_its_groups() {
    for second in ["cases = '*'", "where = 'n > 0'"] {
        let folder = echo_problem(&format!(
            "validators = ['v.sh']\ngroups = [{{ name = 'a', cases = '*', validator-args = ['1000'] }},\
             {{ name = 'b', {second}, validator-args = ['10'] }}]"
        ));
        folder.write("v.sh", "read n; [ $n -le $1 ]");
        let ran = folder.judge("validate").exits(1).prints("1 invalid");
        ran.prints("many.in: group `b`");
        folder.judge("run right.sh").exits(2).complains("group `b`");
    }
}

#[test]
fn a_saved_case_that_costs_nothing_says_so() {
    let save = "shrink odd.sh big.in --save --runs 0";
    let with = |groups: &str| {
        let folder = echo_problem(groups);
        folder.write("odd.sh", "read n; echo $((n == 77 ? 0 : n))");
        folder.write("big.in", "77\n");
        folder
    };
    let folder = with("groups = [{ name = 'a', where = 'n <= 10', points = 1 }]");
    folder.judge(save).exits(1).complains("it costs none");

    for groups in [
        GROUPS,
        "groups = [{ name = 'a', cases = ['five', 'found'], points = 30 }]",
    ] {
        let folder = with(groups);
        let before = score(&folder.json("run odd.sh"));
        assert!(!folder.judge(save).exits(1).stderr.contains("costs"));
        assert!(score(&folder.json("run odd.sh")) < before);
    }

    let folder = with("groups = [{ name = 'a', where = 'n <= 10', cases = ['five', 'found'] }]");
    folder.judge(save).exits(2).complains("cannot go in found/");
    folder.judge("validate").exits(0);
}

#[test]
fn the_audit_looks_at_each_group() {
    let groups = "groups = [{ name = 'small', where = 'n <= 10', cases = 'five', points = 30 },\
                  { name = 'medium', where = 'n <= 100', points = 30 }, { name = 'all', cases = '*', points = 40 }]";
    let wrong = "submissions = { 'small.sh' = { groups = { medium = 'WA' } }, 'seven.sh' = 'WA' }";
    let folder = echo_problem(&format!("{groups}\n{wrong}"));
    folder
        .write("seven.sh", "read n; echo $((n == 7 ? 0 : n))")
        .write("cases/seven.in", "7\n");
    let audit = folder.json("audit --only inputs,submissions").document();
    let findings = audit["problems"][0]["findings"].as_array().unwrap().iter();
    let ids = findings.map(|it| it["id"].as_str().unwrap());
    let mut ids = Vec::from_iter(ids.filter(|id| id.contains('@')));
    ids.sort_unstable();
    let expected = [
        "bound:n=100@medium",
        "bound:n=10@small",
        "uncaught:seven.sh@small",
        "uncaught:small.sh@medium",
    ];
    assert_eq!(ids, expected);
}

#[test]
fn exports_carry_each_groups_constraints() {
    let folder = echo_problem(&format!("{GROUPS}\nvalidators = ['v.sh']"));
    folder.write("v.sh", "[ $# = 0 ]");
    for (format, small_case) in [
        ("plain", "test/1-five.in"),
        ("kattis", "data/secret/01-small/1-five.in"),
    ] {
        folder.export_for_a_quick_build(format);
        folder.judge("validate -C out").exits(0);
        assert_eq!(score(&folder.json("run small.sh -C out")), 30.0);
        folder.write(&format!("out/{small_case}"), "11\n");
        folder.judge("validate -C out").exits(1).prints("n <= 10");
        std::fs::remove_dir_all(folder.path("out")).unwrap();
    }
}

/// "Print n / 3", where n is promised to be a multiple of 3.
fn thirds(rule: &str) -> Folder {
    let folder = echo_problem(&format!(
        "skip-answer = '-1'\ngenerate = [{{ name = 'r', {rule} }}]"
    ));
    folder.write("right.sh", "read n; echo $((n % 3 ? -1 : n / 3))");
    folder
        .write("cases/five.in", "3\n")
        .write("cases/many.in", "300\n");
    folder.write("gen.sh", "echo $((${1#--seed=} % 900 + 1))");
    folder
}

#[test]
fn inputs_with_the_skipped_answer_are_made_again() {
    for rule in [
        "count = 5",
        "count = 5, program = 'gen.sh', args = '--seed={seed}'",
    ] {
        let folder = thirds(rule);
        folder.judge("gen").exits(0);
        let inputs = generated(&folder, "r", 5);
        assert!(inputs.iter().all(|it| it[0] % 3 == 0), "{inputs:?}");
        folder.judge("gen --check -j1").exits(0);
        folder.judge("run right.sh --strict").exits(0);
    }
}

#[test]
fn a_rule_with_no_size_goes_on_with_smaller_inputs_where_large_ones_are_refused() {
    let with_rule = |rule: &str| {
        let settings = format!(
            "[problems.p]\nspec = 'a.spec'\nreference = 'right.sh'\nvalidators = ['short.sh']\n\
             generate = [{{ name = 'r', {rule} }}]"
        );
        Folder::with(&[
            ("judge.toml", &settings),
            ("a.spec", "n\na[n]\nwhere\n  1 <= n <= 500\n  1 <= a <= 9\n"),
            ("right.sh", "read n; echo $n"),
            ("short.sh", "read n; [ $n -le 100 ]"),
        ])
    };
    let folder = with_rule("count = 2");
    folder
        .judge("gen")
        .exits(0)
        .complains("some cases of a rule are small");
    folder.judge("gen --check --fresh -j1").exits(0);
    with_rule("size = 'max'")
        .judge("gen")
        .exits(2)
        .complains("200 tries");
}

#[test]
fn a_case_with_the_skipped_answer_is_invalid() {
    let folder = thirds("count = 1");
    folder.write("cases/four.in", "4\n");
    folder
        .judge("validate")
        .exits(1)
        .prints("four.in: its answer is `-1`");
    folder
        .judge("run right.sh")
        .exits(2)
        .complains("`skip-answer`");
    folder.judge("validate --skip-answer '-1 0'").exits(0);

    let ran = thirds("where = 'n = 4'").judge("gen").exits(2);
    ran.complains("all 200 tries were refused: 200 by `skip-answer`");
    let ran = thirds("program = 'gen.sh', args = '3'")
        .judge("gen")
        .exits(2);
    ran.complains("refused by `skip-answer`")
        .complains("{seed}");
}

#[test]
fn complete_fills_in_drawn_inputs_and_must_leave_the_others_alone() {
    let folder = echo_problem(
        "complete = 'square.sh'\ngenerate = [{ name = 'r', count = 4, where = 'b < 900' }]",
    );
    folder.write("p.spec", "a b\nwhere\n  1 <= a <= 40\n  1 <= b <= 1600\n");
    folder.write(
        "square.sh",
        "read a b; [ $((a % 2)) = 1 ] && echo $a $((a * a))",
    );
    folder
        .write("cases/five.in", "5 25\n")
        .write("cases/many.in", "7 49\n");
    folder.judge("gen").exits(0);
    for input in generated(&folder, "r", 4) {
        assert!(
            input[0] % 2 == 1 && input[0] < 30 && input[1] == input[0].pow(2),
            "{input:?}"
        );
    }
    folder.write("cases/five.in", "5 26\n");
    let inputs: Value = folder.json("validate").exits(1).document()["problems"][0]["inputs"].take();
    assert_eq!(inputs[0]["message"], "the `complete` program changes it");
}

#[test]
fn a_rules_cases_do_not_depend_on_which_toolchains_are_installed() {
    let folder = echo_problem("validators = ['even.v']\ngenerate = [{ name = 'r', count = 6 }]");
    folder
        .write("even.v", "read n; [ $((n % 2)) = 0 ]")
        .write("cases/five.in", "4\n");
    let manifest = folder.read("judge.toml");
    let run_with = |tool: &str| {
        let language = format!("[languages.v]\nextensions = ['v']\nrun = ['{tool}', '{{main}}']\n");
        folder.write("judge.toml", manifest.clone() + &language);
    };
    let suite = || folder.json("run right.sh").exits(0).document()["problems"][0]["suite"].take();
    run_with("no-such-tool");
    for line in ["gen", "run right.sh"] {
        folder
            .judge(line)
            .exits(2)
            .complains("the validator even.v decides");
    }
    run_with("bash");
    folder.judge("gen").exits(0);
    let with_validator = suite();
    run_with("no-such-tool");
    assert_eq!(suite(), with_validator);
    folder.judge("gen --check").exits(2);
}
