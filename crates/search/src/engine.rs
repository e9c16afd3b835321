//! The search loop: tries numbered cases in parallel, and reports what they find, lowest first.
//!
//! A *source* makes inputs, one for each of its *turns*, and a *case* is one such turn with the
//! test of its input. The *corpus* holds the interesting inputs so far, which some sources mutate.
//! A search is *timed* if it shares out the turns by the clock, and *counted* if by fixed costs.
//!
//! A case is a function of its source, its turn, and the corpus when a worker claims it. Cases are
//! claimed in order. In a counted search, each source's results enter the corpus a whole batch at a
//! time, one batch behind the claims. So the number of jobs changes nothing, and workers seldom
//! wait for one another.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::cache::TinyInputs;
use crate::schedule::Schedule;
use crate::source::{NextInput, Turn};
use crate::{Candidate, Corpus, Pacing, Signals, Source};
use judge_exec::error::Result;
use judge_exec::process::{Cancel, interrupted};
use judge_judging::run::Shard;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// One turn in this many may repeat a tiny input, since a solution need not fail every time.
const REPEATING_TURNS: u64 = 13;

/// Which cases to try, and for how long.
#[derive(Clone, Copy)]
pub struct SearchLimits {
    pub jobs: usize,
    pub shard: Shard,
    /// The number of cases, over all shards.
    pub runs: u64,
    /// No case is started after this.
    pub deadline: Option<Instant>,
    /// How long after the deadline a source may still start the turns that it is *owed*. Those are
    /// its first few, which even a short search must try, such as draws of full size.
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

    pub(crate) fn is_over(&self) -> bool {
        interrupted() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    fn is_overtime_over(&self) -> bool {
        (self.deadline).is_some_and(|end| Instant::now() >= end + self.overtime)
    }
}

/// The result of testing one input: what the corpus learns from it, and what was found, if any.
pub struct Tested<T> {
    pub signals: Signals,
    pub found: Option<T>,
}

impl<T> Tested<T> {
    /// A result that the corpus learns nothing from.
    pub fn unguided(found: Option<T>) -> Self {
        let signals = Signals::default();
        Tested { signals, found }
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

/// A search under way. A case's position is its number within the shard.
pub struct Search<'a, T> {
    limits: SearchLimits,
    sources: Vec<Source<'a>>,
    /// Present if inputs that have been tested are skipped.
    cache: Option<&'a TinyInputs>,
    state: Mutex<State<T>>,
    finished_a_case: Condvar,
    /// The lowest position that has given a find or an error. Higher ones are cancelled.
    stop: AtomicU64,
    /// The source of that case.
    stop_source: AtomicUsize,
}

struct State<T> {
    schedule: Schedule,
    /// One for each source.
    queues: Vec<Queue>,
    corpus: Arc<Corpus>,
    /// The first position that has not been claimed.
    next: u64,
    /// The first position at which a source had run out.
    end: u64,
    /// Cases to run again if the search goes on.
    cancelled: BTreeMap<u64, Claim>,
    /// The positions whose turn gave no input, or only one that had been tested.
    empty: Vec<u64>,
    finds: BTreeMap<u64, Result<Find<T>>>,
    last_progress: Instant,
}

/// One source's results on their way into the corpus, and its figures for the log.
#[derive(Default)]
struct Queue {
    /// How many turns have been claimed, and how many of those are in the corpus.
    claimed: u64,
    merged: u64,
    /// The finished turns that are not merged yet. `None` has nothing for the corpus.
    finished: BTreeMap<u64, Option<(Candidate, Signals)>>,
    inputs: u64,
    kept: u64,
    drawing: Duration,
    testing: Duration,
}

/// A worker's right to one case.
struct Claim {
    position: u64,
    source: usize,
    turn: u64,
    corpus: Arc<Corpus>,
}

impl<'a, T: Send> Search<'a, T> {
    pub fn new(limits: SearchLimits, sources: Vec<Source<'a>>, corpus: Corpus) -> Self {
        let state = State {
            schedule: Schedule::new(limits.pacing, sources.iter().map(|it| it.share).collect()),
            queues: sources.iter().map(|_| Queue::default()).collect(),
            corpus: Arc::new(corpus),
            next: 0,
            end: u64::MAX,
            cancelled: BTreeMap::new(),
            empty: Vec::new(),
            finds: BTreeMap::new(),
            last_progress: Instant::now(),
        };
        Search {
            limits,
            sources,
            cache: None,
            state: Mutex::new(state),
            finished_a_case: Condvar::new(),
            stop: AtomicU64::new(u64::MAX),
            stop_source: AtomicUsize::new(0),
        }
    }

    /// Makes a timed search skip most tiny inputs that it has tested before. A counted search
    /// cannot do this, since which of two equal inputs comes first depends on the workers.
    pub(crate) fn skipping_repeats(mut self, cache: &'a TinyInputs) -> Self {
        self.cache = self.is_timed().then_some(cache);
        self
    }

