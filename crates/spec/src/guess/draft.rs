//! A description in the making: tests its clauses on the cases, and writes it out.

use super::Beyond;
use super::bounds;
use super::clause::{Clause, ClauseSource, Knowledge};
use super::layout::VarId;
use crate::{Draw, Invalid, Size, Spacing, Spec};

/// Why a description fails.
#[derive(Debug)]
pub enum Refutation {
    Unusable(String),
    Case(usize, Invalid),
}

/// The clauses that have not been refuted so far.
pub struct Draft<'k> {
    pub knowledge: &'k Knowledge<'k>,
    /// These make the cases readable: `decimals`, and the patterns of strings.
    pub types: Vec<Clause>,
    pub clauses: Vec<Clause>,
    pub dropped: Vec<(Clause, Refutation)>,
}

impl Draft<'_> {
    /// Drops clauses until every case is valid. Fails if the layout alone cannot read one.
    pub fn refute(&mut self, cases: &[&str]) -> Result<(), Refutation> {
        let mut at = 0;
        while at < cases.len() {
            let spec = self.parse(&self.types, &self.clauses);
            let is_valid = |spec: &Spec| {
                spec.validate(cases[at].as_bytes(), Spacing::Lenient)
                    .is_ok()
            };
            if spec.as_ref().is_ok_and(is_valid) {
                at += 1;
                continue;
            }
            let failure = |types: &[Clause], clauses: &[Clause]| {
                let checked = self.parse(types, clauses).and_then(|spec| {
                    let checked = spec.validate(cases[at].as_bytes(), Spacing::Lenient);
                    checked.map_err(|invalid| Refutation::Case(at, invalid))
                });
                checked.err()
            };
            if let Some(cause) = failure(&self.types, &[]) {
                let loosened = |only: Option<usize>| {
                    let types =
                        self.types
                            .iter()
                            .enumerate()
                            .map(|(index, it)| match &it.fallback {
                                Some(text) if only != Some(index) => Clause::guess(text.clone()),
                                _ => it.clone(),
                            });
                    Vec::from_iter(types)
                };
                let mut loose =
                    (0..self.types.len()).filter(|it| self.types[*it].fallback.is_some());
                let culprit = loose
                    .find(|it| failure(&loosened(Some(*it)), &[]).is_some())
                    .ok_or(cause)?;
                self.types[culprit] = loosened(None).swap_remove(culprit);
                continue;
            }
            // Each clause only narrows, so the first one at fault can be found by bisection.
            let counts = Vec::from_iter(1..self.clauses.len());
            let culprit = counts
                .partition_point(|count| failure(&self.types, &self.clauses[..*count]).is_none());
            let cause = failure(&self.types, &self.clauses[..=culprit]);
            let clause = self.clauses.remove(culprit);
            if clause.graph.is_some() && !clause.bounds.is_empty() {
                self.clauses.retain(|it| it.graph != clause.graph);
            }
            self.dropped.extend(cause.map(|cause| (clause, cause)));
        }
        Ok(())
    }

    /// Removes guesses that say nothing new.
    pub fn prune(&mut self) {
        let (knowledge, all) = (self.knowledge, self.clauses.clone());
        let has = |text: String| {
            all.iter()
                .any(|it| it.text == text || it.text == format!("{text} from 0"))
        };
        let mut implied = Vec::new();
        for var in knowledge.vars() {
            let name = knowledge.name(var);
            let next = knowledge.layout.vars.get(var + 1).map_or("", |it| &it.name);
            let traits = |word: &str| {
                all.iter()
                    .any(|it| it.graph == Some(var) && it.text.starts_with(word))
            };
            let is_permutation = has(format!("permutation {name}"));
            let is_simple = traits("simple") || traits("tree");
            let pair = format!("distinct ({name}, {next})");
            implied.extend(is_permutation.then(|| format!("distinct {name}")));
            implied.extend(
                (is_simple || has(format!("distinct {name}")) || has(format!("distinct {next}")))
                    .then_some(pair),
            );
            implied.extend(
                (is_simple || has(format!("{name} < {next}"))).then(|| format!("{name} != {next}")),
            );
            implied.extend(has(format!("{name} < {next}")).then(|| format!("{name} <= {next}")));
            if has(format!("{name} <= {next}")) && !traits("graph") && !traits("tree") {
                for limit in knowledge.scalars_before(var).map(|it| knowledge.name(it)) {
                    implied.extend(["<", "<="].map(|sign| format!("{name} {sign} {limit}")));
                }
            }
            // Samples tend to list edges in order, though any order is allowed.
            for end in [name, next]
                .into_iter()
                .filter(|_| (traits("graph") || traits("tree")) && !knowledge.is_suite())
            {
                implied.extend(
                    ["sorted ", "sorted -", "distinct ", "permutation "]
                        .map(|it| format!("{it}{end}")),
                );
                implied.push(format!("{name} <= {next}"));
            }
        }
        let is_within = |it: &Clause| {
            let covers = |other: &Clause| {
                other.bounds.len() > it.bounds.len()
                    && it.bounds.iter().all(|it| other.bounds.contains(it))
            };
            it.bounds.len() == 1 && all.iter().any(covers)
        };
        self.clauses.retain(|it| {
            it.origin != ClauseSource::Guess || !(implied.contains(&it.text) || is_within(it))
        });
    }

    /// Drops the last clause without which inputs can be drawn, if they cannot be with all. Says
    /// whether they now can.
    pub fn make_drawable(&mut self) -> bool {
        /// A failed draw takes long, so only this many clauses are suspected.
        const MAX_SUSPECTS: usize = 12;
        let draws = |clauses: &[Clause]| {
            let draw = Draw {
                seed: 0,
                index: 0,
                strategy: None,
                size: Some(Size::Small),
            };
            let spec = self.parse(&self.types, &self.completed(clauses));
            spec.and_then(|it| {
                it.draw(&draw)
                    .map_err(|it| Refutation::Unusable(it.message))
            })
        };
        let Err(cause) = draws(&self.clauses) else {
            return true;
        };
        let without = |at: usize| [&self.clauses[..at], &self.clauses[at + 1..]].concat();
        let suspects = (0..self.clauses.len())
            .rev()
            .filter(|it| self.clauses[*it].bounds.is_empty());
        let culprit = suspects
            .take(MAX_SUSPECTS)
            .find(|it| draws(&without(*it)).is_ok());
        culprit
            .map(|at| self.dropped.push((self.clauses.remove(at), cause)))
            .is_some()
    }

    /// With the bounds that they lack.
    fn completed(&self, clauses: &[Clause]) -> Vec<Clause> {
        [
            clauses,
            &bounds::missing(self.knowledge, &[&self.types, clauses].concat()),
        ]
        .concat()
    }

    fn parse(&self, types: &[Clause], clauses: &[Clause]) -> Result<Spec, Refutation> {
        Spec::parse(&self.write(types, clauses)).map_err(|it| Refutation::Unusable(it.message))
    }

    pub fn text(&self) -> String {
        self.write(&self.types, &self.completed(&self.clauses))
    }

    /// The description once for each upper bound that only the cases suggest, with that exceeded.
    pub fn beyond(&self) -> Vec<Beyond> {
        let known = [&self.types[..], &self.clauses].concat();
        let with = |(excess, clause)| {
            let clauses = [&self.clauses[..], &[clause]].concat();
            let text = self.write(&self.types, &self.completed(&clauses));
            Beyond { excess, text }
        };
        let exceeded = bounds::exceeded(self.knowledge, &known);
        exceeded.into_iter().map(with).collect()
    }

    fn write(&self, types: &[Clause], clauses: &[Clause]) -> String {
        let knowledge = self.knowledge;
        let header = |var: VarId| {
            let words = Vec::from_iter(
                clauses
                    .iter()
                    .filter(|it| it.graph == Some(var))
                    .map(|it| &*it.text),
            );
            (!words.is_empty()).then(|| words.join(" "))
        };
        let is_spaced = |var: VarId| {
            knowledge.columns[var].unspaced == 0 && !knowledge.columns[var].words.is_empty()
        };
        let is_graph = |line: &str| {
            line.trim_start().starts_with("graph ") || line.trim_start().starts_with("tree ")
        };
        let layout = knowledge.layout.lines(&header, &is_spaced).into_iter();
        let mut lines =
            Vec::from_iter(layout.map(|it| (!knowledge.layout.is_stated || is_graph(&it), it)));
        lines.push((false, "where".to_owned()));
        let is_whole = |chain: &&(String, usize)| {
            clauses
                .iter()
                .filter(|it| it.chain.as_ref() == Some(chain))
                .count()
                >= chain.1
        };
        let mut constraints = Vec::new();
        for clause in types.iter().chain(clauses).filter(|it| it.graph.is_none()) {
            let text = clause
                .chain
                .as_ref()
                .filter(is_whole)
                .map_or(&clause.text, |it| &it.0);
            let line = (clause.origin == ClauseSource::Guess, format!("  {text}"));
            if constraints.iter().all(|it: &(bool, String)| it.1 != line.1) {
                constraints.push(line);
            }
        }
        constraints.sort_by_key(|it| it.0);
        lines.extend(constraints);
        /// Comments stand in one column, unless a line is longer than this.
        const WIDEST: usize = 40;
        let widths = lines.iter().filter(|it| it.0).map(|it| it.1.len());
        let width = widths.filter(|it| *it <= WIDEST).max().unwrap_or(0);
        let line = |(is_guess, line): &(bool, String)| match is_guess {
            true => format!("{line:width$}  # guess\n"),
            false => format!("{line}\n"),
        };
        lines.iter().map(line).collect()
    }
}
