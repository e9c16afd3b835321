//! A problem's title, statement and samples, through each export and back.

use crate::interaction::DOUBLER;
use crate::support::Folder;

fn described(statement: &str) -> Folder {
    let manifest = format!(
        r#"[problems.twice]
        title = 'Twice: "é" & more'
        author = "A. Setter"
        license = "CC-BY-SA-4.0"
        statement = "{statement}"
        samples = ["2", "shown"]
        cases = "cases"
        reference = "a.sh"
        generate = [{{ name = "shown", program = "print.sh" }}]"#
    );
    Folder::with(&[
        ("judge.toml", &manifest),
        ("a.sh", DOUBLER),
        ("print.sh", "echo 3"),
        ("cases/1.in", "1\n"),
        ("cases/2.in", "2\n"),
        ("text/story.tex", "Double it.\r\n"),
        ("text/figures/a.png", "picture"),
        ("story.md", "Double it."),
    ])
}

#[test]
fn each_export_carries_them_and_each_loader_reads_them() {
    let folder = described("text");
    let mut from = ".";
    for format in ["plain", "kattis", "cms"] {
        folder
            .judge(&format!("export {format} {format} -C {from}"))
            .exits(0);
        from = format;
    }
    assert_eq!(
        folder.read("kattis/problem_statement/problem.en.tex"),
        "Double it.\r\n"
    );
    assert_eq!(folder.paste("cat kattis/data/sample/*.in").stdout, "2\n3\n");

    folder.judge("export plain last -C cms").exits(0);
    let manifest: toml::Table = folder.read("last/judge.toml").parse().unwrap();
    let problem = &manifest["problems"]["cms"];
    let said = ["title", "author", "license"].map(|key| problem[key].as_str().unwrap());
    assert_eq!(said, ["Twice: \"é\" & more", "A. Setter", "cc by-sa"]);
    assert_eq!(problem["samples"].as_array().unwrap().len(), 2);
    assert_eq!(folder.read("last/statement/figures/a.png"), "picture");
}

#[test]
fn a_statement_in_markdown_needs_the_later_kattis_format() {
    let folder = described("story.md");
    folder.judge("export kattis-2025 out").exits(0);
    assert_eq!(folder.read("out/statement/problem.en.md"), "Double it.");
    assert!(folder.read("out/problem.yaml").contains("2025-09"));
}

#[test]
fn a_missing_statement_or_sample_is_an_error() {
    described("txt")
        .judge("run")
        .exits(2)
        .complains("did you mean `text`");
    let folder = described("text");
    folder.write(
        "judge.toml",
        folder.read("judge.toml").replace("\"2\",", "\"9\","),
    );
    folder
        .judge("run")
        .exits(2)
        .complains("`9` matches no case");
}
