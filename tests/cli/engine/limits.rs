//! Time, memory and output: what is measured, and what a program gets for passing a limit.

use super::{SOLVE, assert_says, c, judge_c, judge_source, sum_problem};
use crate::support::Ran;

const BURN_400_MS: &str = "struct timespec t; do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); \
                           while (t.tv_sec == 0 && t.tv_nsec < 400000000);";

#[test]
fn large_streams_neither_block_nor_need_reading() {
    let folder = sum_problem();
    folder.write("cases/1.in", "1 2\n".repeat(1 << 20));
    let body = r#"for (int i = 0; i < 1 << 20; i++) putchar(' '); fprintf(stderr, "%1000000s", ""); puts("3");"#;
    folder
        .write("a.c", c(body))
        .json("run a.c --fresh")
        .deciding_case("AC");
}

#[test]
fn stdin_ends_and_the_streams_open_by_name() {
    let body = r#"FILE *in = fopen("/dev/stdin", "r"), *out = fopen("/dev/stdout", "w");
        int sum = 0, x; while (fscanf(in, "%d", &x) == 1) sum += x; fprintf(out, "%d\n", sum);"#;
    judge_c(body, "").deciding_case("AC");
}

#[test]
fn a_sleeper_is_ended_and_both_times_are_shown() {
    let folder = sum_problem();
    folder.write("a.c", c("sleep(20);"));
    let run = folder.judge("run a.c --time-limit 100ms").exits(1);
    run.prints("TLE")
        .prints("sleeps or is blocked")
        .prints("of wall clock");
}

#[test]
fn cpu_time_includes_threads_and_children() {
    let child = format!("if (!fork()) {{ {BURN_400_MS} _exit(0); }} wait(0); {SOLVE}");
    let thread = format!(
        "void *burn(void *_) {{ {BURN_400_MS} return _; }} pthread_t id; \
                          pthread_create(&id, 0, burn, 0); pthread_join(id, 0); {SOLVE}"
    );
    let orphan = format!(
        "int p[2]; char x; if (pipe(p)) return 1; \
                          if (!fork()) {{ if (!fork()) {{ {BURN_400_MS} }} _exit(0); }} \
                          close(p[1]); if (read(p[0], &x, 1)) return 1; {SOLVE}"
    );
    for body in [child, thread, orphan] {
        let case = judge_c(&body, "--time-limit 5s").deciding_case("AC");
        assert!(case["cpu_ms"].as_f64().unwrap() >= 390.0, "{case}");
        judge_c(&body, "--time-limit 200ms").deciding_case("TLE");
    }
}

#[test]
fn multipliers_of_the_machine_and_the_language_scale_the_limit() {
    let folder = sum_problem();
    folder.write("a.c", c(&format!("{BURN_400_MS} {SOLVE}")));
    folder
        .json("run a.c --time-limit 100ms --time-multiplier 20")
        .deciding_case("AC");
    folder.write(
        "judge.toml",
        "languages.c.time-multiplier = 20\n[problems.p]\ncases = 'cases'\n",
    );
    let run = folder.json("run a.c --time-limit 100ms").exits(0);
    assert_eq!(run.submissions()[0]["time_limit_ms"], 2000.0);
}

#[test]
fn more_jobs_than_cores_change_no_verdict() {
    let folder = sum_problem();
    for case in 2..=16 {
        folder.write(&format!("cases/{case}.in"), format!("{case} 0\n"));
        folder.write(&format!("cases/{case}.ans"), format!("{case}\n"));
    }
    folder.write(
        "a.c",
        c(&format!("while (clock() < CLOCKS_PER_SEC / 8); {SOLVE}")),
    );
    folder
        .json("run a.c --fresh --time-limit 200ms -j16")
        .exits(0);
}

#[test]
fn endless_output_anywhere_is_ole() {
    let flood = |stream| {
        format!(
            "FILE *f = {stream}; for (int i = 0; i < 1 << 16; i++) fprintf(f, \"%4096s\", \"\");"
        )
    };
    let many_files = r#"char name[20]; for (int i = 0; i < 40; i++) { sprintf(name, "%d", i);
        FILE *f = fopen(name, "w"); fprintf(f, "%500000s", ""); fclose(f); } puts("3");"#;
    let deleted_files = r#"for (int i = 0; i < 40; i++) { FILE *f = fopen("x", "w"); unlink("x");
        fprintf(f, "%500000s", ""); } sleep(2); puts("3");"#;
    let floods = [
        flood("stdout"),
        flood("stderr"),
        flood("fopen(\"x\", \"w\")"),
    ];
    for body in floods
        .iter()
        .map(String::as_str)
        .chain([many_files, deleted_files])
    {
        judge_c(body, "--output-limit 1MiB").deciding_case("OLE");
    }
    // With no limit set, and deaf to the signal.
    judge_c(&format!("signal(SIGXFSZ, SIG_IGN); {}", floods[0]), "").deciding_case("OLE");
}

