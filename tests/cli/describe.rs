//! `judge describe`

use crate::support::Folder;

#[test]
fn a_packages_own_statement_is_read_and_every_case_validates() {
    let statement = "\\section*{Input}\nThe first line contains an integer $n$ ($2 \\le n \\le 200\\,000$).\n\
        Each of the next $n-1$ lines contains two integers $u$ and $v$ ($1 \\le u, v \\le n$).\n\
        It is guaranteed that no road is longer than the river.\n\\section*{Output}\nOne line.\n";
    let folder = Folder::with(&[
        ("p/problem.yaml", "name: Roads\n"),
        ("p/problem_statement/problem.sv.tex", "\\section*{Indata}\n"),
        ("p/problem_statement/problem.en.tex", statement),
        ("p/data/secret/1.in", "3\n1 2\n3 2\n"),
        ("p/data/secret/1.ans", "1\n"),
    ]);
    let ran = folder.judge("describe -C p").exits(0);
    insta::assert_snapshot!(ran.stdout, @r#"
    # From 1 case and "p/problem_statement/problem.en.tex". Check each line that is marked as a guess.
    n
    tree n: u v  # guess
    where
      2 <= n <= 200000
      1 <= u, v <= n
    # Not understood: It is guaranteed that no road is longer than the river.
    "#);
    folder.write("a.spec", ran.stdout);
    folder.judge("validate -C p --spec a.spec").exits(0);
}

#[test]
fn a_case_that_contradicts_the_statement_is_named() {
    let folder = Folder::with(&[
        ("tests/1.in", "2\r\n5 70"),
        (
            "s.md",
            "\u{feff}## Input\r\n```\r\nN\r\nA_1 ... A_N\r\n```\r\n## Constraints\r\n- 1 <= A_i <= 9\r\n",
        ),
    ]);
    let ran = folder.judge("describe --statement s.md").exits(1);
    ran.complains("tests/1.in:2")
        .complains("contradicts the statement")
        .prints("# Left out");
    folder.write("tests/1.in", "2\n5 7 8\n");
    let ran = folder.judge("describe --statement s.md").exits(1);
    ran.complains("tests/1.in:2")
        .complains("not as the statement's format");
}

#[test]
fn with_nothing_to_learn_from_or_no_layout_it_is_an_error() {
    let folder = Folder::new();
    folder.judge("describe").exits(2).complains("no inputs");
    folder
        .write("tests/1.in", "7\n")
        .write("tests/2.in", "7\n80 90\n")
        .write("tests/3.in", "7\n80\n");
    folder.judge("describe").exits(2).complains("explains");
    folder.write("s.pdf", "%PDF-1.4");
    folder
        .judge("describe --statement s.pdf")
        .exits(2)
        .complains("must be text");
}

#[test]
fn a_problem_with_generators_is_described_from_what_they_print() {
    let folder = Folder::with(&[
        (
            "judge.toml",
            "[problems.p]\n[[problems.p.generate]]\nname = 'g'\nprogram = 'gen.sh'\ncount = 2\n",
        ),
        ("gen.sh", "echo 3; echo 5 9 5"),
    ]);
    folder
        .judge("describe")
        .exits(0)
        .prints("2 cases")
        .prints("a[n]");
}
