//! Subtasks, `skip-answer` and `complete` in a search.

use super::*;

const NUMBER: &str = "n\nwhere\n  1 <= n <= 1000\n";
const GROUPS: &str = "[problems.p]\nspec = 'a.spec'\nreference = 'right.sh'\n\
                      generate = [{ name = 'small', where = '2 <= n <= 9' }, { name = 'big', where = 'n > 10' }]\n";

fn with_groups(groups: &str) -> Folder {
    Folder::with(&[
        ("judge.toml", &format!("{GROUPS}{groups}")),
        ("a.spec", NUMBER),
        ("right.sh", "read n; echo $n"),
        ("one.sh", "read n; echo $((n > 1 ? n : 0))"),
        ("large.sh", "read n; echo $((n % 999))"),
    ])
}

const BY_CONSTRAINTS: &str = "groups = [{ name = 'low', points = 30, where = 'n <= 10' }, { name = 'high', points = 70, where = 'n > 10' }]\n";

#[test]
fn a_search_stays_within_its_group() {
    let folder = with_groups(BY_CONSTRAINTS);
    folder
        .judge("stress large.sh --group low --runs 60")
        .exits(0);
    assert_eq!(
        found(
            folder.json("stress large.sh --group high --runs 100000"),
            "WA"
        )["input"],
        "999\n"
    );
    folder
        .judge("stress large.sh --group none")
        .exits(2)
        .complains("unknown group");
}

#[test]
fn hardening_makes_a_wrong_solution_lose_the_points_of_its_group() {
    let folder = with_groups(&format!(
        "{BY_CONSTRAINTS}submissions = {{ 'one.sh' = 'WA' }}"
    ));
    let score = || folder.json("run one.sh").submissions()[0]["score"].as_f64();
    assert_eq!(score(), Some(100.0));
    folder.judge("harden --runs 60").exits(0);
    assert_eq!(score(), Some(70.0));
}

#[test]
fn a_finding_stays_open_if_no_group_takes_the_case() {
    let groups = "groups = [{ name = 'small', points = 30 }, { name = 'big', points = 70 }]\nsubmissions = { 'one.sh' = 'WA' }";
    let ran = with_groups(groups).judge("harden --runs 60");
    ran.exits(1)
        .complains("no group takes new cases")
        .prints("one.sh is declared wrong");
}

#[test]
fn an_input_with_the_skipped_answer_is_no_counterexample() {
    let folder = Folder::with(&[
        (
            "judge.toml",
            "[problems.p]\nspec = 'a.spec'\nreference = 'right.sh'\nskip-answer = 'none'",
        ),
        ("a.spec", NUMBER),
        (
            "right.sh",
            "read n; ((n % 2)) && echo none || echo $((n / 2))",
        ),
        ("crash.sh", "read n; ((n % 2)) && exit 3; echo $((n / 2))"),
        ("wrong.sh", "read n; echo $((n / 2 % 8))"),
        ("odd.in", "17\n"),
    ]);
    folder.judge("stress crash.sh --runs 60").exits(0);
    assert_eq!(
        found(folder.json("stress wrong.sh --runs 100000"), "WA")["input"],
        "16\n"
    );
    folder
        .judge("shrink wrong.sh odd.in")
        .exits(2)
        .complains("skip-answer");
}

#[test]
fn drawn_and_shrunk_inputs_are_completed() {
    let folder = Folder::with(&[
        (
            "judge.toml",
            "[problems.p]\nspec = 'a.spec'\nreference = 'right.sh'\ncomplete = 'square.sh'",
        ),
        ("a.spec", "n s\nwhere\n  1 <= n <= 1000\n  1 <= s <= 10^6\n"),
        ("square.sh", "read n s; echo $n $((n * n))"),
        ("right.sh", "read n s; echo $n"),
        ("divides.sh", "read n s; echo $((s / n))"),
        ("wrong.sh", "read n s; echo $((n > 6 ? 0 : n))"),
    ]);
    folder.judge("stress divides.sh --runs 60").exits(0);
    assert_eq!(
        found(folder.json("stress wrong.sh --runs 100000"), "WA")["input"],
        "7 49\n"
    );
}

/// No long array is distinct by chance, and those that a family makes distinct are in order.
#[test]
fn a_constraint_that_only_the_validator_states_is_learnt() {
    let wrong = "for (int i = 1; i < n; i++) r += a[i] < a[i - 1] - 9;\nr = r > 60 && r < n - 60;";
    let folder = arrays(
        "n\na[n]\nwhere\n  1 <= n <= 200\n  1 <= a <= 300\n",
        wrong,
        "",
    );
    let distinct =
        "static char seen[301];\nfor (int i = 0; i < n; i++) if (seen[a[i]]++) return 1;";
    folder.write("valid.c", on_array(distinct));
    let ran = folder.json(&format!(
        "{STRESS} --validator valid.c --runs 2000 --blind --without shrinking"
    ));
    let values = numbers(&found(ran, "WA"));
    let different = std::collections::HashSet::<_>::from_iter(&values[1..]);
    assert_eq!(different.len() as i64, values[0]);
}
