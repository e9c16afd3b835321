//! The two shipped problems, and real contest data.

use crate::support::{Folder, Ran, checkout, shared_data};

#[test]
fn solutions_to_real_contest_problems_get_their_verdicts() {
    let contest = shared_data!("icpc");
    let problems = [
        ("qaly", "float-abs:1e-3", ["right.c", "whole_years.c"]),
        (
            "forestforthetrees",
            "tokens",
            ["right.cpp", "first_tree_only.py"],
        ),
    ];
    for (name, checker, solutions) in problems {
        let fixtures = checkout().join("tests/fixtures/icpc").join(name);
        let folder = Folder::new();
        let mut command = folder.command("run --format json");
        command.args(solutions.map(|solution| fixtures.join(solution)));
        command.args(["--checker", checker, "--cases"]);
        command.arg(contest.join(name));
        assert_eq!(Ran::of(&mut command).exits(1).verdicts(), ["AC", "WA"]);
    }
}

#[test]
fn the_mirrors_statement_examples_have_their_published_answers() {
    for (case, answer) in [
        ("sample", "4"),
        ("endless-loop", "-1"),
        ("behind-a-mirror", "-1"),
    ] {
        let folder = Folder::with(&[("output", answer)]);
        let mut command = folder.command("check -p mirrors -C");
        let input = checkout().join(format!("cases/mirrors/{case}.in"));
        Ran::of(command.arg(checkout()).arg(input).arg("output")).exits(0);
    }
}
