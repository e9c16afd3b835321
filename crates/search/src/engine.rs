//! The search loop: tries numbered cases in parallel, and reports what they find, lowest first.
//!
//! A case is a function of its source, its turn in that source, and the corpus when it is claimed.
//! Cases are claimed in order, and each source's results enter the corpus a whole batch at a time,
//! one batch behind the claims. So under counted pacing the number of jobs changes nothing, and
//! workers seldom wait for one another.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::schedule::Schedule;
use super::source::NextInput;
use super::tried::TriedInputs;
use super::{Candidate, Corpus, Pacing, Shard, Signals, Source};
use judge_exec::error::Result;
use judge_exec::process::{Cancel, interrupted};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Which cases to try, and for how long.
#[derive(Clone, Copy)]
pub struct SearchLimits {
    pub jobs: usize,
    pub shard: Shard,
    /// The number of cases, over all shards.
    pub runs: u64,
    /// No case is started after this.
    pub deadline: Option<Instant>,
    /// For this much longer, the turns that sources are owed still start.
    pub overtime: Duration,
    pub pacing: Pacing,
}

impl SearchLimits {
    /// `runs` cases, or as many as fit in `budget`, whichever is fewer.
    pub fn new(jobs: usize, runs: Option<u64>, budget: Option<Duration>) -> Self {
        SearchLimits {
            jobs,
            shard: Shard::WHOLE,
            runs: runs.unwrap_or(u64::MAX),
            deadline: budget.map(|budget| Instant::now() + budget),
            overtime: Duration::ZERO,
            pacing: runs.map_or(Pacing::Timed, |_| Pacing::Counted),
        }
    }

    pub fn is_over(&self) -> bool {
        interrupted() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    fn is_overtime_over(&self) -> bool {
        (self.deadline).is_some_and(|end| Instant::now() >= end + self.overtime)
    }
}

/// What a test made of one input.
pub struct Tested<T> {
    pub signals: Signals,
    pub found: Option<T>,
}

impl<T> Tested<T> {
    /// A result that the corpus learns nothing from.
    pub fn unguided(found: Option<T>) -> Self {
        Tested {
            signals: Signals::default(),
            found,
        }
    }
}

/// An input in which the test found something.
pub struct Find<T> {
    /// The number of its case, over all shards.
    pub index: u64,
    pub candidate: Candidate,
    pub found: T,
}

type Test<'a, T> = &'a (dyn Fn(&Candidate, Cancel) -> Result<Tested<T>> + Sync);

/// A search under way. Cases are numbered by their position within the shard.
pub struct Search<'a, T> {
    limits: SearchLimits,
    sources: Vec<Source<'a>>,
    state: Mutex<SearchState<T>>,
    /// Empty under counted pacing, since what it holds depends on the order in which cases end.
    tried: TriedInputs,
    finished_a_case: Condvar,
    /// The lowest position that has found something or failed. Higher ones are cancelled.
    stop: AtomicU64,
    /// The source of that case.
    stop_source: AtomicUsize,
}

struct SearchState<T> {
    schedule: Schedule,
    queues: Vec<Queue>,
    corpus: Arc<Corpus>,
    /// The first position that has not been claimed, and the first at which a source had run out.
    next: u64,
    end: u64,
    /// Cases to run again if the search goes on.
    cancelled: BTreeMap<u64, Claim>,
    /// The positions of which no new and valid input came.
    empty: Vec<u64>,
    finds: BTreeMap<u64, Result<Find<T>>>,
    reported: Instant,
}

/// One source's cases that have been claimed, and are not yet in the corpus.
#[derive(Default)]
struct Queue {
    claimed: u64,
    merged: u64,
    finished: BTreeMap<u64, Option<(Candidate, Signals)>>,
}

struct Claim {
    position: u64,
    source: usize,
    turn: u64,
    corpus: Arc<Corpus>,
}

impl<'a, T: Send> Search<'a, T> {
    pub fn new(limits: SearchLimits, sources: Vec<Source<'a>>, corpus: Corpus) -> Self {
        let state = SearchState {
            schedule: Schedule::new(limits.pacing, sources.iter().map(|it| it.share).collect()),
            queues: sources.iter().map(|_| Queue::default()).collect(),
            corpus: Arc::new(corpus),
            next: 0,
            end: u64::MAX,
            cancelled: BTreeMap::new(),
            empty: Vec::new(),
            finds: BTreeMap::new(),
            reported: Instant::now(),
        };
        Search {
            limits,
            sources,
            state: Mutex::new(state),
            tried: TriedInputs::default(),
            finished_a_case: Condvar::new(),
            stop: AtomicU64::new(u64::MAX),
            stop_source: AtomicUsize::new(0),
        }
    }

