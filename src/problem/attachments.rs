//! Graders and included files: what a problem lays over every solution before the build.

use std::path::{Path, PathBuf};

use crate::program::{ExtraFile, Origin, Program};
use crate::verdict::show_size;

use super::package::extra;
use super::tree;

/// What a problem adds to each solution.
#[derive(Debug, Clone, Default)]
pub struct Attachments {
    /// The files for any language come first, and those for a solution's own replace them.
    pub bundles: Vec<Bundle>,
    /// Patterns to replace in the sources.
    pub replacements: Vec<(String, String)>,
    /// Compiler flags, each for one language.
    pub flags: &'static [(&'static str, &'static str)],
    /// Whether a solution's files that are not code lie in its working folder when it runs.
    pub provides_data_files: bool,
    /// The only languages that solutions may be in. Empty allows all.
    pub languages: Vec<String>,
    /// The most bytes that a solution's own files may have.
    pub code_limit: Option<u64>,
}

/// The files that solutions in one language get.
#[derive(Debug, Clone)]
pub struct Bundle {
    /// A language code of the Kattis format. `None` is for any language.
    pub language: Option<String>,
    pub files: Vec<ExtraFile>,
    /// The name under which the grader imports a solution, where that is fixed.
    pub module: Option<String>,
}

/// The Kattis format's language codes with their extensions, the likelier in a tie first.
const LANGUAGES: [(&str, &[&str]); 19] = [
    ("cpp", &["cpp", "cc", "cxx", "c++", "C"]),
    ("c", &["c"]),
    ("python2", &["py2"]),
    ("python3", &["py", "py3"]),
    ("java", &["java"]),
    ("rust", &["rs"]),
    ("kotlin", &["kt"]),
    ("go", &["go"]),
    ("javascript", &["js"]),
    ("csharp", &["cs"]),
    ("haskell", &["hs"]),
    ("ruby", &["rb"]),
    ("php", &["php"]),
    ("ocaml", &["ml"]),
    ("scala", &["scala"]),
    ("pascal", &["pas"]),
    ("lisp", &["lisp", "cl"]),
    ("prolog", &["pl"]),
    ("bash", &["sh", "bash"]),
];

/// The language code of a source file, or that of most files in a folder.
pub fn language_of(path: &Path) -> Option<&'static str> {
    let paths = files_of(path);
    let extensions = Vec::from_iter(paths.iter().filter_map(|path| path.extension()?.to_str()));
    let count = |own: &[&str]| extensions.iter().filter(|it| own.contains(it)).count();
    let counted = LANGUAGES
        .iter()
        .rev()
        .map(|(code, own)| (*code, count(own)));
    let (code, files) = counted.max_by_key(|(_, files)| *files)?;
    (files > 0).then_some(code)
}

/// The files of a program that is a file or a folder.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    match path.is_dir() {
        true => Vec::from_iter(tree::files(path).into_iter().flatten().map(|it| it.path)),
        false => vec![path.to_owned()],
    }
}

pub fn is_header(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["h", "hpp", "hh"].iter().any(|header| extension == *header)
}

/// The files of a program that is a folder. A link is left out, since it could lead to an answer.
pub fn folder_files(path: &Path) -> Vec<ExtraFile> {
    let entries = tree::files(path).into_iter().flatten();
    let inside = path.canonicalize().unwrap_or_default();
    let own = entries.filter(|it| {
        it.path
            .canonicalize()
            .is_ok_and(|real| real.starts_with(&inside))
    });
    own.flat_map(|it| extra(&it.name, &it.path)).collect()
}

impl Attachments {
    /// Adds `file` to what solutions in `language` get.
    pub(super) fn add(&mut self, language: Option<&str>, file: ExtraFile) {
        let mut bundles = self.bundles.iter_mut();
        match bundles.find(|bundle| bundle.language.as_deref() == language) {
            Some(bundle) => bundle.files.push(file),
            None => self.bundles.push(Bundle {
                language: language.map(String::from),
                files: vec![file],
                module: None,
            }),
        }
        self.bundles.sort_by_key(|bundle| bundle.language.is_some());
    }

    /// Adds a grader for the language of its extension, or a header for C and C++.
    pub(super) fn add_by_extension(&mut self, file: ExtraFile) {
        if is_header(&file.path) {
            self.add(Some("c"), file.clone());
            self.add(Some("cpp"), file);
        } else if let Some(language) = language_of(&file.path) {
            self.add(Some(language), file);
        }
    }

    pub fn attach(&self, mut program: Program) -> Program {
        let Origin::Path(path) = &program.origin else {
            return program;
        };
        let language = language_of(path);
        let fits = |it: &&Bundle| it.language.is_none() || it.language.as_deref() == language;
        let mut files: Vec<ExtraFile> = Vec::new();
        for bundle in self.bundles.iter().filter(fits) {
            files.retain(|file| bundle.files.iter().all(|own| own.path != file.path));
            files.extend_from_slice(&bundle.files);
            program.module.clone_from(&bundle.module);
        }
        if self.provides_data_files {
            let all = folder_files(path).into_iter().chain(files.clone());
            let is_data = |it: &ExtraFile| !is_header(&it.path) && language_of(&it.path).is_none();
            program.working_files.extend(all.filter(is_data));
        }
        let flags = self.flags.iter().filter(|(own, _)| Some(*own) == language);
        program.flags.extend(flags.map(|it| it.1.to_owned()));
        program.extras.extend(files);
        program.replacements.extend_from_slice(&self.replacements);
        program
    }

    /// Why the problem does not take this solution, if it does not.
    pub fn refusal(&self, program: &Program) -> Option<String> {
        let Origin::Path(path) = &program.origin else {
            return None;
        };
        // The format has several codes for one language, such as `cpp` and `cppgmp`.
        let is_allowed = |code: &str| {
            let same = |it: &String| {
                it == code || code != "c" && it.starts_with(code) && it != "javascript"
            };
            self.languages.is_empty() || self.languages.iter().any(same)
        };
        if language_of(path).is_some_and(|code| !is_allowed(code)) {
            return Some(format!(
                "the problem allows only {}",
                self.languages.join(", ")
            ));
        }
        let limit = self.code_limit?;
        let sizes = files_of(path).into_iter().flat_map(|file| file.metadata());
        let size: u64 = sizes.map(|it| it.len()).sum();
        (size > limit).then(|| {
            format!(
                "its {size} bytes are over the code limit of {}",
                show_size(limit)
            )
        })
    }
}
