//! Holds each `draw-version` to the bytes that its release drew. If a test here fails, users'
//! suites have changed.

use sha2::{Digest, Sha256};

use super::*;

#[test]
fn version_one_draws_the_released_bytes() {
    assert_eq!(check_digests(DrawVersion::V1, "digests-v1.txt", 1), 241);
}

#[test]
fn version_two_draws_the_released_bytes() {
    assert_eq!(check_digests(DrawVersion::V2, "digests-v2.txt", 5), 309);
}

/// Returns how many lines it checked. The top of digests-v1.txt explains them.
fn check_digests(version: DrawVersion, file: &str, cases_of_a_rule: u64) -> usize {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/drawn");
    let table = std::fs::read_to_string(folder.join(file)).unwrap();
    let lines = Vec::from_iter(table.lines().filter(|line| !line.starts_with('#')));
    for line in &lines {
        let [name, size, bounds, digests] = Vec::from_iter(line.split('|').map(str::trim))[..]
        else {
            panic!("{line}");
        };
        let spec = example_at(&folder.join(format!("{name}.spec")));
        let spec = if bounds.is_empty() {
            spec
        } else {
            spec.narrowed(bounds).unwrap()
        };
        for (strategy, digest) in digests.split(' ').map(|it| it.split_once('=').unwrap()) {
            let mut drawn = Sha256::new();
            let cases = match [size, strategy] {
                ["any", "any"] => 18,
                _ => cases_of_a_rule,
            };
            for index in 0..cases {
                let case = format!("{name}\0{size}-{strategy}-{}\0{}", bounds.len(), index + 1);
                let seed = *blake3::hash(case.as_bytes())
                    .as_bytes()
                    .first_chunk()
                    .unwrap();
                let draw = Draw {
                    version,
                    seed: (u32::from_le_bytes(seed) >> 1).into(),
                    index,
                    strategy: strategy.parse().ok(),
                    size: size.parse().ok(),
                };
                drawn.update(spec.draw(&draw).unwrap());
            }
            let drawn =
                String::from_iter(drawn.finalize()[..3].iter().map(|it| format!("{it:02x}")));
            assert_eq!(drawn, digest, "{name} at size {size}, strategy {strategy}");
        }
    }
    lines.len()
}