    /// Goes on to the next case in which `test` finds something. Nothing runs once it returns.
    /// `progress` is told the number of runs now and then.
    pub fn next_find(
        &self,
        test: Test<T>,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Option<Find<T>>> {
        let pending = self.state.lock().finds.keys().next().copied();
        self.stop.store(pending.unwrap_or(u64::MAX), Relaxed);
        rayon::scope(|scope| {
            for _ in 0..self.limits.jobs {
                scope.spawn(|_| self.work(test, progress));
            }
        });
        let first = self.state.lock().finds.pop_first();
        first.map(|(_, find)| find).transpose()
    }

    /// The inputs tried, up to the last find.
    pub fn runs(&self) -> u64 {
        let state = self.state.lock();
        let end = state
            .next
            .min(state.end)
            .min(self.stop.load(Relaxed).saturating_add(1));
        let untried = state.empty.iter().chain(state.cancelled.keys());
        end - untried.filter(|&&position| position < end).count() as u64
    }

    /// Whether every input of a finite source has been tried.
    pub fn is_exhausted(&self) -> bool {
        let state = self.state.lock();
        let is_whole = state.cancelled.keys().all(|&position| position > state.end);
        state.end < self.stop.load(Relaxed) && is_whole
    }

    /// Whether the overtime ran out before some source had had any of the turns that it is owed.
    pub fn has_starved_a_source(&self) -> bool {
        let state = self.state.lock();
        let is_starved = |(source, queue): (&Source, &Queue)| {
            source.owed_turns > 0 && queue.merged == 0 && queue.finished.is_empty()
        };
        self.limits.is_overtime_over() && self.sources.iter().zip(&state.queues).any(is_starved)
    }

    pub fn into_corpus(self) -> Corpus {
        let mut state = self.state.into_inner();
        for source in 0..state.queues.len() {
            state.merge(source, u64::MAX);
        }
        Arc::unwrap_or_clone(state.corpus)
    }

    fn work(&self, test: Test<T>, progress: &dyn Fn(u64)) {
        while let Some((claim, started)) = self.claim() {
            let is_moot = || self.is_moot(claim.position, claim.source) || interrupted();
            let is_owed = || self.is_owed(claim.source, claim.turn);
            let is_late = || is_moot() || self.limits.is_over() && !is_owed();
            let turn = self.limits.shard.case(claim.turn);
            let input = (self.sources[claim.source].input)(turn, &claim.corpus, &is_late);
            let input = input.map(|it| self.tried.unless_tried(it, turn));
            let is_late = is_late();
            let mut tested = match &input {
                Ok(NextInput::Input(candidate)) if !is_late => Some(test(candidate, &is_moot)),
                _ => None,
            };
            if let (Some(Ok(tested)), Pacing::Timed) = (&mut tested, self.limits.pacing) {
                tested.signals.time = started.elapsed();
            }
            let mut state = self.state.lock();
            state.schedule.finish(claim.source, started);
            if is_late || is_moot() {
                state.cancelled.insert(claim.position, claim);
            } else {
                self.record(&mut state, &claim, input, tested);
            }
            self.finished_a_case.notify_all();
            if state.reported.elapsed() > PROGRESS_INTERVAL {
                state.reported = Instant::now();
                drop(state);
                progress(self.runs());
            }
        }
    }

    /// In a timed search, a find does not wait for the cases of other sources, which may be slow.
    fn is_moot(&self, position: u64, source: usize) -> bool {
        let stop = self.stop.load(Relaxed);
        let may_skip = self.limits.pacing == Pacing::Timed && stop < u64::MAX;
        position > stop || may_skip && source != self.stop_source.load(Relaxed)
    }

    fn is_owed(&self, source: usize, turn: u64) -> bool {
        turn < self.sources[source].owed_turns && !self.limits.is_overtime_over()
    }

    fn is_past_the_end(&self, state: &SearchState<T>, position: u64) -> bool {
        position > self.stop.load(Relaxed).min(state.end)
            || self.limits.shard.case(position) >= self.limits.runs
    }

    fn claim(&self) -> Option<(Claim, Instant)> {
        let mut state = self.state.lock();
        let claim = loop {
            let position = state.cancelled.keys().next().map_or(state.next, |&it| it);
            let has_find = self.limits.pacing == Pacing::Timed && !state.finds.is_empty();
            if self.is_past_the_end(&state, position) || has_find || interrupted() {
                return None;
            }
            if self.limits.is_over() {
                break self.claim_owed(&mut state)?;
            }
            if let Some((_, claim)) = state.cancelled.pop_first() {
                break claim;
            }
            let source = state.schedule.next(self.limits.shard.case(position));
            if state.catch_up(source, self.sources[source].batch, self.limits.pacing) {
                break state.claim_next(source);
            }
            self.finished_a_case.wait(&mut state);
        };
        let started = state.schedule.start(claim.source);
        Some((claim, started))
    }

    /// After the deadline: a turn that some source is still owed.
    fn claim_owed(&self, state: &mut SearchState<T>) -> Option<Claim> {
        let mut cancelled = state.cancelled.values();
        let owed = cancelled.find(|it| self.is_owed(it.source, it.turn));
        let position = owed.map_or(state.next, |it| it.position);
        if self.is_past_the_end(state, position) {
            return None;
        }
        state.cancelled.remove(&position).or_else(|| {
            let mut sources = 0..self.sources.len();
            let source = sources.find(|&it| self.is_owed(it, state.queues[it].claimed))?;
            Some(state.claim_next(source))
        })
    }

    fn record(
        &self,
        state: &mut SearchState<T>,
        claim: &Claim,
        input: Result<NextInput>,
        tested: Option<Result<Tested<T>>>,
    ) {
        let (mut feedback, mut find) = (None, None);
        match (input, tested) {
            (Err(error), _) | (_, Some(Err(error))) => find = Some(Err(error)),
            (Ok(NextInput::Input(candidate)), Some(Ok(Tested { signals, found }))) => {
                if self.limits.pacing == Pacing::Timed {
                    self.tried.note(&candidate);
                }
                let index = self.limits.shard.case(claim.position);
                find = found.map(|found| {
                    Ok(Find {
                        index,
                        candidate: candidate.clone(),
                        found,
                    })
                });
                feedback = (!signals.by_feedback.is_empty()).then_some((candidate, signals));
            }
            (Ok(NextInput::End), _) => state.end = state.end.min(claim.position),
            _ => state.empty.push(claim.position),
        }
        state.queues[claim.source]
            .finished
            .insert(claim.turn, feedback);
        if let Some(find) = find {
            self.stop_source.store(claim.source, Relaxed);
            self.stop.fetch_min(claim.position, Relaxed);
            state.finds.insert(claim.position, find);
        }
    }
}

impl<T> SearchState<T> {
    /// Gives the next position to `source`.
    fn claim_next(&mut self, source: usize) -> Claim {
        let claim = Claim {
            position: self.next,
            source,
            turn: self.queues[source].claimed,
            corpus: Arc::clone(&self.corpus),
        };
        self.next += 1;
        self.queues[source].claimed += 1;
        self.schedule.claim(source, claim.turn);
        claim
    }

