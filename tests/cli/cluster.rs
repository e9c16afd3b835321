//! Shards, merging, and a real Slurm.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, checkout, needs};

/// Nine cases of "print n", with scores, and submissions that fail in different places.
fn problem() -> Folder {
    let manifest = "[problems.p]\ncases = 'cases'\nspec = 'p.spec'\nreference = 'right.sh'\n\
        [[problems.p.groups]]\nname = 'low'\npoints = 40\ncases = ['{1,2,3}']\n\
        [[problems.p.groups]]\nname = 'high'\npoints = 60\ncases = ['{4,5,6,7,8,9}']\n\
        [problems.p.submissions]\n'right.sh' = 'AC'\n'late.sh' = 'WA'\n'broken.c' = 'CE'\n";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("p.spec", "n\nwhere\n  1 <= n <= 1000\n"),
        ("right.sh", "cat\n"),
        (
            "late.sh",
            "read n; case $n in 5|77) echo 0;; 6) exit 1;; *) echo $n;; esac\n",
        ),
        ("broken.c", "?"),
    ]);
    for case in 1..=9 {
        folder.write(&format!("cases/{case}.in"), format!("{case}\n"));
    }
    folder
}

/// All of a run's report that must not depend on how the work was split.
fn essence(report: &Value) -> Value {
    let submission = |it: &Value| {
        let cases = it["cases"].as_array().unwrap().iter();
        let cases = Vec::from_iter(cases.map(|case| json!([case["name"], case["verdict"]])));
        json!([
            it["path"],
            it["status"],
            it["verdict"],
            it["as_expected"],
            it["score"],
            cases
        ])
    };
    let problem = &report["problems"][0];
    let submissions = Vec::from_iter(
        problem["submissions"]
            .as_array()
            .unwrap()
            .iter()
            .map(submission),
    );
    json!([
        problem["suite"],
        submissions,
        report["errors"].as_array().unwrap().len()
    ])
}

/// Writes 1.json and so on. Returns their names, last first.
fn run_shards(folder: &Folder, line: &str, count: usize) -> String {
    let names = (1..=count).rev().map(|index| {
        folder.judge(&format!(
            "{line} --shard {index}/{count} --json {index}.json"
        ));
        format!("{index}.json ")
    });
    names.collect()
}

#[test]
fn merged_shards_equal_one_run_even_far_from_the_problem() {
    let folder = problem();
    // The checker fails on a case that an unsharded run of `late.sh` never reaches.
    folder.write(
        "check.sh",
        "[ $(cat $1) = 8 ] && [ $(cat $2) = 0 ] && exit 3; cmp -s $2 $3\n",
    );
    folder.write("early.sh", "read n; echo $((n < 4 ? n : 0))\n");
    for line in [
        "run",
        "run --all",
        "run late.sh right.sh",
        "run early.sh --checker check.sh",
        "run early.sh --checker check.sh --all",
    ] {
        let whole = folder.json(line);
        for count in [1, 3, 10] {
            let names = run_shards(&folder, line, count);
            let merged = folder
                .json(&format!("merge {names} -C nowhere"))
                .exits(whole.status);
            assert_eq!(
                essence(&merged.document()),
                essence(&whole.document()),
                "{line}, {count}"
            );
        }
    }
}

#[test]
fn a_shard_has_an_even_share_and_fails_only_on_what_it_can_be_sure_of() {
    let folder = problem();
    for index in 1..=3 {
        let run = folder
            .json(&format!("run --all --shard {index}/3"))
            .exits(0);
        assert_eq!(run.submissions()[0]["cases"].as_array().unwrap().len(), 3);
    }
    let status = |index| {
        folder
            .judge(&format!("run late.sh --shard {index}/3"))
            .status
    };
    assert_eq!([1, 2, 3].map(status), [0, 1, 1]);
}

#[test]
fn merge_writes_every_format() {
    let folder = problem();
    let names = run_shards(&folder, "run late.sh", 2);
    folder
        .judge(&format!(
            "merge {names} --html r.html --junit r.xml --markdown r.md"
        ))
        .exits(1)
        .prints("WA on case 5");
    for file in ["r.html", "r.xml", "r.md"] {
        assert!(folder.read(file).contains("late.sh"), "{file}");
    }
}

#[test]
fn merge_refuses_shards_that_are_missing_repeated_or_of_other_work() {
    let folder = problem();
    run_shards(&folder, "run", 3);
    let refuses = |names: &str, words| {
        drop(
            folder
                .judge(&format!("merge {names}"))
                .exits(2)
                .complains(words),
        )
    };
    refuses("1.json 3.json", "missing: 2/3");
    refuses("1.json 2.json 3.json 2.json", "and so is 2.json");
    for flag in ["--time-limit 9s", "--checker exact"] {
        folder.judge(&format!("run --shard 3/3 --json other.json {flag}"));
        refuses("1.json 2.json other.json", "a different limit, checker");
    }
    refuses("1.json judge.toml", "not a JSON report");
    folder
        .write("cases/9.in", "99\n")
        .judge("run --shard 3/3 --json 3.json");
    refuses("1.json 2.json 3.json", "a different suite");
    folder.judge("run --shard 2/2 --json 2.json");
    refuses("1.json 2.json", "one of 3");
}

