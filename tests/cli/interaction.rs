//! Interactive and multi-pass problems.

use crate::support::Folder;

/// Asks for the double of the input's number, in the Kattis protocol.
pub const KATTIS_INTERACTOR: &str = r#"n=$(cat "$1")
echo "$n"
read -r reply
[ "$reply" = $((2 * n)) ] && exit 42
echo "got '$reply'" >"$3/judgemessage.txt"
exit 43
"#;
pub const DOUBLER: &str = "read -r n\necho $((2 * n))\n";

fn interactive(interactor: &str, solution: &str) -> Folder {
    let manifest = "[problems.p]
        time-limit = '300ms'
        cases = 'cases'
        interactor = 'interactor.sh'
        interactor-protocol = 'kattis'";
    Folder::with(&[
        ("judge.toml", manifest),
        ("cases/1.in", "21\n"),
        ("interactor.sh", interactor),
        ("a.sh", solution),
    ])
}

#[track_caller]
fn assert_verdict(interactor: &str, solution: &str, verdict: &str) {
    let ran = interactive(interactor, solution).json("run a.sh");
    assert_eq!(ran.verdicts(), [verdict], "{solution}\n{ran}");
}

#[test]
fn each_way_of_ending_has_its_verdict() {
    for (solution, verdict) in [
        (DOUBLER, "AC"),
        ("exit 0", "WA"),
        ("exit 1", "RE"),
        ("read -r n; echo 42; exit 1", "RE"),
        ("read -r n; printf 4; exit 1", "RE"),
        ("echo 0; while :; do :; done", "WA"),
        ("read -r n; echo 42; while :; do :; done", "TLE"),
        ("read -r n; read -r more", "TLE"),
    ] {
        assert_verdict(KATTIS_INTERACTOR, solution, verdict);
    }
}

#[test]
fn a_wrong_answer_before_a_crash_is_always_wa() {
    let folder = interactive(KATTIS_INTERACTOR, "echo 0\nkill -SEGV $$\n");
    for number in 2..=200 {
        folder.write(&format!("cases/{number}.in"), format!("{number}\n"));
    }
    let submission = &folder.json("run a.sh --all --fresh").submissions()[0];
    let cases = submission["cases"].as_array().unwrap();
    assert_eq!(cases.iter().filter(|it| it["verdict"] == "WA").count(), 200);
}

#[test]
fn a_dialogue_without_end_is_the_solutions_fault() {
    let interactor = "while read -r query; do sleep 0.02; echo no; done";
    assert_verdict(
        interactor,
        "while :; do echo is it; read -r reply; done",
        "TLE",
    );
}

#[test]
fn a_flood_of_queries_to_a_dawdling_interactor_is_cut_short() {
    let folder = interactive("", "yes ask");
    let interactor = r#"#include <stdio.h>
        #include <unistd.h>
        int main() { char query[9]; while (fgets(query, 9, stdin)) { usleep(100); puts("0"); fflush(stdout); } }"#;
    folder.write("slow.c", interactor);
    let ran = folder.json("run a.sh --fresh --interactor slow.c --interactor-protocol kattis");
    let case = ran.deciding_case("TLE");
    assert_eq!(case["message"], "the dialogue went on for too long");
    // Left to run until both pipes are full, it would be megabytes.
    let said = case["evidence"]["transcript"]["bytes"].as_u64().unwrap();
    assert!(said < 4 << 20, "{said}");
}

#[test]
fn shrinking_keeps_to_inputs_that_the_reference_passes() {
    // The interactor cannot be satisfied on 0, which the description allows by mistake.
    let interactor = format!("[ \"$(cat \"$1\")\" = 0 ] && exit 43\n{KATTIS_INTERACTOR}");
    let folder = interactive(&interactor, "read -r n; echo 1");
    folder
        .write("right.sh", DOUBLER)
        .write("a.spec", "n\nwhere\n  0 <= n <= 50\n");
    let line = "shrink a.sh cases/1.in --reference right.sh --spec a.spec --cases cases";
    let document = folder.json(line).exits(1).document();
    assert_eq!(document["counterexample"]["input"], "1\n");
}

#[test]
fn a_slow_rejection_still_comes_before_the_crash() {
    assert_verdict("read -r reply; sleep 0.2; exit 43", "echo 0; exit 1", "WA");
}

#[test]
fn an_interactor_is_at_fault_unless_the_solution_left_it_nothing_to_read() {
    let fragile = "read -r reply || exit 1; exit 5";
    assert_verdict(fragile, "exit 0", "WA");
    assert_verdict(fragile, "echo 1; exit 1", "error");
    assert_verdict("exit 5", "exit 0", "error");
}

#[test]
fn neither_side_blocks_on_a_flood_or_misses_the_end_of_its_input() {
    let counter = "head -c 500000 /dev/zero; exec >&-; [ $(wc -c) = 500000 ] && exit 42; exit 43";
    let folder = interactive(counter, "cat");
    folder.judge("run a.sh --time-limit 5s --fresh").exits(0);
}

#[test]
fn a_failure_shows_the_dialogue() {
    let folder = interactive(KATTIS_INTERACTOR, "read -r n; echo 7");
    let ran = folder.judge("run a.sh").exits(1);
    ran.prints("got '7'").prints("< 21").prints("> 7");
}

#[test]
fn a_changed_interactor_is_not_answered_from_the_cache() {
    let folder = interactive(KATTIS_INTERACTOR, DOUBLER);
    folder.judge("run a.sh").exits(0);
    folder.write("interactor.sh", "exit 43");
    folder.judge("run a.sh").exits(1);
}

fn relayed(solution: &str) -> Folder {
    Folder::with(&[
        ("cases/1.in", "5\n"),
        (
            "relay.sh",
            r#"cat "$1"; read -r reply; echo "$reply" >"$2""#,
        ),
        ("right.sh", DOUBLER),
        ("a.sh", solution),
    ])
}

#[test]
fn what_a_testlib_interactor_leaves_goes_to_the_checker() {
    let line = "run a.sh right.sh --interactor relay.sh --checker tokens --reference right.sh";
    assert_eq!(relayed("echo 11").json(line).verdicts(), ["WA", "AC"]);
}

#[test]
fn what_a_testlib_interactor_leaves_is_the_second_runs_input() {
    let folder = relayed("echo 10");
    folder.write("cases/1.ans", "20\n");
    for interactive_passes in [1, 2] {
        let ran = folder.json(&format!(
            "run a.sh right.sh --interactor relay.sh --checker tokens --passes 2 \
             --interactive-passes {interactive_passes}"
        ));
        assert_eq!(ran.verdicts(), ["WA", "AC"], "{ran}");
    }
}

#[test]
fn a_validator_asks_for_passes_and_keeps_its_feedback() {
    let validator = r#"read -r reply
        if [ -f "$3/first" ]; then
            [ "$reply" = "$(cat "$2")" ] && exit 42
            exit 43
        fi
        : >"$3/first"
        echo "$reply" >"$3/nextpass.in"
        exit 42"#;
    let folder = relayed("echo 10");
    folder
        .write("cases/1.ans", "20\n")
        .write("check.sh", validator);
    let line = "run a.sh right.sh --checker check.sh --checker-protocol kattis --passes 2";
    let ran = folder.json(line).prints("pass 2");
    assert_eq!(ran.verdicts(), ["WA", "AC"]);

    folder.write("check.sh", r#"echo 1 >"$3/nextpass.in"; exit 42"#);
    folder.judge(line).exits(2).complains("more than 2 passes");
}
