//! Polygon's checkers with points, and its graders.

use crate::interaction::DOUBLER;
use crate::kattis::{SMALL_ONLY, scores};
use crate::support::{Folder, needs};

/// Doubles 1 and 50. `judging` has attributes, and `tests` the elements from `<tests>` on.
pub fn package(judging: &str, tests: &str, checker: &str) -> Folder {
    let xml = format!(
        r#"<problem><judging {judging}><testset name="tests">
          <time-limit>2000</time-limit> <memory-limit>268435456</memory-limit>
          <input-path-pattern>tests/%d</input-path-pattern> {tests}
        </testset></judging>
        <files></files>
        <assets><checker><source path="check.sh"/></checker><solutions>
          <solution tag="main"><source path="right.sh"/></solution>
          <solution tag="rejected"><source path="small.sh"/></solution>
        </solutions></assets></problem>"#
    );
    Folder::with(&[
        ("problem.xml", &xml),
        ("tests/1", "1\n"),
        ("tests/2", "50\n"),
        ("check.sh", checker),
        ("right.sh", DOUBLER),
        ("small.sh", SMALL_ONLY),
    ])
}

/// A testlib checker that gives these points for a right output, and for a wrong one.
pub fn giving(right: u32, wrong: u32) -> String {
    format!(r#"cmp -s "$2" "$3" && n={right} || n={wrong}; echo "points $n" >&2; exit 7"#)
}

pub const PERCENT: &str = r#"treat-points-from-checker-as-percent="true""#;
pub const TWO_TESTS: &str = r#"<tests><test points="10"/><test points="30"/></tests>"#;
pub const ONE_GROUP: &str = r#"
    <tests><test group="g" points="50"/><test group="g" points="50"/></tests>
    <groups><group name="g" points="100" points-policy="complete-group"/></groups>"#;

#[test]
fn a_checkers_points_may_be_a_percentage_of_the_tests() {
    let ran = package(PERCENT, TWO_TESTS, &giving(100, 50))
        .json("run")
        .exits(0);
    assert_eq!(scores(&ran), [40.0, 25.0]);
    assert_eq!(ran.verdicts(), ["AC", "WA"]);
}

#[test]
fn a_complete_group_earns_the_least_share_that_a_test_earns() {
    let ran = package("", ONE_GROUP, &giving(50, 1)).json("run").exits(0);
    assert_eq!(scores(&ran), [100.0, 2.0]);
    let ran = package(PERCENT, ONE_GROUP, &giving(100, 40)).json("run");
    assert_eq!(scores(&ran.exits(0)), [100.0, 40.0]);
}

#[test]
fn only_a_checker_that_asks_is_told_the_group() {
    let asking = r#"[ "$4 $5 $6 $7" = '--testset tests --group g' ] || exit 3; cmp -s "$2" "$3""#;
    for checker in [asking, r#"[ $# = 3 ] || exit 3; cmp -s "$2" "$3""#] {
        package("", ONE_GROUP, checker).judge("run").exits(0);
    }
}

#[test]
fn points_info_accepts_the_output() {
    let folder = Folder::with(&[
        ("1", "1\n"),
        ("c.sh", "echo 'points points_info=a b' >&2; exit 7"),
    ]);
    folder
        .judge("check 1 1 --answer 1 --checker c.sh")
        .exits(0)
        .prints("AC");
}

#[test]
fn named_files_take_the_place_of_the_streams() {
    let folder = package(
        r#"input-file="a.in" output-file="a.out""#,
        TWO_TESTS,
        r#"cmp -s "$2" "$3""#,
    );
    folder
        .write("right.sh", "read -r n <a.in; echo $((2 * n)) >a.out")
        .write("small.sh", "read -r n; echo $((2 * n)) >a.out");
    assert_eq!(folder.json("run").exits(0).verdicts(), ["AC", "WA"]);
}

#[test]
fn a_python_grader_imports_the_module_solution() {
    let grader = r#"<files><resources><file for-types="python.*" path="__main__.py">
        <assets><asset name="solution"/></assets></file></resources>"#;
    let folder = package("", TWO_TESTS, r#"cmp -s "$2" "$3""#);
    folder
        .write(
            "problem.xml",
            folder.read("problem.xml").replace("<files>", grader),
        )
        .write(
            "__main__.py",
            "import solution\nprint(solution.f(int(input())))",
        )
        .write("a.py", "def f(n): return 2 * n");
    folder.judge("run a.py").exits(0);
}

#[test]
fn a_pypy_source_is_run_by_pypy() {
    needs!("pypy3");
    let folder = package("", TWO_TESTS, r#"cmp -s "$2" "$3""#);
    let xml = folder.read("problem.xml");
    folder
        .write(
            "problem.xml",
            xml.replace("right.sh", r#"a.py" type="python.pypy3-64"#),
        )
        .write("a.py", "import __pypy__\nprint(2 * int(input()))");
    folder.judge("run").exits(0);
}
