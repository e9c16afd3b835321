//! The Kattis/ICPC format: legacy, the 2023-07 draft and 2025-09, with DOMjudge's additions.
//!
//! Real drafts mix old and new names, so both are taken wherever they cannot be confused.

mod cases;
mod expectations;
mod generators;
mod groups;
mod programs;
mod settings;
mod submissions;

use super::package::{Package, unsupported};
use super::{Problem, SelfTest, SelfTestKind, tree};
use crate::error::{Error, Result};
use settings::KattisPackage;

pub fn load(package: &Package) -> Result<Problem> {
    let mut problem = package.problem();
    let kattis = KattisPackage::read(package, &mut problem)?;
    if package.find("static_validator")?.is_some() {
        return Err(unsupported("a static validator").in_file(&package.root));
    }
    let validator_names = programs::read_input_validators(&kattis, &mut problem);
    programs::read_output_validators(&kattis, &mut problem)?;
    programs::read_included_files(&kattis, &mut problem)?;
    if let Some(data) = cases::read(&kattis, &validator_names, &mut problem)? {
        problem.scoring = groups::scoring(&kattis, &data)?;
    }
    let timed = submissions::read(&kattis, &mut problem)?;
    generators::read_solution(&kattis, &mut problem)?;
    skip_tests_of_viva(&kattis, &mut problem);
    kattis.settings.set_time_limit(&mut problem, timed);
    Ok(problem)
}

/// An invalid input may be one that only a VIVA validator rejects, and those are not run.
fn skip_tests_of_viva(kattis: &KattisPackage, problem: &mut Problem) {
    let validators = kattis.entries("input_validators").unwrap_or_default();
    let has_viva = validators.iter().any(|it| it.name.ends_with(".viva"));
    let is_skipped = |test: &mut SelfTest| has_viva && matches!(test.kind, SelfTestKind::Input);
    for test in problem.self_tests.extract_if(.., is_skipped) {
        let name = tree::file_name(&test.input);
        problem.warnings.push(Error::new(format!(
            "the invalid input {name} is skipped, as VIVA is not run"
        )));
    }
}
