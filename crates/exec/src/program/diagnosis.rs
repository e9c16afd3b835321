//! Turns a compiler's messages into the error that the user sees. Where the sandbox may be the
//! cause, a note says so, and what helps.

use super::compilation::Compilation;
use super::language::Family;
use super::{BuildError, Origin, Owner, Program, cargo};

/// The error for a program that does not compile. `messages` has the compiler's output under each
/// language standard that was tried, such as C++17 and C++20, with the usual one first.
pub fn explain(program: &Program, job: &Compilation, mut messages: Vec<String>) -> BuildError {
    // A message that names a standard says only that the compiler does not know it, and is dropped.
    let standards = &job.language.other_standards;
    let values = Vec::from_iter(standards.iter().filter_map(|it| it.flag.rsplit('=').next()));
    let usual = messages.remove(0);
    messages.retain(|message| !values.iter().any(|value| message.contains(value)));
    // The standard with the fewest errors is likely the one that the source was written for.
    let errors = |message: &String| message.matches("error").count();
    let best = messages.into_iter().min_by_key(errors);
    let message = best
        .filter(|it| errors(it) < errors(&usual))
        .unwrap_or(usual);

    let compiled = &job.staged.compiled;
    // In a user's or student's folder with no grader, two `main`s mean unrelated programs.
    let has_two_mains = message.contains("multiple definition of `main'");
    if has_two_mains && program.owner != Owner::Problem && program.extras.is_empty() {
        return program.several_programs(compiled);
    }
    BuildError::Compile(match note(program, job, &message) {
        Some(note) => format!("note: {note}\n{message}"),
        None => message,
    })
}

/// A hint for a failure that the sandbox may have caused. A `withheld` file is one that a source
/// tries to import, and that the build was not allowed to read.
fn note(program: &Program, job: &Compilation, message: &str) -> Option<String> {
    let mut withheld = job.staged.withheld.iter();
    let withheld = withheld.find(|file| file.is_named_in(message));
    let lacks_crate = job.language.family == Family::Rust && message.contains("crate");
    let is_in_package = |path| cargo::package_of(path).is_some();
    let has_library_path = job.flags.iter().any(|flag| flag.starts_with("-L"));
    Some(match (&program.owner, withheld, &program.origin) {
        (_, Some(file), _) => file.explain(),
        (Owner::Student(_), ..) => return None,
        (Owner::User, _, Origin::Path(path)) if lacks_crate && is_in_package(path) => {
            "`--cargo` builds it with its Cargo package's crates, outside the sandbox".into()
        }
        _ if message.contains("Permission denied")
            || (has_library_path && message.contains(" -l")) =>
        {
            "a build cannot read your folders; name a library's folder by its full path, and \
             add `--allow-read FOLDER`"
                .into()
        }
        _ => return None,
    })
}
