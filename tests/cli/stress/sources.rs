//! The sources of a search, under timed and under counted costs.

use super::*;

const SOURCES: &str = "SmallDraws MediumDraws FullDraws Previews Rules ShortDraws ShortMutations \
                       NoveltyMutations WorkMutations ScaledUp";

/// The counterexample, not shrunk, of a search that has only the sources `kept`.
#[track_caller]
fn found_by(folder: &Folder, kept: &[&str], pacing: &str) -> Value {
    let others = SOURCES.split(' ').filter(|source| !kept.contains(source));
    let without = Vec::from_iter(others).join(",");
    let line = format!("{STRESS} {pacing} --without shrinking,{without}");
    found(folder.json(&line), "WA")
}

#[test]
fn full_draws_previews_and_scaling_up_reach_large_inputs() {
    let description = "n\na[n]\nwhere\n  1 <= n <= 5000\n  1 <= a <= 99\n";
    let folder = arrays(description, &format!("{SUM} r += n > 4000;"), SUM);
    for pacing in [TIMED, COUNTED] {
        for source in ["FullDraws", "Previews", "ScaledUp"] {
            assert!(numbers(&found_by(&folder, &[source], pacing))[0] > 4000);
        }
    }
}

/// The solution is wrong only where all numbers are short, which few are by chance.
#[test]
fn short_numbers_have_sources_of_their_own() {
    let wrong = "r = n > 2; for (int i = 0; i < n; i++) if (llabs(a[i]) > 999) r = 0;";
    let folder = arrays(ARRAY, wrong, "");
    for pacing in [TIMED, COUNTED] {
        for source in ["ShortDraws", "ShortMutations"] {
            let values = numbers(&found_by(&folder, &[source], pacing));
            assert!(values.iter().all(|it| it.abs() < 1000), "{values:?}");
        }
    }
}

#[test]
fn a_source_that_is_turned_off_makes_no_input() {
    let folder = arrays(SMALL_ARRAY, WRONG_SUM, SUM);
    let all = SOURCES.replace(' ', ",");
    let ran = folder.judge(&format!("{STRESS} --without {all}"));
    ran.exits(2).complains("no input was tried");
    let ran = folder.judge(&format!("{STRESS} --without Luck"));
    ran.exits(2).complains("one of SmallDraws");
}

/// The validator rejects so little that a timed search soon skips it. The solution crashes on the
/// invalid inputs, which come far more often than the valid ones that it gets wrong.
#[test]
fn a_failure_on_an_input_that_skipped_the_validator_is_not_reported() {
    let is_invalid = "if (n > 1 && (a[0] + 3 * a[1]) % 41 == 7) return 1;";
    let wrong = format!("{is_invalid} {SUM} r += n > 1 && a[1] == 876543;");
    let description = "n\na[n]\nwhere\n  1 <= n <= 9\n  1 <= a <= 10^6\n";
    let folder = arrays(description, &wrong, SUM);
    folder.write("valid.c", on_array(is_invalid));
    let line = format!("{STRESS} {TIMED} --validator valid.c --without shrinking");
    let ran = folder.json(&line);
    assert!(!ran.stderr.contains("is invalid"), "{ran}");
    assert_eq!(numbers(&found(ran, "WA"))[2], 876_543);
}

/// About one tiny test in 5,000 fails. The brute force refuses tests of more than 12 values.
#[test]
fn many_tiny_tests_are_packed_into_one_input_and_shrunk_to_one() {
    let program = |body: &str| {
        format!(
            "#include <assert.h>\n#include <stdio.h>\nint main(void) {{ int t; scanf(\"%d\", &t);\n\
             while (t--) {{ unsigned long n, a, hash = 0; scanf(\"%lu\", &n);\n\
             for (int i = 0; i < n; i++) scanf(\"%lu\", &a), hash = (hash + a) * 0x9e3779b97f4a7c15;\n\
             long r = n; {body} printf(\"%ld\\n\", r); }} }}"
        )
    };
    let description =
        "t\nrepeat t:\n  n\n  a[n]\nwhere\n  1 <= t <= 10^4; 1 <= n <= 99; 1 <= a <= 10^9\n";
    let folder = Folder::with(&[
        ("a.spec", description),
        ("a.c", &program("r += (hash >> 32) % 5000 == 7;")),
        ("right.c", &program("assert(n <= 12);")),
    ]);
    let others = SOURCES.replace(' ', ",");
    let found = found(
        folder.json(&format!("{STRESS} {TIMED} --without {others}")),
        "WA",
    );
    assert!(
        found["origin"].as_str().unwrap().contains("many tests"),
        "{found}"
    );
    assert_eq!(numbers(&found)[0], 1, "{found}");

    // Long inputs that it has answered are no reason to blame it for refusing one large test.
    folder.write("a.c", program(""));
    let ran = folder.judge(&format!("{STRESS} --runs 500 --blind"));
    assert!(!ran.stderr.contains("SIGABRT"), "{ran}");
    ran.prints("the reference crashes on");
}
