//! Finds what each name in a statement's formula stands for: a value of the input, the one before
//! it, one member of a list, a position, or the length of a string.

use super::FormulaReader;
use crate::guess::expr::Expr;
use crate::guess::layout::VarId;
use crate::guess::statement::math::{ABS, Formula, formula_of};
use crate::guess::statement::{Name, Token};

/// How a formula reads a variable.
#[derive(Clone, PartialEq)]
pub enum Leaf {
    /// One member of a list, with its position in the input language.
    Member(VarId, String),
    Value(VarId),
    Previous(VarId),
    Index(VarId),
    Length(VarId),
}

impl FormulaReader<'_> {
    /// Replaces the names in `formula` by variables. `names` are all the names of the link: beside
    /// `a_{i+1}`, the name `a_i` means the previous value.
    pub(super) fn resolve(&self, formula: &Formula, names: &[&Name]) -> Option<Expr<Leaf>> {
        let has_next = names.iter().any(|it| it.index.ends_with("+1"));
        formula.resolve(&mut |name: &Name| {
            if let Some(known) = self.position(name, names).or_else(|| self.member(name)) {
                return Some(known);
            }
            let Some(var) = self.var(name) else {
                return self.implied(name);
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

    /// Resolves a name that is the subscript of another among `names`, as `i` is in `p_i < i`.
    fn position(&self, name: &Name, names: &[&Name]) -> Option<Expr<Leaf>> {
        let knowledge = self.knowledge;
        let list = names
            .iter()
            .find(|it| it.index == name.stem && self.member(it).is_none())?;
        let var = self
            .var(list)
            .filter(|it| knowledge.places[*it].is_column)?;
        // Under `p_i < i`, a list of `n-1` parents starts with that of node 2.
        let tokens = &knowledge.statement.sentences[self.index].tokens;
        let lacks_root = matches!(knowledge.places[var].count, Some(Expr::Binary(_, '-', _)))
            && tokens
                .windows(2)
                .any(|it| it[0].is('<') && it[1].name() == Some(name));
        let first = knowledge.layout.vars[var]
            .first_index
            .unwrap_or(1 + i128::from(lacks_root));
        Some(Expr::Name(Leaf::Index(var)).plus(first - 1))
    }

    /// Resolves a name that picks one member of a list, such as `a_1`, `a_n` or `a_{s_i}`.
    fn member(&self, name: &Name) -> Option<Expr<Leaf>> {
        let knowledge = self.knowledge;
        let is_own = |it: &VarId| knowledge.layout.vars[*it].written.as_ref() == Some(name);
        if name.index.starts_with(['i', 'j']) || knowledge.vars().any(|it| is_own(&it)) {
            return None;
        }
        let [list] = knowledge.meant_in(&Name::new(&name.stem, "i"), self.index)[..] else {
            return None;
        };
        let first = knowledge.layout.vars[list].first_index.unwrap_or(1);
        // Where the list is introduced, `a_v` is any member, though a later line has a `v`.
        let is_new = knowledge.layout.vars[list].sentence == Some(self.index);
        let known = |it: &Name| {
            self.var(it)
                .filter(|var| !is_new || *var < list && !knowledge.places[*var].is_column)
        };
        let value = &mut |it: &Name| Some(Expr::Name(Leaf::Value(known(it)?)));
        let position = formula_of(&name.index)?.resolve(value)?.plus(1 - first);
        let is_list = knowledge.places[list].is_column && !knowledge.columns[list].is_string;
        is_list.then(|| Expr::Name(Leaf::Member(list, self.text(&position))))
    }

    /// Resolves a name that is not in the input. It may be a product such as `HW`, or the statement
    /// may introduce it as the length of a string.
    fn implied(&self, name: &Name) -> Option<Expr<Leaf>> {
        let knowledge = self.knowledge;
        if let Some(product) = knowledge.product(name) {
            return product.resolve(&mut |var| Some(Expr::Name(Leaf::Value(*var))));
        }
        let is_its_length = |words: &[Token]| {
            let next = words[1..].iter().find(|it| !it.is('$'));
            words[0].is_word("length") && next.and_then(Token::name) == Some(name)
                || words[0].is_word("of")
                    && next.and_then(Token::name) == Some(name)
                    && words.iter().any(|it| it.is_word("letters characters"))
        };
        let strings = Vec::from_iter(knowledge.strings());
        let string = knowledge.statement.sentences.iter().find_map(|sentence| {
            let tokens = &sentence.tokens;
            let near = |at: usize| &tokens[at..tokens.len().min(at + 8)];
            let before = &tokens[..(0..tokens.len()).find(|at| is_its_length(near(*at)))?];
            let last_name = before.iter().rev().find_map(Token::name);
            match (last_name.and_then(|it| self.var(it)), &strings[..]) {
                (Some(var), _) if strings.contains(&var) => Some(var),
                (_, &[only]) => Some(only),
                _ => None,
            }
        });
        string.map(|it| Expr::Name(Leaf::Length(it)))
    }

    pub(super) fn text(&self, expr: &Expr<Leaf>) -> String {
        let text = expr.text(&|leaf| match *leaf {
            Leaf::Member(var, ref position) => format!("{}[{position}]", self.name(var)),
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
}
