//! The language as its users meet it, with functions standing in for programs.

mod drawing;
mod enumerating;
mod extremes;
mod families;
mod parsing;
mod reading;
mod searching;
mod shrinking;
mod sizes;
mod structures;

use std::path::Path;

use super::*;

/// A description, with ` / ` for each line end.
#[track_caller]
fn spec(text: &str) -> Spec {
    Spec::parse(&text.replace(" / ", "\n")).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// The descriptions of docs/examples, by name.
fn examples() -> Vec<(String, Spec)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/examples");
    let mut paths: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    assert!(paths.len() >= 25);
    let named = |path: &Path| {
        (
            path.file_stem().unwrap().to_str().unwrap().to_owned(),
            example_at(path),
        )
    };
    paths.iter().map(|path| named(path)).collect()
}

fn example_at(path: &Path) -> Spec {
    Spec::parse(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn example(name: &str) -> Spec {
    example_at(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/examples/{name}.spec")),
    )
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

/// The tokens that are integers.
fn numbers(bytes: &[u8]) -> Vec<i128> {
    text(bytes)
        .split_whitespace()
        .filter_map(|token| token.parse().ok())
        .collect()
}

#[track_caller]
fn drawn(spec: &Spec, index: u64, strategy: Option<Strategy>, size: Size) -> Vec<u8> {
    let bytes = spec
        .draw(&Draw {
            seed: 1,
            index,
            strategy,
            size: Some(size),
        })
        .unwrap();
    assert_valid(spec, &bytes);
    bytes
}

#[track_caller]
fn assert_valid(spec: &Spec, bytes: &[u8]) {
    if let Err(invalid) = spec.validate(bytes, Spacing::Strict) {
        let start = text(&bytes[..bytes.len().min(2000)]);
        panic!("{invalid}\n{}\n{start}", spec.source.text);
    }
}

/// Shrinks, and checks every candidate on the way.
fn shrunk(spec: &Spec, bytes: &[u8], fails: impl Fn(&[u8]) -> bool) -> String {
    assert!(fails(bytes));
    let mut probe = |candidate: Proposal| {
        assert_valid(spec, candidate.bytes);
        if fails(candidate.bytes) {
            Probe::Fails
        } else {
            Probe::Passes
        }
    };
    String::from_utf8(spec.shrink(bytes, &mut probe).unwrap()).unwrap()
}

/// Input `index` of a search among small ones.
#[track_caller]
fn searched(spec: &Spec, seed: u64, index: u64) -> Vec<u8> {
    let drawn = spec.draw_for_search(seed, index, SearchSize::Small, &|| false);
    drawn.unwrap().unwrap().bytes
}

/// What `stress` would end with.
fn stressed(spec: &Spec, seed: u64, fails: impl Fn(&[u8]) -> bool) -> String {
    let mut cases = (0..5000).map(|index| searched(spec, seed, index));
    shrunk(
        spec,
        &cases.find(|bytes| fails(bytes)).expect("no case fails"),
        fails,
    )
}
