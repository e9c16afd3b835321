//! The local files that a source names. The scan may find too many, which costs only a copy.

use std::path::{Path, PathBuf};

use super::language::Family;

/// Only such files are copied into a build, so that `#include "1.ans"` finds nothing.
const CODE_EXTENSIONS: [&str; 19] = [
    "h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc", "tpp", "def", "c", "cc", "cpp",
    "cxx", "c++", "rs", "py", "java",
];

pub fn is_code(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| CODE_EXTENSIONS.iter().any(|code| extension == *code))
}

/// A file that a source may mean.
pub struct Import {
    pub path: PathBuf,
    /// Whether it is sought beside the source, or only on the include path.
    pub beside: bool,
}

pub fn named_in(family: Family, file: &Path, source: &[u8]) -> Vec<Import> {
    let text = String::from_utf8_lossy(source);
    let lines = text.lines().map(str::trim);
    let beside = |path: PathBuf| Import { path, beside: true };
    match family {
        Family::C => lines.filter_map(include).collect(),
        Family::Rust => lines
            .flat_map(|line| rust_modules(file, line))
            .map(beside)
            .collect(),
        Family::Python => python_modules(&text)
            .iter()
            .flat_map(|module| python_files(module))
            .map(beside)
            .collect(),
        _ => Vec::new(),
    }
}

fn include(line: &str) -> Option<Import> {
    let target = line
        .strip_prefix('#')?
        .trim_start()
        .strip_prefix("include")?
        .trim_start();
    let (name, _) = target.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    Some(Import {
        path: name.into(),
        beside: target.starts_with('"'),
    })
}

fn rust_modules(file: &Path, line: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    if line.starts_with("#[path") || line.contains("include!(") {
        paths.extend(line.split('"').nth(1).map(PathBuf::from));
    }
    let own_folder = Path::new(file.file_stem().unwrap_or_default());
    let declarations = line
        .split("mod ")
        .skip(1)
        .filter_map(|rest| rest.split_once(';'));
    for (name, _) in declarations {
        for path in [
            format!("{}.rs", name.trim()),
            format!("{}/mod.rs", name.trim()),
        ] {
            paths.extend([own_folder.join(&path), path.into()]);
        }
    }
    paths
}

/// The dotted names that a Python source imports, `from a import b` giving `a` and `a.b`.
pub fn python_modules(text: &str) -> Vec<String> {
    let first_words = |list: &str| -> Vec<String> {
        let items = list
            .split(',')
            .map(|item| item.trim_matches([' ', '(', ')']));
        items
            .filter_map(|item| item.split_whitespace().next())
            .map(str::to_owned)
            .collect()
    };
    let mut modules = Vec::new();
    for statement in text.split(['\n', ';']).map(str::trim) {
        if let Some(list) = statement.strip_prefix("import ") {
            modules.extend(first_words(list));
        } else if let Some(rest) = statement.strip_prefix("from ")
            && let Some((package, list)) = rest.split_once(" import")
        {
            let package = package.trim();
            modules.extend(
                first_words(list)
                    .iter()
                    .map(|name| format!("{package}.{name}")),
            );
            modules.push(package.to_owned());
        }
    }
    modules
}

fn python_files(module: &str) -> Vec<PathBuf> {
    let path: PathBuf = module.split('.').filter(|part| !part.is_empty()).collect();
    let packages = path.ancestors().map(|package| package.join("__init__.py"));
    packages.chain([path.with_extension("py")]).collect()
}

/// Quoted names that look like a problem's input file, outside comments and `#if` blocks.
pub fn data_files(source: &str) -> Vec<String> {
    const ENDINGS: [&str; 5] = [".in", ".inp", ".INP", ".txt", ".dat"];
    let (mut names, mut depth) = (Vec::new(), 0usize);
    for line in source.lines().map(str::trim) {
        depth = (depth + usize::from(line.starts_with("#if")))
            .saturating_sub(usize::from(line.starts_with("#endif")));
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
        let c = names(Family::C, "  # include\"../a.h\" // why\n#include <b>\n");
        assert_eq!(c, [Path::new("../a.h"), Path::new("b")]);
        assert!(names(Family::Rust, "pub mod io;").contains(&"io/mod.rs".into()));
        let python = names(Family::Python, "import a as x, b\nfrom lib import dsu\n");
        for file in ["a.py", "b.py", "lib/dsu.py", "lib/__init__.py"] {
            assert!(python.contains(&file.into()), "{file}");
        }
    }
}
