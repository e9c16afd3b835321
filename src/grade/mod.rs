//! Grades a class: from a course site's export to each student's scores.

mod counterexample;
mod hand_ins;
mod matching;
mod results;
mod roster;

use std::collections::HashSet;
use std::path::Path;

use tempfile::TempDir;

pub use results::*;

use crate::error::{Context, Error, Result, shown};
use crate::judging::{self, MergeInfo, Options, Shard, Status, SubmissionResult};
use crate::problem::{Aggregation, Group, Problem, Submission};
use crate::program::{Owner, Program};
use crate::store::Key;
use crate::trial::Engine;
use crate::verdict::{Expectation, Verdict};
use counterexample::Searcher;
use hand_ins::HandIn;
use matching::Matcher;

/// What a problem without groups is worth.
const FULL_SCORE: f64 = 100.0;
/// File systems take 255 bytes, and a letter has at most 4.
const LONGEST_PAGE_NAME: usize = 60;

/// How to grade.
#[derive(Clone, Copy)]
pub struct Grading<'a> {
    pub export: &'a Path,
    pub roster: Option<&'a Path>,
    pub shard: Option<Shard>,
    pub counterexamples: bool,
    /// A missing toolchain is an error, rather than a reason for a score of 0.
    pub strict: bool,
}

/// The students to grade, and their files.
pub struct Class<'a> {
    settings: Grading<'a>,
    problems: Vec<String>,
    /// In the order of the result's students.
    hand_ins: Vec<HandIn>,
    /// Holds a copy of each solution, in a folder with only that student's sources.
    copies: TempDir,
}

impl<'a> Class<'a> {
    /// Reads the export, and gives `result` a row for each student. Returns warnings too.
    pub fn read(
        settings: Grading<'a>,
        problems: &[Problem],
        result: &mut GradeResult,
    ) -> Result<(Self, Vec<Error>)> {
        let names = Vec::from_iter(problems.iter().map(|it| it.name.clone()));
        let matcher = Matcher {
            problems: &names,
            languages: &problems[0].languages,
        };
        let (mut all, warnings) = hand_ins::read(settings.export, &|it| matcher.student_of(it))?;
        if all.is_empty() {
            let message = format!(
                "nothing to grade: {} has no students",
                shown(settings.export)
            );
            return Err(Error::new(message).help("give each student a folder in it"));
        }
        if let Some(path) = settings.roster {
            roster::apply(path, &mut all)?;
        }
        let class = all
            .iter()
            .map(|it| &it.name)
            .fold(Key::new("class"), Key::with);
        (result.class, result.shard) = (class.to_string(), settings.shard);
        let (mut hand_ins, mut pages) = (Vec::new(), HashSet::new());
        for (index, hand_in) in all.into_iter().enumerate() {
            let mut names = (1..).map(|number| page_name(&hand_in.name, number));
            // Some file systems ignore case.
            let page = names.find(|it| pages.insert(it.to_lowercase()));
            if settings.shard.is_none_or(|shard| shard.holds(index as u64)) {
                result.students.push(StudentResult {
                    name: hand_in.name.clone(),
                    index,
                    page: page.unwrap_or_default(),
                    total: 0.0,
                    notes: hand_in.notes.clone(),
                    grades: Vec::new(),
                });
                hand_ins.push(hand_in);
            }
        }
        let class = Self {
            settings,
            problems: names,
            hand_ins,
            copies: tempfile::tempdir().context("cannot make a temporary folder")?,
        };
        Ok((class, warnings))
    }

