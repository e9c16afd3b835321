//! Tries the *suspects* on the pool: the mutants, and the wrong submissions that the suite misses.
//!
//! A mutant that most inputs catch soon drops out. One that few catch is kept until it has several,
//! since those inputs are where real faults show too.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::choice::ranked;
use super::pool::{Entry, Feature, Pool};
use crate::audit::context::AuditContext;
use crate::audit::mutants::{self, Baseline, MutantTimeout};
use crate::audit::mutation::Change;
use crate::audit::{Finding, MutantCounts, Skipped, catches};
use judge_exec::error::Result;
use judge_exec::process::{Start, interrupted};
use judge_exec::program::Runnable;
use judge_exec::verdict::{Verdict, VerdictSet};
use judge_judging::trial::{Harness, Trial};

/// A mutant is easy if at least one input in this many catches it.
pub const EASY: u64 = 6;
/// How many catches show that a mutant is easy, and how many are sought for one that is not.
const CATCHES_IF_EASY: usize = 2;
const CATCHES_IF_HARD: usize = 10;
/// How many new large inputs a mutant is tried on, unless it is one that only size brings out.
const LARGE_TRIES: usize = 2;

/// A program that the suite should catch.
pub struct Suspect {
    pub finding: Finding,
    program: Arc<Runnable>,
    kind: SuspectKind,
    /// The scope in which it must be caught. A fault that a subtask must show has a suspect for it.
    pub scope: usize,
    pub tries: Tries,
}

enum SuspectKind {
    /// It holds the mutant's build without the fault.
    Mutant(Arc<Runnable>),
    /// It holds the verdicts that the submission is declared to get, and the group where it must.
    Submission(Option<VerdictSet>, Option<String>),
}

/// What trying a suspect has shown.
#[derive(Clone, Default)]
pub struct Tries {
    /// How many inputs it was tried on, and how many of those are cases of the suite.
    pub count: u64,
    in_suite: usize,
    /// The entries of the pool that catch it.
    pub catches: Vec<usize>,
    pub is_caught_by_suite: bool,
}

pub struct Suspects<'a> {
    harness: &'a Harness<'a>,
    pub list: Vec<Suspect>,
    pub skipped: Vec<Skipped>,
    /// Of the mutants that are not in the list.
    left_out: MutantCounts,
    suite_len: usize,
    /// The entries before this one have been offered to `try_small`.
    next_entry: usize,
}

impl<'a> Suspects<'a> {
    /// Builds as many mutants as it can before `deadline`.
    pub fn new(context: &'a AuditContext, seed: u64, deadline: Option<Instant>) -> Result<Self> {
        let mut list = Vec::new();
        for solution in &context.wrong {
            let name = solution.name();
            let groups = catches::groups_that_miss(context, solution)?.into_iter();
            let mut missing = Vec::from_iter(groups.map(|it| Some(it.name.clone())));
            if missing.is_empty() && solution.failures().next().is_none() {
                missing.push(None);
            }
            list.extend(missing.into_iter().map(|group| Suspect {
                finding: match &group {
                    Some(group) => catches::uncaught_in(name, group),
                    None => catches::uncaught(name),
                },
                program: solution.runnable.clone(),
                kind: SuspectKind::Submission(solution.submission.expectation.overall, group),
                scope: 0,
                tries: Tries::default(),
            }));
        }
        list.retain(|it| !context.is_waived(&it.finding.id));
        let (built, left_out, skipped) = mutants::build_all(context, seed, deadline)?;
        let harness = &context.harness;
        let subtasks = harness.problem.subtasks.iter();
        let subtasks = subtasks.filter(|it| it.description.is_some() && it.points > 0.0);
        let scope_count = 1 + subtasks.count();
        for mutant in built {
            let may_overflow = mutant.finding.change == Some(Change::NarrowerType);
            let scopes = 0..if may_overflow { scope_count } else { 1 };
            list.extend(scopes.map(|scope| Suspect {
                finding: mutant.finding.clone(),
                program: mutant.program.clone(),
                kind: SuspectKind::Mutant(mutant.control.clone()),
                scope,
                tries: Tries::default(),
            }));
        }
        Ok(Suspects {
            harness,
            list,
            skipped,
            left_out,
            suite_len: context.suite.cases.len(),
            next_entry: 0,
        })
    }

