//! Joins a solution to the problem's grader: the file that starts the program and calls it.
//!
//! The grader is the entry point and the solution is the module that it imports, so the solution is
//! renamed to whatever the grader expects. `extras` are the files that the problem adds, and `own`
//! the solution's. An extra that neither starts the program nor imports the solution is a library.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{SourceFiles, is_source, normalized};
use crate::error::{Error, Result};
use crate::program::cleaning::cleaned;
use crate::program::language::{Family, Language};
use crate::program::{Built, imports, java, python};

/// How the definition of `main` begins in C, C++, Java and Rust, without its spaces.
const MAINS: [&str; 6] = [
    "intmain(",
    "signedmain(",
    "_tmain(",
    "automain(",
    "voidmain(",
    "fnmain(",
];

impl SourceFiles<'_> {
    /// Renames the solution to what a grader among `extras` imports, and returns that grader.
    pub(super) fn join_grader(
        &mut self,
        language: &Language,
        extras: &[PathBuf],
    ) -> Built<Option<PathBuf>> {
        let family = language.family;
        for file in extras {
            let source = cleaned(&self.files[file], family, &[]);
            self.files.insert(file.clone(), source);
        }
        let Some(grader) = self.entry_among(family, extras) else {
            return Ok(None);
        };
        if family == Family::Java {
            self.remove_package_line(&grader);
        }
        if matches!(family, Family::Java | Family::Plain | Family::Utf8) {
            return Ok(Some(grader));
        }
        let module = self.imported_solution(language, extras)?;
        match &module {
            Some(module) if !self.files.contains_key(module) => {
                let mut own = self.own_main(language)?;
                self.rename(&mut own, module.clone());
            }
            None if family != Family::C && family != Family::Rust => return Ok(None),
            _ => {}
        }
        if family == Family::C {
            self.included = module;
        }
        Ok(Some(grader))
    }

    /// Fails if a Python program that starts at its own file has a script among `extras` that
    /// nothing imports. That grader would never run, and the solution could print what it likes.
    pub(super) fn refuse_idle_grader(&self, extras: &[PathBuf]) -> Result<()> {
        let is_idle =
            |file: &&PathBuf| !self.in_use.contains(*file) && python::is_script(&self.text(file));
        let Some(idle) = extras.iter().find(is_idle) else {
            return Ok(());
        };
        let name = idle.file_name().unwrap_or_default().to_string_lossy();
        let message = format!(
            "the grader {name} would not run: the solution does not import it, and it imports no \
             module that could be the solution"
        );
        Err(Error::new(message).help(
            "if it means the solution by the name of an installed module, choose another name, or \
             give the solution's file that one",
        ))
    }

    /// Blanks out a Java solution's `package` line, unless the grader knows that package. IDEs add
    /// such a line, which hides the class from the grader.
    fn remove_package_line(&mut self, grader: &Path) {
        let declared = |file: &PathBuf| java::package(&self.text(file));
        let packages = BTreeSet::from_iter(self.own.iter().filter_map(declared));
        let [package] = &Vec::from_iter(packages)[..] else {
            return;
        };
        let grader = self.text(grader);
        if java::package(&grader).is_some() || grader.contains(&format!("{package}.")) {
            return;
        }
        let declaration = format!("package {package};");
        for file in &self.own {
            let source = self.files.entry(file.clone()).or_default();
            if let Some(at) = memchr::memmem::find(source, declaration.as_bytes()) {
                source[at..at + declaration.len()].fill(b' ');
            }
        }
    }

    /// The one of `extras` that would start the program.
    fn entry_among(&self, family: Family, extras: &[PathBuf]) -> Option<PathBuf> {
        let imported = self.imported_by(family, extras);
        let mut entries = extras.to_vec();
        entries.retain(|file| match family {
            Family::C | Family::Java | Family::Rust => self.has_main(file),
            Family::Pascal => self.unit_name(file).is_none(),
            Family::Python | Family::JavaScript => !imported.contains(file),
            Family::Plain | Family::Utf8 => false,
        });
        // Prefer a script that imports something which is not installed, and so may be the
        // solution.
        entries.sort_by_key(|file| {
            let imported = self.imported_by(family, std::slice::from_ref(file));
            imported.iter().all(|module| is_installed(family, module))
        });
        self.named_main(&entries).or(entries.first()).cloned()
    }

    /// The path that the solution must have for `extras` to import it. `None` if they do not.
    fn imported_solution(
        &self,
        language: &Language,
        extras: &[PathBuf],
    ) -> Result<Option<PathBuf>> {
        let family = language.family;
        let called = |name: &str| {
            let extension = match family {
                Family::Python => OsStr::new("py"),
                _ => extras[0].extension().unwrap_or_default(),
            };
            self.base.join(name).with_added_extension(extension)
        };
        match (family, &self.program.module) {
            (Family::Python | Family::Pascal | Family::Rust, Some(module)) => {
                return Ok(Some(called(module)));
            }
            (Family::Pascal, None) => {
                let unit = self.own.iter().find_map(|file| self.unit_name(file));
                return Ok(unit.map(|name| called(&name)));
            }
            _ => {}
        }
        let mut imported = self.imported_by(family, extras);
        imported.retain(|module| {
            let is_extra = |file: &PathBuf| {
                !self.own.contains(file) && (file == module || is_in_package(file, module))
            };
            is_source(language, module) && !self.files.keys().any(is_extra)
        });
        let is_own = |module: &&PathBuf| {
            let mut own = self.own.iter();
            own.any(|file| file == *module || is_in_package(file, module))
        };
        // Of the imports that neither the problem nor Python provides, the solution is the one that
        // matches a file of its own, else the only one, else the one called `solution`.
        let missing = Vec::from_iter(imported.iter().filter(|it| !is_installed(family, it)));
        let usual = called("solution");
        let chosen = match missing[..] {
            [] => imported.iter().find(is_own),
            _ if let Some(own) = missing.iter().copied().find(is_own) => Some(own),
            [module] => Some(module),
            _ if missing.contains(&&usual) => Some(&usual),
            _ => return Err(several_modules(&missing)),
        };
        // If the import is a folder of the solution (a package), return a file in it: none is
        // renamed.
        let package = chosen.and_then(|it| self.own.iter().find(|file| is_in_package(file, it)));
        Ok(package.or(chosen).cloned())
    }

    /// The files directly beside the solution that `files` could be importing.
    fn imported_by(&self, family: Family, files: &[PathBuf]) -> BTreeSet<PathBuf> {
        let named = files
            .iter()
            .flat_map(|file| imports::named_in(family, file, &self.files[file]));
        let beside = named.filter(|import| import.beside);
        let paths = beside.map(|import| normalized(&self.base.join(import.path)));
        let is_module = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let is_name = stem
                .chars()
                .all(|it| it.is_alphanumeric() || "_-".contains(it));
            is_name && path.parent() == Some(&self.base)
        };
        paths.filter(is_module).collect()
    }

    /// The solution's own main file.
    fn own_main(&self, language: &Language) -> Built<PathBuf> {
        let sources = self.own_sources(language);
        if sources.len() == 1 {
            return Ok(sources[0].clone());
        }
        // A file that another one imports is a library, and so is not the main file.
        let mut scanned = self.clone();
        scanned.in_use = self.imported_by(language.family, &sources);
        scanned.main_among(language, &sources)
    }

    /// Lets a C or C++ grader's `main` win over one that the solution has kept for its own tests.
    pub(super) fn yield_main(&mut self) {
        for file in self.own.clone() {
            if !self.has_main(&file) {
                continue;
            }
            // Rename its `main` if the grader includes the file. Otherwise make that a weak symbol.
            let (before, after) = if self.included.as_ref() == Some(&file) {
                (
                    "#define main main_of_solution\n#line 1\n",
                    "\n#undef main\n",
                )
            } else {
                ("", "\n#pragma weak main\n")
            };
            let source = [before.as_bytes(), &self.files[&file], after.as_bytes()].concat();
            self.files.insert(file, source);
        }
    }

    pub(super) fn has_main(&self, file: &Path) -> bool {
        let text = String::from_iter(self.text(file).split_whitespace());
        MAINS.iter().any(|main| text.contains(main))
    }

    /// The name that a Pascal source gives itself, if it is a unit.
    pub(super) fn unit_name(&self, file: &Path) -> Option<String> {
        let text = self.text(file).to_lowercase();
        let mut lines = text
            .lines()
            .map(|line| line.trim_start_matches([' ', '\t', '\u{feff}']));
        let declaration = lines.find_map(|line| line.strip_prefix("unit "))?;
        let letters = declaration.trim_start().chars();
        let name = letters.take_while(|&letter| letter.is_alphanumeric() || letter == '_');
        Some(name.collect())
    }
}

/// Whether `file` lies in a folder that has the name of `module`.
fn is_in_package(file: &Path, module: &Path) -> bool {
    file.starts_with(module.with_extension(""))
}

fn is_installed(family: Family, module: &Path) -> bool {
    let name = module.file_stem().unwrap_or_default().to_string_lossy();
    family == Family::Python && python::is_installed(&name)
}

fn several_modules(modules: &[&PathBuf]) -> Error {
    let names = modules.iter().filter_map(|module| module.file_name());
    let names = Vec::from_iter(names.map(|name| name.to_string_lossy())).join(", ");
    Error::new(format!(
        "the grader imports {names}, and any of them could be the solution"
    ))
    .help("list its helpers among the graders, or give the solution one of these names")
}
