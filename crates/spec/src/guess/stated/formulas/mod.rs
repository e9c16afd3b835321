//! Turns a statement's *chains* of comparisons, such as `1 ≤ l_i ≤ r_i ≤ n`, into *clauses*:
//! proposed constraints in the input language, which are kept if all of the problem's cases meet
//! them. In a name such as `l_i`, `l` is the `stem` and `i` the `index`.
//!
//! Each comparison in a chain, called a link, becomes a clause of its own. So if a case breaks one
//! link, the others are kept.

mod names;

use self::names::Leaf;
use super::queries;
use crate::guess::clause::{BOTH, BoundSide, Clause, ClauseSource, fixed_index};
use crate::guess::expr::Expr;
use crate::guess::knowledge::Knowledge;
use crate::guess::layout::VarId;
use crate::guess::statement::math::{ABS, Chain, DOTS, Formula, SUM, chains};
use crate::guess::statement::{Name, Token, is_among};

/// Numbers of more digits than this are described as strings.
pub const MAX_DIGITS: i128 = 30;

/// The words before a chain that make it a condition.
const CONDITIONS: &str = "if when unless whenever si если";

/// Adds the clauses of the chains in sentence `index`. Returns whether it understood them all.
pub fn read(knowledge: &Knowledge, index: usize, clauses: &mut Vec<Clause>) -> bool {
    let sentence = &knowledge.statement.sentences[index];
    let tokens = &sentence.tokens;
    let mut reader = FormulaReader {
        knowledge,
        index,
        condition: None,
        choice: 0,
    };
    let mut chains = chains(tokens);
    let is_in_chain = |at: &usize| chains.iter().any(|it| (it.at..it.end).contains(at));
    let mut signs = (0..tokens.len()).filter(|at| "≤≥".chars().any(|it| tokens[*at].is(it)));
    let breaks_off = |it: &Chain| tokens.get(it.end).is_some_and(|it| it.relation().is_some());
    let mut is_read = signs.all(|at| is_in_chain(&at)) && !chains.iter().any(breaks_off);
    chains.retain(|chain| !reader.is_about_positions(chain));

    let before = |chain: &Chain| tokens[..chain.at].iter().rfind(|it| !it.is('$'));
    let follows = |chain: &Chain, words| before(chain).is_some_and(|it| it.is_word(words));
    if let Some(at) = (1..chains.len()).find(|at| follows(&chains[*at], "or")) {
        let pair = Vec::from_iter(chains.drain(at - 1..=at));
        is_read &= reader.either(&pair, clauses).is_some();
    }
    let says_some = sentence.has("exists some") || sentence.has("there") && sentence.has("such");
    if says_some || sentence.has_phrase("least one") {
        // Only what follows those words is meant.
        let start = tokens.iter().position(|it| {
            it.is_word("exists there least") || it.is_word("some") && !sentence.has("line lines")
        });
        let is_wanted =
            |it: &Chain| it.operands.len() < 3 && start.is_some_and(|start| start < it.at);
        let (wanted, plain): (Vec<_>, Vec<_>) = chains.into_iter().partition(is_wanted);
        is_read &= wanted.iter().all(|it| reader.exists(it, clauses).is_some());
        chains = plain;
    }
    let is_condition = |chain: &Chain| {
        follows(chain, CONDITIONS)
            || follows(chain, "that") && sentence.has("such")
            || tokens
                .get(chain.end)
                .is_some_and(|it| it.is_word("implies"))
    };
    let (conditions, chains): (Vec<_>, Vec<_>) = chains.into_iter().partition(is_condition);
    match &conditions[..] {
        [] => {}
        [condition] if !sentence.has("unless otherwise") => {
            reader.condition = reader.whole(condition);
            if reader.condition.is_none() {
                return is_read && chains.is_empty();
            }
        }
        _ => return is_read && chains.is_empty(),
    }
    for chain in chains {
        // A chain that breaks off at an unknown operator would say something else.
        is_read &= chain.is_whole;
        let names = chain.operands.iter().flatten().flat_map(Expr::names);
        let choices = names.map(|it| knowledge.meant_in(it, index).len()).max();
        for choice in (0..choices.unwrap_or(0).max(1)).filter(|_| chain.is_whole) {
            reader.choice = choice;
            let stated = reader.condition.clone();
            let subjects = Vec::from_iter(chain.subjects().filter_map(|it| reader.var(it)));
            reader.condition = stated
                .clone()
                .or(queries::condition(knowledge, index, &subjects));
            is_read &= reader.chain(chain.clone(), tokens, clauses);
            reader.condition = stated;
        }
    }
    is_read
}

