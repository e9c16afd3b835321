//! Reads the prose of a problem statement, and turns phrases such as "all values are distinct" into
//! *clauses*: proposed constraints for the input description that is being guessed. A list of words
//! is written here as one string with spaces, and matches any one of those words.

use crate::guess::clause::{BOTH, BoundSide, Clause, ClauseSource, Knowledge, is_bounded};
use crate::guess::expr::Expr;
use crate::guess::facts::permutation;
use crate::guess::layout::VarId;
use crate::guess::statement::math::{ABS, formula};
use crate::guess::statement::{Sentence, Token};

const AT_MOST: &str = "exceed exceeds most than";
const LENGTHS: &str = "length lengths long characters letters";

/// Adds the clauses that the words of sentence `index` give.
pub fn read(knowledge: &Knowledge, index: usize, clauses: &mut Vec<Clause>) {
    let sentence = &knowledge.statement.sentences[index];
    let tokens = Vec::from_iter(sentence.tokens.iter().filter(|it| !it.is('$')).cloned());
    let reader = WordReader {
        knowledge,
        sentence,
        index,
        tokens: &tokens,
    };
    let mut found = reader.orders();
    found.extend(reader.properties());
    found.extend(reader.edges());
    found.extend(reader.total());
    found.extend(reader.range(clauses));
    clauses.extend(found);
}

struct WordReader<'k> {
    knowledge: &'k Knowledge<'k>,
    sentence: &'k Sentence,
    index: usize,
    tokens: &'k [Token],
}