    /// Tries the suspects on the small inputs that are new in the pool, the most unusual first.
    pub fn try_small(&mut self, pool: &mut Pool, deadline: Option<Instant>) -> Result<()> {
        let new = (self.next_entry..pool.entries.len()).filter(|&at| !pool.entries[at].is_large);
        let order = ranked(pool, new.collect());
        self.next_entry = pool.entries.len();
        let open = |it: &Suspect| (!it.has_enough(&it.tries)).then_some(&order[..]);
        self.try_each(pool, deadline, open, |it, tries, _| it.has_enough(tries))
    }

    /// Tries on the large inputs those that the suite's small cases miss.
    pub fn try_large(&mut self, pool: &mut Pool, deadline: Option<Instant>) -> Result<()> {
        let large = (0..pool.entries.len()).filter(|&at| pool.entries[at].is_large);
        let order = ranked(pool, large.collect());
        let in_suite = order.partition_point(|&at| pool.entries[at].is_in_suite);
        // Those that size brings out go first, and may take most of the time.
        let early = deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 3);
        for (needs_size, deadline) in [(true, early), (false, deadline)] {
            let open = |it: &Suspect| {
                let count = match () {
                    () if !it.tries.catches.is_empty() => in_suite,
                    () if needs_size => order.len(),
                    () => order.len().min(in_suite + LARGE_TRIES),
                };
                let is_open = it.needs_size() == needs_size && !it.tries.is_caught_by_suite;
                is_open.then_some(&order[..count])
            };
            self.try_each(pool, deadline, open, |_, _, is_caught| is_caught)?;
        }
        Ok(())
    }

    /// Tries on the `chosen` entries those that nothing has caught, before they are reported.
    pub fn try_chosen(
        &mut self,
        pool: &mut Pool,
        chosen: &[usize],
        end: Option<Instant>,
    ) -> Result<()> {
        let mut order = chosen.to_vec();
        order.sort_by_key(|&at| pool.entries[at].is_large);
        let open = |it: &Suspect| it.tries.catches.is_empty().then_some(&order[..]);
        self.try_each(pool, end, open, |_, _, is_caught| is_caught)
    }

    /// Tries each suspect on the entries that `order_of` gives, for an equal part of the time or
    /// until `is_done`. That gets its tries so far, and whether the last one caught it.
    fn try_each<'o>(
        &mut self,
        pool: &mut Pool,
        deadline: Option<Instant>,
        order_of: impl Fn(&Suspect) -> Option<&'o [usize]>,
        is_done: impl Fn(&Suspect, &Tries, bool) -> bool + Sync,
    ) -> Result<()> {
        let open = self.list.iter().enumerate();
        let open = open.filter_map(|(index, it)| Some((index, order_of(it)?)));
        let open = Vec::from_iter(open.enumerate());
        let engine = self.harness.engine;
        pool.context.stage("trying mutants", open.len());
        let results = engine.map_on_threads(&open, |&(rank, (index, order))| -> Result<Tries> {
            let suspect = &self.list[index];
            let turns_left = (open.len() - rank).div_ceil(engine.settings.jobs) as u32;
            let now = Instant::now();
            let end = deadline.map(|end| now + end.saturating_duration_since(now) / turns_left);
            let mut tries = suspect.tries.clone();
            for &at in order {
                let entry = &pool.entries[at];
                // The suite's small cases are always tried, or a catch might be reported as missed.
                let is_owed = entry.is_in_suite && !entry.is_large;
                if interrupted() || !is_owed && end.is_some_and(|end| Instant::now() >= end) {
                    break;
                }
                tries.in_suite += usize::from(entry.is_in_suite);
                if !suspect.concerns(entry) {
                    continue;
                }
                let is_caught = suspect.fails(self.harness, entry, Start::Warm)?;
                tries.count += 1;
                tries.catches.extend(is_caught.then_some(at));
                tries.is_caught_by_suite |= is_caught && entry.is_in_suite;
                if (tries.is_caught_by_suite || !is_owed) && is_done(suspect, &tries, is_caught) {
                    break;
                }
            }
            Ok(tries)
        });
        for ((_, (index, _)), tries) in open.into_iter().zip(results) {
            let (suspect, tries) = (&mut self.list[index], tries?);
            for &at in &tries.catches[suspect.tries.catches.len()..] {
                pool.entries[at].features.push(Feature::Catch(index));
            }
            suspect.tries = tries;
        }
        Ok(())
    }

    /// The entries that catch a suspect for which more are sought.
    pub fn rare_catches(&self) -> impl Iterator<Item = usize> {
        let open = self.list.iter().filter(|it| !it.has_enough(&it.tries));
        open.flat_map(|it| it.tries.catches.iter().copied())
    }

    /// Whether the suite is known to miss this suspect.
    pub fn has_survived(&self, suspect: &Suspect) -> bool {
        let is_known = !suspect.is_mutant() || suspect.tries.in_suite >= self.suite_len;
        is_known && !suspect.tries.is_caught_by_suite
    }

    /// What the suite made of the mutants.
    pub fn counts(&self) -> MutantCounts {
        let mut counts = self.left_out;
        let mutants = self.list.iter().filter(|it| it.is_mutant());
        for mutant in mutants.filter(|it| it.scope == 0) {
            match () {
                () if mutant.tries.is_caught_by_suite => counts.caught += 1,
                () if self.has_survived(mutant) => counts.survived += 1,
                () => counts.untried += 1,
            }
        }
        counts
    }
}