    /// Goes on to the next case in which `test` finds something. Nothing runs once it returns.
    pub fn next_find(&self, test: Test<T>) -> Result<Option<Find<T>>> {
        self.next_find_with_progress(test, &|_| {})
    }

    /// As [`Self::next_find`], but it tells `progress` the number of runs now and then.
    pub(crate) fn next_find_with_progress(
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
    pub(crate) fn runs(&self) -> u64 {
        let state = self.state.lock();
        let after_find = self.stop.load(Relaxed).saturating_add(1);
        let end = state.next.min(state.end).min(after_find);
        let untried = state.empty.iter().chain(state.cancelled.keys());
        end - untried.filter(|&&position| position < end).count() as u64
    }

    /// Whether every input of a finite source has been tried.
    pub(crate) fn is_exhausted(&self) -> bool {
        let state = self.state.lock();
        let is_whole = state.cancelled.keys().all(|&position| position > state.end);
        state.end < self.stop.load(Relaxed) && is_whole
    }

    /// Whether the overtime ran out before a source that is owed turns had finished even one.
    pub(crate) fn has_starved_a_source(&self) -> bool {
        let state = self.state.lock();
        let is_starved = |(source, queue): (&Source, &Queue)| {
            source.owed_turns > 0 && queue.merged == 0 && queue.finished.is_empty()
        };
        self.limits.is_overtime_over() && self.sources.iter().zip(&state.queues).any(is_starved)
    }

    /// Ends the search, and logs where its time went. Times are summed over the workers.
    pub(crate) fn finish(self) -> Corpus {
        let mut state = self.state.into_inner();
        for (at, source) in self.sources.iter().enumerate() {
            state.merge(at, u64::MAX);
            let queue = &state.queues[at];
            tracing::info!(
                "source {}: {} inputs, {:.1?} drawing, {:.1?} testing, {} kept",
                source.name,
                queue.inputs,
                queue.drawing,
                queue.testing,
                queue.kept
            );
        }
        Arc::unwrap_or_clone(state.corpus)
    }

    fn is_timed(&self) -> bool {
        self.limits.pacing == Pacing::Timed
    }

    /// One worker's loop: claims a case, makes its input, tests it, and records the result.
    fn work(&self, test: Test<T>, progress: &dyn Fn(u64)) {
        while let Some((claim, started)) = self.claim() {
            let is_cancelled = || self.is_cancelled(&claim);
            // The deadline stops an input from being made, but a test that has begun may end.
            let is_too_late = || {
                is_cancelled() || self.limits.is_over() && !self.is_owed(claim.source, claim.turn)
            };
            let input = self.make_input(&claim, &is_too_late);
            let drawing = started.elapsed();
            let was_too_late = is_too_late();
            let tested = match &input {
                Ok(NextInput::Input(candidate)) if !was_too_late => test(candidate, &is_cancelled),
                _ => Ok(Tested::unguided(None)),
            };
            let time = started.elapsed();

            let mut state = self.state.lock();
            state.schedule.finish(claim.source, started);
            state.queues[claim.source].drawing += drawing;
            state.queues[claim.source].testing += time - drawing;
            if was_too_late || is_cancelled() {
                state.cancelled.insert(claim.position, claim);
            } else {
                self.record(
                    &mut state,
                    &claim,
                    input.and_then(|it| Ok((it, tested?))),
                    time,
                );
            }
            self.finished_a_case.notify_all();
            if state.last_progress.elapsed() > PROGRESS_INTERVAL {
                state.last_progress = Instant::now();
                drop(state);
                progress(self.runs());
            }
        }
    }

    fn make_input(&self, claim: &Claim, cancel: Cancel) -> Result<NextInput> {
        let source = &self.sources[claim.source];
        let number = self.limits.shard.case(claim.turn);
        let input = (source.make)(Turn {
            label: &source.name,
            number,
            corpus: &claim.corpus,
            cancel,
        })?;
        if let (NextInput::Input(candidate), Some(cache)) = (&input, self.cache)
            && !number.is_multiple_of(REPEATING_TURNS)
            && cache.was_tested(&candidate.input, candidate.traced)
        {
            return Ok(NextInput::Nothing);
        }
        Ok(input)
    }

    /// A find cancels the later cases. In a timed search it also cancels the earlier cases of other
    /// sources, which may be slow.
    fn is_cancelled(&self, claim: &Claim) -> bool {
        let stop = self.stop.load(Relaxed);
        let other_has_found = stop < u64::MAX && claim.source != self.stop_source.load(Relaxed);
        claim.position > stop || self.is_timed() && other_has_found || interrupted()
    }

    fn is_owed(&self, source: usize, turn: u64) -> bool {
        turn < self.sources[source].owed_turns && !self.limits.is_overtime_over()
    }

    fn is_past_the_end(&self, state: &State<T>, position: u64) -> bool {
        position > self.stop.load(Relaxed).min(state.end)
            || self.limits.shard.case(position) >= self.limits.runs
            || self.sources.is_empty()
    }

    /// The next case and its start, or `None` if the worker is done.
    fn claim(&self) -> Option<(Claim, Instant)> {
        let mut state = self.state.lock();
        let claim = loop {
            let position = state.cancelled.keys().next().map_or(state.next, |&it| it);
            let has_find = self.is_timed() && !state.finds.is_empty();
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
            if self.merge_due_batches(&mut state, source) {
                break state.claim_next(source);
            }
            self.finished_a_case.wait(&mut state);
        };
        let now = Instant::now();
        state.schedule.start(claim.source, claim.turn, now);
        Some((claim, now))
    }

    /// After the deadline: a turn that some source is still owed.
    fn claim_owed(&self, state: &mut State<T>) -> Option<Claim> {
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

    /// Puts the source's finished batches into the corpus, and returns whether its next case may
    /// start. A counted search waits for a batch that is due, to see the same corpus every time.
    fn merge_due_batches(&self, state: &mut State<T>, source: usize) -> bool {
        let batch = self.sources[source].batch;
        let lag = if self.is_timed() { 0 } else { batch };
        loop {
            let queue = &state.queues[source];
            let end = queue.merged + batch;
            if end + lag > queue.claimed {
                return true;
            }
            if queue.finished.range(..end).count() < batch as usize {
                return self.is_timed();
            }
            state.merge(source, end);
        }
    }

    fn record(
        &self,
        state: &mut State<T>,
        claim: &Claim,
        result: Result<(NextInput, Tested<T>)>,
        time: Duration,
    ) {
        let mut feedback = None;
        let mut find = None;
        match result {
            Err(error) => find = Some(Err(error)),
            Ok((NextInput::End, _)) => state.end = state.end.min(claim.position),
            Ok((NextInput::Nothing, _)) => state.empty.push(claim.position),
            Ok((NextInput::Input(candidate), Tested { mut signals, found })) => {
                state.queues[claim.source].inputs += 1;
                if let Some(cache) = self.cache {
                    cache.note_tested(&candidate.input, candidate.traced);
                }
                if let Some(found) = found {
                    find = Some(Ok(Find {
                        index: self.limits.shard.case(claim.position),
                        candidate: candidate.clone(),
                        found,
                    }));
                }
                if self.is_timed() {
                    signals.time = time;
                }
                feedback = (!signals.by_feedback.is_empty()).then_some((candidate, signals));
            }
        }
        let queue = &mut state.queues[claim.source];
        queue.finished.insert(claim.turn, feedback);
        if let Some(find) = find {
            self.stop_source.store(claim.source, Relaxed);
            self.stop.fetch_min(claim.position, Relaxed);
            state.finds.insert(claim.position, find);
        }
    }
}

impl<T> State<T> {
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
        self.schedule.count(source, claim.turn);
        claim
    }

    /// Puts the results of the source's turns before `end` into the corpus.
    fn merge(&mut self, source: usize, end: u64) {
        let queue = &mut self.queues[source];
        let later = queue.finished.split_off(&end);
        let due = std::mem::replace(&mut queue.finished, later);
        queue.merged = end;
        for (candidate, signals) in due.into_values().flatten() {
            queue.kept += u64::from(Arc::make_mut(&mut self.corpus).add(candidate, &signals));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feedback::{Signal, work::WORK};

    /// Each input is up to two bytes longer than the longest in the corpus, and every third case
    /// has none. Inputs of 40 bytes or more are finds.
    fn first_finds(limits: SearchLimits) -> Vec<(u64, u64)> {
        let mut grow = Source::new("grow", |Turn { number, corpus, .. }| {
            let longest = corpus.ranked(&WORK).first().map_or(0, |it| it.input.len());
            let input = vec![0; (longest + number % 3) as usize];
            Ok((number % 3 > 0).then(|| Candidate::new(input, "")).into())
        });
        grow.batch = 16;
        let test = |candidate: &Candidate, _: Cancel| {
            let length = candidate.input.len();
            Ok(Tested {
                signals: Signals::of(&WORK, vec![Signal::score(0, length)]),
                found: (length >= 40).then_some(()),
            })
        };
        let search = Search::new(limits, vec![grow], Corpus::default());
        let next = || Some((search.next_find(&test).unwrap()?.index, search.runs()));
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

    #[test]
    fn a_timed_search_learns_too() {
        assert_eq!(first_finds(SearchLimits::new(2, None, None)).len(), 5);
    }

    #[test]
    fn only_a_timed_search_skips_repeats() {
        for (pacing, runs) in [(Pacing::Counted, 130), (Pacing::Timed, 10)] {
            let limits = SearchLimits {
                pacing,
                ..SearchLimits::new(1, Some(130), None)
            };
            let same = Source::new("same", |_| Ok(Some(Candidate::new(vec![1], "")).into()));
            let cache = TinyInputs::default();
            let search = Search::new(limits, vec![same], Corpus::default());
            let search = search.skipping_repeats(&cache);
            let find = search.next_find(&|_, _| Ok(Tested::<()>::unguided(None)));
            assert!(find.unwrap().is_none());
            assert_eq!(search.runs(), runs);
        }
    }
}
