//! With no description and no generator, one is guessed.

use super::*;

const GUESSED: &str = "stress a.c --reference right.c --runs 100000";
const STATEMENT: &str = "Input\nThe first line contains an integer n (1 ≤ n ≤ 50).\n\n\
    The second line contains n integers a_1, a_2, ..., a_n (1 ≤ a_i ≤ 10^3).\nOutput\nThe sum.\n";
const EVEN_ONLY: &str = "for (int i = 0; i < n; i++) if (a[i] % 2) return 1;";

/// The samples are too small to show the fault.
fn with_samples(solution: &str) -> Folder {
    let folder = arrays(SMALL_ARRAY, solution, SUM);
    folder
        .write("tests/1.in", "3\n4 2 8\n")
        .write("tests/2.in", "4\n6 8 2 8\n");
    folder.write("statement.txt", STATEMENT);
    folder
}

#[test]
fn samples_and_a_statement_lead_to_a_counterexample_that_is_marked() {
    let folder = with_samples(WRONG_SUM);
    let document = folder.json(GUESSED).exits(1).document();
    assert_eq!(document["counterexample"]["input"], "2\n1 51\n");
    assert_eq!(document["guess"]["vouched"], false);
    folder
        .paste(document["guess"]["save"].as_str().unwrap())
        .exits(0);
    assert_eq!(folder.read("guess.spec"), document["guess"]["description"]);
    let ran = folder.judge(GUESSED).exits(1);
    ran.prints("read from the statement")
        .prints("1 <= a <= 10^3");
}

#[test]
fn a_validator_vouches_for_each_input() {
    let folder = with_samples(WRONG_SUM);
    folder.write("valid.c", on_array(EVEN_ONLY));
    let ran = folder.json(&format!(
        "{GUESSED} --validator valid.c --without shrinking"
    ));
    assert_eq!(ran.document()["guess"]["vouched"], true);
    let values = numbers(&found(ran, "WA"));
    assert!(values[1..].iter().all(|it| it % 2 == 0), "{values:?}");
}

#[test]
fn finding_nothing_is_a_success_if_the_statement_or_a_validator_settles_what_is_legal() {
    let folder = with_samples(SUM);
    let line = "stress a.c --reference right.c --runs 20";
    folder.judge(line).exits(0).prints("✓");
    let promise = "It is guaranteed that an answer exists.\nOutput";
    folder.write("statement.txt", STATEMENT.replace("Output", promise));
    let ran = folder.judge(line).exits(2);
    assert!(!ran.stdout.contains('✓'), "{ran}");
    ran.complains("1 sentence could not be read");
    folder.write("valid.c", on_array(""));
    folder
        .judge(&format!("{line} --validator valid.c"))
        .exits(0);
}

#[test]
fn a_failing_input_alone_is_enough_to_shrink_it() {
    let folder = arrays("", WRONG_SUM, SUM);
    folder.write("big.txt", "6\n70 8 93 4 60 11\n");
    let ran = folder.json("shrink a.c big.txt --reference right.c");
    assert_eq!(ran.document()["guess"]["vouched"], false);
    assert_eq!(found(ran, "WA")["input"], "2\n1 51\n");
}

#[test]
fn a_crash_of_the_reference_on_a_guessed_input_does_not_end_the_search() {
    let folder = with_samples(WRONG_SUM);
    folder.write("right.c", on_array(&format!("if (n == 1) abort();\n{SUM}")));
    let ran = folder.json(GUESSED).complains("an input was passed over");
    assert_eq!(found(ran, "WA")["input"], "2\n1 51\n");
    folder.write("a.c", on_array(SUM));
    folder.write("valid.c", on_array(""));
    let ran = folder.judge("stress a.c --reference right.c --runs 300 --validator valid.c");
    ran.exits(2).complains("the reference right.c");
}

#[test]
fn shards_that_guess_differently_are_not_merged() {
    let folder = with_samples(SUM);
    folder.write("valid.c", on_array(""));
    let shard = |number: u32| {
        let search = "stress a.c --reference right.c --validator valid.c --runs 40";
        folder.judge(&format!("{search} --shard {number}/2 --json {number}.json"))
    };
    shard(1);
    shard(2);
    let merged = folder.json("merge 1.json 2.json").document();
    assert_eq!(merged["runs"], 40);
    folder.write("statement.txt", STATEMENT.replace("50", "60"));
    shard(2);
    let ran = folder.judge("merge 1.json 2.json");
    ran.exits(2).complains("different description");
}

#[test]
fn what_only_the_samples_suggest_is_broken_on_purpose() {
    let folder = Folder::with(&[
        ("tests/1.in", "7\n2 5 5 9 14 30 31\n"),
        ("tests/2.in", "5\n1 8 9 20 22\n"),
        ("right.py", "input()\nprint(max(map(int, input().split())))"),
        ("a.py", "input()\nprint(input().split()[-1])"),
    ]);
    let ran = folder.json("stress a.py --reference right.py --runs 200");
    let document = ran.exits(1).document();
    assert_eq!(document["guess"]["broken"], serde_json::json!(["sorted a"]));
}

#[test]
fn the_reference_tells_which_of_two_layouts_is_right() {
    let reads_m =
        "n, m = map(int, input().split())\na = input().split()\nassert len(a) == m\nprint(n)";
    let folder = Folder::with(&[
        ("tests/1.in", "2 2\n70 50\n"),
        ("a.py", reads_m),
        ("b.py", reads_m),
    ]);
    let document = folder
        .json("stress a.py --reference b.py --runs 20")
        .document();
    let description = document["guess"]["description"].as_str().unwrap();
    assert!(description.contains("\na[m]"), "{description}");
}