    /// Merges the batches that are due. Returns whether the source's next case may start.
    fn catch_up(&mut self, source: usize, batch: u64, pacing: Pacing) -> bool {
        loop {
            let queue = &self.queues[source];
            let end = queue.merged + batch;
            let lag = if pacing == Pacing::Counted { batch } else { 0 };
            if end + lag > queue.claimed {
                return true;
            }
            if queue.finished.range(..end).count() < batch as usize {
                return pacing == Pacing::Timed;
            }
            self.merge(source, end);
        }
    }

    fn merge(&mut self, source: usize, end: u64) {
        let queue = &mut self.queues[source];
        let later = queue.finished.split_off(&end);
        queue.merged = end;
        for (candidate, signals) in std::mem::replace(&mut queue.finished, later)
            .into_values()
            .flatten()
        {
            Arc::make_mut(&mut self.corpus).add(candidate, &signals);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feedback::{Signal, cost::COST};

    /// Each input is up to two bytes longer than the longest in the corpus, and every third case
    /// has none. Inputs of 40 bytes or more are finds.
    fn first_finds(limits: SearchLimits) -> Vec<(u64, u64)> {
        let grow = Source::mutating(|turn, corpus, _| {
            let longest = corpus.ranked(&COST).first().map_or(0, |it| it.input.len());
            let input = vec![0; (longest + turn % 3) as usize];
            Ok((turn % 3 > 0).then(|| Candidate::new(input, "")).into())
        });
        let test = |candidate: &Candidate, _: Cancel| {
            let length = candidate.input.len();
            Ok(Tested {
                signals: Signals::of(&COST, vec![Signal::score(0, length)]),
                found: (length >= 40).then_some(()),
            })
        };
        let search = Search::new(limits, vec![grow], Corpus::default());
        let next = || {
            Some((
                search.next_find(&test, &|_| {}).unwrap()?.index,
                search.runs(),
            ))
        };
        std::iter::from_fn(next).take(5).collect()
    }

    #[test]
    fn the_finds_and_the_counts_do_not_depend_on_the_jobs() {
        let finds = |jobs, runs| first_finds(SearchLimits::new(jobs, Some(runs), None));
        assert_eq!(finds(1, 5000).len(), 5);
        for jobs in [2, 16] {
            assert_eq!(finds(jobs, 5000), finds(1, 5000));
            assert_eq!(finds(jobs, 30), []);
        }
    }
}
