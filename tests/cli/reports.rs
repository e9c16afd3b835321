//! The report files, and what GitHub Actions is told.

use crate::support::{Folder, Ran};

/// Prints what a terminal, a browser, an XML parser or a CI service might obey.
const UNRULY: &str = r#"import sys
text = b"::error::x ##[error]y <script>alert(1)</script> ]]> \x1b[31m \x00 \xff ``` |\n"
sys.stdout.buffer.write(text)
sys.stderr.buffer.write(text)
"#;

/// Doubling a number, with a right solution, one that is meant to be wrong, and two surprises.
pub fn problem() -> Folder {
    let manifest = r#"
        [problems.double]
        cases = "cases"
        [problems.double.submissions]
        "right.py" = "AC"
        "known.py" = "WA"
        "square.py" = "AC"
        "unruly <i>&.py" = "AC"
    "#;
    Folder::with(&[
        ("judge.toml", manifest),
        ("cases/two.in", "2\n"),
        ("cases/two.ans", "is 4\n"),
        ("cases/zillion.in", "9\n"),
        ("cases/zillion.ans", "is 18\n"),
        ("right.py", "print('is', int(input()) * 2)"),
        ("known.py", "print(0)"),
        ("square.py", "print('is', int(input()) ** 2)"),
        ("unruly <i>&.py", UNRULY),
    ])
}

const ALL_FILES: &str = "--junit out/r.xml --json out/r.json --html out/r.html --markdown out/r.md";

#[track_caller]
fn assert_inert(text: &str) {
    assert!(
        !text.contains(['\x1b', '\0']) && !text.contains("##["),
        "{text}"
    );
    assert!(
        !text.lines().any(|line| line.trim().starts_with("::")),
        "{text}"
    );
}

#[test]
fn users_text_stays_text_in_every_format() {
    let folder = problem();
    let ran = folder.judge(&format!("run {ALL_FILES}")).exits(1);
    let (xml, markdown) = (folder.read("out/r.xml"), folder.read("out/r.md"));
    for text in [&ran.stdout, &xml, &markdown] {
        assert_inert(text);
        assert!(text.contains(r"\x1b[31m \x00 \xff"), "{text}");
    }
    let html = folder.read("out/r.html");
    assert_inert(&html);
    assert!(!html.contains("<script>alert") && !html.contains("<i>"));
    assert!(markdown.contains("````text\n") && markdown.contains("unruly &lt;i&gt;&amp;.py"));

    let json = folder.read("out/r.json");
    assert_inert(&json);
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let evidence = &json["problems"][0]["submissions"][3]["cases"][0]["evidence"];
    assert!(
        evidence["output"]["text"]
            .as_str()
            .unwrap()
            .contains("]]> \x1b[31m \0")
    );
}

#[test]
fn junit_fails_only_the_surprises() {
    let folder = problem();
    folder.judge("run --junit r.xml").exits(1);
    let xml = folder.read("r.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let tests = xml
        .descendants()
        .filter(|node| node.has_tag_name("testcase"));
    let tests = Vec::from_iter(tests.map(|test| {
        let failure = test.children().find(|node| node.has_tag_name("failure"));
        let [class, name] = ["classname", "name"].map(|key| test.attribute(key).unwrap());
        (
            format!("{class} {name}"),
            failure.and_then(|node| node.text()),
        )
    }));
    let failed = Vec::from_iter(tests.iter().filter(|(_, text)| text.is_some()));
    assert_eq!((tests.len(), failed.len()), (6, 2), "{tests:?}");
    assert_eq!(failed[0].0, "double.square_py zillion");
    assert!(failed[0].1.unwrap().contains("expected `18`, found `81`"));
    assert!(
        failed[1]
            .1
            .unwrap()
            .contains("<script>alert(1)</script> ]]>")
    );
}

#[test]
fn the_terminal_shows_each_surprise() {
    let ran = problem().judge("run square.py").exits(1);
    let (_, surprise) = ran.stdout.split_once("\n\n").unwrap();
    let surprise = surprise.split("\n\n").next().unwrap();
    insta::assert_snapshot!(surprise, @r"
    ✗ square.py: WA on case zillion, expected AC
      line 1, token 2: expected `18`, found `81`
      input
      │ 9
      diff -answer +output
      - 1 │ is 18
          │    ^^
      + 1 │ is 81
          │    ^^
      replay: judge run square.py --case zillion -p double
    ");
}

#[test]
fn a_fault_is_in_every_file() {
    let folder = Folder::with(&[("judge.toml", "[problems.a]\ntime-limt = 1\n")]);
    folder.judge(&format!("run {ALL_FILES}")).exits(2);
    for name in ["r.xml", "r.json", "r.html", "r.md"] {
        assert!(
            folder.read(&format!("out/{name}")).contains("time-limt"),
            "{name}"
        );
    }
    assert!(folder.read("out/r.xml").contains("<error"));
}

#[test]
fn a_file_that_cannot_be_written_costs_no_other() {
    let folder = problem();
    let ran = folder.judge("run right.py --html right.py/r.html --junit r.xml");
    ran.exits(2)
        .prints("1 as expected")
        .complains("cannot write right.py/r.html");
    assert!(folder.read("r.xml").contains("zillion"));
}

#[test]
fn github_is_told_unasked() {
    let folder = problem();
    folder.write("summary.md", "earlier\n");
    let on_github = |line: &str| {
        let mut command = folder.command(line);
        command
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_WORKSPACE", folder.root());
        command.env("GITHUB_STEP_SUMMARY", folder.path("summary.md"));
        Ran::of(command.current_dir(folder.path("cases"))).exits(1)
    };
    let ran = on_github("run -C ..");
    let commands = Vec::from_iter(
        ran.stdout
            .lines()
            .filter(|line| line.trim().starts_with("::")),
    );
    assert_eq!(commands.len(), 2, "{ran}");
    assert!(commands[0].starts_with("::error file=square.py,line=1,title=square.py%3A WA"));
    assert!(
        folder
            .read("summary.md")
            .starts_with("earlier\n## ❌ judge run")
    );

    let ran = on_github("run -C .. --format json").complains("::error file=square.py");
    assert_eq!(ran.verdicts(), ["AC", "WA", "WA", "WA"]);
}
