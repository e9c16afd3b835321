//! Adds a case that a search has found to `found/`.

use std::path::PathBuf;

use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::problem::{FOUND, Problem};

/// Writes `found/LABEL-DIGEST.in` with its answer and a note, and returns the input's path. The
/// name comes from the input, so the same find is never added twice, and no file is replaced.
pub fn save_found(
    problem: &Problem,
    label: &str,
    input: &Data,
    answer: &Data,
    note: &str,
) -> Result<PathBuf> {
    let cases = problem.cases_dir.as_ref().ok_or_else(|| {
        let error = Error::new(format!(
            "`{}` is a package, and `judge` never changes one",
            problem.name
        ));
        error.help("name a folder for new cases with --cases")
    })?;
    let digest = input.digest().context("cannot read an input")?.to_hex();
    let path = |extension: &str| {
        cases
            .join(FOUND)
            .join(format!("{label}-{}.{extension}", &digest[..8]))
    };
    let note = Data::from(format!("{}\n", note.trim_end()).as_str());
    // The input comes last: until it is there, the others are no case.
    for (extension, contents) in [("desc", &note), ("ans", answer), ("in", input)] {
        if !path(extension).exists() {
            contents.save(&path(extension))?;
        }
    }
    Ok(path("in"))
}
