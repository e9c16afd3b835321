//! Finds the cheapest *layout* (the lines, arrays and repeats of an input) that reads every case. A
//! layout costs more the longer it is, and the further it departs from the statement's hints.
//!
//! The search is best-first: it takes the cheapest partial layout from a queue, and extends it in
//! each way that `steps` offers. For speed it runs on a few small cases, and tests its result on
//! the others.

use super::state::State;
use super::steps::Frontier;
use super::{Cursor, Layout, Line, lines};
use crate::guess::statement::Statement;

/// The search gives up after expanding this many states, or after reading this many tokens.
const MAX_STEPS: usize = 20_000;
const MAX_TOKENS: usize = 200_000_000;
/// The search starts with up to `FIRST_CASES` cases of at most `SMALL_CASE_BYTES`. A case that its
/// result does not fit is added, up to `MAX_ADDED_CASES` times, and the search runs again.
const FIRST_CASES: usize = 8;
const SMALL_CASE_BYTES: usize = 20_000;
const MAX_ADDED_CASES: usize = 8;

/// The second-best layout, the *rival*, is reported if it costs at most this much more.
const RIVAL_MARGIN: f32 = 0.9;
/// Within this margin, the names of a statement do not tell the two apart.
const TIE_MARGIN: f32 = 0.04;

/// The furthest place that any layout could read to.
#[derive(Debug)]
pub struct Unexplained {
    pub case: usize,
    /// `None` at the end of the case.
    pub line: Option<usize>,
    /// Whether the search ended at its limit.
    pub gave_up: bool,
}

/// The result of a search.
pub struct FoundLayout {
    pub best: Layout,
    /// The next best, if it comes close.
    pub rival: Option<Layout>,
    /// The case and line at which the statement's own layout fails.
    pub departure: Option<(usize, Option<usize>)>,
}

/// Finds the best layout for `cases`, which must be sorted by size.
pub fn search(cases: &[&str], statement: &Statement) -> Result<FoundLayout, Unexplained> {
    /// With this, a search hurries on to the layouts that have placed the most names.
    const HASTE: f32 = 1.5;
    match search_with(cases, statement, 0.0) {
        Err(place) if place.gave_up && !statement.mentions.is_empty() => {
            let mut found = search_with(cases, statement, HASTE)?;
            found.best.is_stated = false;
            Ok(found)
        }
        other => other,
    }
}

fn search_with(
    cases: &[&str],
    statement: &Statement,
    haste: f32,
) -> Result<FoundLayout, Unexplained> {
    let small = cases
        .partition_point(|it| it.len() <= SMALL_CASE_BYTES)
        .max(1);
    // The indices of evenly spaced small cases, from the largest down.
    let mut chosen = Vec::from_iter((0..small).rev().step_by(small.div_ceil(FIRST_CASES)));
    // A search that hurries is the second one, and gets only half the effort.
    let mut tokens = if haste > 0.0 { MAX_TOKENS / 2 } else { 0 };
    loop {
        let parsed = Vec::from_iter(chosen.iter().map(|it| lines(cases[*it])));
        let mut search = Frontier::new(statement, haste, tokens);
        let (best, rival) = search.run(&parsed).map_err(|it| Unexplained {
            case: chosen[it.case],
            ..it
        })?;
        tokens = search.tokens;
        // The first of the other cases that `layout` cannot read, and the line at which it fails.
        let failure = |layout: &Layout| {
            let mut others = (0..cases.len()).filter(|it| !chosen.contains(it));
            others.find_map(|case| {
                let lines = lines(cases[case]);
                let mut cursor = Cursor::new(case, &lines);
                let fits = cursor.read_all(&layout.nodes, &mut ());
                (!fits).then(|| (case, cursor.rest.first().map(|it| it.number)))
            })
        };
        match failure(&best) {
            None => {
                let rival = rival.filter(|rival| failure(rival).is_none());
                let departure = search.departure.map(|(case, line)| (chosen[case], line));
                return Ok(FoundLayout {
                    best,
                    rival,
                    departure,
                });
            }
            Some((case, _)) if chosen.len() < FIRST_CASES + MAX_ADDED_CASES => chosen.push(case),
            Some((case, line)) => {
                return Err(Unexplained {
                    case,
                    line,
                    gave_up: true,
                });
            }
        }
    }
}

impl<'a, 'l> Frontier<'_, 'a, 'l> {
    /// The cheapest layout that reads all of `cases`, and a rival if one costs little more.
    fn run(&mut self, cases: &'l [Vec<Line<'a>>]) -> Result<(Layout, Option<Layout>), Unexplained> {
        let cursors = (0..cases.len()).map(|case| Cursor::new(case, &cases[case]));
        let mut furthest = State {
            cursors: cursors.collect(),
            ..State::default()
        };
        let Statement {
            hints, mentions, ..
        } = self.statement;
        furthest.layout.is_stated = !hints.is_empty() || !mentions.is_empty();
        // Paying for the names that are left over is a step of its own.
        let last_hint = hints.len() + mentions.len() + usize::from(!mentions.is_empty());
        self.push(furthest.clone());
        let mut best: Option<State> = None;
        let mut steps = 0;
        while let Some((_, state)) = self.queue.pop_first() {
            let is_beaten = best
                .as_ref()
                .is_some_and(|it| state.cost > it.cost + RIVAL_MARGIN);
            if is_beaten || steps > MAX_STEPS || self.tokens > MAX_TOKENS {
                break;
            }
            if state.is_at_the_end() && state.hint == last_hint {
                match &best {
                    Some(best) if best.layout.nodes == state.layout.nodes => {}
                    Some(best) => {
                        let mut layout = best.layout.clone();
                        layout.is_stated &=
                            mentions.is_empty() || state.cost > best.cost + TIE_MARGIN;
                        return Ok((layout, Some(state.layout)));
                    }
                    None => best = Some(state),
                }
                continue;
            }
            if !self.is_outdone(&state) {
                steps += 1;
                self.expand(&state);
                if state.groups.is_empty() && state.lines_left() < furthest.lines_left() {
                    furthest = state;
                }
            }
        }
        let unread = furthest
            .cursors
            .iter()
            .position(|it| !it.rest.is_empty())
            .unwrap_or(0);
        best.map(|it| (it.layout, None)).ok_or(Unexplained {
            case: unread,
            line: furthest.cursors[unread].rest.first().map(|it| it.number),
            gave_up: !self.queue.is_empty(),
        })
    }
}
