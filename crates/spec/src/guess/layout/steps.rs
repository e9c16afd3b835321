//! The steps of the search for an input's *layout* (lines, arrays and repeats), and their costs.
//!
//! A step adds a line or a repeat of one line, or opens or closes a *group*: a repeat of several
//! lines. While a group is open only its first row is read. A *hint* is what the statement says of
//! the next lines, and a *shape* is a reading of a line that is guessed from the cases alone. A
//! step that follows the next hint is free, so a format block that was understood leads straight
//! to the end, and one that was half understood still lends its names. With no block, each shape
//! is tried, and costs what `naming` makes of it.

use std::collections::{BTreeMap, HashMap};

use super::naming::{self, Seen};
use super::shapes::{self, FIXED_COUNT, NAME, Row};
use super::state::{OpenGroup, State};
use super::{Count, Cursor, Item, Line, Node, Times, Var, VarId, Visit};
use crate::guess::statement::{Field, Hint, Rows, Statement};

/// The most variables in a layout, which bounds the depth of the search.
const MAX_VARS: usize = 60;

/// How many partial layouts that end at the same place are kept. The cheapest may lack a name that
/// a later count needs, so one is not enough.
const STATES_PER_PLACE: usize = 5;
/// The shapes of a repeat are guessed from its first rows. They are then tested on all.
const MAX_ROWS: usize = 5000;

/// What it takes in time and memory to queue a state, and to name a line, counted in tokens read.
const STATE: usize = 5000;
const NAMING: usize = 1500;

/// The cost of a group that has a count, on top of the count's own cost.
const GROUP: f32 = 1.4;
/// The cost of a group whose count the statement calls the number of tests.
const TESTS: f32 = 0.1;
/// The cost of a group that ends at a closing line such as `0`.
const UNTIL_LINE: f32 = 2.5;
/// The cost of a group that runs to the end of the file. That fits easily, so it is a last resort.
const UNTIL_END: f32 = 6.0;
/// The cost of a variable that holds both numbers and words, or follows a blank line only at times.
const MIXED: f32 = 3.0;
/// The cost of reading a hint's lines differently from what it says.
const DEPARTURE: f32 = 1.0;
/// The cost of ignoring a hint.
const SKIP: f32 = 2.0;
/// The factor on the cost of a guessed count or shape, where a hint leaves that part open.
const HINTED_SHARE: f32 = 0.3;
/// Breaks ties between readings of a hinted line. The names in the hint win, then the statement's
/// kinds of query, and then a line with no names.
const TIE: f32 = 0.001;

/// The search's queue of partial layouts, with its counters.
pub struct Frontier<'s, 'a, 'l> {
    pub statement: &'s Statement,
    /// What each name that a state has yet to place adds to its rank in the queue.
    haste: f32,
    /// Keyed by rank, and then by the order of arrival, which `pushed` counts.
    pub queue: BTreeMap<(u32, usize), State<'a, 'l>>,
    pushed: usize,
    /// The costs of the cheapest states that have been queued for each [place](State::place).
    cheapest: HashMap<Vec<usize>, Vec<f32>>,
    /// The work done so far, in tokens read.
    pub tokens: usize,
    /// The case and the line at which the statement's own layout failed.
    pub departure: Option<(usize, Option<usize>)>,
}

/// Counts the tokens that a step reads, and notes which variables hold numbers and words.
struct Kinds {
    tokens: usize,
    seen: [Seen; MAX_VARS],
    /// For each variable, whether its line has come without a blank line before it, and with one.
    spaced: [[bool; 2]; MAX_VARS],
}

impl Visit<'_> for Kinds {
    fn value(&mut self, var: VarId, token: &str, _: i128, line: &Line) {
        self.tokens += 1;
        self.spaced[var][usize::from(line.follows_blank)] = true;
        let seen = &mut self.seen[var];
        let has_digits = token.bytes().any(|it| it.is_ascii_digit());
        seen.has_digits |= has_digits;
        seen.has_word |= !has_digits;
        if let Ok(value) = token.parse::<i64>().map(i128::from) {
            let (min, max) = seen.range.unwrap_or((value, value));
            seen.range = Some((min.min(value), max.max(value)));
        }
    }
}

