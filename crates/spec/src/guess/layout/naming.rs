//! Gives the names that a statement mentions to the values of a layout, line by line.
//!
//! Both are in the order of the input, but a statement also has other names, and leaves some values
//! unnamed. So this is an alignment, as of two texts. A name fits a value if their shapes agree,
//! and if the cases keep the name's bounds.

use std::collections::HashSet;

use super::shapes::MAX_FORMS;
use super::state::State;
use super::{Count, Item, Node, Times, Var, VarId};
use crate::guess::statement::Statement;
use crate::guess::statement::math::Formula;
use crate::guess::statement::mentions::{CERTAIN, Mention, Shown, UNLIKELY};

/// The cost of a number and of a word that get no name. Grids often have none.
const UNNAMED_NUMBER: f32 = 0.8;
const UNNAMED_WORD: f32 = 0.4;
/// The cost of a name whose bounds the cases break, or that has bounds but would name a word.
const OUT_OF_BOUNDS: f32 = 3.0;
/// The cost of a line break between names that stand together, and of none between two sentences.
const MISPLACED_BREAK: f32 = 0.5;
/// The cost of a single value for a name that a count stands before.
const UNCOUNTED: f32 = 0.7;
/// The cost of a line outside the tests.
const NO_TESTS: f32 = 3.0;
/// What is added to the cost of a count that the statement does not show.
const UNSTATED_COUNT: f32 = 0.3;
/// The same for a count such as `n-1`, which a statement would hardly leave unsaid.
const UNSTATED_FORMULA: f32 = 2.0;
/// The cost of a square grid where the statement gives two counts. An array that is counted by
/// another name than the statement's costs twice as much.
const MISCOUNTED: f32 = 0.6;
/// The cost of a value that the statement shows as a count, but that counts nothing.
const UNUSED_COUNT: f32 = 0.4;
/// What is added if the statement says that it counts lines.
const UNUSED_LINES: f32 = 1.5;
/// The cost of each formula that stands between a count and the name that it counts.
const DISTANCE: f32 = 0.05;
/// How many names a line may skip, and how many alignments of it are tried.
const MAX_SKIPPED: usize = 6;
const ALIGNMENTS: usize = 3;
/// A layout with a step that costs this much is not quite what the statement says.
const DOUBT: f32 = 1.0;
/// The cost of a name that seems only to explain another, and of a "string" that is a short number.
const FAR_FETCHED: f32 = 0.6;

/// What the cases hold in one variable.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub has_word: bool,
    pub has_digits: bool,
    /// The least and the greatest of its integers.
    pub range: Option<(i128, i128)>,
}

/// One way to name the values of a line.
#[derive(Clone, Default)]
struct Alignment {
    cost: f32,
    /// For each value so far, the index of its mention.
    names: Vec<Option<usize>>,
}

/// Makes the counts that the next few mentions show cheap, and adds those that `counts` lacks.
pub fn prefer_stated(state: &State, statement: &Statement, counts: &mut Vec<(Count, f32)>) {
    let shown = statement.counts.iter().map(|it| &it.formula);
    let shown = Vec::from_iter(state.resolve_all(shown));
    for (count, cost) in counts.iter_mut() {
        *cost += match count {
            Count::Name(_) => UNSTATED_COUNT,
            _ if shown.contains(count) => 0.0,
            _ => UNSTATED_FORMULA,
        };
    }
    let fixed = shown.into_iter().filter(|it| it.constant() > Some(2));
    counts.extend(fixed.map(|it| (it, UNSTATED_COUNT)));
    for (skipped, mention) in statement
        .mentions
        .iter()
        .skip(state.hint)
        .take(MAX_SKIPPED / 2)
        .enumerate()
    {
        let stated = state.resolve_all(&mention.counts);
        let stated =
            stated.filter(|it| !it.has_position() && it.constant().is_none_or(|it| it > 1));
        for (count, rank) in stated.zip(2 * skipped..) {
            let cost = DISTANCE * rank as f32;
            match counts.iter_mut().find(|it| it.0 == count) {
                Some(known) => known.1 = known.1.min(cost),
                None => counts.push((count, cost)),
            }
        }
    }
}

