//! The loader of Kattis/ICPC packages: legacy, the 2023-07 draft and 2025-09, with the additions of
//! DOMjudge and BAPCtools.
//!
//! Real packages in the draft format mix old and new names of keys and folders, so both are
//! accepted wherever they cannot be confused.

mod case_settings;
mod cases;
mod expectations;
mod generators;
mod groups;
mod programs;
mod rules;
mod self_tests;
mod settings;
mod submissions;

use super::package::{Package, unsupported};
use super::{Problem, foreign};
pub use case_settings::CaseSettings;
use judge_exec::error::{Error, Result};
use settings::KattisPackage;

pub fn load(package: &Package) -> Result<Problem> {
    if !package.root.join("data").exists() && !package.root.join("generators").exists() {
        // Other systems have a `problem.yaml` too, so check that this is not one of theirs.
        foreign::refuse_package(&package.root)?;
    }
    let mut problem = package.problem();
    let kattis = KattisPackage::read(package, &mut problem)?;
    if package.find("static_validator")?.is_some() {
        return Err(unsupported("a static validator").in_file(&package.root));
    }
    let case_settings = programs::read_validators(&kattis, &mut problem);
    programs::read_output_validators(&kattis, &mut problem)?;
    programs::read_included_files(&kattis, &mut problem)?;
    // BAPCtools' `generators.yaml`, which says how to make the cases that `data/` lacks.
    let plan = generators::open(&kattis, &mut problem)?;
    if let Some(data) = cases::read(&kattis, plan.as_ref(), case_settings, &mut problem)? {
        problem.scoring = groups::scoring(&kattis.settings, &data, &problem.checker)?;
        if groups::ignores_samples(&kattis.settings, &data)? {
            problem.cases.retain(|it| !it.name.starts_with("sample/"));
            let skipped = Error::new("the samples are not run, as `ignore_sample` asks");
            problem.unchecked.push(skipped.in_file(&package.root));
        }
    }
    let timed = submissions::read(&kattis, &mut problem)?;
    generators::choose_reference(&kattis, plan.as_ref(), &mut problem)?;
    kattis.settings.set_time_limit(&mut problem, timed);
    Ok(problem)
}