impl<'s, 'a, 'l> Frontier<'s, 'a, 'l> {
    /// An empty queue. `tokens` is the work of earlier searches, which counts towards the limit.
    pub fn new(statement: &'s Statement, haste: f32, tokens: usize) -> Self {
        Frontier {
            statement,
            haste,
            queue: BTreeMap::new(),
            pushed: 0,
            cheapest: HashMap::new(),
            tokens,
            departure: None,
        }
    }

    pub fn push(&mut self, state: State<'a, 'l>) {
        let costs = self.cheapest.entry(state.place()).or_default();
        let rank = costs.partition_point(|it| *it <= state.cost);
        if rank >= STATES_PER_PLACE {
            return;
        }
        costs.insert(rank, state.cost);
        costs.truncate(STATES_PER_PLACE);
        self.pushed += 1;
        self.tokens += STATE;
        let left = self.statement.mentions.len().saturating_sub(state.hint);
        let rank = state.cost + self.haste * left as f32;
        // Floats are not `Ord`, but those from zero up are ordered as their bits are.
        self.queue.insert((rank.to_bits(), self.pushed), state);
    }

    /// Whether so many cheaper states have reached the place of `state` that it is needless.
    pub fn is_outdone(&self, state: &State) -> bool {
        let costs = self.cheapest.get(&state.place());
        costs
            .and_then(|it| it.last())
            .is_some_and(|it| *it < state.cost)
    }

    /// Queues every way to extend `state` by one step.
    pub fn expand(&mut self, state: &State<'a, 'l>) {
        let hint = self.statement.hints.get(state.hint);
        // A copy of `state` that departs from the statement, costs more, and skips `hints` hints.
        let departed = |cost: f32, hints: usize| {
            let mut next = state.clone();
            next.cost += cost;
            next.hint += hints;
            next.layout.is_stated = false;
            next
        };
        if hint.is_some() {
            self.push(departed(SKIP, 1));
        }
        let mentions = &self.statement.mentions;
        let mut counts = shapes::counts(&state.visible, &state.used);
        if !mentions.is_empty() {
            naming::prefer_stated(state, self.statement, &mut counts);
            if state.is_at_the_end() {
                self.push(naming::finished(state, self.statement));
            }
        }
        if !state.groups.is_empty() {
            self.close(state);
            // A group within a test needs a count that the statement names for nothing else.
            let is_free = |var: &VarId| {
                state.layout.vars[*var].written.is_some() && !state.used.contains(var)
            };
            for (count, cost) in counts.iter().filter(|_| state.groups.len() == 1) {
                if matches!(count, Count::Name(var) if is_free(var)) {
                    let mut next = state.clone();
                    next.cost += GROUP + cost;
                    next.layout.is_stated &= !mentions.is_empty();
                    self.open(next, Times::Count(count.clone()));
                }
            }
        } else {
            if let Some(Hint::Group(count)) = hint
                && let Some(count) = state.resolve(count, &[])
            {
                let mut next = state.clone();
                next.hint += 1;
                self.open(next, Times::Count(count));
            }
            for (count, cost) in counts.iter().filter(|it| it.0.names().len() == 1) {
                let mut next = departed(GROUP + cost, 0);
                if !mentions.is_empty() {
                    next.layout.is_stated = state.layout.is_stated;
                }
                if mentions.first().is_some_and(|it| it.counts_tests) {
                    next.cost += naming::cost_of_no_tests(state, true, mentions);
                    if *count == Count::Name(0) && state.layout.nodes.len() == 1 {
                        next.cost = state.cost + TESTS;
                    }
                }
                self.open(next, Times::Count(count.clone()));
            }
            // The id of the new variable that will count the group's rows.
            let rows = state.layout.vars.len();
            self.open(departed(UNTIL_END, 0), Times::Until(rows, None));
            if let Some(closing) = closing_line(&state.cursors) {
                let mut next = departed(UNTIL_LINE, 0);
                if self.statement.announces_end(&closing) {
                    next.cost = state.cost + TESTS;
                    next.layout.is_stated = state.layout.is_stated;
                }
                self.open(next, Times::Until(rows, Some(closing)));
            }
        }
        // The counts by which the next line may repeat, with their costs. `None` is a single line.
        let mut repeats = vec![(None, 0.0)];
        for (count, cost) in &counts {
            // Of two counts that fit alike, the likelier one is left for the line's array.
            repeats.push((Some(count.clone()), *cost * (1.0 - TIE)));
        }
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

    /// Starts a group, if `times` is possible in every case and gives a row in some.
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
        state.groups.push(OpenGroup {
            times,
            body: Vec::new(),
            cursors: before,
            visible: state.visible.len(),
        });
        self.push(state);
    }

