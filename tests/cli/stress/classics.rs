//! Well-known faults, found and shrunk from a description alone.

use super::*;
use crate::support::checkout;

#[test]
fn the_ray_that_sees_through_mirrors() {
    let folder = Folder::new();
    let mirrors = |name: &str| checkout().join("solutions/mirrors").join(name);
    let mut command = folder.command(&format!("stress --format json {COUNTED} --spec"));
    command
        .arg(checkout().join("generators/mirrors.spec"))
        .arg(mirrors("sees_through.cpp"));
    let values = numbers(&found(
        Ran::of(command.arg("--reference").arg(mirrors("reference.rs"))),
        "WA",
    ));
    assert!(
        values[0] <= 3 && values.iter().all(|value| value.abs() <= 3),
        "{values:?}"
    );
}

#[test]
fn a_sum_that_overflows_32_bits() {
    let folder = arrays(ARRAY, &format!("{SUM} r = (int)r;"), SUM);
    let values = numbers(&found(folder.json(&format!("{STRESS} {TIMED}")), "WA"));
    assert_eq!(values[0], 3);
    assert!(
        [1 << 31, -(1 << 31) - 1].contains(&values[1..].iter().sum()),
        "{values:?}"
    );
}

#[test]
fn the_case_of_one_element() {
    let largest_gap =
        "for (int i = 1; i < n; i++) if (llabs(a[i] - a[i - 1]) > r) r = llabs(a[i] - a[i - 1]);";
    let folder = arrays(ARRAY, &format!("r = -1; {largest_gap}"), largest_gap);
    let found = found(folder.json(&format!("{STRESS} {TIMED}")), "WA");
    assert_eq!(
        [&found["input"], &found["output"], &found["answer"]],
        ["1\n0\n", "-1\n", "0\n"]
    );
}

#[test]
fn ties_in_a_sort() {
    // Each prints the position of the element that sorts first; a tie goes to the earlier.
    let first = |order: &str| format!("for (int i = 1; i < n; i++) if (a[i] {order} a[r]) r = i;");
    let folder = arrays(ARRAY, &first("<="), &first("<"));
    assert_eq!(
        found(folder.json(&format!("{STRESS} {TIMED}")), "WA")["input"],
        "2\n0 0\n"
    );
}

#[test]
fn state_that_is_not_reset_between_tests() {
    let largest = |reset: &str| {
        format!(
            "#include <stdio.h>\nint t, n, a, best;\nint main(void) {{\n\
             for (scanf(\"%d\", &t); t--; printf(\"%d\\n\", best)) {{ {reset}\n\
             for (scanf(\"%d\", &n); n--;) if (scanf(\"%d\", &a) && a > best) best = a;\n}}\n}}\n"
        )
    };
    let description = "t\nrepeat t:\n  n\n  a[n]\nwhere\n  1 <= t <= 10^4\n  n >= 1\n  sum n <= 2*10^5\n  1 <= a <= 10^9\n";
    let folder = Folder::with(&[
        ("a.spec", description),
        ("a.c", &largest("")),
        ("right.c", &largest("best = 0;")),
    ]);
    assert_eq!(
        found(folder.json(&format!("{STRESS} {TIMED}")), "WA")["input"],
        "2\n1\n2\n1\n1\n"
    );
}

const RECURSIVE_HEIGHT: &str = "\
import sys
sys.setrecursionlimit(20)
n = int(input())
near = [[] for _ in range(n + 1)]
for line in sys.stdin:
    u, v = map(int, line.split())
    near[u].append(v)
    near[v].append(u)
def height(node, parent):
    best = 0
    for child in near[node]:
        if child != parent:
            best = max(best, 1 + height(child, node))
    return best
print(height(1, 0))
";

/// As that script, with a stack of its own. Shrinking in Python would wait for many cold starts.
const LIMITED_HEIGHT: &str = "#include <stdio.h>\n#include <stdlib.h>\nint n, u, v, near[61][61];\n\
    void visit(int node, int parent, int depth) { if (depth == 12) abort();\n\
    for (int i = 1; i <= n; i++) if (near[node][i] && i != parent) visit(i, node, depth + 1); }\n\
    int main(void) { scanf(\"%d\", &n);\n\
    while (scanf(\"%d %d\", &u, &v) == 2) near[u][v] = near[v][u] = 1;\nvisit(1, 0, 1); }\n";

/// The limits are lowered, and the trees with them, only to keep the test quick.
#[test]
fn the_depth_of_recursion_on_a_path() {
    let folder = Folder::with(&[
        ("a.spec", "n\ntree n: u v\nwhere\n  1 <= n <= 60\n"),
        ("a.py", RECURSIVE_HEIGHT),
        ("a.c", LIMITED_HEIGHT),
    ]);
    let search = |flags: &str| {
        let line = format!("stress --spec a.spec {TIMED} {flags}");
        found(folder.json(&line), "RE")
    };
    let stderr = &search("a.py --without shrinking")["case"]["evidence"]["stderr"]["text"];
    assert!(stderr.as_str().unwrap().contains("RecursionError"));
    let path = (1..12).flat_map(|node| [node, node + 1]);
    assert_eq!(
        numbers(&search("a.c")),
        Vec::from_iter([12].into_iter().chain(path))
    );
}

#[test]
fn a_quadratic_solution_at_the_largest_size() {
    let pairs =
        "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) r = (r * 31 + a[j]) % 1000003;";
    let folder = arrays(ARRAY, pairs, SUM);
    let flags = "--spec a.spec --time-limit 100ms";
    let search = format!("stress a.c {flags} {COUNTED} --without shrinking");
    let large = found(folder.json(&search), "TLE");
    // Each step of shrinking waits for a timeout, so only the first ones are taken.
    let path = large["path"].as_str().unwrap();
    let found = found(
        folder.json(&format!("shrink a.c {path} {flags} --runs 40")),
        "TLE",
    );
    assert!((1000..100_000).contains(&numbers(&found)[0]));
    let time = |field: &str| found["case"][field].as_f64().unwrap();
    assert!(
        time("cpu_ms").max(time("wall_ms")) >= 150.0,
        "{}",
        found["case"]
    );
}
