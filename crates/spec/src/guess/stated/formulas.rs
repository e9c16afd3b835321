//! Turns a statement's *chains* of comparisons, such as `1 ≤ l_i ≤ r_i ≤ n`, into *clauses*:
//! proposed constraints in the input language, which are kept if all of the problem's cases meet
//! them. In a name such as `l_i`, `l` is the `stem` and `i` the `index`.
//!
//! Each comparison in a chain, called a link, becomes a clause of its own. So if a case breaks one
//! link, the others are kept.

use crate::guess::clause::{BOTH, BoundSide, Clause, ClauseSource, Knowledge, fixed_index};
use crate::guess::expr::Expr;
use crate::guess::layout::VarId;
use crate::guess::statement::math::{ABS, Chain, DOTS, Formula, SUM, chains};
use crate::guess::statement::{Name, Token, is_among};

/// Numbers of more digits than this are described as strings.
pub const MAX_DIGITS: i128 = 30;

/// Adds the clauses of the chains in sentence `index`. Returns whether it understood them all.
pub fn read(knowledge: &Knowledge, index: usize, clauses: &mut Vec<Clause>) -> bool {
    let tokens = &knowledge.statement.sentences[index].tokens;
    let is_condition = |chain: &Chain| {
        let mut before = tokens[..chain.at].iter().filter(|it| !it.is('$'));
        before
            .next_back()
            .is_some_and(|it| it.is_word("if when unless or"))
    };
    let (conditions, chains): (Vec<_>, Vec<_>) = chains(tokens).into_iter().partition(is_condition);
    let mut reader = FormulaReader {
        knowledge,
        origin: ClauseSource::Formula(index),
        condition: None,
        choice: 0,
    };
    match &conditions[..] {
        [] => {}
        [condition] if !tokens.iter().any(|it| it.is_word("unless or otherwise")) => {
            reader.condition = reader.whole(condition);
            if reader.condition.is_none() {
                return chains.is_empty();
            }
        }
        _ => return chains.is_empty(),
    }
    // A chain that breaks off at an unknown operator would say something else.
    let mut is_read = chains.iter().all(|it| it.is_whole);
    for chain in chains.into_iter().filter(|it| it.is_whole) {
        let names = chain.operands.iter().flatten().flat_map(Expr::names);
        let choices = names.map(|it| knowledge.meant_by(it).len()).max();
        for choice in 0..choices.unwrap_or(0).max(1) {
            reader.choice = choice;
            is_read &= reader.chain(chain.clone(), tokens, clauses);
        }
    }
    is_read
}

/// How a formula reads a variable.
#[derive(Clone, Copy, PartialEq)]
enum Leaf {
    Value(VarId),
    Previous(VarId),
    Index(VarId),
    Length(VarId),
}

struct FormulaReader<'k> {
    knowledge: &'k Knowledge<'k>,
    origin: ClauseSource,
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
        let meant = self.knowledge.meant_by(name);
        meant.get(self.choice).or(meant.last()).copied()
    }

    fn name(&self, var: VarId) -> &str {
        self.knowledge.name(var)
    }

    /// Replaces the names in `formula` by variables. `names` are all the names of the link: beside
    /// `a_{i+1}`, the name `a_i` means the previous value.
    fn resolve(&self, formula: &Formula, names: &[&Name]) -> Option<Expr<Leaf>> {
        let has_next = names.iter().any(|it| it.index.ends_with("+1"));
        formula.resolve(&mut |name: &Name| {
            let Some(var) = self.var(name) else {
                return self.implied(name, names);
            };
            let is_earlier = if has_next {
                !name.index.is_empty() && !name.index.ends_with("+1")
            } else {
                name.index.ends_with("-1")
            };
            Some(Expr::Name(if is_earlier {
                Leaf::Previous(var)
            } else {
                Leaf::Value(var)
            }))
        })
    }

    /// Resolves a name that is not in the input. It may be a subscript, as `i` is in `p_i < i`, or
    /// the statement may introduce it as the length of a string.
    fn implied(&self, name: &Name, names: &[&Name]) -> Option<Expr<Leaf>> {
        let knowledge = self.knowledge;
        let subscripted = names.iter().find(|it| it.index == name.stem);
        if let Some(var) = subscripted.and_then(|it| self.var(it)) {
            let first = knowledge.layout.vars[var].first_index.unwrap_or(1);
            return Some(Expr::Name(Leaf::Index(var)).plus(first - 1));
        }
        let is_its_length = |words: &[Token]| {
            let next = words[1..].iter().find(|it| !it.is('$'));
            words[0].is_word("length") && next.and_then(Token::name) == Some(name)
        };
        let strings = Vec::from_iter(knowledge.strings());
        let string = knowledge.statement.sentences.iter().find_map(|sentence| {
            let before = &sentence.tokens[..sentence.tokens.windows(3).position(is_its_length)?];
            let last_name = before.iter().rev().find_map(Token::name);
            match (last_name.and_then(|it| self.var(it)), &strings[..]) {
                (Some(var), _) if strings.contains(&var) => Some(var),
                (_, &[only]) => Some(only),
                _ => None,
            }
        });
        string.map(|it| Expr::Name(Leaf::Length(it)))
    }

    fn text(&self, expr: &Expr<Leaf>) -> String {
        let text = expr.text(&|leaf| match *leaf {
            Leaf::Value(var) => self.name(var).to_owned(),
            Leaf::Previous(var) => format!("prev({})", self.name(var)),
            Leaf::Index(var) => format!("index({})", self.name(var)),
            Leaf::Length(var) => self.knowledge.size(var),
        });
        // Bars around a string mean its length.
        self.knowledge.strings().fold(text, |text, var| {
            let in_bars = format!("{ABS}({})", self.name(var));
            text.replace(&in_bars, &self.knowledge.size(var))
        })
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
        match &self.condition {
            Some(condition) => Clause::new(self.origin, format!("if {condition}: {text}")),
            None => Clause::new(self.origin, text),
        }
    }

    /// Adds the clauses of one chain of the sentence `tokens`. Returns whether all of it was
    /// understood.
    fn chain(&self, mut chain: Chain, tokens: &[Token], clauses: &mut Vec<Clause>) -> bool {
        clauses.extend(self.collapse_dots(&mut chain));
        let names = Vec::from_iter(chain.operands.iter().flatten().flat_map(Expr::names));
        let is_position = |name: &&Name| {
            name.index.is_empty() && is_among(&name.stem, "i j k") && self.var(name).is_none()
        };
        // A chain such as `1 ≤ i ≤ n` only gives the range of a subscript, and constrains no value.
        if names.iter().any(is_position) && names.iter().all(|it| it.index.is_empty()) {
            return true;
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
            || !tokens.iter().any(|it| matches!(it, Token::Word(_)));
        if chain.relations.iter().all(|it| *it == '=') && !is_promised {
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
            [" in ", "sorted ", "distinct "]
                .iter()
                .all(|word| !it.text.contains(word))
        };
        // If all links turn out to hold, a plain chain is written in one piece, so keep its text.
        let mut whole = None;
        if is_plain
            && links.iter().all(is_comparison)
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
        let order = self.var(&name).map(|var| self.order(var, relation));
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
        let mut link = self.clause(words.join(" "));
        if relation != '≠' {
            self.note_bound(&mut link, &left, BoundSide::Upper);
            self.note_bound(&mut link, &right, BoundSide::Lower);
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
            Expr::Binary(left, '*' | '+', right) if side == BoundSide::Upper => {
                self.note_bound(link, left, side);
                self.note_bound(link, right, side);
            }
            _ => {}
        }
    }
}
