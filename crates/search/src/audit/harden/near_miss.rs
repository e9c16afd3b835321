//! Finds *near misses* for `judge harden` to add: inputs that have the same answer as most of the
//! suite, but whose *neighbours*, the inputs one mutation away, have other answers.
//!
//! Where most cases answer `-1` or `NO`, they tend to be far from any other answer, and any wrong
//! solution gets them right. But a wrong solution often acts as a right one would on a slightly
//! different input. So the inputs to add are those whose neighbours have the most different
//! answers. They are not shrunk, since any part of them may be what a wrong solution gets wrong.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use rayon::prelude::*;

use super::goals::{AnsweredCase, Goals, LARGEST_INPUT};
use crate::audit::{Finding, FindingKind};
use crate::feedback::seed::{self, SEED};
use crate::{Candidate, Corpus, Search, SearchLimits, Signals, Sources, Tested};
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Context, Result};
use judge_exec::process::{Cancel, NEVER, Start};
use judge_judging::suite::ReadyCase;
use judge_spec::{Changes, SearchSize};

/// In a smaller suite, a shared answer may be chance.
const SMALLEST_SUITE: usize = 5;
/// How many inputs are drawn, to find those with the usual answer.
const DRAWS: u64 = 2000;
/// For each round of ranking: how many inputs take part, and how many neighbours each one gets.
const ROUNDS: [(usize, u64); 2] = [(300, 12), (48, 64)];
/// The most near misses that are added.
const MOST_ADDED: usize = 4;

/// Ranks inputs by how many different answers their neighbours have.
struct Ranking<'a> {
    goals: &'a Goals<'a>,
    sources: &'a Sources<'a>,
    limits: SearchLimits,
}

/// Finds near misses that clearly beat the suite's own cases, each with the finding that it fixes.
pub fn find(
    goals: &Goals,
    sources: &Sources,
    budget: Duration,
) -> Result<Vec<(AnsweredCase, Finding)>> {
    let usual = cases_with_the_usual_answer(&goals.context.suite.cases)?;
    let Some(answer) = usual.first().map(|case| &case.answer) else {
        return Ok(Vec::new());
    };
    let text = Excerpt::head(answer, 40).text;
    let message = format!(
        "most cases have the answer `{}`, and none by a narrow margin",
        text.trim()
    );
    let finding = Finding::new(FindingKind::NearMiss, "all", message);
    if sources.is_empty() || goals.context.is_waived(&finding.id) {
        return Ok(Vec::new());
    }
    let ranking = Ranking {
        goals,
        sources,
        limits: SearchLimits::new(goals.jobs(), Some(DRAWS), Some(budget)),
    };
    let own = usual.iter().map(|case| case.input.clone());
    let own = ranking.ranked(own.filter(|it| it.len() <= LARGEST_INPUT).collect())?;
    let to_beat = own.first().map_or(1, |(_, answers)| *answers);
    let ranked = ranking.ranked(ranking.drawn(digest(answer)?)?)?;
    let mut found = Vec::new();
    for (input, answers) in ranked.into_iter().take(MOST_ADDED) {
        // It needs over 1.5 times as many different answers nearby as the suite's best case has.
        if 2 * answers > 3 * to_beat
            && let Some(answered) = goals.confirm(&input)?
        {
            found.push((answered, finding.clone()));
        }
    }
    Ok(found)
}

/// The cases that share one answer, if they are more than half of the suite. Otherwise none.
fn cases_with_the_usual_answer(cases: &[ReadyCase]) -> Result<Vec<&ReadyCase>> {
    let mut by_answer = HashMap::<_, Vec<_>>::new();
    for case in cases {
        by_answer
            .entry(digest(&case.answer)?)
            .or_default()
            .push(case);
    }
    let is_usual = |alike: &Vec<_>| cases.len() >= SMALLEST_SUITE && 2 * alike.len() > cases.len();
    Ok(by_answer.into_values().find(is_usual).unwrap_or_default())
}

fn digest(text: &Data) -> Result<blake3::Hash> {
    text.digest().context("cannot read a case")
}

impl Ranking<'_> {
    fn answer_to(&self, candidate: Option<Candidate>) -> Result<Option<blake3::Hash>> {
        let Some(candidate) = candidate else {
            return Ok(None);
        };
        let answered = self.goals.answered(candidate, Start::Warm)?;
        answered.map(|it| digest(&it.case.answer)).transpose()
    }

    /// Random inputs with this `answer`. The larger come first, as they have more parts to get
    /// wrong.
    fn drawn(&self, answer: blake3::Hash) -> Result<Vec<Data>> {
        let test = |candidate: &Candidate, _: Cancel| {
            let value = candidate.input.len();
            let is_wanted =
                value <= LARGEST_INPUT && self.answer_to(Some(candidate.clone()))? == Some(answer);
            let signals = Vec::from_iter(is_wanted.then(|| seed::signal(candidate, value)));
            Ok(Tested::<()> {
                signals: Signals::of(&SEED, signals),
                found: None,
            })
        };
        self.goals.context.stage("drawing near misses", 1);
        let sources = self.sources.unguided(self.limits, SearchSize::Small);
        let search = Search::new(self.limits, sources, Corpus::default());
        search.next_find(&test)?;
        let corpus = search.finish();
        let longest_first = corpus.ranked(&SEED).into_iter();
        Ok(longest_first.map(|it| it.input.clone()).collect())
    }

    /// The inputs of the last round, each with its count from `answers_near`, highest first.
    fn ranked(&self, inputs: Vec<Data>) -> Result<Vec<(Data, usize)>> {
        let mut ranked = Vec::from_iter(inputs.into_iter().map(|input| (input, 1)));
        for (places, neighbours) in ROUNDS {
            ranked.truncate(places);
            let context = self.goals.context;
            context.stage("ranking near misses", ranked.len());
            ranked.par_iter_mut().try_for_each(|(input, answers)| {
                context.advance(1);
                let counted = self.answers_near(input, neighbours);
                counted.map(|count| *answers = count.max(*answers))
            })?;
            ranked.sort_by_key(|(_, answers)| Reverse(*answers));
        }
        Ok(ranked)
    }

    /// How many different answers `input` and that many of its neighbours have.
    fn answers_near(&self, input: &Data, neighbours: u64) -> Result<usize> {
        let itself = Candidate::new(input.clone(), "a search for near misses");
        let mut answers = HashSet::<_>::from_iter(self.answer_to(Some(itself))?);
        let mutator = &self.sources.mutator;
        for turn in (0..neighbours).take_while(|_| !self.limits.is_over()) {
            let neighbour = mutator.neighbour(input, Changes::Any, "near miss", turn, NEVER)?;
            answers.extend(self.answer_to(neighbour)?);
        }
        Ok(answers.len())
    }
}
