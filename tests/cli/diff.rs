//! `judge diff`

use crate::support::Folder;

/// Accepts any two numbers whose sum is the input, and trusts the answer without reading it.
const CHECKER: &str = "import sys
n = int(open(sys.argv[1]).read())
sys.exit(sum(map(int, open(sys.argv[2]).read().split())) != n)
";

fn problem() -> Folder {
    Folder::with(&[
        (
            "judge.toml",
            "[problems.split]\ncases = 'cases'\nchecker = 'checker.py'\n",
        ),
        ("checker.py", CHECKER),
        ("cases/1.in", "4\n"),
        ("cases/2.in", "5\n"),
        ("one.py", "print(1, int(input()) - 1)"),
        ("zero.py", "print(0, input())"),
        ("halves.py", "n = int(input()) // 2\nprint(n, n)"),
        ("crash.py", "raise SystemExit(3)"),
    ])
}

#[test]
fn two_valid_answers_differ_only_as_text() {
    let folder = problem();
    folder
        .judge("diff one.py zero.py")
        .exits(0)
        .prints("agree on all 2");
    let ran = folder.judge("diff one.py zero.py --checker exact").exits(1);
    ran.prints("- 1 │ 1 3")
        .prints("+ 1 │ 0 4")
        .prints("differ on 2 of 2");
}

#[test]
fn a_wrong_output_is_found_on_either_side() {
    let folder = problem();
    for pair in ["one.py halves.py", "halves.py one.py"] {
        let document = folder.json(&format!("diff {pair}")).exits(1).document();
        let differences = document["differences"].as_array().unwrap();
        assert_eq!(
            Vec::from_iter(differences.iter().map(|it| &it["name"])),
            ["2"]
        );
    }
    folder
        .judge("diff one.py crash.py")
        .exits(1)
        .prints("crash.py is RE");
}

#[test]
fn folders_of_outputs_are_matched_with_the_cases() {
    let folder = problem();
    folder.write("a/1.out", "1 3\n").write("b/1.out", "2 2\r\n");
    folder.judge("diff --outputs a b").exits(0);
    folder.judge("diff --outputs a/1.out b/1.out").exits(0);
    folder
        .judge("diff --outputs a/1.out b/1.out --input cases/2.in")
        .exits(1);
    folder.write("a/2.out", "1 4\n");
    folder
        .judge("diff --outputs a b")
        .exits(1)
        .prints("b/2.out is missing");
}

#[test]
fn two_files_need_no_problem() {
    let folder = Folder::with(&[
        ("a.out", "1 2\n3\n"),
        ("b.out", "1 2 \n3\r\n"),
        ("c.out", "1 2\n4\n"),
    ]);
    folder.judge("diff --outputs a.out b.out").exits(0);
    let ran = folder
        .judge("diff --outputs a.out b.out --checker exact")
        .exits(1);
    ran.prints("+ 1 │ 1 2·").prints(r"+ 2 │ 3\r");
    let ran = folder
        .judge("diff --outputs a.out c.out --side-by-side")
        .exits(1);
    insta::assert_snapshot!(ran.stdout, @r"
    ✗ c.out
      line 2: expected `3`, found `4`
      -a.out       +c.out
        1 │ 1 2      1 │ 1 2
      - 2 │ 3      + 2 │ 4

    a.out and c.out differ
    ");
    folder
        .judge("diff --outputs a.out nowhere")
        .exits(2)
        .complains("cannot read nowhere");
    folder
        .judge("diff --outputs a.out .")
        .exits(2)
        .complains("is a folder");
}

#[test]
fn dialogues_are_compared_by_their_verdicts() {
    let folder = problem();
    let interactor = "import sys
n = int(open(sys.argv[1]).read())
print(n, flush=True)
sys.exit(sum(map(int, input().split())) != n)
";
    folder
        .write("talk.py", interactor)
        .write("cases/1.ans", "\n")
        .write("cases/2.ans", "\n");
    folder.write(
        "judge.toml",
        "[problems.split]\ncases = 'cases'\ninteractor = 'talk.py'\n",
    );
    folder.judge("diff one.py zero.py").exits(0);
    folder
        .judge("diff one.py halves.py")
        .exits(1)
        .prints("halves.py is WA");
}
