//! A program cannot pass its own failure off as the machine's, nor the reverse, nor slip a limit.

use super::{assert_says, judge_source, problem};

/// A C program whose `main` has the given body.
fn c(body: &str) -> String {
    let headers = "fcntl signal stdio time unistd sys/ioctl sys/resource sys/stat sys/syscall";
    let includes = String::from_iter(headers.split(' ').map(|it| format!("#include <{it}.h>\n")));
    format!("#define _GNU_SOURCE\n{includes}int main(void) {{\n{body}\n}}\n")
}

#[test]
fn words_about_the_machine_make_no_error() {
    let folder = problem();
    folder.write("a.sh", "echo 'Disk quota exceeded' >&2; exit 1");
    folder.write("b.sh", "echo 'No space left on device'; exit 1");
    folder.write("c.c", "#error Disk quota exceeded\n");
    folder.write(
        "d.c",
        "#error gcc: fatal error: Killed signal terminated program cc1\n",
    );
    let run = folder.json("run a.sh b.sh c.c d.c").exits(1);
    assert_eq!(run.verdicts(), ["RE", "RE", "CE", "CE"]);
}

#[test]
fn a_program_that_arranges_its_own_death_has_a_runtime_error() {
    let bodies = [
        "timer_t timer; struct sigevent event = {.sigev_signo = SIGTERM};
         timer_create(CLOCK_MONOTONIC, &event, &timer);
         timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, 0); pause();",
        "int ends[2]; pipe(ends); fcntl(ends[0], F_SETOWN, getpid());
         fcntl(ends[0], F_SETSIG, SIGKILL); fcntl(ends[0], F_SETFL, O_ASYNC);
         return write(ends[1], \"x\", 1);",
        "if (syscall(SYS_clone, SIGHUP, 0, 0, 0, 0)) pause();",
        "return syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, getpid(), 0), SIGINT, 0, 0);",
        "setrlimit(RLIMIT_CPU, &(struct rlimit){1, 1}); for (;;) {}",
    ];
    for body in bodies {
        let run = judge_source("a.c", c(body), "--time-limit 5s");
        run.exits(1).deciding_case("RE");
    }
}

#[test]
fn a_stack_that_the_shell_has_capped_is_no_runtime_error() {
    let folder = problem();
    let deep = "int down(int n) { volatile char pad[1024]; pad[0] = 0; return n ? down(n - 1) + pad[0] : 3; }";
    folder.write(
        "a.c",
        format!("{deep}\n{}", c("printf(\"%d\", down(30000));")),
    );
    folder.judge("run a.c").exits(0);
    let run = folder.paste("ulimit -s 8192; judge run a.c").exits(2);
    run.complains("run into this shell's `ulimit -s`");
}

#[test]
fn disk_space_cannot_be_reserved_past_the_output_limit() {
    let body = "struct { short type, whence; long start, length; int rest[6]; } range = {.length = 8 << 20};
        int file = open(\"room\", O_CREAT | O_WRONLY, 0600);
        ioctl(file, _IOW('X', 40, range), &range); ioctl(file, _IOW('X', 42, range), &range);
        ioctl(file, _IOW('X', 57, range), &range); fallocate(file, FALLOC_FL_KEEP_SIZE, 0, 8 << 20);
        struct stat about; fstat(file, &about); printf(\"%ld\", 3 + about.st_blocks / 2048);";
    judge_source("a.c", c(body), "--output-limit 1MiB").deciding_case("AC");
}

#[test]
fn a_parent_that_vfork_has_suspended_is_asleep() {
    let run = judge_source("a.c", c("if (!vfork()) pause();"), "--time-limit 100ms");
    let case = run.deciding_case("TLE");
    // A run that seems to wait for the disk is given up only at 30 times its wall guard of 1.2 s.
    assert!(case["wall_ms"].as_f64().unwrap() < 30_000.0, "{case}");
    assert_says(&case, "it sleeps or is blocked");
}

#[test]
fn a_time_out_is_replayed_only_if_it_is_expected_and_by_cpu_time() {
    let folder = problem().with_own_cache();
    folder
        .write("sleeps.sh", "sleep 60")
        .write("spins.sh", "while :; do :; done");
    let manifest = "[problems.p]\ncases = 'cases'\ntime-limit = '50ms'\n\
                    submissions = { 'sleeps.sh' = 'TLE', 'spins.sh' = 'TLE' }";
    folder.write("judge.toml", manifest).judge("run").exits(0);
    let is_stored =
        |name| folder.json(&format!("run {name}")).deciding_case("TLE")["stored"] == true;
    let again = folder.json("run").submissions();
    assert_ne!(again[0]["cases"][0]["stored"], true);
    assert_eq!(again[1]["cases"][0]["stored"], true);
    folder.write("surprise.sh", "while :; do :; done");
    assert!(!is_stored("surprise.sh"));
}

/// Runs its arguments under a seccomp filter that has a listener, as WSL 2 may.
const UNDER_LISTENER: &str = "#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
    struct sock_filter step = {BPF_RET, 0, 0, SECCOMP_RET_ALLOW};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &(struct sock_fprog){1, &step});
    if (count > 1 && !fork()) return execvp(words[1], words + 1);
    int status;
    return wait(&status) < 0 ? 99 : WEXITSTATUS(status);
}";

#[test]
fn another_seccomp_listener_is_named_and_its_results_are_kept_apart() {
    let folder = problem().with_own_cache();
    folder
        .write("under.c", UNDER_LISTENER)
        .paste("gcc -o under under.c")
        .exits(0);
    folder.write(
        "a.py",
        "import multiprocessing\nmultiprocessing.Lock()\nprint(3)",
    );
    folder.write(
        "b.py",
        "import shutil\nshutil.copy2(__file__, 'copy')\nprint(3)",
    );
    folder
        .paste("./under judge doctor")
        .exits(0)
        .prints("limited: another program holds");
    let run = folder.paste("./under judge run a.py b.py --format json");
    assert_eq!(run.verdicts(), ["RE", "AC"]);
    assert_says(&run.submissions()[0]["cases"][0], "seccomp listener");
    run.complains("seccomp listener");
    folder.json("run a.py").deciding_case("AC");
}
