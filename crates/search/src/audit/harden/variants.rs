//! Makes variants of two kinds of input, to offer as new cases: those that expose a mutant which
//! survived the suite, and the *costliest*, the small input that takes the most steps to solve.
//!
//! Other faults tend to show on such inputs too, but seldom on any one of them. So a random walk
//! changes each input again and again, and keeps a change only if the input still exposes the
//! mutant, or is still costly. The walk's input is taken as a variant at intervals.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::additions::Extra;
use super::goal_search::Searched;
use super::goals::{Goals, LARGEST_INPUT};
use crate::audit::gaps::Explorer;
use crate::audit::{Finding, FindingKind};
use crate::feedback::work::WORK;
use crate::{Candidate, Corpus, Signals, Sources};
use judge_exec::error::{Context, Result};
use judge_exec::process::{NEVER, Start, interrupted};
use judge_spec::Changes;

/// How many walks there are.
const WALKS: usize = 12;
/// How many of them start from the costliest input.
const COSTLY_WALKS: usize = 3;
/// How many inputs along each walk are offered as cases.
const VARIANTS_PER_WALK: u32 = 6;
/// How many variants of a walk may share an answer. A walk whose answer never changes may be caught
/// in a trivial corner, such as all values zero.
const MOST_WITH_ONE_ANSWER: u32 = 3;
/// An odd-numbered walk lets its input grow on only one change in this many. The other walks let it
/// grow on any change.
const GROWTH_EVERY: u64 = 5;
/// The most changes that are tried between one variant and the next. A small budget of runs or of
/// time lowers it.
const MOST_CHANGES: u64 = 300;
/// The fewest steps that the costliest input must take to be worth varying. Below this, the steps
/// may all be spent on reading the input.
const MUCH_WORK: u64 = 1_000_000;
/// A suite with this many costly cases needs no more.
const ENOUGH_COSTLY: usize = 5;

/// The property that a walk preserves. It has nothing to do with the number of parallel jobs.
#[derive(Clone, Copy)]
enum Job {
    /// The input meets the goal at this index of `Goals::list`: it exposes that goal's mutant.
    Meet(usize),
    /// The input takes at least this many steps, as counted in the instrumented programs.
    TakeSteps(u64),
}

/// What the walks need.
pub struct Variation<'a> {
    pub goals: &'a Goals<'a>,
    pub sources: &'a Sources<'a>,
    pub explorer: &'a Explorer<'a>,
    /// How many changed inputs may be tried, by all walks together.
    pub runs: u64,
}

