//! Finds the program, the test case or the *submission* (a solution with its expected verdict) that
//! a path on the command line stands for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Case, CaseOptions, InputSource, Problem, Submission, tree, values};
use judge_exec::error::{Context, Result};
use judge_exec::program::{Origin, Owner, Program};
use judge_exec::verdict::{Expectation, Verdict};

/// A program named on the command line: a path, or else a command such as `python3 a.py`.
pub fn program_at(path: &Path) -> Result<Program> {
    Ok(Program {
        owner: Owner::User,
        ..values::program(&shell_folder()?, path)?
    })
}

impl Problem {
    /// A program's name for reports: its path within the problem, whatever the current folder is.
    pub fn name_of(&self, program: &Program) -> String {
        match &program.origin {
            Origin::Path(path) if let Ok(inside) = path.strip_prefix(&self.root) => {
                inside.to_string_lossy().into_owned()
            }
            _ => program.name(),
        }
    }

    /// The problem's submission whose source is `path`. If there is no such file, `path` is a name.
    pub fn declared_at(&self, path: &Path) -> Option<&Submission> {
        let real = path.canonicalize();
        let is_it = |it: &&Submission| match (&real, &it.program.origin) {
            (Ok(real), Origin::Path(own)) => tree::same_file(own, real),
            (Ok(_), _) => false,
            (Err(_), _) => Path::new(&it.name) == path,
        };
        self.submissions.iter().find(is_it)
    }

    /// The case whose input is the file `path`.
    pub fn case_at(&self, path: &Path) -> Option<&Case> {
        self.cases.iter().find(|case| match &case.input {
            InputSource::File(own) => tree::same_file(own, path),
            _ => false,
        })
    }

    /// The options, such as the checker's arguments, of the case whose input is `path`. An input
    /// from outside the suite gets those of the last case, less what its own files add to them.
    pub fn options_for(&self, path: &Path) -> Arc<CaseOptions> {
        let is_package = !self.verify_answers;
        match (self.case_at(path), self.cases.last()) {
            (Some(case), _) => case.options.clone(),
            (None, Some(last)) if is_package => last.options.clone(),
            (None, Some(last)) => Arc::new(last.options.calling_as(&CaseOptions::default())),
            (None, None) => Arc::default(),
        }
    }

    /// A solution named on the command line. It is built as the problem would build it.
    pub fn submission_at(&self, path: &Path) -> Result<Submission> {
        Ok(Submission {
            name: path.to_string_lossy().into_owned(),
            program: match self.declared_at(path) {
                Some(declared) => declared.program.clone(),
                None => self.attachments.attach(program_at(path)?),
            },
            expectation: Expectation::verdict(Verdict::Ac),
            declared: false,
        })
    }
}

pub fn shell_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}
