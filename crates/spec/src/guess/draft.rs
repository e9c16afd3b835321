//! An input description that is being guessed. Its *layout* (which values are on which lines) is
//! already known, and its *clauses* are proposed constraints. The draft tests those on the
//! problem's cases, drops the ones that fail or add nothing, and writes out the rest.

use super::bounds;
use super::clause::{Clause, ClauseSource};
use super::knowledge::Knowledge;
use super::layout::VarId;
use crate::{Draw, Invalid, Size, Spacing, Spec};

/// Why a description fails.
#[derive(Debug)]
pub enum Refutation {
    /// It cannot be parsed, or no input can be drawn from it.
    Unusable(String),
    /// The case with this index is invalid under it.
    Case(usize, Invalid),
}

/// The clauses that have not been refuted so far.
pub struct Draft<'k> {
    pub knowledge: &'k Knowledge<'k>,
    /// The clauses without which no case can be parsed: `decimals`, and the patterns of strings.
    pub types: Vec<Clause>,
    pub clauses: Vec<Clause>,
    pub dropped: Vec<(Clause, Refutation)>,
    /// The indices of the sentences with a formula that could not be read.
    pub unread: Vec<usize>,
}

impl Draft<'_> {
    /// Drops clauses until every case is valid. Fails if the layout alone cannot read one.
    pub fn refute(&mut self, cases: &[&str]) -> Result<(), Refutation> {
        for (index, case) in cases.iter().enumerate() {
            while self
                .failure(&self.types, &self.clauses, index, case)
                .is_some()
            {
                if let Some(cause) = self.failure(&self.types, &[], index, case) {
                    self.loosen_type(index, case).ok_or(cause)?;
                } else {
                    self.drop_clause(index, case);
                }
            }
        }
        Ok(())
    }

    /// How many of the statement's formulas a case breaks, or cannot be read in this layout.
    pub fn contradictions(&self) -> usize {
        let is_formula = |it: &&(Clause, _)| matches!(it.0.origin, ClauseSource::Formula(_));
        self.dropped.iter().filter(is_formula).count() + self.unread.len()
    }

    /// Why `case`, which has the number `at`, is invalid under these clauses, if it is.
    fn failure(
        &self,
        types: &[Clause],
        clauses: &[Clause],
        at: usize,
        case: &str,
    ) -> Option<Refutation> {
        let spec = match self.parse(types, clauses) {
            Ok(spec) => spec,
            Err(unusable) => return Some(unusable),
        };
        let invalid = spec.validate(case.as_bytes(), Spacing::Lenient).err()?;
        Some(Refutation::Case(at, invalid))
    }

    /// Replaces a string pattern that `case` breaks by its looser fallback. To find it, each
    /// pattern is tried with all the others loosened. `None` if no pattern with a fallback is at
    /// fault.
    fn loosen_type(&mut self, at: usize, case: &str) -> Option<()> {
        fn loosest(clause: &Clause) -> Clause {
            clause
                .fallback
                .as_deref()
                .map_or_else(|| clause.clone(), loosest)
        }
        let is_at_fault = |&suspect: &usize| {
            let mut types = Vec::from_iter(self.types.iter().map(loosest));
            types[suspect] = self.types[suspect].clone();
            types[suspect].fallback.is_some() && self.failure(&types, &[], at, case).is_some()
        };
        let culprit = (0..self.types.len()).find(is_at_fault)?;
        self.types[culprit] = *self.types[culprit].fallback.take()?;
        Some(())
    }

    /// Drops the first clause that `case` breaks. Each clause only narrows, so bisection finds it.
    fn drop_clause(&mut self, at: usize, case: &str) {
        let failure = |count: usize| self.failure(&self.types, &self.clauses[..count], at, case);
        let counts = Vec::from_iter(1..self.clauses.len());
        let culprit = counts.partition_point(|&count| failure(count).is_none());
        let cause = failure(culprit + 1);
        let clause = self.clauses.remove(culprit);
        if let Some(fallback) = clause.fallback {
            return self.clauses.insert(culprit, *fallback);
        }
        // Only a graph's header, such as `graph n m`, has bounds. Without the header, words such as
        // `connected` must go too.
        if clause.graph.is_some() && !clause.bounds.is_empty() {
            self.clauses.retain(|it| it.graph != clause.graph);
        }
        self.dropped.extend(cause.map(|cause| (clause, cause)));
    }

    /// Removes the guesses that other clauses imply, or that samples often meet by accident.
    pub fn prune(&mut self) {
        let knowledge = self.knowledge;
        let all = self.clauses.clone();
        let has = |text: String| {
            all.iter()
                .any(|it| it.text == text || it.text == format!("{text} from 0"))
        };
        let mut implied = Vec::new();
        for var in knowledge.vars() {
            let name = knowledge.name(var);
            let next = knowledge.layout.vars.get(var + 1).map_or("", |it| &it.name);
            let graph_is = |word: &str| {
                all.iter()
                    .any(|it| it.graph == Some(var) && it.text.starts_with(word))
            };
            let is_graph = graph_is("graph") || graph_is("tree");
            let is_simple = graph_is("simple") || graph_is("tree");
            if has(format!("permutation {name}")) {
                implied.push(format!("distinct {name}"));
            }
            if is_simple || has(format!("distinct {name}")) || has(format!("distinct {next}")) {
                implied.push(format!("distinct ({name}, {next})"));
            }
            if is_simple {
                implied.push(format!("{name} != {next}"));
            }
            if has(format!("{name} < {next}")) {
                implied.extend(["!=", "<="].map(|sign| format!("{name} {sign} {next}")));
            }
            if has(format!("{name} <= {next}")) && !is_graph {
                for limit in knowledge.scalars_before(var).map(|it| knowledge.name(it)) {
                    implied.extend(["<", "<="].map(|sign| format!("{name} {sign} {limit}")));
                }
            }
            // Samples tend to list edges in order, though any order is allowed.
            if is_graph && !knowledge.is_suite() {
                for order in ["sorted ", "sorted -", "distinct ", "permutation "] {
                    implied.extend([name, next].map(|end| format!("{order}{end}")));
                }
                implied.push(format!("{name} <= {next}"));
            }
        }
        // A guess of just one bound is needless if another clause gives that bound and more.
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

    /// If no input can be drawn, looks for one clause whose removal helps, latest first, and drops
    /// it. Returns whether inputs can be drawn in the end.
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
        // A bound by another row, as in `x < a[p]`, may be known too late to draw by.
        let mut unbounded = self.clauses.clone();
        let reads_other_row =
            |it: &&mut Clause| it.text.contains("prev(") || it.text.ends_with(']');
        unbounded
            .iter_mut()
            .filter(reads_other_row)
            .for_each(|it| it.bounds.clear());
        if unbounded != self.clauses && draws(&unbounded).is_ok() {
            self.clauses = unbounded;
            return true;
        }
        let without = |at: usize| [&self.clauses[..at], &self.clauses[at + 1..]].concat();
        let suspects = (0..self.clauses.len())
            .rev()
            .filter(|it| self.clauses[*it].bounds.is_empty());
        let culprit = suspects
            .take(MAX_SUSPECTS)
            .find(|it| draws(&without(*it)).is_ok());
        if let Some(at) = culprit {
            self.dropped.push((self.clauses.remove(at), cause));
        }
        culprit.is_some()
    }

    /// `clauses`, and guesses for the bounds that they lack.
    pub fn completed(&self, clauses: &[Clause]) -> Vec<Clause> {
        let missing = bounds::missing(self.knowledge, &[&self.types, clauses].concat(), 1);
        [clauses, &missing].concat()
    }

    pub fn parse(&self, types: &[Clause], clauses: &[Clause]) -> Result<Spec, Refutation> {
        Spec::parse(&self.write(types, clauses)).map_err(|it| Refutation::Unusable(it.message))
    }

    pub fn text(&self) -> String {
        self.write(&self.types, &self.completed(&self.clauses))
    }

    /// The description without the constraints that only the cases suggest, and with wider guessed
    /// bounds. A graph stays as it is, since few programs survive a tree that is none.
    pub fn loose_text(&self) -> String {
        let mut clauses = self.clauses.clone();
        clauses.retain(|it| it.origin != ClauseSource::Guess || it.graph.is_some());
        let known = [&self.types[..], &clauses].concat();
        clauses.extend(bounds::missing(self.knowledge, &known, bounds::FAR));
        self.write(&self.types, &clauses)
    }

    /// The description's text. Guessed constraints come last, and each guess is marked by a
    /// comment.
    fn write(&self, types: &[Clause], clauses: &[Clause]) -> String {
        let knowledge = self.knowledge;
        let header = |var: VarId| {
            let of_graph = clauses.iter().filter(|it| it.graph == Some(var));
            let mut words =
                Vec::from_iter(of_graph.map(|it| &*it.text).filter(|it| !it.is_empty()));
            words.dedup();
            (!words.is_empty()).then(|| words.join(" "))
        };
        let is_spaced = |var: VarId| {
            knowledge.columns[var].unspaced == 0 && !knowledge.columns[var].words.is_empty()
        };
        let guesses_graph = clauses
            .iter()
            .any(|it| it.graph.is_some() && it.origin == ClauseSource::Guess);
        let is_guess = |line: &str| {
            let is_graph = ["graph ", "tree "]
                .iter()
                .any(|it| line.trim_start().starts_with(it));
            !knowledge.layout.is_stated || is_graph && guesses_graph
        };
        let layout = knowledge.layout.lines(&header, &is_spaced).into_iter();
        // Each line is held as `(is_guess, text)`.
        let mut lines = Vec::from_iter(layout.map(|it| (is_guess(&it), it)));
        lines.push((false, "where".to_owned()));
        // A chain such as `1 <= l <= r` is written in one piece if all its comparisons survived.
        let surviving = |chain: &(String, usize)| {
            let own = clauses.iter().filter(|it| it.chain.as_ref() == Some(chain));
            own.count()
        };
        let mut constraints = Vec::new();
        for clause in clauses.iter().chain(types).filter(|it| it.graph.is_none()) {
            let text = match &clause.chain {
                Some(chain) if surviving(chain) >= chain.1 => &chain.0,
                _ => &clause.text,
            };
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
        let line = |(is_guess, line): &(bool, String)| {
            if *is_guess {
                return format!("{line:width$}  # guess\n");
            }
            format!("{line}\n")
        };
        lines.iter().map(line).collect()
    }
}
