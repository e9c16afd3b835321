//! Inputs that only just have the answer that most of the suite has.
//!
//! Where most cases answer `-1` or `NO`, they tend to do so by a mile, and any wrong solution gets
//! them right. Mutants show only part of that weakness, since a shrunk case is cut to fit its
//! mutant. But a wrong solution often acts as a right one would on a slightly different input. So
//! the inputs to add are those whose neighbours have the most different answers. They stay
//! unshrunk: each part that is cut away is a trap less.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Instant;

use rayon::prelude::*;

use super::gap::{AnsweredCase, Goals};
use super::stream::Stream;
use crate::audit::{Finding, FindingKind};
use crate::data::{Data, Excerpt};
use crate::error::{Context, Result};
use crate::exec::Start;
use crate::search::Candidate;
use crate::suite::ReadyCase;
use crate::trial::Event;

const SMALLEST_SUITE: usize = 5;
const LARGEST_INPUT: u64 = 4 << 10;
const DRAWS: u64 = 2000;
/// Round by round: how many inputs take part, and how many neighbours of each are answered.
const ROUNDS: [(usize, u64); 2] = [(300, 12), (48, 64)];
const MOST_ADDED: usize = 4;

struct Contest<'a> {
    goals: &'a Goals<'a>,
    stream: &'a Stream<'a>,
    deadline: Instant,
}

/// The near misses that are much nearer than any in the suite, with the finding that they settle.
pub fn find(
    goals: &Goals,
    stream: &Stream,
    deadline: Instant,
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
    if goals
        .context
        .harness
        .problem
        .waiver_of(&finding.id)
        .is_some()
    {
        return Ok(Vec::new());
    }
    let contest = Contest {
        goals,
        stream,
        deadline,
    };
    let own = usual.iter().map(|case| case.input.clone());
    let own = contest.ranked(own.filter(|it| it.len() <= LARGEST_INPUT).collect())?;
    let to_beat = own.first().map_or(1, |(_, answers)| *answers);
    let ranked = contest.ranked(contest.entrants(digest(answer)?)?)?;
    let mut found = Vec::new();
    for (input, answers) in ranked.into_iter().take(MOST_ADDED) {
        if 2 * answers > 3 * to_beat {
            let confirmed = goals.confirm(&input, &[])?;
            found.extend(confirmed.map(|(candidate, _)| (candidate, finding.clone())));
        }
    }
    Ok(found)
}

/// Empty unless more than half of the suite agrees.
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

impl Contest<'_> {
    fn answer_to(&self, specimen: Option<Candidate>) -> Result<Option<blake3::Hash>> {
        let Some(specimen) = specimen else {
            return Ok(None);
        };
        let candidate = self.goals.candidate(specimen, Start::Warm)?;
        candidate.map(|it| digest(&it.case.answer)).transpose()
    }

    fn is_on(&self) -> bool {
        Instant::now() < self.deadline
    }

    /// Fresh inputs with that answer. The larger come first, since they hold more traps.
    fn entrants(&self, answer: blake3::Hash) -> Result<Vec<Data>> {
        self.goals
            .context
            .stage("drawing near misses", DRAWS as usize);
        let entrant = |index| {
            self.goals.context.harness.engine.tell(Event::Advanced(1));
            let specimen = self.stream.fresh(index)?;
            let specimen = specimen.filter(|it| it.input.len() <= LARGEST_INPUT);
            let has_it = self.answer_to(specimen.clone())? == Some(answer);
            Ok(specimen.filter(|_| has_it).map(|it| it.input))
        };
        let indices = (0..DRAWS).into_par_iter().filter(|_| self.is_on());
        let mut inputs: Vec<Data> = indices
            .filter_map(|index| entrant(index).transpose())
            .collect::<Result<_>>()?;
        inputs.sort_by_key(|input| Reverse(input.len()));
        let mut seen = HashSet::new();
        inputs.retain(|input| seen.insert(input.digest().ok()));
        Ok(inputs)
    }

    /// The finalists, each with the number of answers among it and its neighbours, highest first.
    fn ranked(&self, inputs: Vec<Data>) -> Result<Vec<(Data, usize)>> {
        let mut ranked = Vec::from_iter(inputs.into_iter().map(|input| (input, 1)));
        for (places, neighbours) in ROUNDS {
            ranked.truncate(places);
            self.goals
                .context
                .stage("ranking near misses", ranked.len());
            ranked.par_iter_mut().try_for_each(|(input, answers)| {
                self.goals.context.harness.engine.tell(Event::Advanced(1));
                let counted = self.answers_near(input, neighbours);
                counted.map(|count| *answers = count.max(*answers))
            })?;
            ranked.sort_by_key(|(_, answers)| Reverse(*answers));
        }
        Ok(ranked)
    }

    fn answers_near(&self, input: &Data, neighbours: u64) -> Result<usize> {
        let itself = Candidate::new(input.clone(), "a search for near misses");
        let mut answers = HashSet::<_>::from_iter(self.answer_to(Some(itself))?);
        for index in (0..neighbours).take_while(|_| self.is_on()) {
            answers.extend(self.answer_to(self.stream.child(input, index)?)?);
        }
        Ok(answers.len())
    }
}
