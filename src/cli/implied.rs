//! What `stress` and `shrink` take from a problem's folder where the command line names nothing:
//! the solution, and a brute force as the reference.

use std::fs;
use std::path::{Path, PathBuf};

use super::session::argument_for;
use judge_exec::error::{Error, Result, shown};
use judge_exec::program::Program;
use judge_judging::problem::{Problem, is_header, language_of, program_at};

/// Makes the one `brute.*` in the problem's folder its reference, unless it has one.
pub fn use_brute_force(problem: &mut Problem, solution: &Path) -> Result<()> {
    if problem.reference.is_some() || problem.interactor.is_some() || is_brute_force(solution) {
        return Ok(());
    }
    let mut found = sources(&problem.root);
    found.retain(|it| is_brute_force(it));
    if let [path] = &found[..] {
        problem.reference = Some(problem.attachments.attach(program_at(path)?));
    }
    Ok(())
}

/// The problem's only submission, or else the only source in its folder that has no other job.
pub fn only_solution(problem: &Problem) -> Result<PathBuf> {
    let mut found = Vec::from_iter(
        problem
            .submissions
            .iter()
            .map(|it| PathBuf::from(argument_for(it))),
    );
    if found.is_empty() {
        let taken = Vec::from_iter(
            problem
                .programs()
                .into_iter()
                .flat_map(Program::source_paths),
        );
        let free = sources(&problem.root)
            .into_iter()
            .filter(|it| !taken.contains(it));
        found.extend(free.map(|it| PathBuf::from(shown(&it))));
    }
    found.retain(|it| !is_brute_force(it));
    let message = match &found[..] {
        [only] => return Ok(only.clone()),
        [] => "there is no solution here".to_owned(),
        _ => {
            let names = Vec::from_iter(found.iter().map(|it| it.to_string_lossy()));
            format!("there are several solutions here: {}", names.join(", "))
        }
    };
    Err(Error::new(message).help("name one, as in `judge stress a.cpp`"))
}

fn is_brute_force(path: &Path) -> bool {
    path.file_stem()
        .is_some_and(|it| it.eq_ignore_ascii_case("brute"))
}

/// The source files right in `folder`, by name.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|it| it.path()));
    paths.retain(|it| it.is_file() && !is_header(it) && language_of(it).is_some());
    paths.sort();
    paths
}
