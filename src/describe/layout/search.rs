//! Finds the cheapest layout that reads every case.
//!
//! The search is best-first, and reads all cases side by side. A step adds a line or a repeat of
//! one line, or opens or closes a group of lines. While a group is open only its first round is
//! read. A step that follows the statement's next hint is free, so a statement that was understood
//! leads straight to the end, and one that was half understood still lends its names.

use std::collections::{BTreeMap, HashMap};

use super::shapes::{self, FIXED_COUNT, Row, Shape};
use super::{Count, Cursor, Item, Layout, Line, Node, Times, Var, VarId, Visit, lines};
use crate::describe::statement::math::Formula;
use crate::describe::statement::{Field, Hint, Name, Rows, Statement};

/// The search gives up after this many steps, or after looking at this many tokens.
const MAX_STEPS: usize = 20_000;
const MAX_TOKENS: usize = 200_000_000;
const MAX_VARS: usize = 60;
/// The search starts with this many of the cases, and then adds those that its result fails on.
const FIRST_CASES: usize = 8;
const MAX_ADDED_CASES: usize = 8;
const SMALL_CASE_BYTES: usize = 20_000;
/// How many partial layouts that end at the same place are taken further.
const VISITS: u8 = 3;

const GROUP: f32 = 1.4;
const UNTIL_LINE: f32 = 2.5;
const UNTIL_END: f32 = 6.0;
/// For a variable that holds both numbers and words, or that a blank line precedes only at times.
const MIXED: f32 = 3.0;
/// For reading a hint's lines otherwise than it says, and for leaving a hint out.
const DEPARTURE: f32 = 1.0;
const SKIP: f32 = 2.0;
/// The share of its cost that a guessed part has where a hint expects one.
const HINTED_SHARE: f32 = 0.3;
/// Where both fit, a line's own names go before the statement's kinds of query, and those before no names.
const TIE: f32 = 0.001;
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
pub struct Found {
    pub best: Layout,
    /// The next best, if it comes close.
    pub rival: Option<Layout>,
    /// The case and line at which the statement's own layout fails.
    pub departure: Option<(usize, Option<usize>)>,
}

