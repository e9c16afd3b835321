//! Saves an input that a search has found, such as a counterexample, as a test case in `found/`.

use std::path::PathBuf;

use super::{Validation, input_key};
use crate::problem::FOUND;
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_spec::Spacing;

/// Writes `found/LABEL-DIGEST.in` with its answer and a note, and returns the input's path. The
/// digest is the input's, so an input is never added twice under one label, and no file is
/// replaced. It fails if a subtask that would get the case rejects it, and warns if failing the
/// case would cost a solution no points.
pub fn save_found(
    harness: &Harness,
    label: &str,
    input: &Data,
    answer: &Data,
    note: &str,
) -> Result<PathBuf> {
    let problem = harness.problem;
    let cases = problem.cases_dir.as_ref().ok_or_else(|| {
        let error = Error::new(format!(
            "`{}` is a package, and `judge` never changes one",
            problem.name
        ));
        error.help("name a folder for new cases with --cases")
    })?;
    let placement = problem.place_found(input)?;
    // No case has the empty path, so this gives the options for an input from outside the suite.
    let options = problem.options_for("".as_ref());
    let (validation, trial) = (
        Validation::new(harness, Spacing::Lenient),
        harness.trial(input, &options),
    );
    for subtask in placement
        .groups
        .iter()
        .filter(|it| !it.validator_args.is_empty())
    {
        if let Some(objection) = validation.by_programs_for(subtask, trial, input_key(trial)?)? {
            return Err(objection.during("the case cannot go in found/"));
        }
    }
    let digest = input.digest().context("cannot read an input")?.to_hex();
    let path = |extension: &str| {
        cases
            .join(FOUND)
            .join(format!("{label}-{}.{extension}", &digest[..8]))
    };
    let note = Data::from(format!("{}\n", note.trim_end()).as_str());
    // Write the input last, so that an interruption cannot leave a case without its answer.
    for (extension, contents) in [("desc", &note), ("ans", answer), ("in", input)] {
        if !path(extension).exists() {
            contents.save(&path(extension))?;
        }
    }
    if !placement.costs_points() {
        let warning = Error::new("a new case is in no group that has points, so it costs none");
        let help =
            format!("give a group a `where` that it meets, or add \"{FOUND}\" to its `cases`");
        harness.engine.warn(&warning.help(help));
    }
    Ok(path("in"))
}
