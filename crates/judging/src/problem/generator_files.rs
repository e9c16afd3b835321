//! The files of a problem that its generator reads.
//!
//! In a shell, a generator runs in the problem's folder. Here it runs in an empty one, so it gets a
//! copy of each file that its arguments or its source name, under the same relative path.

use std::collections::BTreeSet;
use std::path::Path;

use super::package::{Package, confine, extra};
use super::sources::{files_of, is_header, searched_bytes};
use super::tree;
use judge_exec::error::Result;
use judge_exec::program::{Origin, Program};

/// The folder that a generator expects to run in.
pub struct GeneratorFiles<'a> {
    pub root: &'a Path,
    /// A folder around `root`, such as its Git repository, into which links may also lead.
    pub shared: Option<&'a Path>,
}

impl<'a> GeneratorFiles<'a> {
    pub fn of(package: &'a Package) -> Self {
        Self {
            root: &package.root,
            shared: package.shared.as_deref(),
        }
    }

    /// Gives the generator the files that are named in `args`, alone or as in `--words=FILE`. A
    /// folder stands for its files, if its name has a `/`.
    pub fn give_named<'w>(
        &self,
        generator: &mut Program,
        args: impl IntoIterator<Item = &'w String>,
    ) -> Result<()> {
        let words = BTreeSet::from_iter(args.into_iter().flat_map(|arg| arg.split('=')));
        for word in words.into_iter().filter(|it| is_plain_path(it)) {
            let path = tree::tidy(&self.root.join(word));
            if path.is_file() || path.is_dir() && word.contains('/') {
                confine(self.root, self.shared, &path)?;
                for file in files_of(&path) {
                    self.give(generator, &file)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the generator the files whose paths its source holds. A word may be a path by chance,
    /// so a file that cannot be given is no error.
    pub fn give_mentioned(&self, generator: &mut Program) -> Result<()> {
        let Origin::Path(main) = generator.origin.clone() else {
            return Ok(());
        };
        for file in files_of(&main) {
            for word in paths_in(&searched_bytes(&file)?) {
                // The source may join the name to the path of its own folder, such as `gen`.
                for folder in [self.root, main.parent().unwrap_or(self.root)] {
                    let path = tree::tidy(&folder.join(word));
                    let is_data = path.is_file() && !is_header(&path);
                    if is_data && confine(self.root, self.shared, &path).is_ok() {
                        self.give(generator, &path).ok();
                    }
                }
            }
        }
        Ok(())
    }

    fn give(&self, generator: &mut Program, path: &Path) -> Result<()> {
        let Ok(name) = path.strip_prefix(self.root) else {
            return Ok(());
        };
        if generator.working_files.iter().all(|it| it.path != name) {
            let file = extra(&name.to_string_lossy(), path)?;
            generator.working_files.push(file);
        }
        Ok(())
    }
}

/// The words of a source that look like the paths of files, such as `words.txt`.
fn paths_in(source: &[u8]) -> BTreeSet<&str> {
    let ends_word = |it: &u8| it.is_ascii() && !it.is_ascii_alphanumeric() && !b"._-/".contains(it);
    let words = source.split(ends_word).flat_map(str::from_utf8);
    BTreeSet::from_iter(words.filter(|it| it.contains(['.', '/']) && is_plain_path(it)))
}

/// Whether `word` is a relative path below the folder, with no hidden part and no `..`.
fn is_plain_path(word: &str) -> bool {
    let parts = Vec::from_iter(word.split('/').filter(|it| !matches!(*it, "" | ".")));
    !word.starts_with('/') && !parts.is_empty() && parts.iter().all(|it| !it.starts_with('.'))
}
