//! What is not the solution's fault, and what is but looks otherwise.

use super::*;

/// Shortens the wait for a reference that hangs.
const QUICK: &str = "--time-multiplier 0.2";

#[test]
fn a_bad_description_is_pointed_at() {
    for (constraints, words) in [
        ("1 <= m <= 9", "unknown name `m`"),
        ("n >= 10", "cannot hold"),
    ] {
        let folder = arrays(&format!("{SMALL_ARRAY}  {constraints}\n"), SUM, SUM);
        let error = folder.json(STRESS).exits(2).complains(words).document()["errors"][0].take();
        assert_eq!(
            (&error["file"], &error["line"]),
            (&"a.spec".into(), &6.into())
        );
    }
    arrays("n\na[n]\nwhere\n  1 <= n <= 9\n", SUM, SUM)
        .judge(STRESS)
        .exits(2)
        .complains("`a` has no bounds");
}

#[test]
fn a_failing_reference_or_generator_is_no_counterexample() {
    let folder = arrays(SMALL_ARRAY, SUM, &format!("if (n == 3) abort(); {SUM}"));
    let ran = folder
        .json(&format!("{STRESS} {COUNTED}"))
        .exits(2)
        .complains("the reference")
        .complains("SIGABRT");
    assert!(ran.document()["counterexample"].is_null());
    assert!(ran.document()["runs"].as_u64() > Some(0), "{ran}");
    folder
        .write("invalid.py", "print('1\\n100')\n")
        .write("crash.py", "raise SystemExit('no luck')\n");
    folder
        .judge(&format!("{STRESS} --gen invalid.py"))
        .exits(2)
        .complains("printed an invalid input")
        .complains("a = 100");
    folder
        .judge(&format!("{STRESS} --gen crash.py"))
        .exits(2)
        .complains("no luck");
}

/// A crash needs no answer to be found, so the reference first sees its input for the report.
#[test]
fn a_reference_that_crashes_on_the_counterexample_too_is_told_of() {
    let description = "n\na[n]\nwhere\n  1 <= n <= 60\n  1 <= a <= 9\n";
    let crash = format!("if (n > 55) abort(); {SUM}");
    let folder = arrays(description, &crash, &crash);
    // The search has seen it answer only smaller inputs, so it may be a brute force.
    let ran = folder.json(&format!("{STRESS} {COUNTED} --without shrinking"));
    found(ran.complains("has no answer: the reference right.c"), "RE");
    folder.write("big.in", format!("56\n{}\n", ["1"; 56].join(" ")));
    let ran = folder.json("shrink a.c big.in --reference right.c --spec a.spec --runs 0");
    found(ran.complains("may not be at fault: the reference"), "RE");
}

#[test]
fn a_slow_reference_is_asked_only_where_it_can_answer() {
    let description = "n\na[n]\nwhere\n  1 <= n <= 60\n  1 <= a <= 9\n";
    let folder = arrays(
        description,
        SUM,
        &format!("for (volatile int i = n; i > 40;); {SUM}"),
    );
    let answers = folder
        .json(&format!("{STRESS} --runs 100 {QUICK}"))
        .exits(0)
        .document()["answers"]
        .take();
    assert!(
        answers["skipped"].as_u64() > Some(0) && answers["largest_compared"].as_u64() <= Some(41),
        "{answers}"
    );
    folder.write("a.c", on_array(&format!("if (n > 55) return 9; {SUM}")));
    assert_eq!(
        numbers(&found(
            folder.json(&format!("{STRESS} {COUNTED} {QUICK}")),
            "RE"
        ))[0],
        56
    );
}

#[test]
fn a_search_that_checks_no_output_does_not_pass() {
    let folder = arrays(SMALL_ARRAY, SUM, SUM);
    folder
        .judge("stress a.c --spec a.spec --runs 5")
        .exits(2)
        .complains("no output was checked");
    folder
        .judge("stress a.c --reference right.c")
        .exits(2)
        .complains("nothing to make inputs from");
    folder
        .write("a.c", "int main( {")
        .judge(STRESS)
        .exits(1)
        .prints("CE");
}

#[test]
fn memory_is_watched() {
    let folder = arrays(
        SMALL_ARRAY,
        "for (int i = 0; n > 1 && i < 200 << 8; i++) *(volatile char *)malloc(4096) = 1;",
        "",
    );
    assert_eq!(
        found(
            folder.json(&format!(
                "stress a.c --spec a.spec --memory-limit 32MiB {TIMED}"
            )),
            "MLE"
        )["input"],
        "2\n1 1\n"
    );
}

#[test]
fn a_verdict_that_varies_is_reported_as_such() {
    let coin =
        "unsigned char coin; fread(&coin, 1, 1, fopen(\"/dev/urandom\", \"r\")); r = coin % 2;";
    let folder = arrays("n\na[n]\nwhere\n  n = 1; a = 1\n", coin, "");
    // Reruns may agree by chance, but not in every one of several searches.
    let is_flaky = |_| found(folder.json(&format!("{STRESS} {COUNTED}")), "WA")["flaky"] == true;
    assert!((0..30).any(is_flaky));
}

#[test]
fn validators_see_every_drawn_and_shrunk_input() {
    let folder = arrays(SMALL_ARRAY, WRONG_SUM, SUM);
    folder.write(
        "odd.c",
        on_array("for (int i = 0; i < n; i++) if (a[i] % 5 == 1) return 1;"),
    );
    assert_eq!(
        found(
            folder.json(&format!("{STRESS} --validator odd.c {COUNTED}")),
            "WA"
        )["input"],
        "2\n2 52\n"
    );
    let rule = "version = 1\n[problems.sum]\nspec = \"a.spec\"\nreference = \"right.c\"\nvalidators = [\"odd.c\"]\n\
                [[problems.sum.generate]]\nname = \"drawn\"\ncount = 12\nstrategy = \"uniform\"\n";
    folder.write("judge.toml", rule).judge("gen").exits(0);
}

/// A dozen reruns are very unlikely to repeat it, so the run that was seen must count.
#[test]
fn a_wrong_answer_that_comes_by_chance_is_reported() {
    let chance = "unsigned dice; fread(&dice, 4, 1, fopen(\"/dev/urandom\", \"r\"));";
    let folder = arrays(
        SMALL_ARRAY,
        &format!("{SUM} {chance} r += dice % 150 == 0;"),
        SUM,
    );
    let ran = folder.json(&format!("{STRESS} --runs 20000 --without shrinking"));
    assert_eq!(found(ran, "WA")["flaky"], true);
}
