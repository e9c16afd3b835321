//! Seeds, shards, saving, exhaustive and slowest.

use super::*;
use crate::support::checkout;

#[test]
fn the_find_is_the_same_at_any_number_of_jobs_and_can_be_replayed_and_saved() {
    let folder = arrays(SMALL_ARRAY, WRONG_SUM, SUM);
    let search = |flags: &str| {
        folder
            .json(&format!("{STRESS} --seed 5 {COUNTED} {flags}"))
            .exits(1)
            .document()
    };
    let (alone, crowd) = (search("-j1"), search("-j8 --save --cases ."));
    assert_eq!(
        (&alone["kind"], &alone["runs"]),
        (&"stress".into(), &crowd["runs"])
    );
    for found in [&alone["counterexample"], &crowd["counterexample"]] {
        assert_eq!(
            (&found["input"], &found["index"]),
            (&"2\n1 51\n".into(), &alone["counterexample"]["index"])
        );
        assert_eq!([&found["truncated"], &found["flaky"]], [false, false]);
    }
    let replay = alone["counterexample"]["replay"].as_str().unwrap();
    folder.paste(replay).exits(1).prints("WA").prints("1 51");
    assert_eq!(
        folder.read(crowd["counterexample"]["saved"].as_str().unwrap()),
        "2\n1 51\n"
    );
    assert_eq!(
        folder.json("run a.c --cases found").exits(1).verdicts(),
        ["WA"]
    );
    folder.write("a.c", on_array(SUM));
    folder.paste(replay).exits(0).prints("passes this input");
}

#[test]
fn a_right_solution_has_no_counterexample() {
    let folder = arrays(SMALL_ARRAY, SUM, SUM);
    let document = folder
        .json(&format!("{STRESS} --runs 70"))
        .exits(0)
        .document();
    assert!(document["counterexample"].is_null());
    assert_eq!(
        [&document["runs"], &document["answers"]["compared"]],
        [70, 70]
    );
}

#[test]
fn shards_share_the_cases() {
    // Half of all small draws fail, so each shard finds one among the draws that open a search.
    let folder = arrays(SMALL_ARRAY, &format!("{SUM} r += n > 1 && r % 2;"), SUM);
    let index = |flags: &str| {
        found(
            folder.json(&format!("{STRESS} {COUNTED} --without shrinking {flags}")),
            "WA",
        )["index"]
            .as_u64()
            .unwrap()
    };
    let of_shards = [index("--shard 1/2"), index("--shard 2/2")];
    assert_eq!(of_shards.map(|index| index % 2), [0, 1]);
    assert_eq!(of_shards.into_iter().min(), Some(index("")));
    folder.judge(&format!("{STRESS} --shard 3/2")).exits(2);
}

fn on_fridge(solution: &str, flags: &str) -> Ran {
    let folder = Folder::new();
    let mut command = folder.command(&format!("stress --format json -p fridge {flags} -C"));
    Ran::of(
        command
            .arg(checkout())
            .arg(checkout().join("solutions/fridge").join(solution)),
    )
}

#[test]
fn exhaustive_proves_a_solution_right_on_every_input() {
    let folder = arrays(
        "n\na[n]\nwhere\n  1 <= n <= 3\n  1 <= a <= 5\n",
        WRONG_SUM,
        SUM,
    );
    let ran = folder.json(&format!("{STRESS} --exhaustive")).exits(0);
    assert_eq!(ran.document()["runs"], 5 + 25 + 125);
    assert_eq!(ran.document()["exhausted"], true);
}

#[test]
fn exhaustive_catches_the_lone_17_and_claims_nothing_when_cut_short() {
    assert_eq!(
        found(on_fridge("lone_17.cpp", "--exhaustive"), "WA")["output"],
        "17\n"
    );
    assert_eq!(
        on_fridge("parity.cpp", "--exhaustive --runs 50")
            .exits(0)
            .document()["exhausted"],
        false
    );
}

#[test]
fn slowest_reports_an_input_that_takes_far_longer_than_the_others() {
    let slow = "for (volatile int i = 0; n > 5 && i < 20000000; i++);";
    let folder = arrays(SMALL_ARRAY, slow, SUM);
    let ran = folder.json("stress a.c --spec a.spec --slowest --runs 20");
    let document = ran.exits(0).document();
    assert!(document["counterexample"].is_null());
    assert!(numbers(&document["slowest"])[0] > 5, "{document}");
}

#[test]
fn shrink_takes_a_file_as_people_save_it() {
    let folder = arrays(SMALL_ARRAY, WRONG_SUM, SUM);
    folder
        .write("big.in", "\u{feff}5\r\n70  8 93 4 60 \r\n\r\n")
        .write("invalid.in", "1\n100\n");
    let shrink = |input: &str| {
        folder.json(&format!(
            "shrink a.c {input} --reference right.c --spec a.spec"
        ))
    };
    assert_eq!(
        found(shrink("big.in").complains("stray space"), "WA")["input"],
        "2\n1 51\n"
    );
    assert_eq!(
        shrink("invalid.in").exits(2).document()["errors"][0]["line"],
        2
    );
}

#[test]
fn ctrl_c_prints_the_best_so_far() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::io::BufRead;
    use std::process::Stdio;

    // The reference's failure on the first, tiny candidate brings a warning, which shows that
    // shrinking has begun. The solution is slow, so that it is far from over.
    let folder = arrays(
        ARRAY,
        "for (volatile int i = 0; i < 50000000; i++); r = -1;",
        "if (n == 1) return 3;",
    );
    folder.write("big.in", format!("300\n{}\n", ["7"; 300].join(" ")));
    let mut command = folder.command("shrink a.c big.in --reference right.c --spec a.spec --budget 10m --time-limit 10s --format json");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut warnings = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    warnings
        .find(|line| line.as_ref().unwrap().contains("passed over"))
        .unwrap()
        .unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    let document: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &document["interrupted"]),
        (Some(1), &true.into())
    );
    assert_eq!(document["counterexample"]["shrinking"], "stopped");
}
