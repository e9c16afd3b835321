//! Faults that are out of reach of chance, each found with one feedback alone.
//!
//! The searches may run far longer than they need, so that any seed will do. How soon they succeed
//! is for the benchmarks to measure.

use super::*;

const PAIR: &str = "a b\nwhere\n  1 <= a, b <= 10^6\n";
const ZERO: &str = "#include <stdio.h>\nint main(void) { puts(\"0\"); }\n";
const SUM_OF_PAIR: &str = "#include <stdio.h>\nint main(void) { long a, b; scanf(\"%ld %ld\", &a, &b);\n\
    if (a > 999 && b > 999 && a + b == 1234321) puts(\"1\"); else puts(\"0\"); }\n";

/// The counterexample, not shrunk, of a search that has only the feedback `kept`.
#[track_caller]
fn found_with(kept: &str, folder: &Folder, flags: &str, verdict: &str) -> Value {
    let all = ["answers", "branches", "comparisons", "loops", "work"];
    let without = Vec::from_iter(all.into_iter().filter(|it| *it != kept)).join(",");
    let line = format!("stress --spec a.spec {flags} --without shrinking,{without}");
    found(folder.json(&line), verdict)
}

fn pairs() -> Folder {
    Folder::with(&[("a.spec", PAIR), ("a.c", SUM_OF_PAIR), ("zero.c", ZERO)])
}

#[track_caller]
fn assert_origin(found: &Value, words: &str) {
    assert!(found["origin"].as_str().unwrap().contains(words), "{found}");
}

#[test]
fn answers_lead_to_an_extreme_answer() {
    let matches = "for (int i = 0; i < n; i++) r += a[i] == i * i % 5;";
    let description = "n\na[n]\nwhere\n  n = 12\n  0 <= a <= 6\n";
    let folder = arrays(description, &format!("{matches} r %= 11;"), matches);
    let flags = format!("a.c --reference right.c {COUNTED}");
    assert_origin(&found_with("answers", &folder, &flags, "WA"), "answer");
}

/// A shell script cannot be instrumented, so nothing else leads to these.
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
    for (solution, literal) in [("number.sh", "70049 "), ("word.sh", " quartz\n")] {
        let flags = format!("{solution} --reference right.sh {COUNTED}");
        let found = found_with("answers", &folder, &flags, "WA");
        assert!(found["input"].as_str().unwrap().contains(literal));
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
    let flags = format!("run.sh --reference right.sh {COUNTED}");
    let found = found_with("answers", &folder, &flags, "WA");
    assert_eq!(found["input"], "417 9120 73\n");
}

#[test]
fn the_distance_at_a_comparison_leads_to_equality() {
    let python = "a, b = map(int, input().split())\nprint(1 if min(a, b) > 999 and a + b == 1234321 else 0)\n";
    let rust = "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();\n\
                let sum: i64 = text.split_whitespace().map(|it| it.parse::<i64>().unwrap()).sum();\n\
                println!(\"{}\", u8::from(sum == 1234321)); }\n";
    let folder = pairs();
    folder
        .write("a.cpp", SUM_OF_PAIR)
        .write("a.py", python)
        .write("a.rs", rust);
    // The last has the comparison in the reference alone.
    for programs in [
        "a.c --reference zero.c",
        "a.py --reference zero.c",
        "a.rs --reference zero.c",
        "zero.c --reference a.cpp",
    ] {
        let flags = format!("{programs} {COUNTED}");
        let found = found_with("comparisons", &folder, &flags, "WA");
        assert_eq!(numbers(&found).iter().sum::<i64>(), 1_234_321);
        assert_origin(&found, "comparison");
    }
}

/// The instrumented builds are made while the search runs.
#[test]
fn a_timed_search_is_guided_too() {
    let flags = format!("a.c --reference zero.c {TIMED}");
    let found = found_with("comparisons", &pairs(), &flags, "WA");
    assert_origin(&found, "comparison");
}

#[test]
fn a_blind_search_mutates_nothing() {
    let folder = arrays(SMALL_ARRAY, WRONG_SUM, SUM);
    let only_mutations = "--without shrinking,SmallDraws,MediumDraws,FullDraws,ShortDraws";
    let line = format!("{STRESS} {COUNTED} {only_mutations}");
    found(folder.json(&line), "WA");
    let blind = folder.judge(&format!("{line} --blind"));
    blind.exits(2).complains("no input was tried");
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
        ("zero.c", ZERO),
    ]);
    let flags = format!("a.c --reference zero.c {COUNTED}");
    assert_origin(&found_with("branches", &folder, &flags, "WA"), "branch");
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
    let flags = format!("a.c --reference right.c {COUNTED}");
    let found = found_with("loops", &folder, &flags, "WA");
    assert_eq!(found["answer"], "Yes\n");
    assert_origin(&found, "runs a loop often");
}

/// The solution gives up on too much work, so that no clock decides the verdict.
#[test]
fn work_on_small_inputs_is_scaled_up() {
    let bucket = "int count = 0;\nfor (int i = 0; i < n; i++) if (a[i] % 1009 == 777)\n\
                  for (int j = count++; j >= 0; j--) if (++r > 1000000) abort();";
    let description = "n\na[n]\nwhere\n  1 <= n <= 5000\n  1 <= a <= 10^6\n";
    let folder = arrays(description, bucket, "");
    let flags = format!("a.c --slowest {COUNTED} --without FullDraws,TimeMutations");
    let found = found_with("work", &folder, &flags, "RE");
    assert_origin(&found, "scaling up an input that takes much work");
}

#[test]
fn a_guided_search_is_the_same_at_any_number_of_jobs() {
    let folder = pairs();
    let search = |jobs: usize| {
        let programs = "a.c --reference zero.c --spec a.spec";
        let line = format!("stress {programs} {COUNTED} --without shrinking -j{jobs}");
        let found = found(folder.json(&line), "WA");
        assert_origin(&found, "a change to an input");
        ["index", "origin", "input"].map(|field| found[field].clone())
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
