//! Reads the prose of a problem statement, and turns phrases such as "all values are distinct" into
//! *clauses*: proposed constraints for the input description that is being guessed. A list of words
//! is written here as one string with spaces, and matches any one of those words.

use crate::guess::clause::{BOTH, BoundSide, Clause, ClauseSource, is_bounded};
use crate::guess::facts::permutation;
use crate::guess::knowledge::Knowledge;
use crate::guess::layout::{Count, VarId};
use crate::guess::statement::{Sentence, Token};

const AT_MOST: &str = "exceed exceeds exceeding most than";
/// A range may follow these.
const RANGES: &str = "between from range length least entre mellan";
const ROWS: &str = "pair pairs point points cell cells coordinates position positions locations \
    edge edges road roads segments intervals two";
/// The word "distinct" in the languages of other large judges.
const DISTINCT: [&str; 5] = ["различны", "互不相同", "各不相同", "相異なる", "distinctes"];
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
    let mut found = reader.totals();
    if !sentence.is_permissive() && !sentence.has("print output") {
        found.extend(reader.orders(clauses));
        found.extend(reader.properties());
        found.extend(reader.structures());
        found.extend(reader.range(clauses));
    }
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

    fn subjects(&self, wanted: impl Fn(VarId) -> bool) -> Vec<VarId> {
        self.knowledge.subjects(self.index, wanted)
    }

    /// The tokens after the first of `words` in the sentence.
    fn after(&self, words: &str) -> Option<&[Token]> {
        Some(&self.tokens[self.tokens.iter().position(|it| it.is_word(words))? + 1..])
    }

    /// Clauses saying that a list is a permutation, or that its values are distinct or sorted.
    fn orders(&self, earlier: &[Clause]) -> Vec<Clause> {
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
        let is_once = ["most once", "exactly once", "exactly one time", "only once"]
            .iter()
            .any(|it| self.sentence.has_phrase(it))
            || has("no")
                && has("pair twice")
                && has("twice once")
                && !self.sentence.has_phrase("than twice");
        let is_said = has("distinct different")
            || has("unique") && !self.sentence.has_phrase("a unique")
            || DISTINCT.iter().any(|it| self.sentence.text.contains(it));
        if (is_said && !is_counted || is_once || is_negated && has("same equal coincide"))
            && !has_formula
            && (self.sentence.is_binding() || has("all"))
        {
            // As in "no two have the same name or the same time".
            let is_of_each = is_negated && has("or");
            let groups = subjects.chunks(if is_of_each { 1 } else { subjects.len() });
            clauses.extend(groups.map(|it| self.distinct(it)));
        }
        if has("each every")
            && (self.sentence.has_phrase("least one") || self.sentence.has_phrase("least once"))
        {
            clauses.extend(self.every_value(first, earlier));
        }
        if has("sorted increasing ascending decreasing descending nondecreasing nonincreasing") {
            let falls = has("decreasing descending nonincreasing") != has("non");
            clauses.push(self.clause(format!("sorted {}{name}", if falls { "-" } else { "" })));
            clauses.extend(has("strictly").then(|| self.clause(format!("distinct {name}"))));
        }
        clauses
    }

    /// The clause for "each team has at least one member", where `var` gives each member's team.
    fn every_value(&self, var: VarId, earlier: &[Clause]) -> Option<Clause> {
        let knowledge = self.knowledge;
        let name = knowledge.name(var);
        let is_limit = |limit: &VarId| {
            let bound = format!("{name} <= {}", knowledge.name(*limit));
            !knowledge.is_count(*limit) && earlier.iter().any(|it| it.text == bound)
        };
        let limit = knowledge.name(knowledge.scalars_before(var).find(is_limit)?);
        (knowledge.line_of(var).len() == 1)
            .then(|| self.clause(format!("count(distinct {name}) = {limit}")))
    }

    /// The clause for a sentence that calls the first of `subjects`, or its row, distinct.
    fn distinct(&self, subjects: &[VarId]) -> Clause {
        let knowledge = self.knowledge;
        let has = |words| self.sentence.has(words);
        let mut line = knowledge.line_of(subjects[0]);
        let place = &knowledge.places[subjects[0]];
        // In `k a[k]`, it is the array that is meant.
        if line
            .iter()
            .any(|it| knowledge.places[*it].is_array && subjects.contains(it))
        {
            line.retain(|it| !knowledge.is_count(*it));
        }
        let row = subjects.iter().filter(|it| line.contains(it));
        let names = Vec::from_iter(row.map(|it| knowledge.name(*it)));
        let is_string = knowledge.columns[subjects[0]].is_string;
        let (x, y) = match names[..] {
            [x, y, ..] if has("pair pairs") || !is_string => (x, y),
            _ => {
                let in_line = self.clause(format!("distinct {}", names[0]));
                let is_grid = place.is_array
                    && place.line == subjects[0]
                    && knowledge.is_in_rows(subjects[0]);
                return match &place.count {
                    Some(Count::Name(width)) if is_grid && !has("line row query") => Clause {
                        fallback: Some(in_line.clone().into()),
                        ..self.clause(format!("{} per {}", in_line.text, knowledge.name(*width)))
                    },
                    _ => in_line,
                };
            }
        };
        // As in "two distinct integers u and v".
        let is_within_row = self.after("distinct different").is_some_and(|rest| {
            rest.iter().take(3).any(|it| it.name().is_some()) && has("two pair") && !has("no")
        });
        let statement = knowledge.statement;
        let is_unordered = has("connect connects connections unordered")
            && !statement.asserts("directed unidirectional")
            || has("pair pairs edges roads") && statement.asserts("undirected bidirectional");
        let rows = self.clause(format!("distinct ({x}, {y})"));
        match () {
            () if is_within_row => self.clause(format!("{x} != {y}")),
            () if is_unordered => Clause {
                fallback: Some(rows.into()),
                ..self.clause(format!("distinct {{{x}, {y}}}"))
            },
            () if has(ROWS) && (names.len() == 2 || !has("cells points")) => rows,
            // The sentence may as well mean one of the values.
            () => Clause::guess(rows.text),
        }
    }

    /// `<` for "less than", and `<=` for "at most" or "no more than".
    fn sign(&self) -> &str {
        let is_less = ["less than", "smaller than"].map(|it| self.sentence.has_phrase(it));
        let is_strict = is_less.contains(&true) && !self.sentence.has("no not t equal");
        if is_strict { "<" } else { "<=" }
    }

    /// Clauses about points and intervals. Each variant is proposed, and the cases tell which hold.
    fn structures(&self) -> Vec<Clause> {
        let knowledge = self.knowledge;
        let has = |words| self.sentence.has(words);
        let is_denied = has("no not t never");
        let forms: &[&str] = match () {
            () if has("convex") && !self.sentence.has_phrase("not convex") => {
                &["convex #", "convex # clockwise"]
            }
            () if has("polygon") && has("simple intersect intersections") => &["polygon #"],
            () if is_denied && (has("collinear") || has("three") && has("line")) => {
                &["noncollinear #"]
            }
            () if is_denied && has("segments intervals") && has("intersect overlap") => {
                &["disjoint #"]
            }
            () => return Vec::new(),
        };
        let is_pair =
            |var: VarId| knowledge.places[var].is_column && knowledge.places[var].next.is_some();
        let Some(&x) = self.subjects(is_pair).first() else {
            return Vec::new();
        };
        let pair = format!("({}, {})", knowledge.name(x), knowledge.name(x + 1));
        forms
            .iter()
            .map(|it| self.clause(it.replace('#', &pair)))
            .collect()
    }

    /// Clauses for phrases such as "p is a prime" and "an odd integer n".
    fn properties(&self) -> Vec<Clause> {
        /// How many tokens away from a word such as "prime" the variable's name may stand.
        const REACH: usize = 3;
        let mut clauses = Vec::new();
        for (at, token) in self.tokens.iter().enumerate() {
            let near =
                &self.tokens[at.saturating_sub(REACH)..self.tokens.len().min(at + REACH + 1)];
            if self.sentence.has("if not when sum total") {
                break;
            }
            let divisor = match &self.tokens[at + 1..] {
                [_, rest @ ..] if token.is_word("divisible multiple") => {
                    self.knowledge.translate(rest).map(|it| it.0)
                }
                _ => None,
            };
            // What follows "divisible by" is the divisor.
            let near = if divisor.is_some() {
                &self.tokens[at.saturating_sub(REACH)..at]
            } else {
                near
            };
            let mut vars = self.knowledge.named(near, self.index);
            // "x and y are even" is about both.
            if at > 0 && self.tokens[at - 1].is_word("are") {
                let before = &self.tokens[at.saturating_sub(REACH + 1)..at];
                vars = self.knowledge.named(before, self.index);
            } else if divisor.is_some() {
                let last = near.iter().rposition(|it| it.name().is_some());
                vars = self.knowledge.named(&near[last.unwrap_or(0)..], self.index);
            } else if vars.len() > 1 {
                continue;
            }
            for name in vars.into_iter().map(|it| self.knowledge.size(it)) {
                clauses.push(self.clause(match &divisor {
                    Some(divisor) if divisor.contains(['+', '-', '*']) => {
                        format!("{name} % ({divisor}) = 0")
                    }
                    Some(divisor) => format!("{name} % {divisor} = 0"),
                    None if token.is_word("prime") => format!("prime {name}"),
                    None if token.is_word("odd") => format!("{name} % 2 = 1"),
                    None if token.is_word("even") => format!("{name} % 2 = 0"),
                    None => break,
                }));
            }
        }
        clauses
    }

    /// Clauses for "the sum of n does not exceed 10^5" or "the total length is at most 10^6".
    fn totals(&self) -> Vec<Clause> {
        let is_sum = |it: &Token| it.is_word("sum sums total somme") || it.is('∑');

        let mut clauses = Vec::new();
        let mut terms = Vec::new();
        for part in self.tokens.split(is_sum).skip(1) {
            let end = part
                .iter()
                .position(|it| it.is_word(AT_MOST) || it.is('≤') && self.sentence.has("sum"));
            terms.extend(self.terms(&part[..end.unwrap_or(part.len())]));
            // In "the sum of n and the sum of m do not exceed 9", the limit comes later.
            let after = end.map(|end| &part[end + 1..]).into_iter();
            let mut rests = after.flat_map(|it| (0..it.len().min(4)).map(move |at| &it[at..]));
            if let Some((limit, _)) = rests.find_map(|it| self.knowledge.translate(it)) {
                clauses.extend(terms.drain(..).map(|(term, vars)| {
                    let clause = self.clause(format!("{term} {} {limit}", self.sign()));
                    vars.iter()
                        .fold(clause, |it, var| it.bounding(*var, &[BoundSide::Upper]))
                }));
            }
        }
        clauses
    }

    /// The sums that `tokens` speak of, each with the variable that it bounds.
    fn terms(&self, tokens: &[Token]) -> Vec<(String, Option<VarId>)> {
        let knowledge = self.knowledge;
        let start = tokens
            .iter()
            .position(|it| it.name().is_some() || it.is('|') || it.is('('));
        let formula = start.and_then(|it| knowledge.translate(&tokens[it..]));
        if let Some((term, _)) = formula.filter(|it| it.0.contains(['*', '+', '^'])) {
            return vec![(format!("sum({term})"), None)];
        }
        let is_repeated = |var: &VarId| !knowledge.places[*var].scopes.is_empty();
        let mut vars = knowledge.named(tokens, self.index);
        vars.retain(is_repeated);
        if vars.is_empty() && tokens.iter().any(|it| it.is_word(LENGTHS)) {
            vars = self.subjects(|var| knowledge.columns[var].is_string && is_repeated(&var));
        }
        // In "the total number of robots", the statement's word stands for the only count that
        // recurs.
        let counts = Vec::from_iter(
            knowledge
                .vars()
                .filter(|it| is_repeated(it) && knowledge.is_count(*it)),
        );
        let is_unnamed = start.is_none()
            && tokens
                .iter()
                .any(|it| it.is_word("number length lengths size sizes"));
        if vars.is_empty() && is_unnamed && counts.len() == 1 {
            vars = counts;
        }
        let is_of_file = self.sentence.has("over across all");
        let term = |var: VarId| {
            let per = if is_of_file {
                String::new()
            } else {
                knowledge.per_test(var)
            };
            (format!("sum {}{per}", knowledge.size(var)), Some(var))
        };
        vars.into_iter().map(term).collect()
    }

    /// The ends of a range such as "1 to 9", "1-20" or "[2, 9]" at the start of `tokens`.
    fn ends(&self, tokens: &[Token]) -> Option<(String, String)> {
        let (low, rest) = match tokens {
            [Token::Number(low), dash, Token::Number(_), ..] if dash.is('-') => {
                (low.clone(), &tokens[1..])
            }
            [word, rest @ ..] if let Some(low) = word.numeral() => (low.to_string(), rest),
            _ => self.knowledge.translate(tokens)?,
        };
        let is_join = |it: &Token| {
            it.is_word("and to at most et à och till 到") || "-,…".chars().any(|sign| it.is(sign))
        };
        let joins = rest.iter().take_while(|it| is_join(it)).count().min(3);
        let (high, _) = self.knowledge.translate(&rest[joins..])?;
        (joins > 0).then_some((low, high))
    }

    /// Clauses for "between 1 and 9", "1-20 characters" or "at most 100 letters". Variables that
    /// have an upper bound in `earlier` are skipped.
    fn range(&self, earlier: &[Clause]) -> Vec<Clause> {
        if self.sentence.has("sum total answer answers printed") {
            return Vec::new();
        }
        let tokens = self.tokens;
        let is_start = |at: &usize| {
            let is_dashed = matches!(&tokens[*at..], [_, dash, _, noun, ..] if dash.is('-') && noun.is_word(LENGTHS));
            let before = tokens[..*at].last();
            is_dashed || before.is_some_and(|it| it.is_word(RANGES) || it.is('['))
        };
        let range = (0..tokens.len())
            .filter(is_start)
            .find_map(|at| self.ends(&tokens[at..]));
        let (low, high) = match (range, self.after(AT_MOST)) {
            (Some((low, high)), _) => (Some(low), high),
            (None, Some(rest))
                if !self.sentence.has("distinct different larger least")
                    && let Some((high, _)) = self.knowledge.translate(rest) =>
            {
                (None, high)
            }
            _ => return Vec::new(),
        };
        let is_of_length = self.sentence.has(LENGTHS);
        let is_wanted = |var: VarId| {
            self.knowledge.columns[var].is_string == is_of_length
                && !is_bounded(earlier, var, BoundSide::Upper)
        };
        let is_absolute = self.sentence.has("absolute magnitude");
        let low = low.or(is_absolute.then(|| format!("-{high}")));
        let low = low.or(self.sentence.has("positive").then(|| "1".to_owned()));
        let clause = |var| match (&low, self.knowledge.size(var)) {
            (Some(low), size) => self
                .clause(format!("{low} <= {size} {} {high}", self.sign()))
                .bounding(var, BOTH),
            (None, size) => self
                .clause(format!("{size} {} {high}", self.sign()))
                .bounding(var, &[BoundSide::Upper]),
        };
        self.subjects(is_wanted).into_iter().map(clause).collect()
    }
}
