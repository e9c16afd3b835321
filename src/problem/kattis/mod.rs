//! The Kattis/ICPC format: legacy, the 2023-07 draft and 2025-09, with DOMjudge's additions.
//!
//! Real drafts mix old and new names, so both are taken wherever they cannot be confused.

mod cases;
mod expectations;
mod groups;
mod programs;
mod settings;
mod submissions;

use super::Problem;
use super::package::{Package, unsupported};
use crate::error::Result;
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
    kattis.settings.set_time_limit(&mut problem, timed);
    Ok(problem)
}
