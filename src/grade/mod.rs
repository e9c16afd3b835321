//! Grades a class: from a course site's export to each student's scores.
//!
//! The export is read into students (`export`), who are matched with the roster (`enrolment`). Each
//! student's files are collected within limits (`hand_in`), made into a program in a private copy
//! (`solution`), judged, and scored (`record`).
//!
//! A bad hand-in affects only its own row. It scores 0, with a reason, if the fault is the
//! student's, and gets no score if the fault may lie elsewhere.

mod counterexample;
mod enrolment;
mod export;
mod gradebook;
mod hand_in;
mod labels;
mod matching;
mod names;
mod record;
mod results;
mod roster;
mod solution;
mod student;
mod top;
mod tree;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

pub use gradebook::Gradebook;
pub use record::Scrubber;
pub use results::*;

use counterexample::Searcher;
use hand_in::HandedFile;
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::interrupted;
use judge_exec::program::{BuildError, Origin, Program};
use judge_exec::store::{Key, PrivateFolder};
use judge_exec::verdict::{Expectation, Verdict};
use judge_judging::problem::{Aggregation, Group, Problem, Submission, natural_key};
use judge_judging::run::{self, MergeInfo, Options, Shard};
use judge_judging::trial::Engine;
use matching::{Matcher, listed};
use roster::Roster;
use solution::{Chooser, Solution};
use student::Student;

/// What a problem without groups is worth.
const FULL_SCORE: f64 = 100.0;
/// The most characters of a student's name in a file name. At 4 bytes each, they fit in 255 bytes.
const LONGEST_PAGE_NAME: usize = 56;

/// How to grade.
#[derive(Clone, Copy)]
pub struct Grading<'a> {
    pub export: &'a Path,
    pub roster: Option<&'a Path>,
    /// The names of all the course's problems, including those that are not being graded.
    pub all_problems: &'a [String],
    pub shard: Option<Shard>,
    pub counterexamples: bool,
    /// Whether samples earn points in a problem without groups.
    pub score_samples: bool,
    /// Whether a missing toolchain is an error, rather than only a reason for a missing score.
    pub strict: bool,
}

impl<'a> Grading<'a> {
    fn matcher(self, graded: &'a [String], problem: &'a Problem) -> Matcher<'a> {
        Matcher {
            problems: self.all_problems,
            only: (graded.len() == 1).then(|| &*graded[0]),
            languages: &problem.languages,
        }
    }
}

/// The students to grade, and their files.
pub struct Class<'a> {
    settings: Grading<'a>,
    problems: Vec<String>,
    /// The files of each student in the result. `None` if an unmatched hand-in may be theirs.
    hand_ins: Vec<Option<Vec<HandedFile>>>,
    /// Holds copies of the students' sources while they are built.
    copies: PrivateFolder,
}

impl<'a> Class<'a> {
    /// Reads the export, and gives `result` a row for each student. Returns warnings too.
    pub fn read(
        settings: Grading<'a>,
        problems: &[Problem],
        result: &mut GradeResult,
    ) -> Result<(Self, Vec<Error>)> {
        let names = Vec::from_iter(problems.iter().map(|it| it.name.clone()));
        let matcher = settings.matcher(&names, &problems[0]);
        let (mut students, warnings) = export::read(settings.export, &matcher)?;
        if students.is_empty() {
            let export = shown(settings.export);
            let message = format!("nothing to grade: {export} has no students");
            return Err(Error::new(message).help("give each student a folder in it"));
        }
        if let Some(path) = settings.roster {
            enrolment::apply(&Roster::read(path)?, &mut students);
        }
        tell_namesakes_apart(&mut students);
        students.sort_by_cached_key(|it| (natural_key(&it.name.to_lowercase()), it.name.clone()));
        let everyone = students.iter().map(|it| &it.name);
        result.class = everyone.fold(Key::new("class"), Key::with).to_string();
        result.shard = settings.shard;
        result.ungraded.clone_from(&names);

        let shard = settings.shard;
        let mut hand_ins = Vec::new();
        let mut pages = HashSet::new();
        for (index, mut student) in students.into_iter().enumerate() {
            // Every shard names all pages, so that the shards agree on them. Names are compared
            // loosely, since some file systems ignore case and how an accent is encoded.
            let mut candidates = (1..).map(|number| page_name(&student.name, number));
            let page = candidates.find(|it| pages.insert(names::accented_words(it)));
            if shard.is_some_and(|shard| !shard.holds(index as u64)) {
                continue;
            }
            let files = hand_in::collect(&mut student, &matcher);
            hand_ins.push((!student.is_in_doubt).then_some(files));
            result.students.push(StudentResult {
                name: student.name,
                id: (!student.id.is_empty()).then_some(student.id),
                late: student.is_late,
                roster_row: student.roster_row,
                index,
                page: page.unwrap_or_default(),
                total: None,
                notes: student.notes,
                grades: Vec::new(),
            });
        }
        let class = Self {
            settings,
            problems: names,
            hand_ins,
            copies: PrivateFolder::new()?,
        };
        Ok((class, warnings))
    }

