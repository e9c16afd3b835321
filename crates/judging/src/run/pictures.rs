//! Adds SVG pictures of cases to a result's *evidence*, which is what a report shows of each case.
//! The problem's visualizer draws them, run as `visualizer INPUT OUTPUT ANSWER`.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{CaseResult, Event, ProblemResult};
use crate::suite::Suite;
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::program::{Built, Runnable};
use judge_exec::verdict::Verdict;

/// The most pictures drawn for one problem. Failures come first.
const MOST_PICTURES: usize = 300;
/// The most bytes of SVG that a visualizer may print.
const LARGEST_PICTURE: u64 = 2 << 20;

/// A built visualizer. If a picture cannot be drawn, that is a warning and changes no verdict.
pub struct Visualizer<'a> {
    harness: &'a Harness<'a>,
    program: Arc<Runnable>,
}

impl<'a> Visualizer<'a> {
    /// Builds the problem's visualizer. `None` if it has none, or the build fails. This may wait
    /// for a build, so a rayon task must not call it.
    pub fn of(harness: &'a Harness) -> Option<Self> {
        let built = harness.build("visualizer", harness.problem.visualizer.as_ref()?);
        let program = built.inspect_err(|error| harness.engine.warn(error)).ok()?;
        Some(Self { harness, program })
    }

    /// The SVG for an input, an output and an answer.
    fn draw(&self, texts: [&Data; 3]) -> Result<Arc<str>> {
        let Self { harness, program } = self;
        let who = format!("the visualizer {}", program.name);
        let run = harness.visualize(program, texts, LARGEST_PICTURE)?;
        if !run.outcome.succeeded() {
            return Err(run.error(who));
        }
        let bytes = run.stdout.to_vec().context("cannot read a picture")?;
        let svg = String::from_utf8_lossy(&bytes);
        if !svg.contains("<svg") {
            return Err(Error::new(format!("{who} printed no SVG")));
        }
        let svg = svg.trim_start();
        if svg.contains("xmlns=") {
            return Ok(svg.into());
        }
        // A browser shows an SVG file only if it names its namespace.
        let tag = r#"<svg xmlns="http://www.w3.org/2000/svg""#;
        Ok(svg.replacen("<svg", tag, 1).into())
    }

    /// Adds to `case` the picture of an input, an output and an answer.
    pub fn illustrate_one(&self, texts: [&str; 3], case: &mut CaseResult) {
        let picture = self.draw(texts.map(Data::from).each_ref());
        if let Some(evidence) = &mut case.evidence {
            let warn = |error: &Error| self.harness.engine.warn(error);
            evidence.picture = picture.inspect_err(warn).ok();
        }
    }

    /// Adds pictures to the evidence in `result`. `builds` has an entry for each submission.
    pub fn illustrate(&self, suite: &Suite, builds: &[Built], result: &mut ProblemResult) {
        let requests = requests(result);
        let harness = self.harness;
        let engine = harness.engine;
        engine.stage(&harness.problem.name, "drawing", requests.len());
        let cases: HashMap<_, _> = suite.cases.iter().map(|case| (&case.name, case)).collect();
        let draw = |request: &PictureRequest| {
            let case = cases[&request.case];
            let output = match (&request.output, &builds[request.cells[0].0]) {
                (Some(text), _) => Data::from(text.as_str()),
                (None, Ok(solution)) => {
                    let trial = harness.trial(&case.input, &case.options);
                    harness.attempt(solution, trial, case.answer.len())?.output
                }
                (None, Err(_)) => Data::default(),
            };
            self.draw([&case.input, &output, &case.answer])
        };
        // Stop at the first failure, so that a visualizer which hangs costs its limit only once.
        let failure = std::sync::OnceLock::new();
        let pictures: Vec<_> = (requests.par_iter())
            .map(|request| {
                engine.tell(Event::Advanced(1));
                let drawn = failure.get().is_none().then(|| draw(request))?;
                let note =
                    |error: Error| failure.set(error.during(format!("case {}", request.case)));
                drawn.map_err(note).ok()
            })
            .collect();
        failure.get().inspect(|error| engine.warn(error));
        for (request, picture) in requests.iter().zip(pictures) {
            for &(submission, case) in &request.cells {
                if let Some(evidence) = &mut result.submissions[submission].cases[case].evidence {
                    evidence.picture = picture.clone();
                }
            }
        }
    }
}

/// One picture to draw.
struct PictureRequest {
    case: Arc<str>,
    /// The solution's output. `None` if only a part was kept, so the solution has to run again.
    output: Option<String>,
    /// Where the picture goes: pairs of a submission's index and a case's index.
    cells: Vec<(usize, usize)>,
}

/// The pictures to draw, the most useful first: cases that decided a verdict, then other failures,
/// then passes. Submissions with the same output on a case share one picture.
fn requests(result: &ProblemResult) -> Vec<PictureRequest> {
    let mut candidates = Vec::new();
    for (row, submission) in result.submissions.iter().enumerate() {
        let deciding = submission.deciding_case().map(|case| &case.name);
        for (column, case) in submission.cases.iter().enumerate() {
            let Some(evidence) = &case.evidence else {
                continue;
            };
            let output = match case.verdict {
                Verdict::Ac | Verdict::Wa if evidence.output.truncated => None,
                Verdict::Ac | Verdict::Wa => Some(evidence.output.text.clone()),
                _ => Some(String::new()),
            };
            let rank = (deciding != Some(&case.name), case.verdict == Verdict::Ac);
            candidates.push((rank, (row, column), &case.name, output));
        }
    }
    candidates.sort_by_key(|(rank, ..)| *rank);
    let mut requests: Vec<PictureRequest> = Vec::new();
    let mut known = HashMap::new();
    for (_, cell, case, output) in candidates {
        // A truncated output cannot be compared with others, so it gets a key that no other shares.
        let key = (case, output.clone().ok_or(cell));
        let place = *known.entry(key).or_insert(requests.len());
        if place == requests.len() {
            requests.push(PictureRequest {
                case: case.clone(),
                output,
                cells: Vec::new(),
            });
        }
        requests[place].cells.push(cell);
    }
    requests.truncate(MOST_PICTURES);
    requests
}
