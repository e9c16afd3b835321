//! What a problem adds to every solution before it is built (graders, headers and compiler flags),
//! and which solutions it refuses for their language or size.

use std::path::Path;

use judge_exec::program::{ExtraFile, Origin, Program};
use judge_exec::verdict::show_size;

use super::package::extra;
use super::sources::{files_of, is_header, language_of, plain_language};
use super::tree;

/// What a problem adds to each solution.
#[derive(Debug, Clone, Default)]
pub struct Attachments {
    /// The bundle for any language comes first, so that a language's own files replace its files.
    pub bundles: Vec<Bundle>,
    /// Pairs of a text to find in the sources, and what to put in its place.
    pub replacements: Vec<(String, String)>,
    /// Pairs of a language and a compiler flag for it.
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

/// The files of a program that is a folder. A link that leads out of the folder is left out, since
/// it could lead to an answer.
pub fn folder_files(path: &Path) -> Vec<ExtraFile> {
    let folder = path.canonicalize().unwrap_or_default();
    let is_inside = |file: &Path| file.canonicalize().is_ok_and(|it| it.starts_with(&folder));
    let entries = tree::files(path).into_iter().flatten();
    let own = entries.filter(|it| is_inside(&it.path));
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

    /// `program` with the files, flags and replacements that solutions in its language get.
    pub fn attach(&self, mut program: Program) -> Program {
        let Origin::Path(path) = &program.origin else {
            return program;
        };
        let named = program.language.clone();
        let language = language_of(path).or(named.as_deref());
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
        let extension = path.extension().and_then(|it| it.to_str());
        // A language that `[languages]` adds is usually named as its extension is.
        let named = program.language.as_deref();
        let language = named.or(language_of(path)).or(extension);
        let is_own = |code: &String| Some(plain_language(code)) == language.map(plain_language);
        if !self.languages.is_empty() && !self.languages.iter().any(is_own) {
            let allowed = self.languages.join(", ");
            return Some(format!("the problem allows only {allowed}"));
        }
        let limit = self.code_limit?;
        let sizes = files_of(path).into_iter().flat_map(|file| file.metadata());
        let size: u64 = sizes.map(|it| it.len()).sum();
        let shown = show_size(limit);
        (size > limit).then(|| format!("its {size} bytes are over the code limit of {shown}"))
    }
}
