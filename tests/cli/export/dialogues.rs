//! An interactive problem's samples are dialogues, and show nothing that the interactor hides.

use crate::support::Folder;

const REFERENCE: &str = "reference = 'ask.sh'";

/// The interactor tells the first number of its input, and hides the second.
fn hiding(settings: &str) -> Folder {
    let manifest = format!("[problems.p]\ncases = 'cases'\ninteractor = 'talk.sh'\n{settings}");
    let interactor = r#"read -r n hidden <"$1"; echo "$n"; read -r line; echo ' ok'"#;
    Folder::with(&[
        ("judge.toml", &manifest),
        ("talk.sh", interactor),
        ("ask.sh", "read -r n; echo \"? $n\"; read -r reply"),
        ("cases/sample.in", "5 777\n"),
        ("cases/test.in", "6 888\n"),
    ])
}

fn samples(folder: &Folder, package: &str) -> String {
    folder.paste(&format!("ls {package}/data/sample")).stdout
}

#[test]
fn a_legacy_sample_is_only_the_references_dialogue() {
    let folder = hiding(REFERENCE);
    folder.judge("export kattis out").exits(0);
    assert_eq!(samples(&folder, "out"), "1-sample.interaction\n");
    let dialogue = folder.read("out/data/sample/1-sample.interaction");
    assert_eq!(dialogue, "<5\n>? 5\n< ok\n");
    assert_eq!(folder.read("out/data/secret/1-sample.in"), "5 777\n");

    folder.judge("export kattis again -C out").exits(0);
    assert_eq!(folder.paste("cat again/data/sample/*").stdout, dialogue);
    folder.judge("export kattis-2025 later -C out").exits(0);
    assert_eq!(folder.paste("cat later/attachments/*").stdout, dialogue);
}

#[test]
fn the_later_version_offers_the_dialogue_in_place_of_the_case() {
    let folder = hiding("submissions = { 'ask.sh' = 'AC' }");
    folder.judge("export kattis-2025 out").exits(0);
    assert!(
        folder
            .read("out/problem.yaml")
            .contains("type: interactive\n")
    );
    let read = |end: &str| folder.read(&format!("out/data/sample/1-sample.{end}"));
    assert_eq!(read("interaction"), "<5\n>? 5\n< ok\n");
    assert_eq!(read("in.download"), "5\n ok\n");
    assert_eq!(read("ans.download"), "? 5\n");
}

#[test]
fn a_folder_of_dialogues_does_not_inherit_the_flags_of_the_root() {
    let groups = "groups = [{ name = 'test', points = 100 }]";
    let folder = hiding(&format!("{REFERENCE}\n{groups}"));
    folder.judge("export kattis out").exits(0);
    let settings = folder.read("out/data/sample/testdata.yaml");
    assert_eq!(settings, "grader_flags: first_error\n");
}

#[test]
fn the_setters_own_dialogue_is_kept() {
    let folder = hiding(REFERENCE);
    folder.write("cases/sample.interaction", "<5\r\n>hello\r\n\r\n");
    folder.judge("export plain plain").exits(0);
    for (format, out) in [("kattis", "old"), ("kattis-2025", "new")] {
        folder.judge(&format!("export {format} {out}")).exits(0);
        let dialogue = folder.read(&format!("{out}/data/sample/1-sample.interaction"));
        assert_eq!(dialogue, "<5\n>hello\n");
    }
    assert_eq!(
        folder.read("plain/test/1-sample.interaction"),
        "<5\n>hello\n"
    );
}

#[test]
fn a_line_that_nobody_says_is_an_error() {
    hiding(REFERENCE)
        .write("cases/sample.interaction", "<5\nhello\n")
        .judge("export kattis out")
        .exits(2)
        .complains("sample.interaction")
        .complains("line 2");
}

#[test]
fn a_sample_with_no_dialogue_to_show_becomes_secret() {
    let long = hiding(REFERENCE);
    long.write("talk.sh", "echo 5; wc -l >&2")
        .write("ask.sh", "seq 20000");
    for (folder, why) in [(hiding(""), "no accepted solution"), (long, "too long")] {
        folder
            .judge("export kattis-2025 out")
            .exits(0)
            .complains(why);
        assert_eq!(samples(&folder, "out"), "");
        assert_eq!(folder.read("out/data/secret/1-sample.in"), "5 777\n");
    }
}

#[test]
fn passes_are_parted_by_dashes() {
    let folder = hiding(&format!(
        "{REFERENCE}\npasses = 2\ninteractor-protocol = 'kattis'"
    ));
    let interactor = r#"read -r n hidden <"$1"; echo "$n"; read -r line; echo ok
        [ "$n" = 0 ] || echo 0 >"$3/nextpass.in"; exit 42"#;
    folder.write("talk.sh", interactor);
    folder.judge("export kattis-2025 out").exits(0);
    assert_eq!(
        folder.read("out/data/sample/1-sample.interaction"),
        "<5\n>? 5\n<ok\n---\n<0\n>? 0\n<ok\n"
    );
}