/// `state` with every name used up. It pays for those that it has left out, and for the
/// counts that it has not used.
pub fn finished<'a, 'l>(state: &State<'a, 'l>, statement: &Statement) -> State<'a, 'l> {
    let mentions = &statement.mentions;
    let mut last = state.clone();
    for mention in &mentions[state.hint..] {
        last.cost += mention.weight;
        last.layout.is_stated &= mention.weight < CERTAIN;
    }
    let counts = mentions.iter().flat_map(|it| &it.counts);
    let counts = Vec::from_iter(state.resolve_all(counts));
    let unused = counts.iter().flat_map(Count::names);
    let unused = HashSet::<_>::from_iter(unused.filter(|it| !state.used.contains(it)));
    last.cost += UNUSED_COUNT * unused.len() as f32;
    let of_lines = statement.counts.iter().filter(|it| it.counts_lines);
    let of_lines = Vec::from_iter(state.resolve_all(of_lines.map(|it| &it.formula)));
    if of_lines
        .iter()
        .flat_map(Count::names)
        .any(|it| !state.used.contains(it))
    {
        last.cost += UNUSED_LINES;
        last.layout.is_stated = false;
    }
    last.hint = mentions.len() + 1;
    last
}

/// The cost of the next line or repeat, if it stands outside the tests of an input that starts with
/// their number.
pub fn cost_of_no_tests(state: &State, is_repeat: bool, mentions: &[Mention]) -> f32 {
    let is_outside = match &state.layout.nodes[..] {
        [Node::Line(items)] => items.len() == 1 && !is_repeat,
        [Node::Line(items), ..] => items.len() == 1,
        _ => false,
    };
    if is_outside && state.groups.is_empty() && mentions[0].counts_tests {
        NO_TESTS
    } else {
        0.0
    }
}

/// Copies of `state` with the best namings of its variables from `first` on, which `node` reads.
pub fn named<'a, 'l>(
    state: &State<'a, 'l>,
    node: &Node,
    first: VarId,
    seen: &[Seen],
    mentions: &[Mention],
) -> Vec<State<'a, 'l>> {
    let vars = first..state.layout.vars.len();
    let end = mentions.len().min(state.hint + vars.len() + MAX_SKIPPED);
    // The best naming of the values so far, for each number of mentions that it uses up.
    let mut best = vec![None::<Alignment>; end + 1];
    best[state.hint] = Some(Alignment::default());
    for var in vars.clone() {
        let mut next = vec![None::<Alignment>; end + 1];
        for (used, before) in best.iter().enumerate() {
            let Some(before) = before else { continue };
            let mut offer = |used: usize, name: Option<usize>, cost: f32| {
                let cost = before.cost + cost;
                if next[used].as_ref().is_none_or(|it| cost < it.cost) {
                    let names = [&before.names[..], &[name]].concat();
                    next[used] = Some(Alignment { cost, names });
                }
            };
            offer(used, None, cost_of_no_name(node, var, seen[var]));
            let mut skipped = 0.0;
            for (at, mention) in mentions.iter().enumerate().take(end).skip(used) {
                let is_misplaced = match before.names.last().filter(|_| !starts_form(node, var)) {
                    None => mention.is_joined && at == used,
                    Some(name) => name.is_some_and(|it| mentions[it].sentence != mention.sentence),
                };
                let is_tagged = matches!(line_of(node), Node::Tagged(..));
                let share = if is_tagged { 0.5 } else { 1.0 };
                let break_cost = if is_misplaced {
                    share * MISPLACED_BREAK
                } else {
                    0.0
                };
                let mut misfit = misfit(state, node, var, seen[var], mention);
                // In `k a[k]`, the statement says which name counts the array.
                if let Some(Count::Name(count)) = length_of(node, var)
                    && let Some(Some(count)) = count.checked_sub(first).map(|it| before.names[it])
                    && !mention
                        .counts
                        .iter()
                        .flat_map(Formula::names)
                        .any(|it| it.stem == mentions[count].name.stem)
                {
                    misfit += 2.0 * MISCOUNTED;
                }
                offer(at + 1, Some(at), skipped + break_cost + misfit);
                skipped += mention.weight;
            }
        }
        best = next;
    }
    let mut ends = Vec::from_iter((0..).zip(best).filter_map(|(used, it)| Some((used, it?))));
    ends.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
    let apply = |(used, alignment): (usize, Alignment)| {
        let mut next = state.clone();
        next.hint = used;
        next.cost += alignment.cost;
        next.layout.is_stated &= alignment.cost < DOUBT;
        // An unnamed value is taken to be described just after the name before it.
        let mut sentence = state
            .hint
            .checked_sub(1)
            .map(|it| mentions[it].sentence + 1);
        for (var, name) in vars.clone().zip(alignment.names) {
            let mention = name.map(|it| &mentions[it]);
            sentence = mention.map(|it| it.sentence).or(sentence);
            let is_string = mention.is_some_and(|it| it.is_string) && !is_array(node, var);
            next.layout.vars[var] = Var {
                written: mention.map(|it| it.name.clone()),
                sentence,
                is_string,
                first_index: mention.and_then(|it| it.first_index),
                ..Var::default()
            };
        }
        if let Node::Tagged(_, forms) = line_of(node) {
            lend_names(forms, &mut next.layout.vars);
        }
        next
    };
    ends.into_iter().take(ALIGNMENTS).map(apply).collect()
}

