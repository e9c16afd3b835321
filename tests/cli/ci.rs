//! What CI services need of the reports: places in the repository, and a size that they accept.

use crate::support::{Folder, Ran};

#[test]
fn a_compile_error_is_placed_at_its_line_from_the_top_of_the_repository() {
    let folder = Folder::with(&[
        (
            "algo/judge.toml",
            "[problems.p]\ncases = 'tests'\nsubmissions = { 'a.*' = 'AC' }",
        ),
        ("algo/tests/1.in", ""),
        ("algo/tests/1.ans", "1"),
        ("algo/a.py", "x = 1\n\nprint(x +)\n"),
        (
            "algo/a.c",
            "#warning early\nint main() {\n\n  return y;\n}\n",
        ),
        ("a.py", "print('another file of that name')"),
    ]);
    let mut on_github = folder.command("run -C algo --junit r.xml");
    on_github.env("GITHUB_ACTIONS", "true");
    on_github.env("GITHUB_WORKSPACE", folder.root());
    let ran = Ran::of(&mut on_github).exits(1);
    let ran = ran.prints("::error file=algo/a.py,line=3,");
    ran.prints("::error file=algo/a.c,line=4,");
    assert!(folder.read("r.xml").contains(r#"file="algo/a.py""#));

    folder.write(".git/HEAD", "");
    folder.paste("cd algo && judge run --junit r.xml").exits(1);
    assert!(folder.read("algo/r.xml").contains(r#"file="algo/a.py""#));
}

#[test]
fn markdown_fits_in_a_comment() {
    let lines = |from: usize| String::from_iter((from..from + 40).map(|it| format!("{it:0200}\n")));
    let folder = Folder::with(&[("tests/1.in", &lines(0)), ("tests/1.ans", &lines(100))]);
    for index in 0..60 {
        folder.write(&format!("{index}.sh"), "cat");
    }
    folder.paste("judge run *.sh --markdown out.md").exits(1);
    let page = folder.read("out.md");
    assert!(page.len() < 65_536, "{}", page.len());
    assert_eq!(page.matches("**WA**").count(), 60);
    assert!(page.contains("#### 0.sh") && page.contains("More is left out"));
}
