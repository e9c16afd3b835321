//! Holds `draw-version = 1` to the bytes that its release drew.

use sha2::{Digest, Sha256};

use super::*;

/// The top of digests.txt explains its lines. If this fails, users' suites have changed.
#[test]
fn version_one_draws_the_released_bytes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/drawn-v1");
    let table = std::fs::read_to_string(folder.join("digests.txt")).unwrap();
    let lines = Vec::from_iter(table.lines().filter(|line| !line.starts_with('#')));
    assert_eq!(lines.len(), 241);
    for line in lines {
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
            for index in 0..if [size, strategy] == ["any"; 2] {
                18
            } else {
                1
            } {
                let case = format!("{name}\0{size}-{strategy}-{}\0{}", bounds.len(), index + 1);
                let seed = *blake3::hash(case.as_bytes())
                    .as_bytes()
                    .first_chunk()
                    .unwrap();
                let draw = Draw {
                    version: DrawVersion::V1,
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
}
