//! Part of guessing an input description from sample cases. It proposes constraints (*clauses*)
//! that the problem's statement does not give, such as `sorted a` or a tree.
//!
//! A few small cases have many properties by chance. So each proposal comes with a weight of
//! evidence in bits: about -log2 of the chance that random values would meet it. Proposals with
//! enough bits go on to `draft`, which tests whether the cases do meet them.

use super::clause::{BOTH, BoundSide, Clause, ClauseSource, is_bounded};
use super::column::Extremes;
use super::knowledge::Knowledge;
use super::layout::{Count, VarId, quoted};
use super::stated::graphs;
use super::statement::Sentence;

/// The evidence needed for a variable that the statement does not bound. It is low, because a guess
/// that is too narrow does less harm than one that is too wide.
const BITS_UNSTATED: f64 = 3.0;
/// The evidence needed for a variable that the statement bounds. It is high, because such a
/// statement would most likely have given the other constraints too.
const BITS_STATED: f64 = 24.0;

const GRAPHS: &str = "graph graphe edge edges road roads vertices streets bridges";

/// About 1 / ln 2: if random values would collide `k` times, no collision is worth `1.5 * k` bits.
const BITS_PER_COLLISION: f64 = 1.5;
/// An alphabet of at most this many letters may be that of a maze, with marks such as a start.
const MAX_MAZE_LETTERS: usize = 6;

/// The clauses that the cases suggest. `stated` are those that the statement has given.
pub fn proposals(knowledge: &Knowledge, stated: &[Clause]) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for var in knowledge.vars() {
        if knowledge.places[var].is_tag || knowledge.columns[var].count == 0 {
            continue;
        }
        let is_stated = is_bounded(stated, var, BoundSide::Upper)
            || knowledge.layout.vars[var].length.is_some() && knowledge.columns[var].is_string;
        let mut facts = Facts {
            knowledge,
            var,
            is_stated,
            clauses: &mut clauses,
        };
        if knowledge.columns[var].is_string {
            facts.of_string(stated);
        } else if knowledge.columns[var].is_integer() {
            facts.of_graph(stated);
            facts.of_integer(stated);
        }
    }
    clauses
}

pub fn permutation(knowledge: &Knowledge, var: VarId, origin: ClauseSource) -> Clause {
    let from = if knowledge.columns[var].starts_at_zero() {
        " from 0"
    } else {
        ""
    };
    Clause::new(origin, format!("permutation {}{from}", knowledge.name(var))).bounding(var, BOTH)
}

/// Collects the proposals for one variable.
struct Facts<'k> {
    knowledge: &'k Knowledge<'k>,
    var: VarId,
    /// Whether the statement bounds it.
    is_stated: bool,
    clauses: &'k mut Vec<Clause>,
}