    /// Adds a column to `result`. Returns the errors that left some solutions without a verdict.
    pub fn grade(
        &self,
        engine: &Engine,
        problem: &mut Problem,
        result: &mut GradeResult,
    ) -> Result<Vec<Error>> {
        let names = Vec::from_iter(problem.cases.iter().map(|case| case.name.clone()));
        let evenly = || Group::worth("", FULL_SCORE, Aggregation::Sum, &names);
        problem.scoring.get_or_insert_with(evenly);
        let (mut grades, submissions) = self.choose_files(problem)?;
        problem.submissions = submissions;
        let options = Options {
            all: true,
            strict: self.settings.strict,
            shown_in_full: Some(&|name| problem.metadata.is_sample(name)),
            ..Options::default()
        };
        let mut judgement = judging::judge_problem(engine, problem, options)?;
        let results = std::mem::take(&mut judgement.result.submissions);
        let max_score = results.iter().find_map(|it| it.max_score);
        grades.iter_mut().for_each(|it| it.max_score = max_score);
        let judged = grades.iter_mut().filter(|grade| grade.file.is_some());
        for (grade, result) in judged.zip(results) {
            grade.record(problem, result);
        }
        if self.settings.counterexamples {
            let failure = add_counterexamples(engine, problem, &mut grades).err();
            judgement
                .errors
                .extend(failure.map(|it| it.during("--counterexamples")));
        }
        let terms = serde_json::to_string(&MergeInfo::new(problem, &[], options));
        let suite = Key::new(&judgement.result.suite).with(terms.unwrap_or_default());
        result.problems.push(GradedProblem {
            name: problem.name.clone(),
            suite: suite.to_string(),
        });
        for (student, grade) in result.students.iter_mut().zip(grades) {
            student.total = judging::round_score(student.total + grade.score);
            student.grades.push(grade);
        }
        Ok(judgement.errors)
    }

    /// A blank grade for each student, and a submission for each grade that has a file.
    fn choose_files(&self, problem: &Problem) -> Result<(Vec<Grade>, Vec<Submission>)> {
        let matcher = Matcher {
            problems: &self.problems,
            languages: &problem.languages,
        };
        let (mut grades, mut submissions) = (Vec::new(), Vec::new());
        for (index, hand_in) in self.hand_ins.iter().enumerate() {
            let folder = self
                .copies
                .path()
                .join(&problem.name)
                .join(index.to_string());
            let chosen = matcher
                .choose(hand_in, &problem.name)
                .and_then(|(file, why)| {
                    let path = matcher.stage(hand_in, file, &folder);
                    let path = path.map_err(|error| error.message.clone())?;
                    Ok((file, path, why))
                });
            let mut grade = Grade {
                problem: problem.name.clone(),
                ..Grade::default()
            };
            match chosen {
                Err(reason) => grade.reason = Some(reason),
                Ok((file, path, why)) => {
                    let program = Program {
                        owner: Owner::Student(folder),
                        ..problem.attachments.attach(Program::at(path))
                    };
                    let name = format!("{}/{}", hand_in.name, file.name);
                    let expectation = Expectation::verdict(Verdict::Ac);
                    submissions.push(Submission::declared(name, program, expectation));
                    (grade.file, grade.reason) = (Some(file.name.clone()), why);
                }
            }
            grades.push(grade);
        }
        Ok((grades, submissions))
    }
}

impl Grade {
    fn record(&mut self, problem: &Problem, result: SubmissionResult) {
        (self.verdict, self.score) = (result.verdict, result.score.unwrap_or(0.0));
        let file = self.file.as_deref().unwrap_or_default();
        match result.status {
            Status::Judged if result.verdict == Some(Verdict::Ce) => {
                self.reason = Some(format!("{file} does not compile"));
                self.compile_error = Some(result.message);
            }
            Status::Judged => {}
            Status::Skipped => {
                self.reason = Some(format!("{file} was not run: {}", result.message))
            }
            Status::Error => {
                self.reason = Some(format!(
                    "{file} could not be judged, through no fault of its own"
                ))
            }
        }
        for case in result.cases {
            match problem.metadata.is_sample(&case.name) {
                true => self.samples.push(case),
                false => self.secret.push(case.verdict),
            }
        }
    }
}

fn add_counterexamples(engine: &Engine, problem: &Problem, grades: &mut [Grade]) -> Result<()> {
    let searcher = Searcher::new(engine, problem)?;
    let judged = grades.iter_mut().filter(|grade| grade.file.is_some());
    for (grade, submission) in judged.zip(&problem.submissions) {
        if !matches!(grade.verdict, None | Some(Verdict::Ac | Verdict::Ce)) {
            grade.counterexample = searcher.search(submission)?;
        }
    }
    Ok(())
}

/// The name of a student's feedback page. `number` tells apart those that would be the same.
fn page_name(student: &str, number: usize) -> String {
    let is_safe = |it: char| !it.is_control() && !r#"/\:*?"<>|"#.contains(it);
    let letters = student
        .trim_start_matches(['.', ' '])
        .chars()
        .take(LONGEST_PAGE_NAME);
    let name = String::from_iter(letters.map(|it| if is_safe(it) { it } else { '_' }));
    match number {
        1 if !name.is_empty() => format!("{name}.html"),
        _ => format!("{name}-{number}.html"),
    }
}
