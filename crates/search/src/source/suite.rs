//! The problem's own cases, as the first inputs of a search.

use crate::{Candidate, Domain};
use judge_exec::error::Result;
use judge_judging::suite::{Preparation, Suite};

/// Smallest first, since a small failure shrinks best. One that breaks the description is left
/// out, which counts as work left undone.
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
