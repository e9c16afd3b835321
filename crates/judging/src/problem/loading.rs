//! Loads the problems at a path. The path may be a *package* (one problem in a format such as
//! Kattis's or Polygon's), a *manifest* (a `judge.toml`, with any number of problems), a *contest*
//! (a folder of packages) or a *plain* folder, which has cases and no settings file.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::lookup::shell_folder;
use super::manifest::{self, ManifestFile};
use super::package::Package;
use super::plain::{self, FolderSearch};
use super::settings::unknown;
use super::{Overrides, Problem, Unstated, companion, foreign, formats, tree};
use judge_exec::error::{Error, Result, shown};
use judge_exec::program::Program;

/// The path to load when the user has named none. It means the current folder, but is spelt so that
/// it can be told from a `.` that the user typed.
pub const SHELL_FOLDER: &str = "./.";

/// How many folders may lie between a named folder and its packages, as in `2020/final/day1/task`.
const ARCHIVE_DEPTH: usize = 4;

/// The problems that a path holds.
pub struct Loaded {
    /// There is at least one.
    pub problems: Vec<Problem>,
    /// Why the other packages of a contest could not be loaded.
    pub errors: Vec<Error>,
}

/// The problems at `path`, or just the one named `only`, with the flags' `overrides` applied.
pub fn load(path: &Path, only: Option<&str>, overrides: &Overrides) -> Result<Loaded> {
    let shell = shell_folder()?;
    let mut loading = Loading {
        errors: Vec::new(),
        is_named: path.as_os_str() != SHELL_FOLDER,
        contest: None,
        overrides,
        shell: &shell,
        search: if path == Path::new(".") {
            FolderSearch::UsualFolders
        } else {
            FolderSearch::Everywhere
        },
    };
    let mut problems = loading.problems(&tree::existing(&shell, path)?, only)?;
    // The problems of one folder share their list of programs that no solution may import.
    let mut declared = HashMap::<PathBuf, Vec<Program>>::new();
    for problem in &problems {
        let programs = declared.entry(problem.root.clone()).or_default();
        programs.extend(problem.programs().into_iter().cloned());
    }
    for problem in &mut problems {
        problem.declared_programs = declared[&problem.root].clone();
        overrides.apply(problem, &shell)?;
        let submissions = problem.submissions.iter();
        let demands = submissions.flat_map(|it| &it.expectation.demands);
        problem.conventions.sought_messages = demands.flat_map(|it| it.message.clone()).collect();
    }
    let errors = loading.errors;
    Ok(Loaded { problems, errors })
}

struct Loading<'a> {
    overrides: &'a Overrides,
    /// The current folder, from which the paths in flags start.
    shell: &'a Path,
    search: FolderSearch,
    /// Whether the user named the path.
    is_named: bool,
    /// The folder of the contest that the user named, once it is known to be one.
    contest: Option<PathBuf>,
    errors: Vec<Error>,
}

