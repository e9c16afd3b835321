//! The problem model, and one loader a format. Loaders describe, and run nothing.

mod document;
mod manifest;
mod model;
mod overrides;
mod plain;
mod scoring;
mod tree;
mod values;

use std::path::Path;

use crate::fault::{Context, Result};
use crate::program::{Origin, Program};
use crate::verdict::{Expectation, Verdict};
pub use manifest::Manifest;
pub use model::*;
pub use overrides::Overrides;
pub use plain::{FOUND, GENERATED};
pub use scoring::{Fold, Group, Member};
pub use tree::natural;

/// The problems at `path`, or just the one named `only`. There is at least one.
pub fn load(path: &Path, only: Option<&str>, overrides: &Overrides) -> Result<Vec<Problem>> {
    let shell = shell_folder()?;
    let path = tree::existing(&shell, path)?;
    let root = path.canonicalize().on_path("open", &path)?;
    let manifest = root.join(manifest::FILE_NAME);
    let mut problems = if manifest.exists() {
        let reader = manifest::Reader::open(&manifest)?;
        let names = reader.names();
        if let Some(name) = only.filter(|name| !names.contains(name)) {
            return Err(document::unknown("problem", name, &names));
        }
        if names.is_empty() || only.is_none() && names.len() > 1 && overrides.make_a_problem() {
            let mut problem = Problem::new(tree::file_name(&root), &root);
            problem.languages = reader.languages.clone();
            vec![problem]
        } else {
            let wanted = |name: &str| only.is_none_or(|only| only == name);
            reader.problems(wanted, overrides.description(&shell)?.as_ref())?
        }
    } else {
        let name = only.map_or_else(|| tree::file_name(&root), String::from);
        vec![plain::load(&name, &root)?]
    };
    for problem in &mut problems {
        overrides.apply(problem, &shell)?;
    }
    Ok(problems)
}

/// A program named on the command line: a path, or else a command such as `python3 a.py`.
pub fn program_at(path: &Path) -> Result<Program> {
    values::program(&shell_folder()?, path)
}

impl Problem {
    /// The declared submission whose source is `path`.
    pub fn declared_at(&self, path: &Path) -> Option<&Submission> {
        self.submissions.iter().find(|submission| {
            matches!(&submission.program.origin, Origin::Path(own) if same_file(own, path))
        })
    }

    /// A solution named on the command line. It is built as the problem would build it.
    pub fn submission_at(&self, path: &Path) -> Result<Submission> {
        let by_name = || {
            self.submissions
                .iter()
                .find(|it| Path::new(&it.name) == path)
        };
        let declared = match path.exists() {
            true => self.declared_at(path),
            false => by_name(),
        };
        Ok(Submission {
            name: path.to_string_lossy().into_owned(),
            program: match declared {
                Some(declared) => declared.program.clone(),
                None => program_at(path)?,
            },
            expectation: Expectation::verdict(Verdict::Ac),
            declared: false,
        })
    }
}

fn shell_folder() -> Result<std::path::PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}

fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