    /// Grades everyone on `problem`, as a new column of `result`. Returns the errors that left some
    /// solutions without a score.
    pub fn grade(
        &self,
        engine: &Engine,
        problem: &mut Problem,
        result: &mut GradeResult,
    ) -> Result<Vec<Error>> {
        self.prepare_scoring(problem)?;
        let built = self.build_solutions(engine, problem, result);
        let (mut grades, submissions): (Vec<Grade>, Vec<Option<Submission>>) =
            built.into_iter().unzip();
        // For each submission, the index of its student.
        let judged = Vec::from_iter((0..grades.len()).filter(|&it| submissions[it].is_some()));
        problem.submissions = submissions.into_iter().flatten().collect();
        let options = Options {
            all: true,
            strict: self.settings.strict,
            outlasts_errors: true,
            shown_in_full: Some(&|name| problem.metadata.is_sample(name)),
            ..Options::default()
        };
        let mut judgement = run::judge_problem(engine, problem, options)?;
        let results = std::mem::take(&mut judgement.result.submissions);
        let max_score = results.iter().find_map(|it| it.max_score);
        let max_score = max_score.or(run::max_score(problem));
        grades.iter_mut().for_each(|it| it.max_score = max_score);
        let scrubber = |student| Scrubber::new(engine.store.root(), &self.copy(problem, student));
        for (&student, result) in judged.iter().zip(results) {
            grades[student].record(problem, result, &scrubber(student));
        }
        // Where no solution could be run at all, the set-up is at fault and not some student.
        let has_run = |it: &Grade| it.verdict.is_some_and(|verdict| verdict != Verdict::Ce);
        if !grades.iter().any(has_run) && judged.iter().any(|&it| grades[it].score.is_none()) {
            let cause = judgement.errors.into_iter().next();
            let cause = cause.unwrap_or(Error::new("the toolchains that they need are missing"));
            return Err(cause.during("no solution could be judged"));
        }
        if self.settings.counterexamples {
            let searcher =
                Searcher::new(engine, problem).map_err(|it| it.during("--counterexamples"))?;
            for (&student, submission) in judged.iter().zip(&problem.submissions) {
                let grade = &mut grades[student];
                if has_run(grade) && grade.verdict != Some(Verdict::Ac) {
                    grade.counterexample = searcher.search(submission);
                    if let Some(case) = &mut grade.counterexample {
                        scrubber(student).scrub_case(case);
                    }
                }
            }
        }
        if interrupted() {
            return Err(Error::new("interrupted"));
        }
        let terms = serde_json::to_string(&MergeInfo::new(problem, &[], options));
        let suite = Key::new(&judgement.result.suite).with(terms.unwrap_or_default());
        let cases = problem.cases.iter();
        let samples = cases.filter(|it| problem.metadata.is_sample(&it.name));
        let column = GradedProblem {
            name: problem.name.clone(),
            suite: suite.to_string(),
            samples: samples.map(|case| case.name.to_string()).collect(),
        };
        result.add_column(column, grades);
        Ok(judgement.errors)
    }

    /// Puts the samples first, and shares the points of a problem without groups among its cases.
    fn prepare_scoring(&self, problem: &mut Problem) -> Result<()> {
        let metadata = &problem.metadata;
        problem
            .cases
            .sort_by_key(|case| !metadata.is_sample(&case.name));
        let all = Vec::from_iter(problem.cases.iter().map(|case| case.name.clone()));
        let secret = Vec::from_iter(all.iter().filter(|name| !metadata.is_sample(name)).cloned());
        let Some(scoring) = &problem.scoring else {
            let scored = if self.settings.score_samples || secret.is_empty() {
                &all
            } else {
                &secret
            };
            problem.scoring = Some(Group::worth("", FULL_SCORE, Aggregation::Sum, scored));
            return Ok(());
        };
        let scored = HashSet::<&str>::from_iter(scoring.cases());
        let secret = secret.iter().map(|it| &**it);
        let Some(unscored) = listed(secret.filter(|it| !scored.contains(it))) else {
            return Ok(());
        };
        let message =
            format!("no group has these cases, so failing them would cost nothing: {unscored}");
        Err(Error::new(message).help("put each in a group, which may be worth 0 points"))
    }

