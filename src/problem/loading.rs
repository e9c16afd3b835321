//! From the command line to problems: which loader, which problems, and the flags on top.

use std::path::{Path, PathBuf};

use super::detect::{self, Format, Place};
use super::document::unknown;
use super::package::Package;
use super::{
    Overrides, Problem, Submission, cms, kattis, library_checker, manifest, plain, polygon, tree,
    values,
};
use crate::error::{Context, Error, Result};
use crate::program::{Origin, Program};
use crate::verdict::{Expectation, Verdict};

pub struct Loaded {
    /// There is at least one.
    pub problems: Vec<Problem>,
    /// Why the other packages of a contest could not be loaded.
    pub errors: Vec<Error>,
}

/// The problems at `path`, or just the one named `only`.
pub fn load(path: &Path, only: Option<&str>, overrides: &Overrides) -> Result<Loaded> {
    let shell = shell_folder()?;
    let place = Place::open(&tree::existing(&shell, path)?)?;
    let mut loader = Loader {
        errors: Vec::new(),
        overrides,
        shell: &shell,
        is_named: path != Path::new("."),
    };
    let mut problems = loader.problems(&place, only)?;
    for problem in &mut problems {
        overrides.apply(problem, &shell)?;
    }
    let errors = loader.errors;
    Ok(Loaded { problems, errors })
}

struct Loader<'a> {
    overrides: &'a Overrides,
    shell: &'a Path,
    /// Whether the user named the folder. If not, it may be anything, and is searched with care.
    is_named: bool,
    errors: Vec<Error>,
}

impl Loader<'_> {
    fn problems(&mut self, place: &Place, only: Option<&str>) -> Result<Vec<Problem>> {
        match place.format {
            None => self.unmarked(place, only),
            Some(format) => self.marked(place, format, only),
        }
    }

    fn marked(&self, place: &Place, format: Format, only: Option<&str>) -> Result<Vec<Problem>> {
        let package = &place.package;
        let load = match format {
            Format::Manifest => return Ok(place.sealed(self.manifest(place, only)?)),
            Format::Kattis => kattis::load,
            Format::Polygon => polygon::load,
            Format::LibraryChecker => library_checker::load,
            Format::Cms => cms::load,
        };
        check_choice(only, &[&package.name])?;
        Ok(vec![load(package)?])
    }

    fn manifest(&self, place: &Place, only: Option<&str>) -> Result<Vec<Problem>> {
        let package = &place.package;
        let reader = manifest::Reader::open(&package.root.join(manifest::FILE_NAME))?;
        if let Some(format) = detect::foreign_format(&package.root)
            && reader.only_annotates()?
        {
            let mut problems = self.marked(place, format, only)?;
            problems.iter_mut().for_each(|it| reader.annotate(it));
            return Ok(problems);
        }
        let names = reader.names();
        check_choice(only, &names)?;
        let mut problem = match names.len() {
            0 => plain::load(&package.name, &package.root, false)?,
            2.. if only.is_none() && self.overrides.make_a_problem() => of_flags(package),
            _ => {
                let wanted = |name: &str| only.is_none_or(|only| only == name);
                return reader.problems(wanted, self.overrides.description(self.shell)?.as_ref());
            }
        };
        problem.languages = reader.languages;
        Ok(vec![problem])
    }

    /// A plain folder, or a contest.
    fn unmarked(&mut self, place: &Place, only: Option<&str>) -> Result<Vec<Problem>> {
        let Package { name, root } = &place.package;
        let mut members = detect::packages_in(root, 0);
        if members.is_empty() && self.is_named {
            members = detect::packages_in(root, 1);
        }
        let name = only.unwrap_or(name);
        if only.is_none() && self.overrides.cases.is_some() {
            return Ok(vec![Problem::new(name, root)]);
        }
        if members.is_empty() {
            return Ok(place.sealed(vec![plain::load(name, root, self.is_named)?]));
        }
        // The shell's folder may hold packages by chance. Contests do gather their samples, though.
        if only.is_none() && !self.is_named {
            let own = plain::load(name, root, false)?;
            let has_cases = own
                .cases
                .iter()
                .any(|case| !case.name.starts_with("sample/"));
            if has_cases || self.overrides.is_for_one() {
                return Ok(vec![own]);
            }
        }
        Ok(place.sealed(self.contest(&members, only)?))
    }

    /// `only` names a member, or a problem in a member's `judge.toml`.
    fn contest(&mut self, members: &[PathBuf], only: Option<&str>) -> Result<Vec<Problem>> {
        let chosen = members
            .iter()
            .find(|path| Some(&*detect::name_of(path)) == only);
        let mut problems = Vec::new();
        for path in chosen.map_or(members, std::slice::from_ref) {
            match Place::open(path).and_then(|member| self.problems(&member, None)) {
                Ok(loaded) => problems.extend(loaded),
                Err(error) => self.errors.push(error.during(detect::name_of(path))),
            }
        }
        let is_it = |problem: &Problem| Some(&*problem.name) == only;
        if problems.iter().any(is_it) {
            problems.retain(is_it);
            self.errors.clear();
        } else if chosen.is_none() {
            check_choice(
                only,
                &Vec::from_iter(problems.iter().map(|it| it.name.as_str())),
            )?;
        }
        if problems.is_empty() {
            return Err(self.errors.remove(0));
        }
        Ok(problems)
    }
}

impl Place {
    /// What is written to an unpacked zip would be lost, so its problems get no folder to write to.
    fn sealed(&self, mut problems: Vec<Problem>) -> Vec<Problem> {
        for problem in problems.iter_mut().filter(|_| self.zipped) {
            problem.cases_dir = None;
        }
        problems
    }
}

/// Flags that bring their own cases cannot be meant for each of several problems.
fn of_flags(package: &Package) -> Problem {
    let mut problem = Problem::new(&package.name, &package.root);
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
    values::program(&shell_folder()?, path)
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

    /// The options of the case whose input is `path`, or else those that suit a case from outside.
    pub fn options_for(&self, path: &Path) -> std::sync::Arc<super::CaseOptions> {
        let is_it = |case: &&super::Case| match &case.input {
            super::InputSource::File(own) => tree::same_file(own, path),
            _ => false,
        };
        let case = self.cases.iter().find(is_it).or(self.cases.last());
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
