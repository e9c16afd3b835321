//! Builds programs. [`Builder::build`] turns a [`Program`] into a [`Runnable`] as follows.
//!
//! `sources` gathers the program's files and the local files that they import. `lookup` and `reach`
//! limit what may be imported. The files are *staged*: copied to a private folder, since the
//! sandboxed compiler cannot read the user's. `compile` fills in the command lines of the program's
//! `language`, while `scripts` and `cargo` handle executables, scripts and Cargo projects.
//! `builder` runs each command in the sandbox, unless the cache has its result.

mod builder;
mod cargo;
mod cleaning;
mod compilation;
mod compile;
mod definition;
mod dependencies;
mod diagnosis;
mod error;
mod go;
mod header;
mod imports;
mod installation;
mod instrument;
mod java;
mod language;
mod lookup;
mod memo;
mod portable;
mod python;
mod reach;
mod runnable;
mod scripts;
mod sources;
mod staged;
mod template;
mod toolchain;
mod warm;

use std::path::Path;
use std::sync::Arc;

pub use builder::Builder;
pub use definition::{ExtraFile, Origin, Owner, Program};
pub use error::{BuildError, Built};
pub use instrument::Trace;
pub use language::{Language, LanguageSettings, Languages};
pub use lookup::{IMPORT_VARIABLES, Visibility};
pub use portable::Portable;
pub use runnable::Runnable;
pub use sources::{ENVIRONMENT_MARK, is_tool_folder};
pub use toolchain::Tool;

use sources::SourceFiles;

impl Builder {
    /// Builds `program`, or finds it in the cache. It may wait for another thread's build, so it
    /// must not be called from a rayon task.
    pub fn build(&self, program: &Program, languages: &Languages) -> Built {
        let mut runnable = match &program.origin {
            Origin::Path(path) => match self.cargo_binary_of(program, path)? {
                Some((folder, bin)) => self.build_cargo_binary(&folder, &bin)?,
                None => self.build_path(program, path, languages)?,
            },
            Origin::Command { words, base } => {
                self.build_command(program, words, base, languages)?
            }
            Origin::Cargo { folder, bin } => {
                self.check_cargo_is_allowed(folder)?;
                self.build_cargo_binary(folder, bin)?
            }
        };
        runnable.name = program.name();
        for file in &program.working_files {
            runnable.key = runnable.key.with_settings(file);
            let contents = file.contents.clone().into();
            runnable.working_files.push((file.path.clone(), contents));
        }
        Ok(Arc::new(runnable))
    }

    fn build_path(&self, program: &Program, path: &Path, languages: &Languages) -> Built<Runnable> {
        let sources = SourceFiles::gather(program, path, languages, &self.problem_folders)?;
        match sources.language(languages)? {
            Some(language) => self.compile(program, sources, language),
            None if sources.is_scripted() => self.build_scripted(program, &sources.stage_plain()),
            None => self.adopt_executable(program, &sources.stage_plain()),
        }
    }

    fn build_cargo_binary(&self, folder: &Path, bin: &str) -> Built<Runnable> {
        let binary = self.build_with_cargo(folder, bin)?;
        self.build_path(&Program::at(&binary), &binary, &Languages::default())
    }
}
