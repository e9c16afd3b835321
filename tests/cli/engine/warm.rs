//! A forked copy behaves like a fresh process.

use super::c;
use crate::support::{Folder, checkout, needs};

/// Each answer is its input, doubled.
fn doubling() -> Folder {
    let folder = Folder::new();
    for case in 1..=6 {
        folder.write(&format!("cases/{case}.in"), format!("{case}\n"));
        folder.write(&format!("cases/{case}.ans"), format!("{}\n", 2 * case));
    }
    folder
}

/// A warm failure is run again cold, which would hide it. So each program adds the line `cold` in
/// a cold run, and can pass only if it really was forked.
#[track_caller]
fn passes_warm(name: &str, source: &str, flags: &str) {
    let folder = doubling();
    folder.write(name, source);
    folder
        .json(&format!("run {name} --fresh -j1 --warm {flags}"))
        .exits(0);
    let cold = folder.json(&format!("run {name} --fresh --all {flags}"));
    for case in cold.submissions()[0]["cases"].as_array().unwrap() {
        let evidence = &case["evidence"];
        assert_eq!(
            evidence["output"]["text"],
            format!("{}cold\n", evidence["answer"]["text"].as_str().unwrap())
        );
    }
}

#[test]
fn cpp_with_globals_threads_and_a_static_initialiser_that_reads() {
    let source = r#"#include <cstdlib>
        #include <iostream>
        #include <thread>
        int total, n = [] { int x; std::cin >> x; return x; }();
        struct Last { ~Last() { if (!getenv("JUDGE_WARM")) std::cout << "cold\n"; } } last;
        int main() { std::thread([] { total += 2 * n; }).join(); std::cout << total << "\n"; }"#;
    passes_warm("a.cpp", source, "");
}

#[test]
fn c_with_named_files_and_a_function_called_read() {
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        int send, close;
        int read(FILE *in) { int x; return fscanf(in, "%d", &x) * x; }
        int main(void) { FILE *out = fopen("n.out", "a");
            fprintf(out, "%d\n%s", 2 * read(fopen("n.in", "r")), getenv("JUDGE_WARM") ? "" : "cold\n"); }"#;
    passes_warm("a.c", source, "--input-file n.in --output-file n.out");
}

#[test]
fn rust_with_a_thread() {
    let source = r#"fn main() { std::thread::spawn(|| {
        println!("{}", 2 * std::io::stdin().lines().next().unwrap().unwrap().parse::<i32>().unwrap());
        if std::env::var("JUDGE_WARM").is_err() { println!("cold") } }).join().unwrap() }"#;
    passes_warm("a.rs", source, "");
}

#[test]
fn python_with_module_state_threads_exit_hooks_and_a_file_left_open() {
    let source = "import atexit, math, os, sys, threading\n\
        math.total = getattr(math, 'total', 0) + 2 * int(open(0).read())\n\
        out = open('n.out', 'w')\n\
        atexit.register(lambda: 'JUDGE_WARM' in os.environ or print('cold', file=out))\n\
        if __name__ == '__main__':\n  threading.Timer(0.01, lambda: print(math.total, file=out)).start()\n\
        sys.exit()\n";
    passes_warm("a.py", source, "--output-file n.out");
}

#[test]
fn each_copy_gets_its_own_arguments() {
    let folder = Folder::with(&[
        ("right.sh", "cat\n"),
        ("wrong.sh", "read n; echo $((n % 7 ? n : -1))\n"),
    ]);
    folder.write("gen.py", "import sys\nprint(int(sys.argv[2]) % 1000)\n");
    folder.write("gen.c", "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **v) { printf(\"%ld\\n\", atol(v[2]) % 1000); }");
    for generator in ["gen.py", "gen.c"] {
        let find = |flags: &str| {
            let line = format!(
                "stress wrong.sh --reference right.sh --gen '{generator} x {{seed}}' --runs 200 -j1 --without shrinking {flags}"
            );
            folder.json(&line).exits(1).document()["counterexample"]["index"].take()
        };
        assert_eq!(find(""), find("--sandbox require"));
    }
}

#[test]
fn a_failure_is_confirmed_cold_and_require_turns_warm_start_off() {
    let folder = doubling().with_own_cache();
    let only = |side| {
        c(&format!(
            "int n; if (scanf(\"%d\", &n) && {side}getenv(\"JUDGE_WARM\")) printf(\"%d\", 2 * n);"
        ))
    };
    folder.write("cold.c", only("!")).write("warm.c", only(""));
    assert_eq!(
        folder.json("run cold.c warm.c --warm").verdicts(),
        ["AC", "AC"]
    );
    assert_eq!(
        folder
            .json("run cold.c warm.c --warm --sandbox require")
            .verdicts(),
        ["AC", "WA"]
    );
    assert_eq!(folder.json("run warm.c").verdicts(), ["WA"]);
}

#[test]
fn a_copy_that_kills_its_server_or_cannot_be_warmed_is_judged_all_the_same() {
    let folder = doubling();
    let body = r#"int n; if (scanf("%d", &n) && n % 2 && getpgrp() != getpid()) kill(getpgrp(), SIGKILL); printf("%d", 2 * n);"#;
    folder
        .write("a.c", c(body))
        .write("a.sh", "read n; echo $((2 * n))");
    folder.json("run a.c a.sh --warm --fresh -j1").exits(0);
}

