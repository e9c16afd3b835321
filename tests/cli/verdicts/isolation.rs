//! A solution reaches only what is its own, and what runs in a shell runs here.

mod graders;
mod imports;
mod machine;
mod runtimes;
mod trust;
mod warm;

use crate::support::{Folder, Ran};

/// A folder with one case, whose answer is 3.
fn problem() -> Folder {
    Folder::with(&[("cases/1.in", "1 2\n"), ("cases/1.ans", "3\n")])
}

/// Judges one source on that case.
fn judge_source(name: &str, source: impl AsRef<[u8]>, flags: &str) -> Ran {
    let line = format!("run {name} --fresh {flags}");
    problem().write(name, source).json(&line)
}

#[track_caller]
fn assert_says(result: &serde_json::Value, part: &str) {
    let message = result["message"].as_str().unwrap();
    assert!(message.contains(part), "no `{part}` in {result}");
}