    /// The folder for the copy of one student's solution to `problem`.
    fn copy(&self, problem: &Problem, student: usize) -> PathBuf {
        let number = self.problems.iter().position(|name| *name == problem.name);
        let name = format!("{}-{student}", number.unwrap_or_default());
        self.copies.path().join(name)
    }

    /// Each student's grade so far, and their submission if there is one to judge.
    fn build_solutions(
        &self,
        engine: &Engine,
        problem: &Problem,
        result: &GradeResult,
    ) -> Vec<(Grade, Option<Submission>)> {
        let matcher = self.settings.matcher(&self.problems, problem);
        let chooser = Chooser::new(&matcher, problem);
        let students = Vec::from_iter(0..self.hand_ins.len());
        engine.stage(&problem.name, "reading hand-ins", students.len());
        engine.map_on_threads(&students, |&student| {
            let row = &result.students[student];
            let mut grade = Grade {
                problem: problem.name.clone(),
                ..Grade::default()
            };
            let Some(files) = &self.hand_ins[student] else {
                return (grade, None);
            };
            let program = match chooser.solution(files, &self.copy(problem, student)) {
                Ok(Some(solution)) => {
                    grade.file = Some(solution.name.clone());
                    grade.reason.clone_from(&solution.why);
                    grade.doubt.clone_from(&solution.doubt);
                    program_of(solution, engine, problem)
                }
                // The student's own notes say why there is nothing.
                Ok(None) if files.is_empty() && !row.notes.is_empty() => {
                    grade.score = Some(0.0);
                    return (grade, None);
                }
                Ok(None) => Err(chooser.why_none(files)),
                Err(error) => {
                    grade.reason = Some(error.message.clone());
                    engine.left_undone(&error.during(&row.name));
                    return (grade, None);
                }
            };
            match program {
                Ok(program) => {
                    let file = grade.file.as_deref().unwrap_or_default();
                    let name = format!("{}/{file}", row.name);
                    let expected = Expectation::verdict(Verdict::Ac);
                    (grade, Some(Submission::declared(name, program, expected)))
                }
                Err(reason) => {
                    grade.score = Some(0.0);
                    grade.reason = Some(reason);
                    (grade, None)
                }
            }
        })
    }
}

/// The program to judge, or why there is none. A folder is built here, since only a build tells
/// whether it holds one program, or whether its main file must be judged alone.
fn program_of(solution: Solution, engine: &Engine, problem: &Problem) -> Result<Program, String> {
    if !matches!(&solution.program.origin, Origin::Path(path) if path.is_dir()) {
        return Ok(solution.program);
    }
    let build = |program| {
        engine
            .builder
            .build(&engine.as_solution(program), &problem.languages)
    };
    let Err(error) = build(&solution.program) else {
        return Ok(solution.program);
    };
    match (&solution.fallback, error) {
        (Some(alone), _) if build(alone).is_ok() => Ok(alone.clone()),
        (_, BuildError::Ambiguous { mains, .. }) => {
            let mains = listed(mains.iter().map(String::as_str)).unwrap_or_default();
            Err(format!("ambiguous: it could be {mains}"))
        }
        _ => Ok(solution.program),
    }
}

/// Adds the id to the name of each student who shares it with another.
fn tell_namesakes_apart(students: &mut [Student]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for student in students.iter() {
        *counts.entry(student.name.clone()).or_default() += 1;
    }
    for student in students {
        if counts[&student.name] > 1 && !student.id.is_empty() {
            student.name = format!("{} ({})", student.name, student.id);
        }
    }
}

/// The name of a student's feedback page. `number` tells apart those that would be the same.
fn page_name(student: &str, number: usize) -> String {
    let is_safe = |it: char| !it.is_control() && !r#"/\:*?"<>|"#.contains(it);
    let visible = student.trim_start_matches(['.', ' ']);
    let letters = visible.chars().take(LONGEST_PAGE_NAME);
    let name = String::from_iter(letters.map(|it| if is_safe(it) { it } else { '_' }));
    match number {
        1 if !name.is_empty() => format!("{name}.html"),
        _ => format!("{name}-{number}.html"),
    }
}
