//! Each key of each settings format is misspelt in turn, and none may pass unless it is harmless.

mod examples;

use std::collections::BTreeSet;
use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;

use crate::support::Folder;
use examples::Example;

const SEED: u64 = 1;

/// Where the keys of a file are. In XML, a tag's name counts where it opens.
fn keys(path: &str, text: &str) -> Vec<Range<usize>> {
    let pattern = match path.rsplit('.').next().unwrap() {
        "xml" => r#"<([\w-]+)|([\w-]+)=""#,
        "toml" | "ini" => r"([\w-]+) ?=|\[([a-z]+)\]|\[([a-z]+)\.|\.([a-z]+)\]",
        "prob" => r#""(\w+)":"#,
        "gen/GEN" => r"#(\w+):",
        _ => r"([\w./-]+):(?:\s|$)",
    };
    let pattern = Regex::new(pattern).unwrap();
    let key = |found: regex::Captures| found.iter().skip(1).flatten().next().unwrap().range();
    pattern.captures_iter(text).map(key).collect()
}

/// One slip of the fingers: a letter that is dropped, doubled, changed, or swapped with the next.
fn misspelt(key: &str, random: &mut ChaCha8Rng) -> String {
    loop {
        let mut letters = key.as_bytes().to_vec();
        let at = random.random_range(0..letters.len());
        match random.random_range(0..4) {
            0 if letters.len() > 2 => drop(letters.remove(at)),
            1 => letters.insert(at, letters[at]),
            2 => {
                letters[at] = if letters[at].is_ascii_uppercase() {
                    b'Q'
                } else {
                    b'q'
                }
            }
            _ if at + 1 < letters.len() => letters.swap(at, at + 1),
            _ => {}
        }
        if letters != key.as_bytes() && letters[0].is_ascii_alphabetic() {
            return String::from_utf8(letters).unwrap();
        }
    }
}

/// `text` with another key at `place`. An XML element's closing tag changes with it.
fn with_key(text: &str, place: Range<usize>, new: &str) -> String {
    let (before, old, after) = (
        &text[..place.start],
        &text[place.clone()],
        &text[place.end..],
    );
    let has_closing_tag = before.ends_with('<') && !after.split('>').next().unwrap().ends_with('/');
    match has_closing_tag {
        true => [
            before,
            new,
            &after.replacen(&format!("</{old}>"), &format!("</{new}>"), 1),
        ]
        .concat(),
        false => [before, new, after].concat(),
    }
}

fn misspell_each_key(example: &Example) {
    let folder = Folder::with(example.others);
    for (path, text, _) in example.settings {
        folder.write(path, text);
    }
    let right = folder.json("run").exits(0);
    let mut random = ChaCha8Rng::seed_from_u64(SEED);
    for (path, text, harmless) in example.settings {
        let (places, mut passed) = (keys(path, text), BTreeSet::new());
        assert!(!places.is_empty(), "{path}");
        for place in places {
            let key = &text[place.clone()];
            let slip = misspelt(key, &mut random);
            let ran = folder.write(path, with_key(text, place, &slip)).json("run");
            if ran.status == 2 {
                assert!(
                    ran.document()["errors"][0]["file"].is_string(),
                    "{path}: {slip}\n{ran}"
                );
            } else {
                assert_eq!(ran.verdicts(), right.verdicts(), "{path}: {slip}\n{ran}");
                passed.insert(key);
            }
        }
        assert_eq!(
            passed,
            BTreeSet::from_iter(harmless.split_whitespace()),
            "{path}"
        );
        folder.write(path, text);
    }
}

macro_rules! examples {
    ($($name:ident: $example:ident,)*) => {$(
        #[test]
        fn $name() {
            misspell_each_key(&examples::$example);
        }
    )*};
}

examples! {
    judge_toml: JUDGE_TOML,
    legacy_kattis: LEGACY_KATTIS,
    modern_kattis: MODERN_KATTIS,
    bapctools: BAPCTOOLS,
    polygon: POLYGON,
    library_checker: LIBRARY_CHECKER,
    cms: CMS,
    task_maker: TASK_MAKER,
    cph: CPH,
}

#[test]
fn arguments_for_a_checker_that_takes_none_are_an_error() {
    let manifest = "[problems.p]\nchecker-args = ['float_tolerance', '1e-6']";
    let folder = Folder::with(&[("judge.toml", manifest)]);
    folder
        .judge("run")
        .exits(2)
        .complains("`tokens` takes no arguments");
}
