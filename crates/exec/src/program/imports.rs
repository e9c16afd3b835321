//! The names of the local files that a source imports.
//!
//! A compiler sees only what is copied for it, and stops at the first file that it lacks. So a
//! quick scan guesses the names first, and may find too many, which costs only a copy. The compiler
//! has the last word: what it then reports as missing is looked up too, and it runs again.

use std::path::{Path, PathBuf};

use super::language::Family;
use super::python;

/// A file that an import in a source may refer to.
pub struct Import {
    pub path: PathBuf,
    /// Whether it is sought beside the source as well as on the search path, as `"a.h"` is and
    /// `<a.h>` is not.
    pub beside: bool,
}

/// The files that `source`, the text of `file`, may import.
pub fn named_in(family: Family, file: &Path, source: &[u8]) -> Vec<Import> {
    let text = String::from_utf8_lossy(source);
    let lines = text.lines().map(str::trim);
    let paths = match family {
        Family::C => return lines.flat_map(headers).collect(),
        Family::Rust => lines.flat_map(|line| rust_modules(file, line)).collect(),
        Family::Python => python::Imports::of(&text).files(),
        Family::JavaScript => lines.flat_map(javascript_modules).collect(),
        _ => Vec::new(),
    };
    let beside = |path| Import { path, beside: true };
    paths.into_iter().map(beside).collect()
}

/// The files that a compiler's `message` says it could not find.
pub fn missing_in(family: Family, message: &str) -> Vec<PathBuf> {
    // The text before a name, the text after it, and the extension that the name lacks.
    let patterns: &[(&str, &str, &str)] = match family {
        Family::C => &[
            ("error: ", ": No such file", ""),
            ("error: ", ": Permission denied", ""),
            ("error: '", "' file not found", ""),
        ],
        Family::Rust => &[
            ("couldn't read `", "`", ""),
            ("create file \"", "\"", ""),
            (" or \"", "\"", ""),
        ],
        Family::Java => &[
            ("symbol: ", "\n", "java"),
            ("import ", ";", "java"),
            ("package ", " does not exist", "java"),
        ],
        Family::Pascal => &[
            ("find unit ", " used by", "pas"),
            ("find unit ", " used by", "pp"),
            ("include file \"", "\"", ""),
        ],
        _ => &[],
    };
    let mut paths = Vec::new();
    for line in message.split_inclusive('\n') {
        for (before, after, extension) in patterns {
            let Some((_, rest)) = line.split_once(before) else {
                continue;
            };
            let Some((name, _)) = rest.split_once(after) else {
                continue;
            };
            if extension.is_empty() {
                paths.push(PathBuf::from(name));
            } else {
                // A class or a unit, as in `symbol: class a.B`.
                let name = name.rsplit(' ').next().unwrap_or(name);
                paths.push(Path::new(&name.replace('.', "/")).with_extension(extension));
            }
        }
    }
    paths
}

/// The headers that a line names in `#include`, `#include_next` or `__has_include`.
fn headers(line: &str) -> impl Iterator<Item = Import> {
    let directive = line.strip_prefix('#').unwrap_or_default();
    directive.split("include").skip(1).filter_map(|rest| {
        let target = rest.trim_start_matches("_next");
        let target = target.trim_start_matches([' ', '\t', '(']);
        let (name, _) = target.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        Some(Import {
            path: name.into(),
            beside: target.starts_with('"'),
        })
    })
}

/// The files that a line of `file` may mean by `mod`, `#[path]` or `include!`.
fn rust_modules(file: &Path, line: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    if line.starts_with("#[path") || line.contains("include!(") {
        paths.extend(line.split('"').nth(1).map(PathBuf::from));
    }
    let own_folder = Path::new(file.file_stem().unwrap_or_default());
    let after_mod = line.split("mod ").skip(1);
    for (name, _) in after_mod.filter_map(|rest| rest.split_once(';')) {
        let name = name.trim();
        for path in [format!("{name}.rs"), format!("{name}/mod.rs")] {
            paths.extend([own_folder.join(&path), path.into()]);
        }
    }
    paths
}

/// Node.js finds a module only as it runs, so every quoted relative path is taken for one.
fn javascript_modules(line: &str) -> impl Iterator<Item = PathBuf> {
    let quoted = line.split(['"', '\'', '`']).skip(1).step_by(2);
    let names = quoted.filter(|text| text.starts_with("./") || text.starts_with("../"));
    names.flat_map(|name| ["", ".js", "/index.js"].map(|end| format!("{name}{end}").into()))
}

/// Quoted names in `source` that look like a problem's input file, outside comments and `#if`
/// blocks. They give a hint if the program fails.
pub fn data_files(source: &str) -> Vec<String> {
    const ENDINGS: [&str; 5] = [".in", ".inp", ".INP", ".txt", ".dat"];
    let mut names = Vec::new();
    let mut depth = 0usize;
    for line in source.lines().map(str::trim) {
        if line.starts_with("#if") {
            depth += 1;
        } else if line.starts_with("#endif") {
            depth = depth.saturating_sub(1);
        }
        if depth == 0 && !line.starts_with(['/', '#', '*']) {
            let quoted = line.split(['"', '\'']).skip(1).step_by(2);
            let files = quoted.filter(|text| {
                !text.contains(' ') && ENDINGS.iter().any(|end| text.ends_with(end))
            });
            names.extend(files.map(str::to_owned));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(family: Family, source: &str) -> Vec<PathBuf> {
        let imports = named_in(family, Path::new("main"), source.as_bytes());
        imports.into_iter().map(|import| import.path).collect()
    }

    #[test]
    fn finds_the_files_of_each_language() {
        let c = "  # include\"../a.h\" // why\n#if __has_include (<b>)\n";
        assert_eq!(names(Family::C, c), ["../a.h", "b"].map(Path::new));
        assert!(names(Family::Rust, "pub mod io;").contains(&"io/mod.rs".into()));
        let python = "import a as x, b\nfrom lib import (\n dsu as d,\n)\nfrom ..up import c\n\
                      if 1: __import__('late')\n";
        for file in "a b lib/dsu lib/__init__ ../up late".split(' ') {
            let file = PathBuf::from(format!("{file}.py"));
            assert!(names(Family::Python, python).contains(&file), "{file:?}");
        }
    }

    #[test]
    fn reads_the_name_of_a_missing_header_from_clang() {
        let message = "a.c:2:10: fatal error: 'my lib/k.h' file not found\n";
        assert_eq!(missing_in(Family::C, message), [Path::new("my lib/k.h")]);
    }
}
