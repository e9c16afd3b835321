//! What grading found. These types are the JSON report, so their fields are a promise.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::judging::{CaseResult, Shard};
use crate::verdict::Verdict;

/// The body of a report of kind `grade`.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GradeResult {
    pub problems: Vec<GradedProblem>,
    /// A fingerprint of the whole class's names.
    pub class: String,
    /// With `--shard`, the part of the class that this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    pub students: Vec<StudentResult>,
}

/// One column of the sheet.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GradedProblem {
    pub name: String,
    /// A fingerprint of the cases, the limits, the checker and the scoring.
    pub suite: String,
}

/// One row of the sheet.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StudentResult {
    pub name: String,
    /// The student's place in the class, from 0.
    pub index: usize,
    /// The name of the student's file in the folder of `--feedback`.
    pub page: String,
    pub total: f64,
    /// What concerns no one problem, such as a zip that could not be opened.
    pub notes: Vec<String>,
    /// One for each problem.
    pub grades: Vec<Grade>,
}

/// One student's result on one problem. It holds nothing of a secret case but its verdict.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Grade {
    pub problem: String,
    /// The file that was judged, within what the student handed in.
    pub file: Option<String>,
    pub verdict: Option<Verdict>,
    pub score: f64,
    pub max_score: Option<f64>,
    /// Why nothing was judged, or why this file was.
    pub reason: Option<String>,
    /// For CE, the compiler's words.
    pub compile_error: Option<String>,
    pub samples: Vec<CaseResult>,
    /// The verdicts of the other cases, in suite order.
    pub secret: Vec<Verdict>,
    /// With `--counterexamples`, a failing input that is no secret case.
    pub counterexample: Option<CaseResult>,
}

impl StudentResult {
    /// All that the teacher should know beside the scores.
    pub fn remarks(&self) -> Vec<String> {
        let reason = |it: &Grade| Some(format!("{}: {}", it.problem, it.reason.as_ref()?));
        let reasons = self.grades.iter().filter_map(reason);
        self.notes.iter().cloned().chain(reasons).collect()
    }
}
