use std::fs;
use std::process::{Command, Output};

/// Outputs that no checker or visualizer may choke on.
pub const RUBBISH: [&[u8]; 9] = [
    b"",
    b"\n \n",
    b"nan",
    b"-7",
    b"1\n1",
    b"1\n0 5\n",
    b"99999999999999999999999999999999999999\n1 1\n",
    b"1\n-9223372036854775808 9223372036854775807\n",
    b"\xff\0\x1b[31m</svg><script>]]>&",
];

/// Runs `program INPUT OUTPUT ANSWER` on files with these contents.
pub fn run_on(program: &str, contents: [&[u8]; 3]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(program);
    for (name, bytes) in ["input", "output", "answer"].into_iter().zip(contents) {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        command.arg(path);
    }
    command.output().unwrap()
}

/// The words in the picture that a visualizer prints, which must be well-formed SVG.
pub fn captions(visualizer: &str, contents: [&[u8]; 3]) -> Vec<String> {
    let output = run_on(visualizer, contents);
    assert!(output.status.success(), "{output:?}");
    let svg = String::from_utf8(output.stdout).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.root_element().has_tag_name("svg"));
    let texts = document.descendants().filter(|n| n.has_tag_name("text"));
    texts.filter_map(|n| n.text().map(str::to_owned)).collect()
}