fn cost_of_no_name(node: &Node, var: VarId, seen: Seen) -> f32 {
    let is_counted =
        |item: &Item| matches!(item, Item::Array(_, count) if *count == Count::Name(var));
    match line_of(node) {
        Node::Line(items) if items.iter().any(is_counted) => 2.0 * UNNAMED_NUMBER,
        Node::Tagged(tag, _) if *tag != var => UNNAMED_WORD,
        _ if seen.has_word => UNNAMED_WORD,
        _ => UNNAMED_NUMBER,
    }
}

/// A statement describes equal kinds of query once, so a form with no names takes those of another
/// that is as long.
fn lend_names(forms: &[(String, Vec<VarId>)], vars: &mut [Var]) {
    for (_, own) in forms {
        let is_named = |form: &[VarId]| form.iter().all(|it| vars[*it].written.is_some());
        let lender = forms
            .iter()
            .find(|it| it.1.len() == own.len() && is_named(&it.1));
        if let Some((_, lender)) =
            lender.filter(|_| own.iter().all(|it| vars[*it].written.is_none()))
        {
            own.iter()
                .zip(lender)
                .for_each(|(to, from)| vars[*to] = vars[*from].clone());
        }
    }
}

/// The line of a node that is a line, or a repeat of one.
fn line_of(node: &Node) -> &Node {
    match node {
        Node::Repeat(_, body) => &body[0],
        line => line,
    }
}

/// Whether `var` is the first value after the tag in one kind of query.
fn starts_form(node: &Node, var: VarId) -> bool {
    matches!(line_of(node), Node::Tagged(_, forms) if forms.iter().any(|it| it.1.first() == Some(&var)))
}

fn is_array(node: &Node, var: VarId) -> bool {
    let is_it = |item: &Item| item.var() == var && matches!(item, Item::Array(..) | Item::List(_));
    matches!(line_of(node), Node::Line(items) if items.iter().any(is_it))
}

/// The length of `var`, if that is an array with a count.
fn length_of(node: &Node, var: VarId) -> Option<&Count> {
    let Node::Line(items) = line_of(node) else {
        return None;
    };
    items.iter().find_map(|item| match item {
        Item::Array(own, count) if *own == var => Some(count),
        _ => None,
    })
}

/// How badly `mention` fits the variable `var` of `node`.
fn misfit(state: &State, node: &Node, var: VarId, seen: Seen, mention: &Mention) -> f32 {
    let is_text = seen.has_word || mention.is_string;
    let is_single = !is_array(node, var) && !matches!(node, Node::Repeat(..));
    let mut cost = match mention.shown {
        Shown::Single if is_array(node, var) => 0.5,
        Shown::Indexed | Shown::Listed if is_single && is_text => 0.2,
        Shown::Indexed if is_single && !state.groups.is_empty() => 0.4,
        Shown::Indexed if is_single => 0.8,
        Shown::Listed if is_single => 1.5,
        Shown::Listed if !is_array(node, var) => 0.3,
        _ => 0.0,
    };
    let counts = || state.resolve_all(&mention.counts);
    let is_unused = |count: Count| count.names().iter().any(|it| !state.used.contains(it));
    if is_single && !is_text && counts().next().is_some_and(is_unused) {
        cost += UNCOUNTED;
    }
    if let Node::Repeat(Times::Count(rows), _) = node
        && length_of(node, var) == Some(rows)
        && counts().any(|it| matches!(it, Count::Name(_)) && it != *rows)
    {
        cost += MISCOUNTED;
    }
    let is_short_number = !seen.has_word && seen.range.is_some_and(|it| it.1 < 10);
    if mention.weight == UNLIKELY || mention.is_string && is_short_number {
        cost += FAR_FETCHED;
    }
    let [low, high] = mention.range;
    let breaks = |(min, max)| low.is_some_and(|it| min < it) || high.is_some_and(|it| max > it);
    let is_bounded_word = seen.has_word && high.is_some() && mention.shown == Shown::Single;
    // A string of digits is read as a number, and the bounds are those of each digit.
    let has_digits = mention.shown != Shown::Single && high.is_some_and(|it| it <= 9);
    let is_number = !is_text && (!has_digits || is_array(node, var));
    // A tag has only a few values.
    let is_wide_tag = matches!(line_of(node), Node::Tagged(tag, _) if *tag == var)
        && low.is_some()
        && high.is_none_or(|it| it > MAX_FORMS as i128);
    if is_bounded_word || is_wide_tag || is_number && seen.range.is_some_and(breaks) {
        cost += OUT_OF_BOUNDS;
    }
    cost
}
