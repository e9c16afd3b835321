//! The problem's own cases, as the first inputs of a search.

use crate::{Candidate, Domain};
use judge_exec::error::Result;
use judge_judging::suite::{Preparation, Suite};

/// The problem's cases, smallest first, since a small failure shrinks best. A case that breaks the
/// input description is left out with a warning, and the command can then no longer succeed.
pub fn own_cases(domain: &Domain) -> Result<Vec<Candidate>> {
    let suite = Suite::prepare(domain.harness, Preparation::UNCHECKED_INPUTS)?;
    let mut candidates = Vec::new();
    for (case, ready) in domain.harness.problem.cases.iter().zip(&suite.cases) {
        match domain.respaced(&ready.input)? {
            Ok(input) => candidates.push(Candidate {
                input,
                ..Candidate::of_case(ready, case.answer.clone())
            }),
            Err(objection) => {
                let warning =
                    objection.during(format!("case {} is invalid, and is left out", case.name));
                domain.harness.engine.left_undone(&warning);
            }
        }
    }
    candidates.sort_by_key(|candidate| candidate.input.len());
    Ok(candidates)
}