impl WordReader<'_> {
    fn clause(&self, text: String) -> Clause {
        Clause::new(ClauseSource::Words(self.index), text)
    }

    /// The variables that `tokens` name, in the order of the input.
    fn named(&self, tokens: &[Token]) -> Vec<VarId> {
        let names = tokens.iter().filter_map(Token::name);
        let mut vars = Vec::from_iter(names.flat_map(|it| self.knowledge.meant_by(it)));
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The variables that the sentence is about, among those that are `wanted`. If it names none of
    /// them, they are the ones that the statement introduced most recently.
    fn subjects(&self, wanted: impl Fn(VarId) -> bool) -> Vec<VarId> {
        let named = Vec::from_iter(self.named(self.tokens).into_iter().filter(|it| wanted(*it)));
        if !named.is_empty() {
            return named;
        }
        let sentence = |var: VarId| self.knowledge.layout.vars[var].sentence;
        let earlier = self.knowledge.vars().filter(|it| {
            wanted(*it)
                && !self.knowledge.places[*it].is_in_form
                && sentence(*it) <= Some(self.index)
        });
        let earlier = Vec::from_iter(earlier);
        let last = earlier.iter().map(|it| sentence(*it)).max();
        earlier
            .into_iter()
            .filter(|it| Some(sentence(*it)) == last)
            .collect()
    }

    /// The tokens after the first of `words` in the sentence.
    fn after(&self, words: &str) -> Option<&[Token]> {
        Some(&self.tokens[self.tokens.iter().position(|it| it.is_word(words))? + 1..])
    }

    /// Translates the formula that starts `tokens` into the input language. Also returns the rest.
    fn bound<'t>(&self, tokens: &'t [Token]) -> Option<(String, &'t [Token])> {
        let (formula, length) = formula(tokens)?;
        let known =
            formula.resolve(&mut |name| self.knowledge.meant_by(name).pop().map(Expr::Name))?;
        let text = known.text(&|var| self.knowledge.size(*var));
        // Bars around a string mean its length, which `size` has written already.
        let text = text.replace(&format!("{ABS}(len"), "(len");
        Some((text, &tokens[length..]))
    }

    /// Clauses saying that a list is a permutation, or that its values are distinct or sorted.
    fn orders(&self) -> Vec<Clause> {
        let knowledge = self.knowledge;
        let has = |words| self.sentence.has(words);
        let subjects =
            self.subjects(|var| knowledge.places[var].is_column && !knowledge.places[var].is_tag);
        let Some(&first) = subjects.first() else {
            return Vec::new();
        };
        let name = knowledge.name(first);
        let mut clauses = Vec::new();
        if has("permutation permutations") {
            for &var in &subjects {
                clauses.push(permutation(knowledge, var, ClauseSource::Words(self.index)));
            }
        }
        // "No two are equal" means distinct, while "at most 5 distinct values" does not.
        let is_negated = self
            .after("no")
            .is_some_and(|it| it.first().is_some_and(|it| it.is_word("two")))
            || has("never");
        let is_counted = self
            .after("most least")
            .is_some_and(|it| it.iter().any(|it| it.is_word("distinct different")));
        let has_formula = self.tokens.iter().any(|it| it.is('≠'));
        if (has("distinct different unique") && !is_counted
            || is_negated && has("same equal coincide"))
            && !has_formula
        {
            let line = knowledge.line_of(first);
            let row = subjects.iter().filter(|it| line.contains(it));
            let names = Vec::from_iter(row.take(2).map(|it| knowledge.name(*it)));
            clauses.push(self.clause(match names[..] {
                [x, y] => format!("distinct ({x}, {y})"),
                _ => format!("distinct {name}"),
            }));
        }
        if has("sorted increasing ascending decreasing descending nondecreasing nonincreasing") {
            let falls = has("decreasing descending nonincreasing") != has("non");
            clauses.push(self.clause(format!("sorted {}{name}", if falls { "-" } else { "" })));
            clauses.extend(has("strictly").then(|| self.clause(format!("distinct {name}"))));
        }
        clauses
    }

    /// Clauses for phrases such as "p is a prime" and "an odd integer n".
    fn properties(&self) -> Vec<Clause> {
        /// How many tokens away from a word such as "prime" the variable's name may stand.
        const REACH: usize = 3;
        let mut clauses = Vec::new();
        for (at, token) in self.tokens.iter().enumerate() {
            let near = &self.tokens[at.saturating_sub(REACH)..self.tokens.len().min(at + REACH)];
            if token.is_word("prime odd even")
                && !self.sentence.has("if not when")
                && let [var] = self.named(near)[..]
            {
                let name = self.knowledge.name(var);
                clauses.push(self.clause(if token.is_word("prime") {
                    format!("prime {name}")
                } else {
                    format!("{name} % 2 = {}", u8::from(token.is_word("odd")))
                }));
            }
        }
        clauses
    }

    /// The clause for "there are no multiple edges" or "all vertices are reachable from s".
    fn edges(&self) -> Option<Clause> {
        let knowledge = self.knowledge;
        let has = |words| self.sentence.has(words);
        if has("reachable reach reached") && has("all every any") && !has("not if") {
            let mut after = self.after("from")?.iter();
            let start = match after.find(|it| !matches!(it, Token::Word(_)))? {
                Token::Number(node) => node,
                name => knowledge.name(knowledge.meant_by(name.name()?).pop()?),
            };
            return Some(self.clause(format!("reaches({start}, all)")));
        }
        let is_pair = |var: &VarId| knowledge.places[*var].is_column;
        let (u, v) = (knowledge.vars().filter(is_pair))
            .find_map(|var| Some((var, knowledge.places[var].next?)))?;
        let (u, v) = (knowledge.name(u), knowledge.name(v));
        (has("no not") && has("multiple multi parallel") && has("edge edges"))
            .then(|| self.clause(format!("distinct ({u}, {v})")))
    }

    /// Clauses for "the sum of n does not exceed 10^5" or "the total length is at most 10^6".
    fn total(&self) -> Vec<Clause> {
        let (Some(after), Some(limit)) = (self.after("sum sums total"), self.after(AT_MOST)) else {
            return Vec::new();
        };
        let knowledge = self.knowledge;
        let between = &after[..after.len().saturating_sub(limit.len())];
        let Some((limit, _)) = self.bound(limit) else {
            return Vec::new();
        };
        let is_repeated = |var: &VarId| !knowledge.places[*var].scopes.is_empty();
        let start = between
            .iter()
            .position(|it| it.name().is_some() || it.is('|'));
        let product = start
            .and_then(|it| self.bound(&between[it..]))
            .filter(|it| it.0.contains(['*', '+', '^']));
        if let Some((term, _)) = product {
            return vec![self.clause(format!("sum({term}) <= {limit}"))];
        }
        let mut vars = Vec::from_iter(self.named(between).into_iter().filter(is_repeated));
        if vars.is_empty() && between.iter().any(|it| it.is_word(LENGTHS)) {
            vars = self.subjects(|var| knowledge.columns[var].is_string && is_repeated(&var));
        }
        let clause = |var| {
            self.clause(format!("sum {} <= {limit}", knowledge.size(var)))
                .bounding(var, &[BoundSide::Upper])
        };
        vars.into_iter().map(clause).collect()
    }

    /// Clauses for "between 1 and 9", "1-20 characters" or "at most 100 letters". Variables that
    /// have an upper bound in `earlier` are skipped.
    fn range(&self, earlier: &[Clause]) -> Vec<Clause> {
        let is_separator = |it: &Token| it.is_word("and to") || it.is('-');
        let pair = |tokens: &[Token]| {
            let (low, rest) = match tokens {
                [Token::Number(low), dash, ..] if dash.is('-') => (low.clone(), &tokens[1..]),
                _ => self.bound(tokens)?,
            };
            let (_, rest) = rest.split_first().filter(|it| is_separator(it.0))?;
            Some((Some(low), self.bound(rest)?.0))
        };
        let dashed = self
            .tokens
            .windows(4)
            .find(|it| it[1].is('-') && it[3].is_word(LENGTHS));
        let range = (self.after("between").and_then(pair))
            .or_else(|| self.after("range").and_then(|it| pair(it.get(1..)?)))
            .or_else(|| dashed.and_then(pair))
            .or_else(|| {
                if self.sentence.has("distinct different greater larger least") {
                    return None;
                }
                Some((None, self.bound(self.after(AT_MOST)?)?.0))
            });
        let (low, high) = match range {
            Some(range) if !self.sentence.has("sum total") => range,
            _ => return Vec::new(),
        };
        let is_of_length = self.sentence.has(LENGTHS);
        let is_wanted = |var: VarId| {
            self.knowledge.columns[var].is_string == is_of_length
                && !is_bounded(earlier, var, BoundSide::Upper)
        };
        let clause = |var| match (&low, self.knowledge.size(var)) {
            (Some(low), size) => self
                .clause(format!("{low} <= {size} <= {high}"))
                .bounding(var, BOTH),
            (None, size) => self
                .clause(format!("{size} <= {high}"))
                .bounding(var, &[BoundSide::Upper]),
        };
        self.subjects(is_wanted).into_iter().map(clause).collect()
    }
}