impl Variation<'_> {
    /// Runs the walks in parallel within `budget`, and returns their variants. The first walks
    /// start from the costliest input, if it is worth varying, and the rest from inputs that
    /// exposed a mutant. `in_suite` has the signals, such as the count of steps, of the cases that
    /// are already in the suite.
    pub fn find(
        &self,
        searched: &Searched,
        corpus: &Corpus,
        in_suite: &[Signals],
        budget: Duration,
    ) -> Result<Vec<Extra>> {
        let costly = costliest(corpus, in_suite);
        let finds = self.hardest_finds(searched);
        let costly = costly.iter().cycle().take(COSTLY_WALKS);
        let walks = Vec::from_iter((0..WALKS as u64).zip(costly.chain(finds.iter().cycle())));
        self.goals.context.stage("varying cases", walks.len());
        // Walks run `jobs` at a time, so each gets the budget divided by the number of rounds.
        let time = budget / walks.len().div_ceil(self.goals.jobs()).max(1) as u32;
        let walk = |&(number, &(start, job)): &_| self.walk(number, start, job, time);
        let variants: Vec<_> = walks.par_iter().map(walk).collect::<Result<_>>()?;
        Ok(variants.into_iter().flatten().collect())
    }

    /// The small inputs that exposed a mutant. The mutant that took the most tries comes first.
    fn hardest_finds<'p>(&self, searched: &'p Searched) -> Vec<(&'p Candidate, Job)> {
        let is_mutant = |&&goal: &&usize| self.goals.list[goal].finding.kind == FindingKind::Mutant;
        let small = searched.finds.iter().filter_map(|(case, met)| {
            let goal = *met.iter().find(is_mutant)?;
            (case.candidate.input.len() <= LARGEST_INPUT).then_some((&case.candidate, goal))
        });
        let mut finds = Vec::from_iter(small);
        finds.sort_by_key(|&(_, goal)| std::cmp::Reverse(searched.tried[goal]));
        Vec::from_iter(finds.into_iter().map(|(it, goal)| (it, Job::Meet(goal))))
    }

    /// Walks from `start` for about `time`, and returns the variants taken on the way. `number` is
    /// the walk's index, which sets its random changes and how freely its input grows.
    fn walk(&self, number: u64, start: &Candidate, job: Job, time: Duration) -> Result<Vec<Extra>> {
        let label = format!("walk {number}");
        let mutator = &self.sources.mutator;
        let mut at = start.clone();
        let mut turns = 0..;
        let mut variants = Vec::new();
        let changes = MOST_CHANGES.min(self.runs / WALKS as u64 / u64::from(VARIANTS_PER_WALK));
        let mut answers = HashMap::new();
        for _ in 0..VARIANTS_PER_WALK {
            let end = Instant::now() + time / VARIANTS_PER_WALK;
            for turn in turns.by_ref().take(changes as usize) {
                if Instant::now() > end || interrupted() {
                    break;
                }
                // In an input that grows freely, values drift too far apart to affect one another.
                let may_grow = number.is_multiple_of(2) || turn % GROWTH_EVERY == 0;
                let longest = if may_grow {
                    LARGEST_INPUT
                } else {
                    at.input.len()
                };
                let child = mutator.neighbour(&at.input, Changes::Slight, &label, turn, NEVER)?;
                if let Some(child) = child.filter(|it| it.input.len() <= longest)
                    && self.does(job, &child)?
                {
                    at = child;
                }
            }
            let Some(answered) = self.goals.answered(at.clone(), Start::Warm)? else {
                continue;
            };
            let answer = &answered.case.answer;
            let digest = answer.digest().context("cannot read an answer")?;
            let alike = answers.entry(digest).or_insert(0);
            *alike += 1;
            if *alike > MOST_WITH_ONE_ANSWER {
                continue;
            }
            variants.push(Extra {
                signals: self.explorer.signals(&at, Some(answer), NEVER)?,
                candidate: at.clone(),
                finding: match job {
                    Job::Meet(goal) => self.goals.list[goal].finding.clone(),
                    Job::TakeSteps(_) => Finding::new(
                        FindingKind::Uncovered,
                        WORK.name,
                        "few small cases take much work".into(),
                    ),
                },
            });
        }
        self.goals.context.advance(1);
        Ok(variants)
    }

    /// Whether `candidate` has the property that `job` asks for.
    fn does(&self, job: Job, candidate: &Candidate) -> Result<bool> {
        match job {
            Job::TakeSteps(least) => {
                Ok(self.explorer.signals(candidate, None, NEVER)?.steps >= least)
            }
            Job::Meet(goal) => match self.goals.answered(candidate.clone(), Start::Warm)? {
                Some(case) => self.goals.is_met(goal, &case, Start::Warm),
                None => Ok(false),
            },
        }
    }
}

/// The input that takes the most steps, with the job of taking at least half as many. `None` if it
/// takes too few to matter, or if enough of the suite's cases already take half as many.
fn costliest<'c>(corpus: &'c Corpus, in_suite: &[Signals]) -> Option<(&'c Candidate, Job)> {
    let (input, steps) = *corpus.scored(&WORK).first()?;
    let costly = in_suite.iter().filter(|it| it.steps >= steps / 2);
    (steps >= MUCH_WORK && costly.count() < ENOUGH_COSTLY)
        .then_some((input, Job::TakeSteps(steps / 2)))
}
