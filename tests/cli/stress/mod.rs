//! `judge stress` and `judge shrink`.

mod classics;
mod faults;
mod feedback;
mod guessing;
mod legality;
mod modes;
mod own_cases;
mod sources;
mod undescribed;
mod waiting;

use serde_json::Value;

use crate::support::{Folder, Ran};

const ARRAY: &str = "n\na[n]\nwhere\n  1 <= n <= 2*10^5\n  -10^9 <= a <= 10^9\n";
const SMALL_ARRAY: &str = "n\na[n]\nwhere\n  1 <= n <= 9\n  1 <= a <= 99\n";
const STRESS: &str = "stress a.c --reference right.c --spec a.spec";

/// For a search that must find something: the default scheduler, with far more time than it needs.
const TIMED: &str = "--budget 3m";
/// The same, for the scheduler's counted costs.
const COUNTED: &str = "--runs 100000";

/// A C program that reads `n` and `a`, and then runs `body`.
fn on_array(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\nlong long a[200001], r;\n\
         int main(void) {{\n  int n;\n  if (scanf(\"%d\", &n) != 1) return 1;\n\
         for (int i = 0; i < n; i++) if (scanf(\"%lld\", a + i) != 1) return 1;\n\
         {body}\n  printf(\"%lld\\n\", r);\n}}\n"
    )
}

const SUM: &str = "for (int i = 0; i < n; i++) r += a[i];";
/// Wrong once a value after the first is over 50.
const WRONG_SUM: &str = "for (int i = 0; i < n; i++) r += a[i] + (i && a[i] > 50);";

fn arrays(description: &str, solution: &str, reference: &str) -> Folder {
    Folder::with(&[
        ("a.spec", description),
        ("a.c", &on_array(solution)),
        ("right.c", &on_array(reference)),
    ])
}

#[track_caller]
fn found(ran: Ran, verdict: &str) -> Value {
    let counterexample = ran.exits(1).document()["counterexample"].take();
    assert_eq!(counterexample["verdict"], verdict, "{counterexample}");
    counterexample
}

fn numbers(counterexample: &Value) -> Vec<i64> {
    let input = std::fs::read_to_string(counterexample["path"].as_str().unwrap()).unwrap();
    input
        .split_whitespace()
        .filter_map(|token| token.parse().ok())
        .collect()
}