impl Suspect {
    pub fn is_mutant(&self) -> bool {
        matches!(self.kind, SuspectKind::Mutant(_))
    }

    fn needs_size(&self) -> bool {
        !self.is_mutant() || self.finding.change == Some(Change::NarrowerType)
    }

    fn has_enough(&self, tries: &Tries) -> bool {
        let catches = tries.catches.len();
        let is_easy = tries.count <= EASY * catches as u64;
        catches >= CATCHES_IF_HARD || is_easy && self.is_mutant() && catches >= CATCHES_IF_EASY
    }

    /// Whether failing `entry` would count. A submission has been judged on the suite already.
    fn concerns(&self, entry: &Entry) -> bool {
        match &self.kind {
            SuspectKind::Mutant(_) => entry.scopes.contains(&self.scope),
            SuspectKind::Submission(_, group) => {
                let is_in_group = group.as_ref().is_none_or(|it| entry.groups.contains(it));
                !entry.is_in_suite && entry.costs_points && is_in_group
            }
        }
    }

    pub fn fails(&self, harness: &Harness, entry: &Entry, start: Start) -> Result<bool> {
        let case = &entry.case;
        let judge = |program: &Runnable, time: Duration| {
            let mut trial = Trial {
                start,
                ..harness.trial(&case.input, &case.options)
            };
            trial.limits.time = time;
            harness.judge(program, trial, &case.answer)
        };
        let verdict = |baseline| {
            let timeout = MutantTimeout { baseline, start };
            timeout.verdict_by(harness, |time| judge(&self.program, time))
        };
        let baseline = |time, credit| {
            Some(Baseline {
                time,
                quickest: Duration::ZERO,
                credit,
            })
        };
        let control = match &self.kind {
            SuspectKind::Mutant(control) => control,
            SuspectKind::Submission(declared, _) => {
                let verdict = verdict(None)?;
                let is_declared = declared.is_none_or(|it| it.contains(verdict));
                return Ok(is_declared && !matches!(verdict, Verdict::Ac | Verdict::Je));
            }
        };
        // Most runs pass, so the control is run only to check a failure.
        let first = verdict(baseline(entry.time, None))?;
        if first == Verdict::Ac {
            return Ok(false);
        }
        let control = judge(control, harness.limits.time)?;
        let (time, credit) = (control.attempt.outcome.cpu, control.ruling.credit);
        let was_fair = credit.is_none() && (first != Verdict::Tle || time <= 2 * entry.time);
        Ok(control.ruling.accepts()
            && (was_fair || verdict(baseline(time, credit))? != Verdict::Ac))
    }
}
