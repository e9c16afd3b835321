//! What `judge grade` found: a *sheet* with a row for each student and a column for each problem.
//! These types are the JSON report, so their fields may be added to but never changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use judge_exec::verdict::Verdict;
use judge_judging::run::{CaseResult, Shard, round_score};

/// The body of a report of kind `grade`.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GradeResult {
    pub problems: Vec<GradedProblem>,
    /// The problems that could not be graded. While there are any, no student has a total.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ungraded: Vec<String>,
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
    /// The cases that feedback pages show in full.
    #[serde(default)]
    pub samples: Vec<String>,
}

/// One row of the sheet.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StudentResult {
    pub name: String,
    /// The course site's id for the student, or else the roster's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Whether Canvas marks the hand-in as late.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// The student's place on the roster, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roster_row: Option<usize>,
    /// The student's place in the class, from 0.
    pub index: usize,
    /// The name of the student's file in the folder of `--feedback`.
    pub page: String,
    /// Null if it would lack a problem.
    pub total: Option<f64>,
    /// What concerns no one problem, such as a zip that could not be opened.
    pub notes: Vec<String>,
    /// One for each problem.
    pub grades: Vec<Grade>,
}

/// One student's result on one problem. It holds nothing of a secret case but its verdict.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Grade {
    pub problem: String,
    /// The file or files that were judged, within what the student handed in.
    pub file: Option<String>,
    pub verdict: Option<Verdict>,
    /// Null if the solution could not be judged.
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    /// Why the score is 0 or is missing, why this file was judged, and which checker accepts more.
    pub reason: Option<String>,
    /// What becomes part of the reason if the solution fails.
    #[serde(skip)]
    pub(super) doubt: Option<String>,
    /// For CE, the compiler's words.
    pub compile_error: Option<String>,
    pub samples: Vec<CaseResult>,
    /// The verdicts of the other cases, in suite order.
    pub secret: Vec<Verdict>,
    /// With `--counterexamples`, a failing input that is no secret case.
    pub counterexample: Option<CaseResult>,
}

impl GradeResult {
    /// Records a graded problem, and the totals if it was the last. `grades` has one per student.
    pub(super) fn add_column(&mut self, problem: GradedProblem, grades: Vec<Grade>) {
        self.ungraded.retain(|name| *name != problem.name);
        self.problems.push(problem);
        for (student, grade) in self.students.iter_mut().zip(grades) {
            student.grades.push(grade);
            if self.ungraded.is_empty() {
                let total: Option<f64> = student.grades.iter().map(|it| it.score).sum();
                student.total = total.map(round_score);
            }
        }
    }

    /// Whether every problem has its column, so that the sheet may replace an earlier one.
    pub fn is_whole(&self) -> bool {
        self.ungraded.is_empty() && !self.problems.is_empty()
    }

    /// The highest total that a student could get, if every problem's maximum is known.
    pub fn max_total(&self) -> Option<f64> {
        let grades = &self.students.first()?.grades;
        grades.iter().map(|grade| grade.max_score).sum()
    }
}

impl StudentResult {
    pub fn has_solution(&self) -> bool {
        self.grades.iter().any(|grade| grade.file.is_some())
    }

    /// All that the teacher should know beside the scores.
    pub fn remarks(&self) -> Vec<String> {
        let reason = |it: &Grade| Some(format!("{}: {}", it.problem, it.reason.as_ref()?));
        let reasons = self.grades.iter().filter_map(reason);
        self.notes.iter().cloned().chain(reasons).collect()
    }
}