#[test]
fn output_of_exactly_the_limit_is_allowed() {
    judge_c(r#"printf("%1024s", "3");"#, "--output-limit 1KiB").deciding_case("AC");
    judge_c(r#"printf("%1025s", "3");"#, "--output-limit 1KiB").deciding_case("OLE");
}

const DEEP: &str = "#include <stdio.h>\n\
    int down(int n) { volatile char pad[64]; pad[0] = 0; return n ? down(n - 1) + pad[0] : 3; }\n\
    int main(void) { printf(\"%d\\n\", down(1000000)); }\n";

#[test]
fn the_stack_grows_to_the_memory_limit() {
    judge_source("a.c", DEEP, "--memory-limit 256MiB").deciding_case("AC");
    judge_source("a.c", DEEP, "--memory-limit 32MiB").deciding_case("MLE");
}

#[test]
fn a_hard_limit_on_the_stack_is_warned_of() {
    let folder = sum_problem();
    folder.write("a.c", c(SOLVE));
    let run = folder.paste("ulimit -s 8192; judge run a.c");
    run.exits(0).complains("limits stacks to 8 MiB");
}

#[test]
fn an_empty_program_is_small_however_large_the_harness_is() {
    let folder = sum_problem();
    // Validation holds the whole input in the harness's memory.
    folder.write("cases/1.in", "a".repeat(40 << 20));
    folder.write("a.spec", "s\nwhere\n  s in [a]{1,100000000}\n");
    let run = folder
        .write("a.c", c("puts(\"3\");"))
        .json("run a.c --spec a.spec --fresh");
    let case = run.deciding_case("AC");
    assert!(case["memory_kib"].as_u64().unwrap() < 10 << 10, "{case}");
}

#[test]
fn reserved_memory_does_not_count() {
    let body = format!("char *volatile p = malloc(1ul << 30); p[0] = 1; {SOLVE}");
    judge_c(&body, "--memory-limit 16MiB").deciding_case("AC");
}

#[test]
fn endless_allocation_is_mle_and_is_stopped_early() {
    let body = "for (int i = 0; i < 900; i++) { char *volatile p = malloc(1 << 20); memset(p, 1, 1 << 20); usleep(100); }";
    let case = judge_c(body, "--memory-limit 64MiB --time-limit 10s").deciding_case("MLE");
    assert!(
        (64 << 10..400 << 10).contains(&case["memory_kib"].as_u64().unwrap()),
        "{case}"
    );
    judge_source("a.py", "x = [0] * 10**15\n", "").deciding_case("MLE");
}

#[test]
fn the_memory_of_several_processes_adds_up_but_shared_pages_count_once() {
    let touch = "volatile char *p = malloc(40 << 20); for (int at = 0; at < 40 << 20; at += 4096) p[at] = 1;";
    let each = format!(
        "for (int i = 0; i < 3; i++) if (!fork()) {{ {touch} sleep(2); _exit(0); }} while (wait(0) > 0);"
    );
    judge_c(&each, "--memory-limit 64MiB").deciding_case("MLE");
    let shared = format!(
        "{touch} for (int i = 0; i < 3; i++) if (!fork()) {{ usleep(100000); _exit(0); }} \
                          while (wait(0) > 0); {SOLVE}"
    );
    judge_c(&shared, "--memory-limit 100MiB").deciding_case("AC");
}

#[test]
fn too_many_processes_end_the_run() {
    let body = "for (int i = 0; i < 150; i++) if (!fork()) break; sleep(3);";
    assert_says(&judge_c(body, "").deciding_case("RE"), "too many processes");
}

#[test]
fn a_crowd_within_the_limit_runs_to_its_end() {
    let body = format!(
        "for (int i = 0; i < 30; i++) if (!fork()) {{ usleep(100000); _exit(0); }} while (wait(0) > 0); {SOLVE}"
    );
    judge_c(&body, "").deciding_case("AC");
}

#[test]
fn a_crash_is_named_in_words_with_the_end_of_stderr() {
    let case = judge_c(r#"fputs("last words\n", stderr); raise(SIGSEGV);"#, "").deciding_case("RE");
    assert_says(&case, "SIGSEGV (segmentation fault");
    assert_eq!(case["evidence"]["stderr"]["text"], "last words\n");
    assert_says(
        &judge_c("puts(\"3\"); return 7;", "").deciding_case("RE"),
        "exited with code 7",
    );
}

#[test]
fn sanitizers_report_what_passes_unseen_without_them() {
    let overrun = format!("char *volatile p = malloc(8); p[9] = 1; {SOLVE}");
    let overflow = format!("volatile int x = 2147483647; x = x + 1; {SOLVE}");
    for (body, finding) in [
        (overrun, "heap-buffer-overflow"),
        (overflow, "signed integer overflow"),
    ] {
        judge_c(&body, "").deciding_case("AC");
        assert_says(&judge_c(&body, "--sanitize").deciding_case("RE"), finding);
    }
    judge_c(SOLVE, "--sanitize --memory-limit 16MiB").deciding_case("AC");
}

#[test]
fn a_large_output_is_compared_in_little_memory() {
    let folder = sum_problem();
    folder.write("cases/1.ans", "1234567\n".repeat(10 << 20));
    folder.write(
        "a.c",
        c(r#"for (int i = 0; i < 10 << 20; i++) fputs("1234567\n", stdout);"#),
    );
    // The data limit binds the harness, and is less than either text.
    let line = "judge run a.c --time-limit 20s >/dev/null; ulimit -d 60000; judge run a.c --fresh -j1 --time-limit 20s";
    Ran::of(folder.program("bash").args(["-c", line])).exits(0);
}

#[test]
fn cpu_time_includes_children_that_nobody_waits_for() {
    // 600 ms in all, in children that live too briefly for most samples to see them.
    let children = "for (int i = 0; i < 600; i++) { if (!fork()) { while (clock() < 1000); _exit(0); } \
                    if (wait(0) != -1) return 1; }";
    for no_zombies in [
        "signal(SIGCHLD, SIG_IGN);",
        "sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDWAIT}, 0);",
    ] {
        let body = format!("{no_zombies} {children} {SOLVE}");
        let case = judge_c(&body, "--time-limit 10s --warm").deciding_case("AC");
        assert!(case["cpu_ms"].as_f64().unwrap() >= 600.0, "{case}");
        judge_c(&body, "--time-limit 300ms").deciding_case("TLE");
    }
    let long = format!(
        "signal(SIGCHLD, SIG_IGN); for (int i = 0; i < 3; i++) {{ if (!fork()) {{ {BURN_400_MS} _exit(0); }} wait(0); }} {SOLVE}"
    );
    judge_c(&long, "--time-limit 600ms --sandbox off").deciding_case("TLE");
}

#[test]
fn waiting_for_a_core_does_not_count_against_a_program_that_also_sleeps() {
    // The 24 runs share one core, so each goes to sleep long after its wall guard of 1.3 s.
    let folder = sum_problem();
    for case in 2..=24 {
        folder.write(&format!("cases/{case}.in"), format!("{case} 0\n"));
        folder.write(&format!("cases/{case}.ans"), format!("{case}\n"));
    }
    folder.write(
        "a.c",
        c(&format!("while (clock() < 90000); usleep(50000); {SOLVE}")),
    );
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..).find(|&core| allowed.is_set(core)).unwrap();
    let line =
        format!("taskset -c {core} judge run a.c --fresh --time-limit 150ms -j24 --format json");
    let run = folder.paste(&line).exits(0);
    // A run that the guard had ended would have been repeated alone, and so been quick.
    let cases = run.submissions()[0]["cases"].take();
    let is_past_guard = |case: &serde_json::Value| case["wall_ms"].as_f64().unwrap() > 1400.0;
    assert!(cases.as_array().unwrap().iter().any(is_past_guard), "{run}");
}

#[test]
fn a_huge_initialised_array_is_mle() {
    let folder = sum_problem().with_own_cache();
    folder.write("a.c", format!("int table[1 << 27] = {{1}};\n{}", c(SOLVE)));
    let run = folder.json("run a.c --memory-limit 256MiB");
    run.deciding_case("MLE");
    folder.judge("run a.c --memory-limit 1GiB").exits(0);
}
