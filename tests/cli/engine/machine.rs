//! What the machine causes is an error of the set-up: never a verdict, and never stored.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::killing::wait_until;
use super::{SOLVE, SUM_PY, assert_says, c, judge_c, sum_problem};
use crate::support::Folder;

#[track_caller]
fn assert_blames(limit: &str, file: &str, source: &str) {
    let folder = sum_problem().with_own_cache();
    folder.write(file, source);
    let line = format!("judge run {file} --time-limit 10s");
    let run = folder.paste(&format!("ulimit {limit}; {line}"));
    run.exits(2)
        .complains(&format!("this shell's `ulimit {}`", &limit[..2]));
    folder.paste(&line).exits(0);
    folder
        .paste(&format!("ulimit -S {limit}; {line} --fresh"))
        .exits(0);
}

#[test]
fn a_file_size_limit_is_no_compile_error_and_no_wrong_answer() {
    assert_blames("-f 100", "a.c", &c(SOLVE));
    assert_blames(
        "-f 100",
        "a.sh",
        "trap '' XFSZ; printf '%200000s\\n' 3; exit 0",
    );
}

#[test]
fn an_address_space_limit_is_no_runtime_error() {
    let threads = "import threading\nbarrier = threading.Barrier(6)\n\
                   for _ in range(5): threading.Thread(target=barrier.wait, daemon=True).start()\n\
                   barrier.wait()\nprint(3)\n";
    assert_blames("-v 4000000", "a.py", threads);
}

#[test]
fn a_limit_on_cpu_time_or_open_files_is_no_runtime_error() {
    assert_blames(
        "-n 100",
        "a.py",
        "files = [open(__file__) for _ in range(200)]\nprint(3)\n",
    );
    let burn = "import time\nwhile time.process_time() < 1.2: pass\nprint(3)\n";
    assert_blames("-t 1", "a.py", burn);
}

#[test]
fn a_programs_own_failure_is_a_verdict_under_a_limit_too() {
    let folder = sum_problem();
    folder
        .write("wrong.py", "print(4)")
        .write("raises.py", "1 / 0")
        .write("broken.c", "int main(");
    folder.write("liar.py", "raise SystemExit('No space left on device')");
    let line = "ulimit -v 16000000 -f 1000000; judge run wrong.py raises.py broken.c liar.py --format json";
    let run = folder
        .paste(line)
        .complains("`ulimit -v` limits address space");
    assert_eq!(run.verdicts(), ["WA", "RE", "CE", "RE"]);
}

/// Kills the first `kills` runs of a solution that waits for a file, and lets a later one go on.
fn status_after(kills: usize) -> Option<i32> {
    let (folder, temp) = (sum_problem(), Folder::new());
    let waits = "import os, time\nos.mkdir(str(os.getpid()))\nwhile not os.path.exists('go'): time.sleep(0.01)\n";
    folder.write("a.py", format!("{waits}{SUM_PY}"));
    let mut command = folder.command("run a.py --fresh --time-limit 100s");
    command
        .env("TMPDIR", temp.root())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut judge = command.spawn().unwrap();
    let mut last = 0;
    for run in 0..2 {
        let entries = |path| std::fs::read_dir(path).into_iter().flatten().flatten();
        let started = || {
            let mut marks = entries(temp.root().to_owned()).flat_map(|work| entries(work.path()));
            marks.find_map(|mark| {
                let pid: i32 = mark.file_name().to_str()?.parse().ok()?;
                (pid != last).then(|| (pid, mark.path()))
            })
        };
        wait_until("the solution starts", || started().is_some());
        let (pid, mark) = started().unwrap();
        match run < kills {
            true => kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap(),
            false => std::fs::write(mark.with_file_name("go"), "").unwrap(),
        }
        last = pid;
    }
    judge.wait().unwrap().code()
}

#[test]
fn a_run_killed_from_outside_is_repeated_once_and_then_an_error() {
    assert_eq!(status_after(1), Some(0));
    assert_eq!(status_after(2), Some(2));
}

#[test]
fn a_program_that_kills_itself_has_a_runtime_error_which_is_not_stored() {
    assert_says(
        &judge_c("raise(SIGKILL);", "").deciding_case("RE"),
        "SIGKILL",
    );
    let folder = sum_problem();
    folder.write("a.sh", "exit 137").judge("run a.sh").exits(1);
    assert_ne!(folder.json("run a.sh").deciding_case("RE")["stored"], true);
}
