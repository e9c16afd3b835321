//! Faults that each feedback finds, and that blind drawing with as many runs does not.

use super::*;

const PAIR: &str = "a b\nwhere\n  1 <= a, b <= 10^6\n";

/// Searches with and without feedback, and returns what only the first finds.
#[track_caller]
fn only_with_feedback(folder: &Folder, flags: &str, verdict: &str) -> Value {
    let line = format!("stress --spec a.spec {flags}");
    assert_blind_search_misses(folder, &line);
    found(folder.json(&line), verdict)
}

/// Where the fault is the only input with another answer, such a search also falls short.
#[track_caller]
fn assert_blind_search_misses(folder: &Folder, line: &str) {
    let ran = folder.judge(&format!("{line} --blind"));
    ran.prints("no counterexample");
}

#[track_caller]
fn assert_origin(found: &Value, words: &str) {
    assert!(found["origin"].as_str().unwrap().contains(words), "{found}");
}

/// A shell script cannot be instrumented, and this one has no telling literal.
#[test]
fn answers_lead_to_an_extreme_answer() {
    let script = |end: &str| {
        format!(
            "read -a a; s=0\nfor i in ${{!a[@]}}; do s=$((s + (a[i] == i * i % 5))); done\necho $(({end}))\n"
        )
    };
    let folder = Folder::with(&[
        ("a.spec", "a[12]\nwhere\n  0 <= a <= 6\n"),
        ("a.sh", &script("s % 11")),
        ("right.sh", &script("s")),
    ]);
    let found = only_with_feedback(&folder, "a.sh --reference right.sh --runs 3500", "WA");
    assert_origin(&found, "answer");
}

#[test]
fn the_literals_of_a_source_are_tried() {
    let folder = Folder::with(&[
        (
            "a.spec",
            "n s\nwhere\n  1 <= n <= 10^9\n  s in [a-z]{1,9}\n",
        ),
        ("number.sh", "read n s; echo $((n == 7 * 10007))"),
        ("word.sh", "read n s; [[ $s != 'quartz' ]]; echo $?"),
        ("right.sh", "echo 0"),
    ]);
    for (solution, input) in [("number.sh", "70049 a\n"), ("word.sh", "1 quartz\n")] {
        let found = only_with_feedback(
            &folder,
            &format!("{solution} --reference right.sh --runs 1500"),
            "WA",
        );
        assert_eq!(found["input"], input);
    }
}

#[test]
fn literals_that_follow_one_another_are_tried_together() {
    let folder = Folder::with(&[
        ("a.spec", "a b c\nwhere\n  -10^12 <= a, b, c <= 10^12\n"),
        (
            "run.sh",
            "read a b c; echo $((a == 417 && b == 9120 && c == 73))",
        ),
        ("right.sh", "echo 0"),
    ]);
    let found = only_with_feedback(&folder, "run.sh --reference right.sh --runs 1000", "WA");
    assert_eq!(found["input"], "417 9120 73\n");
}

#[test]
fn the_distance_at_a_comparison_leads_to_equality() {
    let c = "#include <stdio.h>\nint main(void) { long a, b; scanf(\"%ld %ld\", &a, &b);\n\
             if (a > 999 && b > 999 && a + b == 1234321) puts(\"1\"); else puts(\"0\"); }\n";
    let python = "a, b = map(int, input().split())\nprint(1 if min(a, b) > 999 and a + b == 1234321 else 0)\n";
    let rust = "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();\n\
                let sum: i64 = text.split_whitespace().map(|it| it.parse::<i64>().unwrap()).sum();\n\
                println!(\"{}\", u8::from(sum == 1234321)); }\n";
    let folder = Folder::with(&[
        ("a.spec", PAIR),
        ("a.c", c),
        ("a.cpp", c),
        ("a.py", python),
        ("a.rs", rust),
        (
            "zero.c",
            "#include <stdio.h>\nint main(void) { puts(\"0\"); }\n",
        ),
    ]);
    // The last has the comparison in the reference alone.
    for programs in [
        "a.c --reference zero.c",
        "a.py --reference zero.c",
        "a.rs --reference zero.c",
        "zero.c --reference a.cpp",
    ] {
        let found = only_with_feedback(&folder, &format!("{programs} --runs 3000"), "WA");
        assert_eq!(numbers(&found).iter().sum::<i64>(), 1_234_321);
    }
}

