//! `scripts/release/publish`, with a `gh` that only prints what it is given.

use super::{VERSION, write_script};
use crate::support::{Folder, Ran, checkout};

/// A folder with the files of a release in `dist`, and their names.
fn built() -> (Folder, Vec<String>) {
    let folder = Folder::new();
    write_script(&folder, "bin/gh", r#"printf '%s\n' "$@"; cat"#);
    let mut names = Vec::new();
    for arch in ["x86_64", "aarch64"] {
        names.push(format!("dist/judge-{VERSION}-{arch}-linux.tar.gz"));
        names.push(format!(
            "dist/judge_harness-{VERSION}-py3-none-manylinux2014_{arch}.whl"
        ));
    }
    for name in &names {
        folder.write(name, name);
    }
    let sum = "cd dist && for file in *; do sha256sum $file >$file.sha256; done";
    folder.paste(sum).exits(0);
    (folder, names)
}

fn publish(folder: &Folder, version: &str) -> Ran {
    let mut script = folder.program(checkout().join("scripts/release/publish"));
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    Ran::of(
        script
            .env("PATH", path)
            .args([&format!("v{version}"), "dist"]),
    )
}

#[test]
fn a_release_gets_every_file_and_its_section_of_the_changelog() {
    let (folder, names) = built();
    let mut ran = publish(&folder, VERSION)
        .exits(0)
        .prints(&format!("release\ncreate\nv{VERSION}\n"));
    for name in names {
        ran = ran.prints(&format!("\n{name}\n{name}.sha256\n"));
    }
    let changelog = std::fs::read_to_string(checkout().join("CHANGELOG.md")).unwrap();
    let (_, rest) = changelog.split_once(&format!("\n## {VERSION}\n")).unwrap();
    let notes = rest.split("\n## ").next().unwrap();
    assert!(ran.stdout.trim_end().ends_with(notes.trim()), "{ran}");
}

#[test]
fn a_wrong_tag_or_a_damaged_or_missing_file_publishes_nothing() {
    let (folder, names) = built();
    let assert_refused = |version, reason| {
        let ran = publish(&folder, version).exits(1).complains(reason);
        assert!(!ran.stdout.contains("create"), "{ran}");
    };
    assert_refused("0.0.1", "Cargo.toml has the version");
    let last = names.last().unwrap();
    folder.write(last, "damaged");
    assert_refused(VERSION, "does not match its checksum");
    std::fs::remove_file(folder.path(last)).unwrap();
    assert_refused(VERSION, "aarch64.whl is missing");
}