impl Facts<'_> {
    /// Adds `clause` if `bits` is enough evidence.
    fn propose(&mut self, bits: f64, clause: Clause) {
        let needed = if self.is_stated {
            BITS_STATED
        } else {
            BITS_UNSTATED
        };
        if bits >= needed {
            self.clauses.push(clause);
        }
    }

    /// Proposes a mark that a grid has once, balanced brackets, or words from an earlier list.
    fn of_string(&mut self, stated: &[Clause]) {
        let knowledge = self.knowledge;
        let var = self.var;
        let column = &knowledge.columns[var];
        let name = knowledge.name(var);
        let alphabet = column.alphabet();
        let is_grid =
            knowledge.places[var].is_column && column.extent().is_some_and(|it| it.min > 1);
        if alphabet.len() <= MAX_MAZE_LETTERS && is_grid && !knowledge.places[var].is_in_form {
            let says_once = |it: &Sentence| it.has_phrase("exactly one") || it.has("once");
            let told = graphs::first(knowledge, says_once);
            let bits = told.map_or(3.0 * knowledge.cases as f64, |_| BITS_STATED);
            for &letter in alphabet.iter().filter(|it| it.is_ascii_graphic()) {
                if column.letters.iter().all(|it| it[usize::from(letter)] == 1) {
                    let mark = char::from(letter).to_string();
                    let text = format!("sum count({name}, {}) = 1", quoted(&mark));
                    // A sentence that does not show the letter may mean another.
                    let shows = |it: &Sentence| {
                        it.text
                            .split(|it: char| " '\"`".contains(it))
                            .any(|it| it == mark || it.trim_end_matches(['.', ',']) == mark)
                    };
                    let told = graphs::first(knowledge, |it| says_once(it) && shows(it));
                    let origin = told.map_or(ClauseSource::Guess, ClauseSource::Words);
                    self.propose(bits, Clause::new(origin, text));
                }
            }
        }
        if alphabet == b"()" {
            let clause = Clause::guess(format!("balanced {name}"));
            self.propose(2.0 * column.count as f64, clause);
        }
        let is_list = |it: &VarId| {
            knowledge.columns[*it].is_string
                && knowledge.places[*it].is_column
                && knowledge.places[*it].line != knowledge.places[var].line
        };
        let has_words = column.extent().is_some_and(|it| it.max > 1);
        if has_words && let Some(list) = (0..var).find(is_list) {
            let text = format!("{name} in values({})", knowledge.name(list));
            self.propose(12.0 * column.count as f64, Clause::guess(text));
            // The words then share the list's bound on length.
            let bounds_list = |it: &&Clause| it.bounds.contains(&(list, BoundSide::Upper));
            if !self.is_stated
                && let Some(bound) = stated.iter().find(bounds_list)
            {
                let text = bound
                    .text
                    .replace(&knowledge.size(list), &knowledge.size(var));
                self.clauses.push(Clause::guess(text).bounding(var, BOTH));
            }
        }
    }

    /// Proposes comparisons with the next value on the line and with an earlier variable. For a
    /// list, it also proposes that it is a permutation, distinct, sorted, or a tree's parents.
    fn of_integer(&mut self, stated: &[Clause]) {
        let knowledge = self.knowledge;
        let var = self.var;
        let column = &knowledge.columns[var];
        let place = &knowledge.places[var];
        let name = knowledge.name(var);
        let count = column.count as f64;
        let range = column.range();
        let upper_bound = |text: String| Clause::guess(text).bounding(var, &[BoundSide::Upper]);
        if let Some(next) = place.next
            && knowledge.columns[next].is_integer()
            && !place.scopes.is_empty()
            && !knowledge.is_count(var)
        {
            let other = &knowledge.columns[next];
            let next_name = knowledge.name(next);
            // If one value is always far smaller than the other, their order is no evidence.
            let extents = column.extent().zip(other.extent());
            let is_alike = extents.is_some_and(|(a, b)| a.max >= b.min && a.max >= b.max / 4);
            let bits = if is_alike { count } else { 0.0 };
            self.propose(bits, upper_bound(format!("{name} <= {next_name}")));
            let bits = bits.min(BITS_PER_COLLISION * count / range);
            self.propose(bits, Clause::guess(format!("{name} != {next_name}")));
            let pairs = if place.is_in_form { 0.0 } else { column.pairs };
            let clause = Clause::guess(format!("distinct ({name}, {next_name})"));
            self.propose(BITS_PER_COLLISION * pairs / range / other.range(), clause);
        }
        if !self.is_stated
            && range > 2.0
            && let Some((limit, gap)) = self.limit(&[var])
        {
            let sign = if gap == 0 { "<=" } else { "<" };
            let limit = knowledge.name(limit);
            self.propose(count, upper_bound(format!("{name} {sign} {limit}")));
        }
        if !place.is_column || place.is_in_form || range < 3.0 {
            return;
        }
        // The longer a run, the less likely it is to be sorted or a permutation by chance.
        let mut bits = column.pairs.sqrt();
        let clause = permutation(knowledge, var, ClauseSource::Guess);
        self.propose(bits.min(count), clause);
        // Samples are often written in order, and a statement would have said so.
        if !knowledge.statement.sentences.is_empty() {
            bits /= 4.0;
        }
        let clause = Clause::guess(format!("distinct {name}"));
        self.propose(BITS_PER_COLLISION * column.pairs / range, clause);
        self.propose(bits, Clause::guess(format!("sorted {name}")));
        self.propose(bits, Clause::guess(format!("sorted -{name}")));
        // A list of `n-1` values often gives the parents in a tree.
        if knowledge.line_of(var).len() == 1
            && matches!(place.count, Some(Count::Binary(_, '-', _)))
        {
            let is_told = |it: &Sentence| it.is_binding() && it.has("parent parents boss ancestor");
            let is_open = stated.iter().all(|it| !it.text.contains("index("));
            let bits = match graphs::first(knowledge, is_told) {
                Some(_) if is_open => BITS_STATED,
                _ if self.is_stated => 0.0,
                _ => count,
            };
            self.propose(bits, upper_bound(format!("{name} <= index({name})")));
        }
    }

    /// The earlier variable that bounds `vars` most tightly in all cases, as `n` bounds positions.
    /// The second result is 1 if they seem to count from 0 and so stay below it, and otherwise 0.
    fn limit(&self, vars: &[VarId]) -> Option<(VarId, i128)> {
        let knowledge = self.knowledge;
        let columns = &self.knowledge.columns;
        let top = |case: usize| {
            vars.iter()
                .filter_map(|it| columns[*it].numbers[case])
                .map(|it| it.max)
                .max()
        };
        let least = vars
            .iter()
            .filter_map(|it| columns[*it].extent())
            .map(|it| it.min)
            .min()?;
        // For each case, by how much `limit` exceeds the greatest value of `vars`.
        let gaps = |limit: VarId| {
            let gap = |(case, it): (usize, &Option<Extremes>)| Some((*it)?.max - top(case)?);
            Vec::from_iter(columns[limit].numbers.iter().enumerate().filter_map(gap))
        };
        let limits = knowledge
            .scalars_before(vars[0])
            .filter(|it| !knowledge.counts_tests(*it));
        let fitting = limits.filter_map(|limit| {
            let gaps = gaps(limit);
            let closest = *gaps.iter().min().filter(|it| **it >= 0)?;
            // A list must come within 1 of its limit. In a few samples, a single value need not.
            let is_close = closest <= 1
                || !knowledge.places[vars[0]].is_column
                    && !knowledge.is_count(vars[0])
                    && !knowledge.is_suite();
            let gap = i128::from(least == 0 && closest > 0);
            is_close.then(|| (gaps.iter().sum::<i128>(), limit, gap))
        });
        let (_, limit, gap) = fitting.min()?;
        (least >= 0).then_some((limit, gap))
    }

    /// Proposes a tree or a graph, if `var` and the next could be the ends of edges.
    fn of_graph(&mut self, stated: &[Clause]) {
        let knowledge = self.knowledge;
        let statement = knowledge.statement;
        let (u, v) = (self.var, self.var + 1);
        let place = &knowledge.places[u];
        let line = knowledge.line_of(u);
        let is_plain = line
            .iter()
            .all(|it| !knowledge.places[*it].is_array && !knowledge.places[*it].is_in_form);
        let edges = match &place.count {
            Some(count) if place.is_column && is_plain && line.starts_with(&[u, v]) => count,
            _ => return,
        };
        let is_tree_of = |it: &VarId| *edges == Count::Name(*it).plus(-1);
        let tree = knowledge.scalars_before(u).find(is_tree_of);
        let is_below = |var: VarId, limit: VarId| {
            let text = |sign| format!("{} {sign} {}", knowledge.name(var), knowledge.name(limit));
            stated
                .iter()
                .any(|it| it.text == text("<") || it.text == text("<="))
        };
        let nodes = tree.or_else(|| {
            if ![u, v]
                .iter()
                .any(|&it| is_bounded(stated, it, BoundSide::Upper))
            {
                return Some(self.limit(&[u, v])?.0);
            }
            let mut limits = knowledge.scalars_before(u);
            limits.find(|&it| is_below(v, it) && (is_below(u, it) || is_below(u, v)))
        });
        let nodes = match nodes {
            Some(nodes) if knowledge.columns[v].is_integer() => nodes,
            _ => return,
        };
        let has_zero = |var: VarId| {
            let bound = format!("0 <= {}", knowledge.name(var));
            stated.iter().any(|it| it.text == bound) || knowledge.columns[var].starts_at_zero()
        };
        let from = if has_zero(u) || has_zero(v) {
            " from 0"
        } else {
            ""
        };
        let node_count = knowledge.name(nodes);
        // `head` makes the graph's header, such as `tree n`, and `word` a property to add to it.
        let word = |text: String| Clause {
            graph: Some(u),
            ..Clause::guess(text)
        };
        let head = |text, told: Option<usize>| Clause {
            origin: told.map_or(ClauseSource::Guess, ClauseSource::Words),
            ..word(text).bounding(u, BOTH).bounding(v, BOTH)
        };
        if tree.is_some() {
            let promises = graphs::promises(knowledge, u, true);
            let told = promises.first().and_then(|it| it.origin.sentence());
            self.clauses
                .push(head(format!("tree {node_count}{from}"), told));
            self.clauses.extend(promises);
            return;
        }
        // Pairs that come after a graph or an array are more likely queries.
        let is_first = (nodes..u).all(|it| !knowledge.places[it].is_column);
        let promises = graphs::promises(knowledge, u, false);
        let introduced = knowledge.layout.vars[u].sentence;
        // Whatever the story calls its edges, what is promised of them shows that they are some.
        let promised = promises.iter().filter(|it| it.text != "directed");
        let promised = promised.filter_map(|it| it.origin.sentence());
        let promised = promised
            .filter(|it| introduced.is_some_and(|own| own <= *it))
            .min();
        let is_query = introduced
            .and_then(|it| statement.sentences.get(it))
            .is_some_and(|it| it.has("query queries"));
        let told = promised.or(graphs::first(knowledge, |it| it.has(GRAPHS)).filter(|_| !is_query));
        let has_graph = self.clauses.iter().any(|it| it.graph.is_some());
        let is_unstated = statement.sentences.is_empty();
        if has_graph || !(told.is_some() || is_unstated && is_first && *edges != Count::Name(nodes))
        {
            return;
        }
        let mut count = knowledge.layout.text_of(edges);
        if matches!(edges, Count::Binary(..)) {
            count = format!("({count})");
        }
        let header = format!("graph {node_count} {count}{from}");
        self.clauses
            .push(head(header, told.filter(|_| is_below(v, nodes))));
        self.clauses.extend(promises);
        // With no statement, or with enough cases to be a whole suite, the cases decide too.
        let trusts_cases = is_unstated || knowledge.is_suite();
        for (property, is_likely) in [
            ("simple", trusts_cases),
            ("connected", trusts_cases),
            ("acyclic", knowledge.is_suite()),
        ] {
            if is_likely && self.clauses.iter().all(|it| it.text != property) {
                self.clauses.push(word(property.to_owned()));
            }
        }
    }
}
