//! From the command line to problems: which loader, which problems, and the flags on top.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::manifest::{self, ManifestFile};
use super::package::Package;
use super::plain::{self, FolderSearch};
use super::settings::unknown;
use super::{Overrides, Problem, Submission, companion, foreign, formats, tree, values};
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::program::{Origin, Owner, Program};
use judge_exec::verdict::{Expectation, Verdict};

/// The path to load when the user has named none. It is spelt unlike the `.` that they may type.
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

/// The problems at `path`, or just the one named `only`.
pub fn load(path: &Path, only: Option<&str>, overrides: &Overrides) -> Result<Loaded> {
    let shell = shell_folder()?;
    let mut loading = Loading {
        errors: Vec::new(),
        is_named: path.as_os_str() != SHELL_FOLDER,
        contest: None,
        overrides,
        shell: &shell,
        search: match path == Path::new(".") {
            true => FolderSearch::UsualFolders,
            false => FolderSearch::Everywhere,
        },
    };
    let mut problems = loading.problems(&tree::existing(&shell, path)?, only)?;
    let mut declared = HashMap::<PathBuf, Vec<Program>>::new();
    for problem in &problems {
        let programs = declared.entry(problem.root.clone()).or_default();
        programs.extend(problem.programs().into_iter().cloned());
    }
    for problem in &mut problems {
        problem.declared_programs = declared[&problem.root].clone();
        overrides.apply(problem, &shell)?;
        let demands = problem
            .submissions
            .iter()
            .flat_map(|it| &it.expectation.demands);
        problem.conventions.sought_messages = demands.flat_map(|it| it.message.clone()).collect();
    }
    let errors = loading.errors;
    Ok(Loaded { problems, errors })
}

struct Loading<'a> {
    overrides: &'a Overrides,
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
            let around = formats::repository(&package.root)
                .into_iter()
                .chain(self.contest.clone());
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
                problem.contest = self.contest.clone().filter(|_| !package.zipped);
                file.iter().for_each(|file| file.annotate(&mut problem));
                vec![problem]
            }
            _ => self.unmarked(&package, only)?,
        };
        // What is written to an unpacked zip would be lost.
        for problem in problems.iter_mut().filter(|_| package.zipped) {
            problem.cases_dir = None;
        }
        Ok(problems)
    }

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

    /// A plain folder, or a contest.
    fn unmarked(&mut self, package: &Package, only: Option<&str>) -> Result<Vec<Problem>> {
        let (name, root) = (only.unwrap_or(&package.name), &package.root);
        let members = self.members(root, only)?;
        if only.is_none() && self.overrides.cases.is_some() {
            return Ok(vec![Problem::new(name, root)]);
        }
        if members.is_empty() {
            let own = self.plain(name, root, self.search)?;
            let mut sources = companion::cph_sources(root);
            if !own.cases.is_empty() || sources.is_empty() {
                return Ok(vec![own]);
            }
            check_choice(only, &Vec::from_iter(sources.keys().map(String::as_str)))?;
            sources.retain(|source, _| only.is_none_or(|name| source == name));
            let load = |(source, file)| companion::cph_problem(root, source, file);
            return sources
                .iter()
                .map(|(source, file)| load((source.as_str(), file.as_path())))
                .collect();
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
            let has_own_cases = || {
                plain::load("", root, FolderSearch::UsualFolders)
                    .is_ok_and(|it| !it.cases.is_empty())
            };
            if self.is_named && (members.is_empty() || lacks_choice) && !has_own_cases() {
                members = formats::packages_in(root, ARCHIVE_DEPTH);
            }
        }
        // One in a format that is not read must be an error, and not go missing.
        let parents = BTreeSet::from_iter(
            members
                .iter()
                .filter_map(|it| it.parent())
                .map(Path::to_owned),
        );
        for parent in parents {
            let others = tree::children(&parent)?
                .into_iter()
                .filter(|it| it.is_dir)
                .map(|it| it.path);
            members.extend(others.filter(|it| !formats::is_package(it) && foreign::is_package(it)));
        }
        Ok(members)
    }

    /// `only` names a member, or a problem in a member's `judge.toml`.
    fn contest(&mut self, members: &[PathBuf], only: Option<&str>) -> Result<Vec<Problem>> {
        let mut named = members
            .iter()
            .filter(|path| only.is_some_and(|name| is_called(path, name)));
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

/// Results and scores go by name, so of two with one name only one would count.
fn refuse_colliding_names(problem: &Problem) -> Result<()> {
    let cases = problem.cases.iter().map(|it| ("cases", &*it.name));
    let groups = problem.scoring.iter().flat_map(|root| root.subgroups());
    let submissions = problem
        .submissions
        .iter()
        .map(|it| ("submissions", &*it.name));
    let mut names = cases
        .chain(groups.map(|it| ("groups", &*it.name)))
        .chain(submissions);
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some((kind, name)) => Err(Error::new(format!("there are two {kind} named `{name}`"))
            .in_file(&problem.root)
            .help("rename one of them")),
        None => Ok(()),
    }
}

/// Flags that bring their own cases cannot be meant for each of several problems.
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

/// A program named on the command line: a path, or else a command such as `python3 a.py`.
pub fn program_at(path: &Path) -> Result<Program> {
    Ok(Program {
        owner: Owner::User,
        ..values::program(&shell_folder()?, path)?
    })
}

impl Problem {
    /// What to call one of its programs, whatever the shell's folder.
    pub fn name_of(&self, program: &Program) -> String {
        match &program.origin {
            Origin::Path(path) if let Ok(inside) = path.strip_prefix(&self.root) => {
                inside.to_string_lossy().into_owned()
            }
            _ => program.name(),
        }
    }

    /// The declared submission whose source is `path`, or else the one of that name.
    pub fn declared_at(&self, path: &Path) -> Option<&Submission> {
        let real = path.canonicalize();
        self.submissions
            .iter()
            .find(|it| match (&real, &it.program.origin) {
                (Ok(real), Origin::Path(own)) => tree::same_file(own, real),
                (Ok(_), _) => false,
                (Err(_), _) => Path::new(&it.name) == path,
            })
    }

    /// The case whose input is the file `path`.
    pub fn case_at(&self, path: &Path) -> Option<&super::Case> {
        self.cases.iter().find(|case| match &case.input {
            super::InputSource::File(own) => tree::same_file(own, path),
            _ => false,
        })
    }

    /// The options of the case whose input is `path`, or else those that suit a case from outside.
    pub fn options_for(&self, path: &Path) -> std::sync::Arc<super::CaseOptions> {
        let case = self.case_at(path).or(self.cases.last());
        case.map(|case| case.options.clone()).unwrap_or_default()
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

fn shell_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}
