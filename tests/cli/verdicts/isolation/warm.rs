//! A warm Python passes only what a cold one passes.

use super::{judge_source, problem};

#[test]
fn what_a_finalizer_prints_at_exit_is_kept() {
    // A warm failure would be run again cold, so these are right only if the last line is lost.
    let writer = "import fractions, sys\nprint(3)\nclass Writer:\n  \
                  def __del__(self, write=sys.stdout.write): write('more')\n";
    let plain =
        "import sys\nprint(3)\nclass Writer:\n  def __del__(self): sys.stdout.write('more')\n";
    for source in [
        format!("{plain}kept = Writer()"),
        format!("{plain}kept = Writer()\nsys.exit()"),
        format!("{writer}fractions.Fraction.kept = Writer()"),
    ] {
        let verdicts = |flags| judge_source("a.py", &source, flags).verdicts();
        assert_eq!(verdicts("--warm"), verdicts(""), "{source}");
    }
    judge_source("a.py", format!("{plain}kept = Writer()"), "--warm").deciding_case("WA");
}

#[test]
fn a_file_that_shadows_a_standard_module_does_so_when_warm() {
    let source = "from fractions import Fraction\nprint(Fraction(3))";
    judge_source("numbers.py", source, "--warm").deciding_case("RE");
    let folder = problem();
    folder
        .write("resource.py", "")
        .write("a.py", "from resource import getrlimit\nprint(3)");
    folder.json("run a.py --warm").deciding_case("RE");
}

#[test]
fn an_exit_status_that_does_not_fit_is_a_failure_when_warm() {
    judge_source("a.py", "print(3)\nraise SystemExit(2**64)", "--warm").deciding_case("RE");
}
