//! Finds the cheapest layout that reads every case.
//!
//! The search is best-first, and reads all cases side by side.

use std::collections::HashMap;

use super::state::State;
use super::steps::Frontier;
use super::{Cursor, Layout, Line, lines};
use crate::guess::statement::Statement;

/// The search gives up after this many steps, or after looking at this many tokens.
const MAX_STEPS: usize = 20_000;
const MAX_TOKENS: usize = 200_000_000;
/// The search starts with this many of the cases, and then adds those that its result fails on.
const FIRST_CASES: usize = 8;
const MAX_ADDED_CASES: usize = 8;
const SMALL_CASE_BYTES: usize = 20_000;
/// How many partial layouts that end at the same place are taken further.
const VISITS: u8 = 3;

/// A second layout is named if it costs at most this much more.
const RIVAL_MARGIN: f32 = 0.9;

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

/// `cases` are sorted by size.
pub fn search(cases: &[&str], statement: &Statement) -> Result<FoundLayout, Unexplained> {
    let small = cases
        .partition_point(|it| it.len() <= SMALL_CASE_BYTES)
        .max(1);
    let mut chosen = Vec::from_iter((0..small).rev().step_by(small.div_ceil(FIRST_CASES)));
    let mut tokens = 0;
    loop {
        let parsed = Vec::from_iter(chosen.iter().map(|it| lines(cases[*it])));
        let mut search = Frontier::new(statement, tokens);
        let (best, rival) = search.run(&parsed).map_err(|it| Unexplained {
            case: chosen[it.case],
            ..it
        })?;
        tokens = search.tokens;
        let failure = |layout: &Layout| {
            (0..cases.len())
                .filter(|it| !chosen.contains(it))
                .find_map(|case| {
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
    fn run(&mut self, cases: &'l [Vec<Line<'a>>]) -> Result<(Layout, Option<Layout>), Unexplained> {
        let mut furthest = State {
            cursors: cases
                .iter()
                .enumerate()
                .map(|(case, it)| Cursor::new(case, it))
                .collect(),
            ..State::default()
        };
        furthest.layout.is_stated = !self.statement.hints.is_empty();
        self.push(furthest.clone());
        let (mut visits, mut best, mut steps) = (HashMap::new(), None::<State>, 0);
        while let Some((_, state)) = self.queue.pop_first() {
            let is_beaten = best
                .as_ref()
                .is_some_and(|it| state.cost > it.cost + RIVAL_MARGIN);
            if is_beaten || steps > MAX_STEPS || self.tokens > MAX_TOKENS {
                break;
            }
            let is_whole = state.group.is_none() && state.lines_left() == 0;
            if is_whole
                && state.hint == self.statement.hints.len()
                && !state.layout.nodes.is_empty()
            {
                match &best {
                    Some(best) if best.layout.nodes == state.layout.nodes => {}
                    Some(best) => return Ok((best.layout.clone(), Some(state.layout))),
                    None => best = Some(state),
                }
                continue;
            }
            let count = visits.entry(state.place()).or_insert(0);
            if *count < VISITS {
                (*count, steps) = (*count + 1, steps + 1);
                self.expand(&state);
                if state.group.is_none() && state.lines_left() < furthest.lines_left() {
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