struct FormulaReader<'k> {
    knowledge: &'k Knowledge<'k>,
    /// The index of the sentence.
    index: usize,
    /// The chain after an "if" or a "when" in the sentence, which becomes each clause's condition.
    condition: Option<String>,
    /// Which variable a name stands for if it means several, as `x_i` may mean `x_1` and `x_2`. The
    /// chain is read once for each.
    choice: usize,
}

fn symbol(relation: char) -> String {
    match relation {
        '≤' => "<=".to_owned(),
        '≥' => ">=".to_owned(),
        '≠' => "!=".to_owned(),
        _ => relation.to_string(),
    }
}

impl FormulaReader<'_> {
    fn var(&self, name: &Name) -> Option<VarId> {
        let meant = self.knowledge.meant_in(name, self.index);
        meant.get(self.choice).or(meant.last()).copied()
    }

    fn name(&self, var: VarId) -> &str {
        self.knowledge.name(var)
    }

    /// Whether a chain such as `1 ≤ i ≤ n` only gives the range of a subscript.
    fn is_about_positions(&self, chain: &Chain) -> bool {
        let is_position = |name: &Name| {
            name.index.is_empty() && is_among(&name.stem, "i j k") && self.var(name).is_none()
        };
        let ends = [chain.operands.first(), chain.operands.last()];
        let has_no_value = ends
            .iter()
            .flatten()
            .flat_map(|it| *it)
            .flat_map(Expr::names);
        let is_short =
            chain.operands.len() == 2 && has_no_value.clone().any(|it| !it.index.is_empty());
        chain.subjects().next().is_some() && chain.subjects().all(is_position) && !is_short
    }

    /// Reads "a = -1 or 1 ≤ a ≤ k". Its loosest bounds are stated too, or nothing could be drawn.
    fn either(&self, pair: &[Chain], clauses: &mut Vec<Clause>) -> Option<()> {
        let var = self.var(pair[0].subjects().next()?)?;
        if self.knowledge.columns[var].is_string {
            return None;
        }
        let texts = [self.whole(&pair[0])?, self.whole(&pair[1])?];
        clauses.push(self.clause(texts.join(" or ")));
        let is_own = |it: &&Chain| it.subjects().all(|it| self.var(it) == Some(var));
        let ends = |it: &Chain| match it.relations[..] {
            ['='] => Some([it.operands[1][0].clone(), it.operands[1][0].clone()]),
            ['≤' | '<', '≤' | '<'] => {
                Some([it.operands[0][0].clone(), it.operands[2][0].clone()])
            }
            _ => None,
        };
        let ends = Vec::from_iter(pair.iter().filter(is_own).filter_map(ends));
        if let [[low, high], [other_low, other_high]] = &ends[..] {
            let low = low.constant()?.min(other_low.constant()?);
            let is_first = high
                .constant()
                .is_none_or(|it| other_high.constant().is_some_and(|other| it > other));
            let high = self.text(&self.resolve(if is_first { high } else { other_high }, &[])?);
            let text = format!("{low} <= {} <= {high}", self.name(var));
            clauses.push(self.clause(text).bounding(var, BOTH));
        }
        Some(())
    }

    /// Reads the chain of "there is an i such that a_i ≥ 1".
    fn exists(&self, chain: &Chain, clauses: &mut Vec<Clause>) -> Option<()> {
        let var = self.var(chain.subjects().next()?)?;
        let is_list =
            self.knowledge.places[var].is_column && !self.knowledge.columns[var].is_string;
        let text = format!(
            "sum ({}){} >= 1",
            self.whole(chain)?,
            self.knowledge.per_test(var)
        );
        is_list.then(|| clauses.push(Clause::new(ClauseSource::Words(self.index), text)))
    }

    /// The chain in the input language, if each name in it is known.
    fn whole(&self, chain: &Chain) -> Option<String> {
        let names = Vec::from_iter(chain.operands.iter().flatten().flat_map(Expr::names));
        let mut text = String::new();
        for (at, list) in chain.operands.iter().enumerate() {
            let members = list
                .iter()
                .map(|it| Some(self.text(&self.resolve(it, &names)?)));
            let members: Vec<String> = members.collect::<Option<_>>()?;
            text += &match at.checked_sub(1).map(|it| chain.relations[it]) {
                None => members.join(", "),
                Some('∈') => format!(" in {}", members.join(" | ")),
                Some(relation) => format!(" {} {}", symbol(relation), members.join(", ")),
            };
        }
        Some(text)
    }

    fn clause(&self, text: String) -> Clause {
        let origin = ClauseSource::Formula(self.index);
        match &self.condition {
            Some(condition) => Clause::new(origin, format!("if {condition}: {text}")),
            None => Clause::new(origin, text),
        }
    }

    /// Adds the clauses of one chain of the sentence `tokens`. Returns whether all of it was
    /// understood.
    fn chain(&self, mut chain: Chain, tokens: &[Token], clauses: &mut Vec<Clause>) -> bool {
        clauses.extend(self.collapse_dots(&mut chain));
        if chain.relations == ['∉'] {
            let names = Vec::from_iter(chain.operands.iter().flatten().flat_map(Expr::names));
            let vars = Vec::from_iter(names.iter().map(|it| self.var(it)));
            let [Some(value), Some(list)] = vars[..] else {
                return false;
            };
            let text = format!("not ({} in values({}))", self.name(value), self.name(list));
            clauses.push(self.clause(text));
            return true;
        }
        // `1 ≤ u ≠ v ≤ n` bounds both names.
        if let ['≤' | '<', '≠', '≤' | '<'] = chain.relations[..] {
            let second = chain.operands.remove(2);
            self.link(&chain.operands[1][0], '≠', &second[0], clauses);
            chain.operands[1].extend(second);
            chain.relations.remove(1);
        }
        let names = Vec::from_iter(chain.operands.iter().flatten().flat_map(Expr::names));
        let is_letter = |name: &Name| {
            let is_string = |var: VarId| self.knowledge.columns[var].is_string;
            !name.index.is_empty() && self.var(name).is_some_and(is_string)
        };
        let is_of_letters = |it: &Formula| matches!(it, Expr::Name(name) if is_letter(name));
        if chain.operands.iter().flatten().any(is_of_letters) {
            return self.letters(&chain, clauses).is_some();
        }
        if chain.relations == ['∈'] {
            let Some(text) = self.whole(&chain) else {
                return false;
            };
            let subjects = chain.operands[0].iter().flat_map(Expr::names);
            let vars = subjects.filter_map(|it| self.var(it));
            clauses.push(vars.fold(self.clause(text), |it, var| it.bounding(var, BOTH)));
            return true;
        }
        // In running text, an equation more often defines or explains than it constrains.
        let is_promised = tokens.iter().any(|it| it.is_word("guaranteed assume"))
            || !tokens.iter().any(|it| matches!(it, Token::Word(_)))
            || self.condition.is_some()
            || matches!(chain.operands[0][..], [Expr::Call(ABS, _)]);
        if chain.relations.iter().all(|it| *it == '=') && !is_promised {
            // It may still fix a value that the sentence introduces, if the cases agree.
            let is_new =
                |var: &VarId| self.knowledge.layout.vars[*var].sentence == Some(self.index);
            if let Some(name) = chain.subjects().next()
                && let Some((var, text)) = self.var(name).filter(is_new).zip(self.whole(&chain))
                && !self.knowledge.places[var].is_column
            {
                clauses
                    .push(Clause::new(ClauseSource::Words(self.index), text).bounding(var, BOTH));
            }
            return true;
        }
        let mut links = Vec::new();
        let mut is_read = true;
        for (sides, relation) in chain.operands.windows(2).zip(&chain.relations) {
            for left in &sides[0] {
                for right in &sides[1] {
                    let read = match relation {
                        '≥' => self.link(right, '≤', left, &mut links),
                        '>' => self.link(right, '<', left, &mut links),
                        _ => self.link(left, *relation, right, &mut links),
                    };
                    is_read &= read.is_some();
                }
            }
        }
        let is_plain = is_read && names.iter().all(|it| !it.index.contains(['+', '-']));
        let is_comparison = |it: &Clause| {
            [" in ", "sorted ", "distinct ", " per "]
                .iter()
                .all(|word| !it.text.contains(word))
        };
        // If all links turn out to hold, a plain chain is written in one piece, so keep its text.
        let mut whole = None;
        if is_plain
            && links
                .iter()
                .all(|it| is_comparison(it) && it.chain.is_none())
            && let Some(text) = self.whole(&chain)
        {
            whole = Some((self.clause(text).text, links.len()));
        }
        clauses.extend(links.into_iter().map(|link| Clause {
            chain: whole.clone(),
            ..link
        }));
        is_read
    }

    /// Reads a chain about the letters of strings. Bounds on them are left to the string's pattern,
    /// and `l_i ≤ r_i` holds at each position.
    fn letters(&self, chain: &Chain, clauses: &mut Vec<Clause>) -> Option<()> {
        let names = Vec::from_iter(chain.operands.iter().flatten().flat_map(Expr::names));
        let (first, second) = match (&names[..], &chain.relations[..]) {
            ([_], _) => return Some(()),
            ([first, second], [_]) => (self.var(first)?, self.var(second)?),
            _ => return None,
        };
        if first == second {
            let is_list = self.knowledge.places[first].is_column && chain.relations == ['≠'];
            return is_list.then(|| clauses.extend(self.order(first, '≠')));
        }
        let [first, second] = [first, second].map(|it| self.name(it));
        let relation = symbol(chain.relations[0]);
        let text = format!("for i in 1..len({first}): {first}[i] {relation} {second}[i]");
        (names[0].index == names[1].index).then(|| clauses.push(self.clause(text)))
    }

    /// Replaces `a_1 < … < a_n` and `a_1, …, a_n` by `a_i`. Returns the clauses, such as `sorted
    /// a`, for the order that the first form states.
    fn collapse_dots(&self, chain: &mut Chain) -> Vec<Clause> {
        let is_dots = |it: &Formula| matches!(it, Expr::Call(DOTS, _));
        let stem = |list: &[Formula]| match list.first() {
            Some(Expr::Name(name)) => Some(name.stem.clone()),
            _ => None,
        };
        for list in &mut chain.operands {
            if list.len() > 1 && list.iter().any(is_dots) {
                *list = Vec::from_iter(stem(list).map(|it| Expr::Name(Name::new(&it, "i"))));
            }
        }
        let dots = chain.operands.iter().position(|it| it.iter().any(is_dots));
        let Some((dots, array)) =
            dots.and_then(|at| Some((at, stem(&chain.operands[at.checked_sub(1)?])?)))
        else {
            return Vec::new();
        };
        let is_member = |list: &&Vec<Formula>| stem(list).as_ref() == Some(&array);
        let before = chain.operands[..dots].iter().rev();
        let after = chain.operands[dots + 1..].iter();
        let start = dots - before.take_while(is_member).count();
        let end = dots + after.take_while(is_member).count();
        let relation = chain.relations[dots - 1];
        let name = Name::new(&array, "i");
        let mut order = self.var(&name).map(|var| self.order(var, relation));
        // `0 = a_1 < …` fixes only the first value.
        if start > 0 && chain.relations[start - 1] == '=' {
            chain.relations[start - 1] = '≤';
            let first = self.var(&name).zip(chain.operands[start - 1][0].constant());
            let first = first.map(|(var, it)| self.clause(format!("{}[1] = {it}", self.name(var))));
            order.get_or_insert_default().extend(first);
        }
        chain.operands.splice(start..=end, [vec![Expr::Name(name)]]);
        chain.relations.drain(start..end);
        order.unwrap_or_default()
    }

    /// The constraints for a column each of whose values has `relation` to the later ones.
    fn order(&self, var: VarId, relation: char) -> Vec<Clause> {
        let words = [("<≤", "sorted "), (">≥", "sorted -"), ("<>≠", "distinct ")];
        let words = words.iter().filter(|it| it.0.contains(relation));
        words
            .map(|it| self.clause(format!("{}{}", it.1, self.name(var))))
            .collect()
    }

    /// Adds the clauses for one comparison to `links`. One between two rows, such as `a_i ≠ a_j`,
    /// becomes `distinct` or `sorted`. `None` if it is not understood.
    fn link(
        &self,
        left: &Formula,
        relation: char,
        right: &Formula,
        links: &mut Vec<Clause>,
    ) -> Option<()> {
        let (left_names, right_names) = (left.names(), right.names());
        let names = [&left_names[..], &right_names[..]].concat();
        let is_same_stems = left_names
            .iter()
            .map(|it| &it.stem)
            .eq(right_names.iter().map(|it| &it.stem));
        let is_across_rows = |(a, b): (&&Name, &&Name)| {
            a.index != b.index && fixed_index(&a.index) == fixed_index(&b.index)
        };
        if is_same_stems && left_names.iter().zip(&right_names).any(is_across_rows) {
            let is_adjacent = names.iter().any(|it| it.index.contains(['+', '-']));
            let is_forward =
                left_names[0].index.contains('-') || right_names[0].index.contains(['+', 'j']);
            match left {
                Expr::Name(name)
                    if relation == '≠' && !is_adjacent || relation != '≠' && is_forward =>
                {
                    links.extend(self.order(self.var(name)?, relation));
                    return Some(());
                }
                // A call with no name is a tuple, as in `(x_i, y_i) ≠ (x_j, y_j)`.
                Expr::Call("", _) if relation == '≠' => {
                    let tuple = self.text(&self.resolve(left, &[])?);
                    links.push(self.clause(format!("distinct {tuple}")));
                    return Some(());
                }
                _ if !is_adjacent => return None,
                _ => {}
            }
        }
        let (left, right) = (self.resolve(left, &names)?, self.resolve(right, &names)?);
        if let Some(digits) = self.big_number(&left, relation, &right) {
            links.extend(digits);
            return Some(());
        }
        let words = [self.text(&left), symbol(relation), self.text(&right)];
        if left == right {
            return None;
        }
        let mut link = self.clause(words.join(" "));
        if let Expr::Call(SUM, inner) = &left
            && let [Expr::Name(Leaf::Value(var))] = inner[..]
        {
            let is_of_file = self.knowledge.statement.sentences[self.index].has("over across");
            let per = if is_of_file {
                String::new()
            } else {
                self.knowledge.per_test(var)
            };
            let sum = format!("sum {}{per}", self.name(var));
            link.text = link.text.replace(&words[0], &sum);
        }
        if relation == '=' {
            self.note_bound(&mut link, &left, BoundSide::Lower);
        }
        if relation != '≠' {
            self.note_bound(&mut link, &left, BoundSide::Upper);
            self.note_bound(&mut link, &right, BoundSide::Lower);
        }
        // `1 ≤ n·m` means that each is positive.
        if let (Expr::Int(1), Expr::Binary(a, '*', b)) = (&left, &right) {
            link.text = format!("1 <= {}, {}", self.text(a), self.text(b));
            link.chain = Some(Default::default());
        } else if matches!(right, Expr::Binary(..)) && right.constant().is_none() {
            link.bounds.retain(|it| it.1 == BoundSide::Upper);
        }
        links.push(link);
        Some(())
    }

    /// Reads a bound on a number that is described as a string of digits. An upper bound becomes a
    /// pattern, and a lower bound gives `Some(None)`. `None` if this is no such bound.
    fn big_number(
        &self,
        left: &Expr<Leaf>,
        relation: char,
        right: &Expr<Leaf>,
    ) -> Option<Option<Clause>> {
        let is_string = |var: &VarId| self.knowledge.columns[*var].is_string;
        match (left, right) {
            (Expr::Int(_), Expr::Name(Leaf::Value(var))) if is_string(var) => Some(None),
            (Expr::Name(Leaf::Value(var)), Expr::Binary(base, '^', power))
                if is_string(var) && base.constant() == Some(10) =>
            {
                let name = self.name(*var);
                let power = power.constant()?;
                let zero = if self.knowledge.columns[*var].words.contains(&"0") {
                    "\"0\" | "
                } else {
                    ""
                };
                let last = if relation == '≤' {
                    format!(" | \"1\" \"0\"{{{power}}}")
                } else {
                    String::new()
                };
                let pattern = format!("{name} in {zero}[1-9] [0-9]{{0,{}}}{last}", power - 1);
                Some(Some(self.clause(pattern).bounding(*var, BOTH)))
            }
            _ => None,
        }
    }

    /// Records which variables get a bound on `side` when `operand` does.
    fn note_bound(&self, link: &mut Clause, operand: &Expr<Leaf>, side: BoundSide) {
        match operand {
            Expr::Name(Leaf::Value(var) | Leaf::Length(var)) => link.bounds.push((*var, side)),
            Expr::Call(ABS, inner) if let [Expr::Name(Leaf::Value(var))] = inner[..] => {
                if self.knowledge.columns[var].is_string {
                    link.bounds.push((var, side));
                } else if side == BoundSide::Upper {
                    link.bounds.extend(BOTH.iter().map(|it| (var, *it)));
                }
            }
            Expr::Call(SUM, inner) if side == BoundSide::Upper => {
                self.note_bound(link, &inner[0], side)
            }
            Expr::Binary(left, sign @ ('*' | '+'), right)
                if side == BoundSide::Upper || *sign == '*' =>
            {
                self.note_bound(link, left, side);
                self.note_bound(link, right, side);
            }
            _ => {}
        }
    }
}
