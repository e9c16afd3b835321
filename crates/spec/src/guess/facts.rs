//! Proposes what may hold in all cases, where it would be surprising if it did so by chance.
//!
//! Surprise is estimated in bits. The description itself then tests each proposal on the cases.

use super::clause::{BOTH, BoundSide, Clause, ClauseSource, Knowledge, is_bounded};
use super::column::Extremes;
use super::layout::{Count, VarId, quoted};
use super::statement::Token;

/// Without a statement, a guess that is too narrow does less harm than one that is too wide.
const BITS_UNSTATED: f64 = 3.0;
/// Where the statement bounds a value, it would most likely have said the rest too.
const BITS_STATED: f64 = 24.0;

/// `stated` are the statement's clauses.
pub fn proposals(knowledge: &Knowledge, stated: &[Clause]) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for var in knowledge
        .vars()
        .filter(|it| !knowledge.places[*it].is_tag && knowledge.columns[*it].count > 0)
    {
        let is_stated = is_bounded(stated, var, BoundSide::Upper)
            || knowledge.layout.vars[var].length.is_some() && knowledge.columns[var].is_string;
        let mut facts = Facts {
            knowledge,
            var,
            needed: if is_stated {
                BITS_STATED
            } else {
                BITS_UNSTATED
            },
            clauses: &mut clauses,
        };
        if knowledge.columns[var].is_string {
            facts.of_string(stated);
        } else if knowledge.columns[var].is_integer() {
            facts.of_graph(stated);
            facts.of_integer(is_stated);
        }
    }
    clauses
}

pub fn permutation(knowledge: &Knowledge, var: VarId, origin: ClauseSource) -> Clause {
    let is_from_zero = knowledge.columns[var]
        .extent()
        .is_some_and(|it| it.min == 0);
    let from = if is_from_zero { " from 0" } else { "" };
    Clause::new(origin, format!("permutation {}{from}", knowledge.name(var))).bounding(var, BOTH)
}

struct Facts<'k> {
    knowledge: &'k Knowledge<'k>,
    var: VarId,
    needed: f64,
    clauses: &'k mut Vec<Clause>,
}

