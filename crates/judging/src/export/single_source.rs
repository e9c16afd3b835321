//! Joins a Rust program and the description language into one source file, for an exported
//! validator or checker.

use std::collections::BTreeMap;

use judge_exec::data::Data;
use judge_spec::validator_sources;

/// The program `main`, followed by `constants`. Its modules are those of the description language
/// and `modules`, which are given by path and text.
pub fn join(main: &str, constants: &str, modules: &[(&'static str, &'static str)]) -> Data {
    let files = BTreeMap::from_iter(validator_sources().chain(modules.iter().copied()));
    let source = with_modules(&format!("{main}\n{constants}"), "", &files);
    source.as_str().into()
}

/// A Rust expression for `text`, with a literal for each line so that it stays readable.
pub fn literal(text: &str) -> String {
    let lines = text.split_inclusive('\n');
    let lines = String::from_iter(lines.map(|line| format!("    {line:?},\n")));
    format!("concat!(\n{lines})")
}

/// `source` with each line `mod NAME;` replaced by that module, whose file lies in `folder`.
fn with_modules(source: &str, folder: &str, files: &BTreeMap<&str, &str>) -> String {
    let mut joined = String::new();
    for line in source.lines() {
        let Some(name) = declared_module(line) else {
            joined += &format!("{line}\n");
            continue;
        };
        let paths = [".rs", "/mod.rs"].map(|end| format!("{folder}{name}{end}"));
        let text = paths.iter().find_map(|path| files.get(path.as_str()));
        let text = text.expect("the sources hold each module that they declare");
        let body = with_modules(text, &format!("{folder}{name}/"), files);
        joined += &format!("{} {{\n{body}}}\n", line.trim_end_matches(';'));
    }
    joined
}

fn declared_module(line: &str) -> Option<&str> {
    let (visibility, name) = line.strip_suffix(';')?.split_once("mod ")?;
    (visibility.is_empty() || visibility.starts_with("pub")).then_some(name)
}