/// `cases` are sorted by size.
pub fn search(cases: &[&str], statement: &Statement) -> Result<Found, Unexplained> {
    let small = cases
        .partition_point(|it| it.len() <= SMALL_CASE_BYTES)
        .max(1);
    let mut chosen = Vec::from_iter((0..small).rev().step_by(small.div_ceil(FIRST_CASES)));
    let mut tokens = 0;
    loop {
        let parsed = Vec::from_iter(chosen.iter().map(|it| lines(cases[*it])));
        let mut search = Search {
            statement,
            queue: BTreeMap::new(),
            pushed: 0,
            tokens,
            departure: None,
        };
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
                return Ok(Found {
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

/// The first part of a layout, and where it leaves each case.
#[derive(Clone, Default)]
struct State<'a, 'l> {
    layout: Layout,
    cost: f32,
    /// Within an open group, only of the cases in which the group has a round.
    cursors: Vec<Cursor<'a, 'l>>,
    group: Option<Group<'a, 'l>>,
    /// The variables that a count may use, and those that one does use.
    visible: Vec<VarId>,
    used: Vec<VarId>,
    hint: usize,
}

/// A repeat of several lines whose end is yet to be chosen.
#[derive(Clone)]
struct Group<'a, 'l> {
    times: Times,
    body: Vec<Node>,
    /// As they were before it.
    cursors: Vec<Cursor<'a, 'l>>,
    visible: usize,
}

impl State<'_, '_> {
    fn place(&self) -> Vec<usize> {
        let start = self
            .group
            .as_ref()
            .map_or(0, |it| 1 + it.cursors[0].rest.len());
        let is_until = matches!(
            &self.group,
            Some(Group {
                times: Times::Until(..),
                ..
            })
        );
        let lines = self.cursors.iter().map(|it| it.rest.len());
        lines
            .chain([start, is_until.into(), self.hint, self.visible.len()])
            .collect()
    }

    fn lines_left(&self) -> usize {
        self.cursors.iter().map(|it| it.rest.len()).sum()
    }

    /// A statement's count in this layout's variables. A count may be written in another case, or
    /// with the index of one row.
    fn resolve(&self, formula: &Formula, also: &[Var]) -> Option<Count> {
        let known = self.layout.vars.len();
        let vars = self.visible.iter().map(|it| (*it, &self.layout.vars[*it]));
        let vars = vars.chain((known..).zip(also));
        let written =
            Vec::from_iter(vars.filter_map(|(id, var)| Some((id, var.written.as_ref()?))));
        formula.resolve(&mut |name: &Name| {
            let find = |is_it: &dyn Fn(&Name) -> bool| written.iter().rfind(|it| is_it(it.1));
            let found = find(&|it| it == name)
                .or_else(|| find(&|it| it.stem == name.stem))
                .or_else(|| find(&|it| it.stem.eq_ignore_ascii_case(&name.stem)));
            let position = (name.stem == "i").then_some(Count::Position);
            found.map(|it| Count::Name(it.0)).or(position)
        })
    }

    /// The variables of a hint's line.
    fn vars_of(&self, fields: &[Field], sentence: Option<usize>) -> Vec<Var> {
        let mut vars = Vec::new();
        for field in fields {
            vars.push(Var {
                name: String::new(),
                written: field.name.clone(),
                sentence,
                is_string: field.is_string,
                length: field.length.as_ref().and_then(|it| self.resolve(it, &vars)),
                first_index: field.first_index,
            });
        }
        vars
    }
}

struct Search<'s, 'a, 'l> {
    statement: &'s Statement,
    /// By cost, and then in the order of arrival.
    queue: BTreeMap<(u32, usize), State<'a, 'l>>,
    pushed: usize,
    tokens: usize,
    departure: Option<(usize, Option<usize>)>,
}

/// Counts the tokens that a step reads, and notes which variables hold numbers and words.
struct Kinds {
    tokens: usize,
    seen: [[bool; 2]; MAX_VARS],
    spaced: [[bool; 2]; MAX_VARS],
}

impl Visit<'_> for Kinds {
    fn value(&mut self, var: VarId, token: &str, _: i128, line: &Line) {
        self.tokens += 1;
        self.spaced[var][usize::from(line.follows_blank)] = true;
        self.seen[var][usize::from(token.bytes().any(|it| it.is_ascii_digit()))] = true;
    }
}

impl<'a, 'l> Search<'_, 'a, 'l> {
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

    fn push(&mut self, state: State<'a, 'l>) {
        /// What a state costs in time and memory, in tokens.
        const STATE: usize = 1000;
        (self.pushed, self.tokens) = (self.pushed + 1, self.tokens + STATE);
        // Numbers that are not negative are ordered as their bits are.
        self.queue
            .insert((state.cost.to_bits(), self.pushed), state);
    }

    fn expand(&mut self, state: &State<'a, 'l>) {
        let hint = self.statement.hints.get(state.hint);
        let departed = |cost: f32, hints: usize| {
            let mut next = state.clone();
            (next.cost, next.hint, next.layout.is_stated) =
                (state.cost + cost, state.hint + hints, false);
            next
        };
        if hint.is_some() {
            self.push(departed(SKIP, 1));
        }
        let counts = shapes::counts(&state.visible, &state.used);
        if state.group.is_some() {
            self.close(state);
        } else {
            if let Some(Hint::Group(count)) = hint
                && let Some(count) = state.resolve(count, &[])
            {
                self.open(
                    State {
                        hint: state.hint + 1,
                        ..state.clone()
                    },
                    Times::Count(count),
                );
            }
            for (count, cost) in counts.iter().filter(|it| it.0.names().len() == 1) {
                self.open(departed(GROUP + cost, 0), Times::Count(count.clone()));
            }
            let rows = state.layout.vars.len();
            self.open(departed(UNTIL_END, 0), Times::Until(rows, None));
            if let Some(closing) = closing_line(&state.cursors) {
                self.open(departed(UNTIL_LINE, 0), Times::Until(rows, Some(closing)));
            }
        }
        let mut repeats = vec![(None, 0.0)];
        repeats.extend(
            counts
                .iter()
                .map(|(count, cost)| (Some(count.clone()), *cost)),
        );
        repeats.extend(fixed_rows(&state.cursors).map(|it| (Some(it), FIXED_COUNT)));
        if let Some(Hint::Lines {
            rows: Rows::Counted(count),
            ..
        }) = hint
            && let Some(count) = state.resolve(count, &[])
            && repeats.iter().all(|it| it.0.as_ref() != Some(&count))
        {
            repeats.push((Some(count), FIXED_COUNT));
        }
        for (repeat, cost) in &repeats {
            self.add_lines(state, repeat.as_ref(), *cost, &counts);
        }
    }

    fn open(&mut self, mut state: State<'a, 'l>, times: Times) {
        let before = std::mem::take(&mut state.cursors);
        for cursor in &before {
            let is_too_long =
                matches!(&times, Times::Count(it) if cursor.count(it, 1) > Some(cursor.rest.len()));
            match cursor.has_row(&times, 0) {
                Some(true) if !is_too_long => state.cursors.push(cursor.clone()),
                Some(false) => {}
                _ => return,
            }
        }
        match &times {
            _ if state.cursors.is_empty() || state.layout.vars.len() >= MAX_VARS => return,
            Times::Until(..) => state.layout.vars.push(Var::default()),
            Times::Count(count) => state.used.extend(count.names()),
        }
        state.group = Some(Group {
            times,
            body: Vec::new(),
            cursors: before,
            visible: state.visible.len(),
        });
        self.push(state);
    }

    fn close(&mut self, state: &State<'a, 'l>) {
        let mut next = state.clone();
        if let Some(group) = next.group.take().filter(|it| !it.body.is_empty()) {
            next.cursors = group.cursors;
            next.visible.truncate(group.visible);
            self.add(next, Node::Repeat(group.times, group.body));
        }
    }

    /// Reads `node` in each case, and queues the result if it fits.
    fn add(&mut self, mut state: State<'a, 'l>, node: Node) {
        if state.layout.vars.len() > MAX_VARS {
            return;
        }
        let mut kinds = Kinds {
            tokens: 0,
            seen: [[false; 2]; MAX_VARS],
            spaced: [[false; 2]; MAX_VARS],
        };
        let nodes = std::slice::from_ref(&node);
        let misfit = state
            .cursors
            .iter_mut()
            .position(|it| it.read(nodes, 1, &mut kinds).is_none());
        self.tokens += kinds.tokens;
        if let Some(cursor) = misfit.map(|it| &state.cursors[it]) {
            if state.layout.is_stated && state.cost == 0.0 {
                self.departure = Some((cursor.case, cursor.rest.first().map(|it| it.number)));
            }
        } else {
            let is_mixed = |(var, seen): (&Var, &[bool; 2])| *seen == [true; 2] && !var.is_string;
            state.cost += MIXED
                * state
                    .layout
                    .vars
                    .iter()
                    .zip(&kinds.seen)
                    .filter(|it| is_mixed(*it))
                    .count() as f32;
            state.cost += MIXED * kinds.spaced.iter().filter(|it| **it == [true; 2]).count() as f32;
            if let Node::Line(items) = &node {
                let values = items.iter().filter(|it| matches!(it, Item::Value(_)));
                state.visible.extend(values.map(Item::var));
            }
            match &mut state.group {
                Some(group) => group.body.push(node),
                None => state.layout.nodes.push(node),
            }
            self.push(state);
        }
    }

    /// Tries each shape for the next line, or for the next `repeat` lines.
    fn add_lines(
        &mut self,
        state: &State<'a, 'l>,
        repeat: Option<&Count>,
        repeat_cost: f32,
        counts: &[(Count, f32)],
    ) {
        let (rows, hint) = (
            rows(&state.cursors, repeat),
            self.statement.hints.get(state.hint),
        );
        let first = state.layout.vars.len();
        let mut lengths = counts.to_vec();
        lengths.extend(repeat.iter().flat_map(|it| shapes::triangles(it)));
        let mut guessed = shapes::shapes(rows.as_deref().unwrap_or_default(), first, &lengths);
        self.tokens += lengths.len() + rows.iter().flatten().map(|it| it.line.width).sum::<usize>();
        if let Some(Group {
            times: Times::Until(_, None),
            ..
        }) = state.group
        {
            // Anything at all would fit.
            guessed.retain(|it| !matches!(&it.node, Node::Line(items) if matches!(items[0], Item::List(_) | Item::Text(_))));
        }
        let forms = repeat.and_then(|_| self.forms(rows.as_deref()?, first));
        let mut add = |node: &Node, vars: Vec<Var>, cost: f32, hints: usize, is_stated: bool| {
            let mut next = state.clone();
            (next.cost, next.hint) = (state.cost + cost, state.hint + hints);
            next.layout.is_stated &= is_stated;
            next.layout.vars.extend(vars);
            next.used.extend(repeat.iter().flat_map(|it| it.names()));
            if let Node::Line(items) = node
                && let Some(Item::Array(_, count)) = items.last()
            {
                next.used.extend(count.names());
            }
            match repeat {
                Some(count) => self.add(
                    next,
                    Node::Repeat(Times::Count(count.clone()), vec![node.clone()]),
                ),
                None => self.add(next, node.clone()),
            }
        };
        let unnamed = |shape: &Shape| vec![Var::default(); shape.vars];
        for shape in &guessed {
            add(
                &shape.node,
                unnamed(shape),
                repeat_cost + shape.cost,
                0,
                false,
            );
        }
        let Some(Hint::Lines {
            rows: stated_rows,
            fields,
            sentence,
        }) = hint
        else {
            if let Some((node, vars)) = forms {
                add(&node, vars, repeat_cost, 0, false);
            }
            return;
        };
        let (cost, as_stated) = match (stated_rows, repeat) {
            (Rows::One, None) => (0.0, true),
            (Rows::Counted(it), Some(_)) if state.resolve(it, &[]).as_ref() == repeat => {
                (0.0, true)
            }
            (Rows::Several, Some(_)) => (HINTED_SHARE * repeat_cost, true),
            _ if rows.is_none() => return,
            _ => (DEPARTURE + repeat_cost, false),
        };
        let vars = state.vars_of(fields, *sentence);
        let stated = stated_line(fields, &vars, first);
        if let Some(node) = &stated {
            let is_named = fields.iter().any(|it| it.name.is_some());
            add(
                node,
                vars.clone(),
                cost + if is_named { 0.0 } else { 2.0 * TIE },
                1,
                as_stated,
            );
        }
        if let Some((node, vars)) = forms {
            add(&node, vars, cost + TIE, 1, as_stated);
        }
        for shape in guessed
            .iter()
            .filter(|it| Some(&it.node) != stated.as_ref())
        {
            let mut named = Vec::from_iter((0..shape.vars).map(|_| Var {
                sentence: *sentence,
                ..Var::default()
            }));
            let is_like = shape.vars == vars.len();
            if is_like {
                named.clone_from(&vars);
            }
            // A string is often shown as an array of letters, and a query as one name.
            let is_expected = vars.len() <= 1
                && (is_like
                    || vars.iter().all(|it| it.length.is_none())
                        && matches!(shape.node, Node::Tagged(..)))
                || vars.is_empty();
            let is_array = |node: &Node| matches!(node, Node::Line(items) if matches!(items[0], Item::Array(..) | Item::List(_)));
            let is_miscounted = is_array(&shape.node) && stated.as_ref().is_some_and(is_array);
            let is_expected = is_expected && !is_miscounted;
            let departure = match (is_expected, is_like) {
                (true, _) => 0.0,
                (_, true) => DEPARTURE,
                _ => 2.0 * DEPARTURE,
            };
            add(
                &shape.node,
                named,
                cost + departure + HINTED_SHARE * shape.cost,
                1,
                as_stated && is_expected,
            );
        }
    }

    /// The statement's kinds of query, as one line.
    fn forms(&self, rows: &[Row], first: VarId) -> Option<(Node, Vec<Var>)> {
        let (mut vars, mut forms) = (vec![Var::default()], Vec::new());
        for form in shapes::stated_forms(rows, &self.statement.forms) {
            let mut own = Vec::new();
            for name in &form.names {
                let shared = vars.iter().position(|it| it.written.as_ref() == Some(name));
                own.push(
                    shared
                        .map(|it| first + it)
                        .filter(|it| !own.contains(it))
                        .unwrap_or_else(|| {
                            vars.push(Var {
                                written: Some(name.clone()),
                                ..Var::default()
                            });
                            first + vars.len() - 1
                        }),
                );
            }
            forms.push((form.tag.clone(), own));
        }
        (forms.len() > 1 && vars.len() > 1).then_some((Node::Tagged(first, forms), vars))
    }
}

/// The line exactly as a hint has it, if all its counts are known.
fn stated_line(fields: &[Field], vars: &[Var], first: VarId) -> Option<Node> {
    let item = |(id, (field, var)): (VarId, (&Field, &Var))| match field.length {
        Some(_) if !field.is_string => Some(Item::Array(id, var.length.clone()?)),
        _ => Some(Item::Value(id)),
    };
    let items: Option<Vec<Item>> = (first..).zip(fields.iter().zip(vars)).map(item).collect();
    items.filter(|it| !it.is_empty()).map(Node::Line)
}

/// The next line of each case, or the next `repeat` lines. `None` if a case has too few.
fn rows<'c, 'a, 'l>(
    cursors: &'c [Cursor<'a, 'l>],
    repeat: Option<&Count>,
) -> Option<Vec<Row<'c, 'a, 'l>>> {
    let lines = |cursor: &Cursor<'a, 'l>| {
        cursor
            .rest
            .get(..repeat.map_or(Some(1), |it| cursor.count(it, 1))?)
    };
    let lines: Vec<_> = cursors.iter().map(lines).collect::<Option<_>>()?;
    let rows = cursors.iter().zip(lines).flat_map(|(cursor, lines)| {
        (1..).zip(lines).map(move |(position, line)| Row {
            line,
            cursor,
            position,
        })
    });
    Some(rows.collect())
}

/// How many equally wide lines come next in every case, if they are several.
fn fixed_rows(cursors: &[Cursor]) -> Option<Count> {
    let alike = |it: &Cursor| {
        it.rest
            .iter()
            .take_while(|line| line.width == it.rest[0].width)
            .count()
    };
    let rows = cursors.iter().map(alike).min()?;
    (rows > 2).then_some(Count::Int(rows as i128))
}

/// The line that ends every case, if it looks like a terminator.
fn closing_line(cursors: &[Cursor]) -> Option<String> {
    let last = cursors.first()?.rest.last()?;
    let is_mark = |token: &str| {
        matches!(token, "0" | "-1") || last.width == 1 && token.parse::<f64>().is_err()
    };
    let is_shared = cursors
        .iter()
        .all(|it| it.rest.last().is_some_and(|it| it.text == last.text));
    (is_shared && last.tokens().all(is_mark)).then(|| last.text.to_owned())
}