#[test]
fn warm_and_cold_agree_on_the_shipped_submissions() {
    let outline = |flags: &str| {
        let run = Folder::new()
            .json(&format!(
                "run --strict -C '{}' {flags}",
                checkout().display()
            ))
            .exits(0);
        let submissions = run.submissions().into_iter();
        Vec::from_iter(
            submissions.map(|it| (it["verdict"].clone(), it["cases"].as_array().unwrap().len())),
        )
    };
    assert_eq!(outline("--warm"), outline(""));
}

#[test]
fn a_solution_may_use_every_core_though_its_worker_is_tied_to_one() {
    let cores = rustix::thread::sched_getaffinity(None).unwrap().count();
    let in_c = format!(
        r#"#define _GNU_SOURCE
        #include <sched.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main() {{ int n; cpu_set_t set; scanf("%d", &n); sched_getaffinity(0, sizeof set, &set);
            printf("%d\n%s", 2 * n * CPU_COUNT(&set) / {cores}, getenv("JUDGE_WARM") ? "" : "cold\n"); }}"#
    );
    passes_warm("a.c", &in_c, &format!("-j{cores}"));
    let in_python = format!(
        "import os\nprint(2 * int(input()) * len(os.sched_getaffinity(0)) // {cores})\n\
         if 'JUDGE_WARM' not in os.environ: print('cold')"
    );
    passes_warm("a.py", &in_python, &format!("-j{cores}"));
}

#[test]
fn a_generator_that_seeds_itself_from_an_address_keeps_its_randomness() {
    let folder = Folder::with(&[
        ("right.sh", "cat\n"),
        ("wrong.sh", "read n; echo $((n == 7 ? 0 : n))\n"),
        (
            "gen.c",
            &c(r#"srand((unsigned long)malloc(1)); printf("%d\n", rand() % 30);"#),
        ),
    ]);
    let run = folder.json("stress wrong.sh --reference right.sh --gen gen.c --runs 2000 -j1");
    assert_eq!(run.exits(1).document()["counterexample"]["input"], "7\n");
}

#[test]
fn a_server_outlasts_a_copy_that_is_stopped() {
    // A copy's group is its server's process id. The second case passes only if that server is at
    // least as old as the first case's endless run, in ticks of 10 ms.
    let source = "import os, time\nn = int(input())\n\
        while n == 1 and 'JUDGE_WARM' in os.environ: pass\n\
        born = lambda pid: int(open(f'/proc/{pid}/stat').read().rsplit(')')[1].split()[19])\n\
        print(2 * n if n != 2 or born(os.getpid()) - born(os.getpgrp()) >= 50 else 0)\n";
    let folder = doubling();
    folder.write("a.py", source);
    folder
        .judge("run a.py --warm --fresh -j1 --time-limit 400ms")
        .exits(0);
}

#[test]
fn java_starts_cold_where_one_jvm_could_not_be_like_many() {
    needs!("javac");
    let source = r#"import java.io.*;
        class Main { public static void main(String[] args) throws Exception {
            int n = new java.util.Scanner(System.in).nextInt();
            PrintWriter file = new PrintWriter(new FileWriter("n.out", true));
            file.println(2 * n);
            if (n == 1) { file.close(); Runtime.getRuntime().halt(0); }
            if (n == 2) try { System.exit(0); } finally { file.close(); }
            if (n == 3) { Thread spin = new Thread(() -> { while (true) Thread.yield(); }); spin.setDaemon(true); spin.start(); }
            if (n == 4) while (true);
            if (n == 5) System.out.println(new long[1 << 28].length);
            file.close(); } }"#;
    let folder = doubling();
    let flags = "--fresh --all --output-file n.out --time-limit 1s --memory-limit 64MiB";
    let run = folder
        .write("Main.java", source)
        .json(&format!("run Main.java -j1 --warm {flags}"));
    let cases = run.submissions()[0]["cases"].take();
    let verdicts = Vec::from_iter(cases.as_array().unwrap().iter().map(|it| &it["verdict"]));
    assert_eq!(verdicts, ["AC", "WA", "AC", "TLE", "MLE", "AC"], "{run}");

    let hook = r#"class Main { public static void main(String[] args) {
        System.out.println(2 * new java.util.Scanner(System.in).nextInt());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("more"))); } }"#;
    let run = folder
        .write("Main.java", hook)
        .json("run Main.java --warm --fresh");
    run.deciding_case("WA");
}

#[test]
fn large_and_small_outputs_take_turns() {
    let folder = doubling();
    for case in 1..=6 {
        let lines = if case % 2 == 0 { 50_000 } else { 1 };
        folder.write(
            &format!("cases/{case}.ans"),
            format!("{case}\n").repeat(lines),
        );
    }
    let body = r#"int n; scanf("%d", &n); for (int i = n % 2 ? 1 : 50000; getenv("JUDGE_WARM") && i--;) printf("%d\n", n);"#;
    folder
        .write("a.c", c(body))
        .judge("run a.c --warm --fresh -j1")
        .exits(0);
}