    /// Ends the open group, and reads all its rows from where it began.
    fn close(&mut self, state: &State<'a, 'l>) {
        let mut next = state.clone();
        if let Some(group) = next.groups.pop().filter(|it| !it.body.is_empty()) {
            next.cursors = group.cursors;
            next.visible.truncate(group.visible);
            self.add(next, Node::Repeat(group.times, group.body), None);
        }
    }

    /// Reads `node` in each case, and queues the result if it fits. The variables from `unnamed` on
    /// get the names that the statement mentions.
    fn add(&mut self, mut state: State<'a, 'l>, node: Node, unnamed: Option<VarId>) {
        if state.layout.vars.len() > MAX_VARS {
            return;
        }
        let mut kinds = Kinds {
            tokens: 0,
            seen: [Seen::default(); MAX_VARS],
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
            return;
        }
        let vars = state.layout.vars.iter().zip(&kinds.seen);
        let mixed = vars
            .filter(|(var, seen)| seen.has_word && seen.has_digits && !var.is_string)
            .count();
        state.cost += MIXED * mixed as f32;
        // A blank line may part the tests, and then none comes before the first.
        if let Node::Repeat(_, body) = &node
            && let [Node::Line(first), _, ..] = &body[..]
        {
            first
                .iter()
                .for_each(|it| kinds.spaced[it.var()] = [false; 2]);
        }
        state.cost += MIXED * kinds.spaced.iter().filter(|it| **it == [true; 2]).count() as f32;
        if let Node::Line(items) = &node {
            let values = items.iter().filter(|it| matches!(it, Item::Value(_)));
            state.visible.extend(values.map(Item::var));
        }
        let mentions = &self.statement.mentions;
        let states = match unnamed {
            Some(first) => {
                self.tokens += NAMING;
                let is_repeat = matches!(node, Node::Repeat(..));
                state.cost += naming::cost_of_no_tests(&state, is_repeat, mentions);
                naming::named(&state, &node, first, &kinds.seen, mentions)
            }
            None => vec![state],
        };
        for mut state in states {
            match state.groups.last_mut() {
                Some(group) => group.body.push(node.clone()),
                None => state.layout.nodes.push(node.clone()),
            }
            self.push(state);
        }
    }