impl Loading<'_> {
    fn problems(&mut self, path: &Path, only: Option<&str>) -> Result<Vec<Problem>> {
        let mut package = formats::open(path)?;
        if !package.zipped {
            // A package's symbolic links may lead anywhere in its Git repository or its contest,
            // whichever is the outer folder.
            let repository = formats::repository(&package.root);
            let around = repository.into_iter().chain(self.contest.clone());
            package.shared = around.min_by_key(|folder| folder.iter().count());
        }
        let path = package.root.join(manifest::FILE_NAME);
        let file = path.exists().then(|| ManifestFile::open(&path));
        let mut problems = match (file.transpose()?, formats::loader_of(&package.root)) {
            (Some(file), loader) if loader.is_none() || !file.only_annotates()? => {
                self.of_manifest(&package, file, only)?
            }
            (file, Some(load)) => {
                check_choice(only, &[&package.name])?;
                if let Some(file) = &file {
                    package.languages = file.languages.clone();
                }
                let mut problem = package.load_with(load)?;
                refuse_colliding_names(&problem)?;
                if !package.zipped {
                    problem.contest = self.contest.clone();
                }
                if let Some(file) = &file {
                    file.annotate(&mut problem);
                }
                vec![problem]
            }
            _ => self.unmarked(&package, only)?,
        };
        if package.zipped {
            // What is written to an unpacked zip would be lost.
            problems.iter_mut().for_each(|it| it.cases_dir = None);
        }
        Ok(problems)
    }

    /// The problems of a `judge.toml`. If it declares none, its folder is read as a plain one.
    fn of_manifest(
        &self,
        package: &Package,
        file: ManifestFile,
        only: Option<&str>,
    ) -> Result<Vec<Problem>> {
        let names = file.names();
        check_choice(only, &names)?;
        let mut problem = match names.len() {
            0 => self.plain(&package.name, &package.root, FolderSearch::UsualFolders)?,
            2.. if only.is_none() && self.overrides.make_a_problem() => of_flags(package),
            _ => return file.problems(only, self.overrides.description(self.shell)?.as_ref()),
        };
        problem.languages = file.languages;
        Ok(vec![problem])
    }

    /// The problems of a folder with no settings file. It is a plain folder, a contest, or holds
    /// sources for which the editor extension cph has saved cases.
    fn unmarked(&mut self, package: &Package, only: Option<&str>) -> Result<Vec<Problem>> {
        let name = only.unwrap_or(&package.name);
        let root = &package.root;
        let members = self.members(root, only)?;
        if only.is_none() && self.overrides.cases.is_some() {
            let unstated = Unstated::ALL;
            return Ok(vec![Problem {
                unstated,
                ..Problem::new(name, root)
            }]);
        }
        if members.is_empty() {
            let own = self.plain(name, root, self.search)?;
            let mut sources = companion::cph_sources(root);
            if !own.cases.is_empty() || sources.is_empty() {
                return Ok(vec![own]);
            }
            check_choice(only, &Vec::from_iter(sources.keys().map(String::as_str)))?;
            sources.retain(|source, _| only.is_none_or(|name| source == name));
            let load =
                |(source, file): (String, PathBuf)| companion::cph_problem(root, &source, &file);
            return sources.into_iter().map(load).collect();
        }
        // The shell's folder may hold packages by chance. It is a problem of its own if it has
        // cases other than samples, which a contest's folder often collects.
        if only.is_none() && self.search == FolderSearch::UsualFolders {
            let own = plain::load(name, root, self.search)?;
            let has_cases = own.cases.iter().any(|it| !it.name.starts_with("sample/"));
            if has_cases || self.overrides.is_for_one() {
                foreign::refuse(&own, root, self.overrides)?;
                return Ok(vec![own]);
            }
        }
        self.contest = self.is_named.then(|| root.clone());
        self.contest(&members, only)
    }

    /// Loads a plain folder. It refuses a package in a format that judge does not read, which would
    /// otherwise be judged without its limits and checker.
    fn plain(&self, name: &str, root: &Path, search: FolderSearch) -> Result<Problem> {
        let problem = plain::load(name, root, search)?;
        if self.overrides.cases.is_none() && (self.is_named || !problem.cases.is_empty()) {
            foreign::refuse(&problem, root, self.overrides)?;
        }
        Ok(problem)
    }

    /// The packages of the contest in `root`. There are none if it is a plain folder.
    fn members(&self, root: &Path, only: Option<&str>) -> Result<Vec<PathBuf>> {
        let mut members = formats::packages_in(root, 0);
        if self.search == FolderSearch::Everywhere {
            let lacks_choice =
                only.is_some_and(|name| !members.iter().any(|it| is_called(it, name)));
            if members.is_empty() {
                members = formats::packages_in(root, 1);
            }
            let own = || plain::load("", root, FolderSearch::UsualFolders);
            let has_own_cases = || own().is_ok_and(|it| !it.cases.is_empty());
            if self.is_named && (members.is_empty() || lacks_choice) && !has_own_cases() {
                members = formats::packages_in(root, ARCHIVE_DEPTH);
            }
        }
        // Add the siblings that are in a format which judge does not read. They then fail to load,
        // which is better than going missing in silence.
        let parents = members.iter().filter_map(|it| it.parent());
        for parent in BTreeSet::from_iter(parents.map(Path::to_owned)) {
            for entry in tree::children(&parent)? {
                let path = entry.path;
                if entry.is_dir && !formats::is_package(&path) && foreign::is_package(&path) {
                    members.push(path);
                }
            }
        }
        Ok(members)
    }

    /// Loads the packages of a contest. `only` may name one, or a problem in one's `judge.toml`.
    fn contest(&mut self, members: &[PathBuf], only: Option<&str>) -> Result<Vec<Problem>> {
        let is_chosen = |path: &&PathBuf| only.is_some_and(|name| is_called(path, name));
        let mut named = members.iter().filter(is_chosen);
        let chosen = named.next();
        if let (Some(first), Some(second)) = (chosen, named.next()) {
            let message = format!("-p fits both {} and {}", shown(first), shown(second));
            return Err(Error::new(message).help("give more of its path, as in `-p final/task`"));
        }
        let mut problems = Vec::new();
        for path in chosen.map_or(members, std::slice::from_ref) {
            match self.problems(path, None) {
                Ok(loaded) => problems.extend(loaded),
                Err(error) => self.errors.push(error.during(formats::name_of(path))),
            }
        }
        let is_it = |problem: &Problem| Some(&*problem.name) == only;
        if problems.iter().any(is_it) {
            problems.retain(is_it);
            self.errors.clear();
        } else if chosen.is_none() {
            let names = Vec::from_iter(problems.iter().map(|it| it.name.as_str()));
            check_choice(only, &names)?;
        }
        if problems.is_empty() {
            return Err(self.errors.remove(0));
        }
        Ok(problems)
    }
}

/// Whether `name` is that of the package at `path`, or the end of its path.
fn is_called(path: &Path, name: &str) -> bool {
    formats::name_of(path) == name || path.ends_with(name)
}

/// Fails if two cases, groups or submissions share a name. Results and scores are kept by name, so
/// only one of the two would count.
fn refuse_colliding_names(problem: &Problem) -> Result<()> {
    let mut names = Vec::from_iter(problem.cases.iter().map(|it| ("cases", &*it.name)));
    names.extend(problem.groups().into_iter().map(|it| ("groups", &*it.name)));
    let submissions = problem.submissions.iter();
    names.extend(submissions.map(|it| ("submissions", &*it.name)));
    let mut seen = HashSet::new();
    for (kind, name) in names {
        if !seen.insert((kind, name)) {
            let error = Error::new(format!("there are two {kind} named `{name}`"));
            return Err(error.in_file(&problem.root).help("rename one of them"));
        }
    }
    Ok(())
}

/// An empty problem for the flags to fill. Flags that bring their own cases cannot be meant for
/// each of a `judge.toml`'s several problems.
fn of_flags(package: &Package) -> Problem {
    let mut problem = package.problem();
    let error = Error::new("no problem of judge.toml is chosen, so only the flags apply");
    let error = error.help("add -p NAME to use a problem's checker and limits");
    problem.warnings.push(error);
    problem
}

fn check_choice(only: Option<&str>, names: &[&str]) -> Result<()> {
    match only {
        Some(name) if !names.contains(&name) => Err(unknown("problem", name, names)),
        _ => Ok(()),
    }
}
