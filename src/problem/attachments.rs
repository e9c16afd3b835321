//! Graders and included files: what a problem lays over every solution before the build.

use crate::program::{ExtraFile, Origin, Program};

use super::tree;

/// What a problem adds to each solution.
#[derive(Debug, Clone, Default)]
pub struct Attachments {
    /// The first that is for a solution's language applies.
    pub bundles: Vec<Bundle>,
    /// The name under which the graders import a solution, where that is fixed.
    pub module: Option<String>,
    /// Patterns to replace in the sources.
    pub replacements: Vec<(String, String)>,
}

/// The files that solutions in one language get.
#[derive(Debug, Clone)]
pub struct Bundle {
    /// A language code of the Kattis format. `None` is for any language.
    pub language: Option<String>,
    pub files: Vec<ExtraFile>,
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
pub fn language_of(path: &std::path::Path) -> Option<&'static str> {
    let paths = match path.is_dir() {
        true => Vec::from_iter(tree::files(path).ok()?.into_iter().map(|file| file.path)),
        false => vec![path.to_owned()],
    };
    let extensions = Vec::from_iter(paths.iter().filter_map(|path| path.extension()?.to_str()));
    let count = |own: &[&str]| extensions.iter().filter(|it| own.contains(it)).count();
    let counted = LANGUAGES
        .iter()
        .rev()
        .map(|(code, own)| (*code, count(own)));
    let (code, files) = counted.max_by_key(|(_, files)| *files)?;
    (files > 0).then_some(code)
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
            }),
        }
        self.bundles.sort_by_key(|bundle| bundle.language.is_none());
    }

    /// Adds a grader for the language of its extension, or a header for C and C++.
    pub(super) fn add_by_extension(&mut self, file: ExtraFile) {
        let extension = file.path.extension().unwrap_or_default();
        if ["h", "hpp", "hh"].iter().any(|header| extension == *header) {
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
        if let Some(bundle) = self.bundles.iter().find(fits) {
            program.extras.extend_from_slice(&bundle.files);
            program.module.clone_from(&self.module);
        }
        program.replacements.extend_from_slice(&self.replacements);
        program
    }
}
