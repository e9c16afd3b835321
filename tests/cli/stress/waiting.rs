//! `stress` shows a failure soon, and leaves slow shrinking to `judge shrink`.

use super::*;

#[test]
fn a_timeout_on_a_large_input_is_shown_as_it_is() {
    let hang = format!("{SUM} while (*(volatile int *)&n > 5000);");
    let folder = arrays(ARRAY, &hang, SUM);
    let ran = folder.judge(&format!("{STRESS} {TIMED} --time-limit 200ms -v"));
    let ran = ran.exits(1).prints("TLE").prints("`judge shrink` can try");
    assert!(!ran.stderr.contains("shrinking took"), "{ran}");
}

#[test]
fn a_hang_on_a_small_input_is_shrunk() {
    let hang = format!("{SUM} while (*(volatile int *)&n > 3);");
    let folder = arrays(SMALL_ARRAY, &hang, SUM);
    let ran = folder.json(&format!("{STRESS} {TIMED} --time-limit 1s"));
    let report = ran.document();
    assert!(report["total_ms"].as_f64().unwrap() > report["elapsed_ms"].as_f64().unwrap() + 1500.0);
    let found = found(ran, "TLE");
    assert_eq!(numbers(&found)[0], 4, "{found}");
}
