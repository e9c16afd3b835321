//! Recognises what a solution's folder holds besides the program: tests, and files that tools made.

use std::path::{Path, PathBuf};

use super::SourceFiles;
use crate::program::language::Family;

/// The file that marks a folder as a virtual environment of Python.
pub const ENVIRONMENT_MARK: &str = "pyvenv.cfg";
/// The folders of such an environment. They may lie directly beside the solution's sources.
const ENVIRONMENT_FOLDERS: [&str; 8] = [
    "bin", "include", "Include", "lib", "Lib", "lib64", "Scripts", "share",
];
const TOOL_FOLDERS: [&str; 5] = [
    "__MACOSX",
    "__pycache__",
    "CMakeFiles",
    "site-packages",
    "venv",
];
/// Java sources that mention one of these need a test library, which builds here do not have.
const TEST_FRAMEWORKS: [&str; 3] = ["org.junit", "junit.framework", "org.testng"];

/// Whether a tool made the folder `name`. `in_environment` says that its parent holds
/// [`ENVIRONMENT_MARK`].
pub fn is_tool_folder(name: &str, in_environment: bool) -> bool {
    TOOL_FOLDERS.contains(&name) || in_environment && ENVIRONMENT_FOLDERS.contains(&name)
}

impl SourceFiles<'_> {
    /// Whether `file` is named as a test or a build script is, or lies in a folder of tests.
    pub(super) fn is_test(&self, file: &Path) -> bool {
        let inside = file.strip_prefix(&self.base).unwrap_or(file);
        inside.with_extension("").iter().any(|part| {
            let part = part.to_string_lossy();
            let mut words = part.split(|letter: char| !letter.is_alphabetic());
            words
                .any(|word| ["test", "tests", "conftest", "setup"].contains(&&*word.to_lowercase()))
                || part.ends_with("Test")
                || part.ends_with("Tests")
        })
    }

    /// Removes from `compiled` the tests with a `main` of their own, and Java sources that need a
    /// build tool or a test framework. C and Java compilers are given all sources, and would fail
    /// on these.
    pub(super) fn leave_out_tests(&self, family: Family, compiled: &mut Vec<PathBuf>) {
        if compiled.len() == 1 || !matches!(family, Family::C | Family::Java) {
            return;
        }
        let entry = self.named_main(compiled).cloned();
        let is_program = |file: &PathBuf| self.has_main(file) && !self.is_test(file);
        let has_program = entry.is_some() || compiled.iter().any(is_program);
        compiled.retain(|file| {
            let text = self.text(file);
            let is_for_tools = family == Family::Java
                && (file.ends_with("module-info.java")
                    || file.ends_with("package-info.java")
                    || TEST_FRAMEWORKS.iter().any(|name| text.contains(name)));
            let is_rival = has_program && self.is_test(file) && self.has_main(file);
            Some(file) == entry.as_ref() || !is_for_tools && !is_rival
        });
    }

    /// Whether the file `main` is a C program's entry by its name or by the setting `entry`. If so,
    /// other files with a `main` function are separate programs.
    pub(super) fn starts_at(&self, main: &Path, compiled: &[PathBuf]) -> bool {
        self.named_main(compiled).is_some_and(|named| named == main) && self.has_main(main)
    }
}
