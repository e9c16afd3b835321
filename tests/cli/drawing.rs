//! `draw-version`, and the sizes of a rule's cases.

use crate::support::Folder;

const SPEC: &str = "n\na[n]\nwhere\n  2 <= n <= 300\n  1 <= a <= 10^9\n  gcd(a) > 1\n";

fn problem(version: u32) -> Folder {
    let settings = format!(
        "[problems.p]\nspec = \"a.spec\"\nreference = \"first.sh\"\ncases = \"c\"\n\
         draw-version = {version}\n[[problems.p.generate]]\nname = \"max\"\nsize = \"max\"\ncount = 3\n"
    );
    let files = [
        ("judge.toml", &*settings),
        ("a.spec", SPEC),
        ("first.sh", "head -n 1\n"),
    ];
    Folder::with(&files)
}

#[test]
fn version_1_fails_on_a_small_max_and_version_2_reaches_it() {
    let old = problem(1).judge("gen").exits(2);
    old.complains("though the bounds allow 300")
        .complains("draw-version = 2");

    let folder = problem(2);
    assert_eq!(
        folder.json("gen").exits(0).document()["warnings"][0],
        serde_json::Value::Null
    );
    for case in 1..=3 {
        assert_eq!(folder.read(&format!("c/generated/max-{case}.ans")), "300\n");
    }
}