    /// Queues each reading of the next line, or of the next `repeat` lines: the shapes that fit the
    /// cases, the line as the next hint has it, and the shapes with the hint's names. `counts` are
    /// the possible lengths of an array, with their costs.
    fn add_lines(
        &mut self,
        state: &State<'a, 'l>,
        repeat: Option<&Count>,
        repeat_cost: f32,
        counts: &[(Count, f32)],
    ) {
        let rows = rows(&state.cursors, repeat);
        let hint = self.statement.hints.get(state.hint);
        let first = state.layout.vars.len();
        let mut lengths = counts.to_vec();
        lengths.extend(repeat.iter().flat_map(|it| shapes::triangles(it)));
        let mut guessed = shapes::shapes(rows.as_deref().unwrap_or_default(), first, &lengths);
        self.tokens += lengths.len() + rows.iter().flatten().map(|it| it.line.width).sum::<usize>();
        let runs_to_the_end = state
            .groups
            .first()
            .is_some_and(|it| matches!(it.times, Times::Until(_, None)));
        if runs_to_the_end || rows.as_ref().is_some_and(|it| it.len() >= MAX_ROWS) {
            // Lines of any length would fit every input, and many take long to read.
            guessed
                .retain(|it| !matches!(first_item(&it.node), Some(Item::List(_) | Item::Text(_))));
        }
        // The first test may have no such line, and the later ones then tell which shape fits.
        if !state.groups.is_empty() && repeat.is_some() && rows.as_ref().is_some_and(Vec::is_empty)
        {
            guessed.extend(shapes::unseen(first));
        }
        let forms = repeat.and_then(|_| self.forms(rows.as_deref()?, first));
        let has_mentions = !self.statement.mentions.is_empty();
        // `hints` is how many hints the step uses up, and `is_stated` whether it obeys them.
        let mut add = |node: &Node, vars: Vec<Var>, cost: f32, hints: usize, is_stated: bool| {
            let mut next = state.clone();
            next.cost += cost;
            next.hint += hints;
            next.layout.is_stated &= is_stated;
            let is_unnamed = has_mentions && vars.iter().all(|it| it.written.is_none());
            next.layout.vars.extend(vars);
            next.used.extend(repeat.iter().flat_map(|it| it.names()));
            if let Node::Line(items) = node
                && let Some(Item::Array(_, count)) = items.last()
            {
                next.used.extend(count.names());
            }
            let node = match repeat {
                Some(count) => Node::Repeat(Times::Count(count.clone()), vec![node.clone()]),
                None => node.clone(),
            };
            self.add(next, node, is_unnamed.then_some(first));
        };
        for shape in &guessed {
            let unnamed = vec![Var::default(); shape.vars];
            let mut cost = shape.cost;
            if has_mentions {
                // `naming` has its own costs for the values.
                cost = (cost - NAME * shape.vars as f32).max(0.0);
            }
            let is_plain = cost < FIXED_COUNT && repeat_cost < FIXED_COUNT;
            add(
                &shape.node,
                unnamed,
                repeat_cost + cost,
                0,
                has_mentions && is_plain,
            );
        }
        let Some(Hint::Lines {
            rows: stated_rows,
            fields,
        }) = hint
        else {
            if let Some((node, vars)) = forms {
                add(&node, vars, repeat_cost, 0, has_mentions);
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
        let vars = state.vars_of(fields);
        let stated = stated_line(fields, &vars, first);
        if let Some(node) = &stated {
            let is_named = fields.iter().any(|it| it.name.is_some());
            let tie = if is_named { 0.0 } else { 2.0 * TIE };
            add(node, vars.clone(), cost + tie, 1, as_stated);
        }
        if let Some((node, vars)) = forms {
            add(&node, vars, cost + TIE, 1, as_stated);
        }
        for shape in guessed
            .iter()
            .filter(|it| Some(&it.node) != stated.as_ref())
        {
            let mut named = vec![Var::default(); shape.vars];
            let is_like = shape.vars == vars.len();
            if is_like {
                named.clone_from(&vars);
            }
            // Some shapes do not contradict the hint, since a statement often shows a string as an
            // array of letters, and a query as one name.
            let is_expected = vars.len() <= 1
                && (is_like
                    || vars.iter().all(|it| it.length.is_none())
                        && matches!(shape.node, Node::Tagged(..)))
                || vars.is_empty();
            let is_array =
                |node: &Node| matches!(first_item(node), Some(Item::Array(..) | Item::List(_)));
            let is_miscounted = is_array(&shape.node) && stated.as_ref().is_some_and(is_array);
            let is_expected = is_expected && !is_miscounted;
            let departure = match (is_expected, is_like) {
                (true, _) => 0.0,
                (_, true) => DEPARTURE,
                _ => 2.0 * DEPARTURE,
            };
            let cost = cost + departure + HINTED_SHARE * shape.cost;
            add(&shape.node, named, cost, 1, as_stated && is_expected);
        }
    }

    /// A `case` line made of the statement's kinds of query, and its new variables, whose ids start
    /// at `first`. Forms that use one name share its variable.
    fn forms(&self, rows: &[Row], first: VarId) -> Option<(Node, Vec<Var>)> {
        let mut vars = vec![Var::default()];
        let mut forms = Vec::new();
        for form in shapes::stated_forms(rows, &self.statement.forms) {
            let mut own: Vec<VarId> = Vec::new();
            for name in &form.names {
                let shared = vars.iter().position(|it| it.written.as_ref() == Some(name));
                match shared {
                    Some(at) if !own.contains(&(first + at)) => own.push(first + at),
                    _ => {
                        own.push(first + vars.len());
                        vars.push(Var {
                            written: Some(name.clone()),
                            ..Var::default()
                        });
                    }
                }
            }
            forms.push((form.tag.clone(), own));
        }
        (forms.len() > 1 && vars.len() > 1).then_some((Node::Tagged(first, forms), vars))
    }
}

fn first_item(node: &Node) -> Option<&Item> {
    match node {
        Node::Line(items) => items.first(),
        _ => None,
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
    let mut rows = Vec::new();
    for cursor in cursors {
        // A case that has ended may still have an empty array.
        let count = repeat.map_or(Some(cursor.rest.len().min(1)), |it| cursor.count(it, 1))?;
        for (position, line) in (1..).zip(cursor.rest.get(..count)?).take(MAX_ROWS) {
            rows.push(Row {
                line,
                cursor,
                position,
            });
        }
    }
    Some(rows)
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