impl Facts<'_> {
    fn propose(&mut self, bits: f64, clause: Clause) {
        if bits >= self.needed {
            self.clauses.push(clause);
        }
    }

    fn of_string(&mut self, stated: &[Clause]) {
        let (knowledge, var) = (self.knowledge, self.var);
        let (column, name) = (&knowledge.columns[var], knowledge.name(var));
        let alphabet = column.alphabet();
        let is_small_alphabet = alphabet.len() <= 6;
        for letter in alphabet
            .iter()
            .filter(|it| is_small_alphabet && it.is_ascii_graphic())
        {
            let is_once = column
                .letters
                .iter()
                .all(|it| it[usize::from(*letter)] == 1);
            let is_said = knowledge.statement.asserts("exactly");
            let text = format!(
                "sum count({name}, {}) = 1",
                quoted(&char::from(*letter).to_string())
            );
            if is_once && knowledge.places[var].is_column {
                self.propose(
                    if is_said {
                        BITS_STATED
                    } else {
                        3.0 * knowledge.cases as f64
                    },
                    Clause::guess(text),
                );
            }
        }
        if alphabet == b"()" {
            self.propose(
                2.0 * column.count as f64,
                Clause::guess(format!("balanced {name}")),
            );
        }
        let is_list = |it: &VarId| {
            knowledge.columns[*it].is_string
                && knowledge.places[*it].is_column
                && knowledge.places[*it].line != knowledge.places[var].line
        };
        if let Some(list) = (0..var)
            .find(is_list)
            .filter(|_| column.extent().is_some_and(|it| it.max > 1))
        {
            let text = format!("{name} in values({})", knowledge.name(list));
            self.propose(8.0 * column.count as f64, Clause::guess(text));
            let longest = stated
                .iter()
                .find(|it| it.bounds.contains(&(list, BoundSide::Upper)));
            self.clauses.extend(
                longest
                    .map(|it| {
                        let text = it.text.replace(&knowledge.size(list), &knowledge.size(var));
                        Clause::guess(text).bounding(var, BOTH)
                    })
                    .filter(|_| self.needed == BITS_UNSTATED),
            );
        }
    }

    fn of_integer(&mut self, is_stated: bool) {
        let (knowledge, var) = (self.knowledge, self.var);
        let (column, place, name) = (
            &knowledge.columns[var],
            &knowledge.places[var],
            knowledge.name(var),
        );
        let (count, range) = (column.count as f64, column.range());
        let next = place.next.filter(|it| knowledge.columns[*it].is_integer());
        if let Some(next) = next.filter(|_| !place.scopes.is_empty() && !knowledge.is_count(var)) {
            let (other, next_name) = (&knowledge.columns[next], knowledge.name(next));
            // Values of unlike sizes are in order by themselves.
            let is_alike = column
                .extent()
                .zip(other.extent())
                .is_some_and(|(a, b)| a.max >= b.min && a.max >= b.max / 4);
            let bits = if is_alike { count } else { 0.0 };
            self.propose(
                bits,
                Clause::guess(format!("{name} <= {next_name}")).bounding(var, &[BoundSide::Upper]),
            );
            self.propose(
                bits.min(1.5 * count / range),
                Clause::guess(format!("{name} != {next_name}")),
            );
            let pairs = if place.is_in_form { 0.0 } else { column.pairs };
            self.propose(
                1.5 * pairs / range / other.range(),
                Clause::guess(format!("distinct ({name}, {next_name})")),
            );
        }
        if !is_stated && let Some((limit, gap)) = self.limit(&[var]) {
            let text = format!(
                "{name} {} {}",
                if gap == 0 { "<=" } else { "<" },
                knowledge.name(limit)
            );
            self.propose(
                count,
                Clause::guess(text).bounding(var, &[BoundSide::Upper]),
            );
        }
        if !place.is_column || place.is_in_form || range < 3.0 {
            return;
        }
        // That a run is in order, or a permutation, says more with each pair in it.
        let bits = column.pairs.sqrt();
        self.propose(
            bits.min(count),
            permutation(knowledge, var, ClauseSource::Guess),
        );
        self.propose(
            1.5 * column.pairs / range,
            Clause::guess(format!("distinct {name}")),
        );
        self.propose(bits, Clause::guess(format!("sorted {name}")));
        self.propose(bits, Clause::guess(format!("sorted -{name}")));
        if knowledge.line_of(var).len() == 1
            && matches!(place.count, Some(Count::Binary(_, '-', _)))
            && !is_stated
        {
            self.propose(
                count,
                Clause::guess(format!("{name} <= index({name})"))
                    .bounding(var, &[BoundSide::Upper]),
            );
        }
    }

    /// The earlier value that `vars` come closest to in each case, and 1 if they count from 0.
    fn limit(&self, vars: &[VarId]) -> Option<(VarId, i128)> {
        let (knowledge, columns) = (self.knowledge, &self.knowledge.columns);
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
        let gaps = |limit: VarId| {
            let gap = |(case, it): (usize, &Option<Extremes>)| Some((*it)?.max - top(case)?);
            Vec::from_iter(columns[limit].numbers.iter().enumerate().filter_map(gap))
        };
        let fitting = knowledge.scalars_before(vars[0]).filter_map(|limit| {
            let gaps = gaps(limit);
            let closest = *gaps.iter().min().filter(|it| **it >= 0)?;
            let is_close = closest <= 1
                || !knowledge.places[vars[0]].is_column
                    && !knowledge.is_count(vars[0])
                    && !knowledge.is_suite();
            is_close.then(|| {
                (
                    gaps.iter().sum::<i128>(),
                    limit,
                    i128::from(least == 0 && closest > 0),
                )
            })
        });
        fitting
            .min()
            .filter(|_| least >= 0)
            .map(|(_, limit, gap)| (limit, gap))
    }

    /// Proposes a tree or a graph, if `var` and the next could be the ends of edges.
    fn of_graph(&mut self, stated: &[Clause]) {
        let (knowledge, u, v) = (self.knowledge, self.var, self.var + 1);
        let (place, statement) = (&knowledge.places[u], knowledge.statement);
        let line = knowledge.line_of(u);
        let is_plain = line
            .iter()
            .all(|it| !knowledge.places[*it].is_array && !knowledge.places[*it].is_in_form);
        let Some(edges) = place
            .count
            .as_ref()
            .filter(|_| place.is_column && is_plain && line.starts_with(&[u, v]))
        else {
            return;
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
            match [u, v]
                .iter()
                .any(|it| is_bounded(stated, *it, BoundSide::Upper))
            {
                true => knowledge
                    .scalars_before(u)
                    .find(|it| is_below(v, *it) && (is_below(u, *it) || is_below(u, v))),
                false => Some(self.limit(&[u, v])?.0),
            }
        });
        let Some(nodes) = nodes.filter(|_| knowledge.columns[v].is_integer()) else {
            return;
        };
        let has_zero = |var: VarId| {
            let is_stated = stated
                .iter()
                .any(|it| it.text == format!("0 <= {}", knowledge.name(var)));
            is_stated
                || knowledge.columns[var]
                    .extent()
                    .is_some_and(|it| it.min == 0)
        };
        let from = if has_zero(u) || has_zero(v) {
            " from 0"
        } else {
            ""
        };
        let word = |text: String| Clause {
            graph: Some(u),
            ..Clause::guess(text)
        };
        let head = |text| word(text).bounding(u, BOTH).bounding(v, BOTH);
        if tree.is_some() {
            return self
                .clauses
                .push(head(format!("tree {}{from}", knowledge.name(nodes))));
        }
        // Pairs that come after a graph or an array are more likely queries.
        let is_first = (nodes..u).all(|it| !knowledge.places[it].is_column);
        let is_told = statement.asserts("graph edge edges roads vertices");
        let has_graph = self.clauses.iter().any(|it| it.graph.is_some());
        let is_unstated = statement.sentences.is_empty();
        if has_graph || !(is_told || is_unstated && is_first && *edges != Count::Name(nodes)) {
            return;
        }
        let count = knowledge.layout.text_of(edges);
        let count = if matches!(edges, Count::Binary(..)) {
            format!("({count})")
        } else {
            count
        };
        self.clauses.push(head(format!(
            "graph {} {count}{from}",
            knowledge.name(nodes)
        )));
        let is_shown = is_unstated || knowledge.is_suite();
        let is_directed = statement.asserts("directed");
        let has_no = |it: &super::statement::Sentence| {
            it.has("no not without") && it.has("multiple multi parallel") && it.has("loops loop")
        };
        let is_simple = self.says("simple")
            || statement
                .sentences
                .iter()
                .any(|it| has_no(it) && !it.is_permissive());
        let traits = [
            ("directed", is_directed),
            ("simple", is_simple || is_shown),
            ("connected", self.says("connected") || is_shown),
            (
                "acyclic",
                self.says("acyclic dag forest") || knowledge.is_suite(),
            ),
        ];
        self.clauses.extend(
            traits
                .into_iter()
                .filter(|it| it.1)
                .map(|it| word(it.0.to_owned())),
        );
    }

    /// Whether the statement says one of `words` of the graph, and not of a path or a component.
    fn says(&self, words: &str) -> bool {
        let is_said = |tokens: &[Token]| {
            let is_of_other = |it: &Token| {
                it.is_word("component components path paths cycle cycles by to with subgraph")
            };
            let mut places = tokens.iter().enumerate().filter(|it| it.1.is_word(words));
            places.any(|(at, _)| !tokens.get(at + 1).is_some_and(is_of_other))
        };
        let mut sentences = self.knowledge.statement.sentences.iter();
        sentences.any(|it| is_said(&it.tokens) && !it.is_permissive() && !it.has("if whether"))
    }
}
