//! A program's files and command lines for an exported package, which another judge will build.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::language::{Family, Language};
use super::lookup::Lookup;
use super::sources::SourceFiles;
use super::staged::Staged;
use super::template::{BINARY, Values};
use super::{Languages, Origin, Program, Visibility};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::process::readable_paths;

/// The memory limit that is passed to runtimes which take one as a flag.
const MEMORY_MIB: u64 = 1024;

/// A program that another system can build and run.
pub struct Portable {
    /// With the headers, graders and other files that it needs.
    pub files: BTreeMap<PathBuf, Data>,
    pub main: PathBuf,
    /// Where among the files headers are sought.
    pub include_dirs: Vec<PathBuf>,
    /// To be run in the folder of the files. Empty if there is nothing to build.
    pub build: Vec<OsString>,
    /// The command that runs it, in which [`Self::FOLDER`] stands for the folder of the files.
    pub run: Vec<OsString>,
}

impl Portable {
    /// Stands for the folder in which the other system puts the files. No real path or flag holds a
    /// NUL.
    pub const FOLDER: &str = "\0";

    pub fn of(program: &Program, languages: &Languages) -> Result<Self> {
        let Origin::Path(path) = &program.origin else {
            return Err(Error::new(
                "it is a command or a Cargo binary, not a source",
            ));
        };
        // Nothing is run here, so its imports are followed wherever they lead.
        let sources = SourceFiles::gather(program, path, languages, &["/".into()])?;
        let language = sources.language(languages);
        match language.map_err(|error| error.into_error("it"))? {
            None => Ok(Self::plain(sources.stage_plain())),
            Some(language) => {
                let visibility = Visibility::default();
                let mut lookup = Lookup::new(program, &visibility, readable_paths(&[], &[]));
                if language.family == Family::C {
                    let mut flags = [&language.flags[..], &program.flags].concat();
                    lookup.take_include_flags(&mut flags, sources.base());
                    lookup.add_include_dirs(&language.name);
                }
                let staged = sources.stage(language, &lookup);
                let staged = staged.map_err(|error| error.into_error(&program.name()))?;
                Ok(Self::compiled(program, language, staged))
            }
        }
    }

    /// For a program in no known language, which runs as it is, after any `build` script.
    fn plain(staged: Staged) -> Self {
        let has_build = staged.files.contains_key(Path::new("build"));
        Self {
            build: Vec::from_iter(has_build.then(|| "./build".into())),
            run: vec![Path::new(Self::FOLDER).join(&staged.main).into()],
            include_dirs: Vec::new(),
            main: staged.main,
            files: staged.files,
        }
    }

    /// For a program in a known language, whose templates give the commands to build and run it.
    fn compiled(program: &Program, language: &Language, staged: Staged) -> Self {
        let flags = [&language.flags[..], &program.flags].concat();
        let dirs = staged.search_dirs.iter();
        let copied = dirs.filter_map(|dir| dir.path.strip_prefix(".").ok());
        let include_dirs = Vec::from_iter(copied.map(Path::to_owned));
        let includes = include_dirs
            .iter()
            .map(|dir| format!("-I./{}", dir.display()));
        let stem = staged.stem();
        // The values of the templates' placeholders, if the files lie in `folder`.
        let within = |folder: &str| {
            let folder = Path::new(folder);
            let sources = staged.compiled.iter().map(|file| folder.join(file));
            Values::default()
                .one("dir", folder)
                .one("binary", folder.join(BINARY))
                .one("main", folder.join(&staged.main))
                .list("sources", sources)
                .one("class", program.entry.as_deref().unwrap_or(&stem))
                .one("jvm", "-Xss256m")
                .one("memory", MEMORY_MIB.to_string())
                .one("memory-kib", (MEMORY_MIB << 10).to_string())
        };
        let build = within(".").list("flags", flags.iter().cloned().chain(includes));
        Self {
            build: match language.family {
                Family::Python => Vec::new(),
                _ => build.fill(&language.compile),
            },
            run: within(Self::FOLDER)
                .list("flags", flags)
                .fill(&language.run),
            include_dirs,
            main: staged.main,
            files: staged.files,
        }
    }
}