/// Each step is a call through a table, so there is no comparison to measure and no literal to copy.
#[test]
fn branches_lead_through_nested_conditions() {
    let steps = String::from_iter((0..8).map(|at| {
        format!(
            "void s{at}(void) {{ step = {}; next[a[{at}] == (K * {at} + K / 2) % 4](); }}\n",
            at + 1
        )
    }));
    let source = format!(
        "#include <stdio.h>\nint a[8], step; volatile int K = 3;\nvoid stop(void) {{}}\nvoid go(void);\n\
         void (*volatile next[2])(void) = {{stop, go}};\n{steps}void s8(void) {{ putchar('1'); }}\n\
         void (*volatile all[])(void) = {{s0, s1, s2, s3, s4, s5, s6, s7, s8}};\n\
         void go(void) {{ all[step](); }}\n\
         int main(void) {{ for (int i = 0; i < 8; i++) scanf(\"%d\", a + i); go(); puts(\"0\"); }}\n"
    );
    let folder = Folder::with(&[
        ("a.spec", "a[8]\nwhere\n  0 <= a <= 7\n"),
        (
            "a.c",
            &source.replace("K * ", "K * K * ").replace("% 4", "* 5 % 7"),
        ),
        (
            "zero.c",
            "#include <stdio.h>\nint main(void) { puts(\"0\"); }\n",
        ),
    ]);
    let found = only_with_feedback(&folder, "a.c --reference zero.c --runs 6000", "WA");
    assert_origin(&found, "a change to an input");
}

/// Any walk that goes round in a circle is long too, but both programs answer `No` to it.
#[test]
fn loops_lead_to_a_long_walk_that_arrives() {
    let walk = |most: u32| {
        format!(
            "#include <stdio.h>\nint a[20]; volatile int most = {most};\n\
             int main(void) {{ for (int i = 0; i < 20; i++) scanf(\"%d\", a + i);\n\
             int at = 0; for (int left = most; left && at != 19; left--) at = (7 * a[at] + at * at) % 20;\n\
             puts(at == 19 ? \"Yes\" : \"No\"); }}\n"
        )
    };
    let folder = Folder::with(&[
        ("a.spec", "a[20]\nwhere\n  0 <= a <= 19\n"),
        ("a.c", &walk(15)),
        ("right.c", &walk(99)),
    ]);
    let found = only_with_feedback(&folder, "a.c --reference right.c --runs 6000", "WA");
    assert_eq!(found["answer"], "Yes\n");
    assert_origin(&found, "runs a loop often");
}

#[test]
fn work_on_small_inputs_is_scaled_up_to_a_timeout() {
    let bucket = "int count = 0;\nfor (int i = 0; i < n; i++) if (a[i] % 1009 == 777)\n\
                  for (int j = count++; j >= 0; j--) r = (r * 31 + a[j]) % 1000003;\nr = 0;";
    let description = "n\na[n]\nwhere\n  1 <= n <= 50000\n  1 <= a <= 10^6\n";
    let folder = arrays(
        description,
        &bucket.replace("r = 0;", "if (r >= 0) r = 0;"),
        "",
    );
    let line = "stress a.c --reference right.c --spec a.spec --runs 3000 --time-limit 300ms";
    assert_blind_search_misses(&folder, line);
    // Shrinking a timeout is slow, and is not what is tested here.
    let slowest = folder.json("stress a.c --spec a.spec --runs 1500 --time-limit 50ms --slowest");
    assert_origin(&found(slowest, "TLE"), "input that");
}

#[test]
fn a_guided_search_is_the_same_at_any_number_of_jobs() {
    let wrong = format!("{SUM} if (n > 2 && r == 4321) r = 0;");
    let folder = arrays(
        "n\na[n]\nwhere\n  1 <= n <= 9\n  1 <= a <= 10^5\n",
        &wrong,
        SUM,
    );
    let search = |jobs: usize| {
        let found = found(folder.json(&format!("{STRESS} --runs 9000 -j{jobs}")), "WA");
        assert_origin(&found, "a change to an input");
        ["index", "origin", "original_bytes", "input"].map(|field| found[field].clone())
    };
    assert_eq!(search(1), search(5));
}

/// The tracer's callback exists only in the instrumented build.
#[test]
fn an_instrumented_build_gives_no_verdict() {
    let declared = "extern void __sanitizer_cov_trace_switch(void) __attribute__((weak));";
    let body = format!("{SUM} {declared} if (__sanitizer_cov_trace_switch) r++;");
    let folder = arrays(SMALL_ARRAY, &body, SUM);
    folder.judge(&format!("{STRESS} --runs 400")).exits(0);
}
