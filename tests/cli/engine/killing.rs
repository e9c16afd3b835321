//! Nothing outlives its run, however the run or `judge` ends.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};

use super::{SUM_PY, c, sum_problem};
use crate::support::{Folder, Ran};

/// The processes that work below `temp`: supervisors, and all that they have started.
fn processes_in(temp: &Folder) -> usize {
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let folders = entries.filter_map(|process| process.path().join("cwd").read_link().ok());
    folders
        .filter(|folder| folder.starts_with(temp.root()))
        .count()
}

#[track_caller]
pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "never happened: {what}"
        );
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn is_cleaned_up(temp: &Folder) -> bool {
    processes_in(temp) == 0 && std::fs::read_dir(temp.root()).unwrap().next().is_none()
}

const LEAVE_CHILDREN: &str =
    "for (int i = 0; i < 5; i++) if (!fork()) { setsid(); if (!fork()) sleep(100); _exit(0); }";

#[test]
fn children_left_behind_are_killed() {
    let (folder, temp) = (sum_problem(), Folder::new());
    folder.write(
        "a.c",
        c(&format!(
            "{LEAVE_CHILDREN} while (wait(0) > 0); puts(\"3\");"
        )),
    );
    for flags in ["", "--warm", "--sandbox off"] {
        let mut command = folder.command(&format!("run a.c --fresh {flags}"));
        Ran::of(command.env("TMPDIR", temp.root())).exits(0);
        assert!(is_cleaned_up(&temp), "{flags}");
    }
}

#[test]
fn nothing_survives_a_signal_to_judge() {
    let (folder, temp) = (sum_problem(), Folder::new());
    folder.write(
        "a.c",
        c(&format!(
            "{LEAVE_CHILDREN} while (wait(0) > 0); creat(\"started\", 0600); sleep(100);"
        )),
    );
    let has_started = || {
        let mut folders = std::fs::read_dir(temp.root()).unwrap().flatten();
        folders.any(|work| work.path().join("started").exists())
    };
    for (signal, flags) in [
        (Signal::INT, ""),
        (Signal::TERM, "--warm"),
        (Signal::KILL, ""),
        (Signal::KILL, "--sandbox off"),
    ] {
        let mut command = folder.command(&format!("run a.c --time-limit 100s {flags}"));
        let mut judge = command.env("TMPDIR", temp.root()).spawn().unwrap();
        wait_until("the solution starts", has_started);
        assert!(processes_in(&temp) >= 6);
        kill_process(Pid::from_child(&judge), signal).unwrap();
        assert!(!judge.wait().unwrap().success());
        wait_until("all is cleaned up", || is_cleaned_up(&temp));
    }
}

#[test]
fn fifty_kills_leave_no_process_no_half_case_and_no_wrong_result() {
    let (folder, temp) = (Folder::new().with_own_cache(), Folder::new());
    folder
        .write("gen.sh", "echo $1 $2\n")
        .write("sum.c", c(super::SOLVE));
    folder.write("wrong.py", SUM_PY.replace("sum", "max"));
    let configure = |round: u32| {
        let manifest = format!(
            "[problems.p]\nreference = 'sum.c'\nsubmissions = {{ 'sum.c' = 'AC', 'wrong.py' = 'WA' }}\n\
             generate = [{{ name = 'r', program = 'gen.sh', args = '{{seed}} {}', count = 30 }}]\n",
            round + 1
        );
        folder.write("judge.toml", manifest);
    };
    configure(0);
    folder.judge("run").exits(0);
    let start = Instant::now();
    folder.judge("gen").exits(0);
    let lifetime = start.elapsed();

    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for round in 0..50 {
        configure(round / 2);
        let mut command = folder.command(if round % 2 == 0 { "gen" } else { "run" });
        command
            .env("TMPDIR", temp.root())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut judge = command.spawn().unwrap();
        std::thread::sleep(lifetime.mul_f64(random.random_range(0.0..1.5)));
        judge.kill().unwrap();
        judge.wait().unwrap();
        wait_until("all is cleaned up", || processes_in(&temp) == 0);
        for case in 1..=30 {
            let file = |extension| format!("cases/p/generated/r-{case}.{extension}");
            if folder.path(&file("in")).exists() {
                let sum: u64 = folder
                    .read(&file("in"))
                    .split_whitespace()
                    .map(|n| n.parse::<u64>().unwrap())
                    .sum();
                assert_eq!(
                    folder.read(&file("ans")),
                    format!("{sum}\n"),
                    "round {round}"
                );
            }
        }
        if round % 10 == 9 {
            assert_eq!(folder.json("run").verdicts(), ["AC", "WA"]);
        }
    }
    folder.judge("gen").exits(0);
    folder.judge("run --strict").exits(0);
}