#[test]
fn merged_stress_shards_find_what_one_search_finds() {
    let folder = problem();
    let line = "stress late.sh --exhaustive";
    let whole = folder.json(line).exits(1).document();
    let names = run_shards(&folder, line, 3);
    let merged = folder.json(&format!("merge {names}")).exits(1).document();
    for field in ["input", "verdict", "index"] {
        assert_eq!(
            merged["counterexample"][field],
            whole["counterexample"][field]
        );
    }
    assert_eq!(merged["runs"], whole["runs"]);
    folder
        .write("p.spec", "n\nwhere\n  1 <= n <= 9\n")
        .judge(&format!("{line} --shard 1/3 --json 1.json"));
    folder
        .judge(&format!("merge {names}"))
        .exits(2)
        .complains("different description");
}

#[test]
fn without_slurm_the_error_says_so() {
    let folder = problem();
    let run = Ran::of(folder.command("run --on slurm").env("PATH", "/nowhere"));
    run.exits(2).complains("Slurm is not installed");
}

/// One Slurm serves all scenes, since it takes seconds to start.
const SLURM_SCENES: &str = r#"
    await() { for _ in $(seq 600); do eval "$1" && return; sleep 0.1; done; echo "never: $1" >&2; exit 9; }

    judge run --on slurm --sbatch=--partition=nowhere 2> refused.txt; echo $? >> refused.txt

    judge run late.sh right.sh --on slurm --shards 3 --sbatch '--hold --comment="a b"' --json lost.json 2> lost.txt &
    await '[ $(squeue -h -r | wc -l) = 3 ]'
    squeue -h -o %k > comment.txt
    job=$(squeue -h -o %F | head -1)
    scancel "${job}_2"
    while kill -0 $! 2> /dev/null; do
        for held in $(squeue -h -t PD -o %F); do scontrol release "$held"; done
        sleep 0.5
    done

    judge stress late.sh --exhaustive --on slurm --shards 2 --json stress.json

    judge run --on slurm --sbatch=--hold 2> interrupted.txt &
    await '[ -n "$(squeue -h -t PD)" ]'
    kill -INT $!
    wait $!
    await '[ -z "$(squeue -h)" ]'
"#;

#[test]
fn slurm_survives_a_cancelled_shard_and_is_left_clean() {
    needs!("slurmctld", "slurmd", "sbatch", "munged");
    let folder = problem();
    let mut scenes = folder.program(checkout().join("scripts/with-slurm"));
    Ran::of(scenes.args(["bash", "-c", SLURM_SCENES])).exits(0);
    let report = |name| serde_json::from_str::<Value>(&folder.read(name)).unwrap();

    let refusal = folder.read("refused.txt");
    assert!(
        refusal.contains("Slurm refused the job")
            && refusal.contains("nowhere")
            && refusal.ends_with("2\n"),
        "{refusal}"
    );
    assert_eq!(folder.read("comment.txt"), "a b\n");
    assert!(folder.read("lost.txt").contains("shard 2/3 was lost"));
    assert_eq!(
        essence(&report("lost.json")),
        essence(&folder.json("run late.sh right.sh").document())
    );
    assert_eq!(report("stress.json")["counterexample"]["input"], "5\n");
    assert!(
        folder
            .read("interrupted.txt")
            .contains("jobs are cancelled")
    );
    let mut entries = std::fs::read_dir(folder.root()).unwrap().flatten();
    assert!(!entries.any(|entry| entry.file_name().to_string_lossy().starts_with(".judge")));
}

#[test]
fn a_job_on_another_cluster_is_watched_and_cancelled_there() {
    // Stand-ins for Slurm. The shard runs only once `squeue` is asked about the right cluster.
    let folder = problem();
    folder
        .write("bin/sbatch", "#!/bin/sh\nshift $(($# - 2)); echo \"$@\" >job; echo '7;other'")
        .write("bin/squeue", "#!/bin/sh\ncase $* in *--clusters=other*) SLURM_ARRAY_TASK_ID=1 sh $(cat job) >&2; echo 1 ;; esac")
        .write("bin/scancel", "#!/bin/sh\necho \"$@\" >cancelled");
    let line = "judge run right.sh --on slurm --shards 1 --sbatch=--clusters=all";
    folder
        .paste(&format!("chmod +x bin/*; PATH=$PWD/bin:$PATH {line}"))
        .exits(0);
    assert!(folder.read("cancelled").contains("--clusters=other"));
}

#[test]
fn a_job_uses_only_the_cores_that_slurm_gave_it() {
    let folder = problem();
    // Each run fails, and so shows when it started and ended.
    folder.write("a.sh", "date +%s%N; sleep 0.1; date +%s%N");
    let mut command = folder.command("run a.sh --all --fresh --format json");
    let ran = Ran::of(command.env("SLURM_CPUS_PER_TASK", "1"));
    let span = |case: &Value| {
        case["evidence"]["output"]["text"]
            .as_str()
            .map(String::from)
    };
    let cases = ran.submissions()[0]["cases"].take();
    let mut spans = Vec::from_iter(cases.as_array().unwrap().iter().filter_map(span));
    spans.sort();
    assert!(
        spans.len() > 2 && spans.concat().lines().is_sorted(),
        "{spans:?}"
    );
}
