//! The evidence that an input's constraints are proposed from: its layout, what the cases hold in
//! each variable, and which variables the statement means by its names.

use super::clause::fixed_index;
use super::column::ColumnSummary;
use super::expr::Expr;
use super::layout::{Count, Layout, Place, VarId};
use super::statement::math::{ABS, formula};
use super::statement::{Name, Statement, Token};

/// This many cases or more are taken for a whole test suite, which reaches the true bounds. Fewer
/// are taken for samples, whose values are small.
const SUITE_CASES: usize = 8;

/// The guessed layout of the input's lines, with what the cases and the statement say of its
/// variables. `places` and `columns` have an entry for each: where it stands, and its values.
pub struct Knowledge<'a> {
    pub layout: Layout,
    pub places: Vec<Place>,
    pub columns: Vec<ColumnSummary<'a>>,
    pub statement: &'a Statement,
    /// The number of cases.
    pub cases: usize,
}

impl Knowledge<'_> {
    pub fn vars(&self) -> std::ops::Range<VarId> {
        0..self.places.len()
    }

    pub fn strings(&self) -> impl Iterator<Item = VarId> {
        self.vars().filter(move |&var| self.columns[var].is_string)
    }

    pub fn name(&self, var: VarId) -> &str {
        &self.layout.vars[var].name
    }

    /// The name of a number, or the length of a string.
    pub fn size(&self, var: VarId) -> String {
        if self.columns[var].is_string {
            return format!("len({})", self.name(var));
        }
        self.name(var).to_owned()
    }

    pub fn is_suite(&self) -> bool {
        self.cases >= SUITE_CASES
    }

    pub fn is_count(&self, var: VarId) -> bool {
        Layout::counts(&self.places, var)
    }

    /// Whether `var` adds to the size of the input: it is a count or a string.
    pub fn is_size(&self, var: VarId) -> bool {
        self.is_count(var) || self.columns[var].is_string
    }

    /// The variables on the same line as `var`, itself included.
    pub fn line_of(&self, var: VarId) -> Vec<VarId> {
        self.vars()
            .filter(|it| self.places[*it].line == self.places[var].line)
            .collect()
    }

    /// The integers that are read before `var`, in its own repeat or one around it. Members of
    /// lists are left out, and so are variables that no case has a value for.
    pub fn scalars_before(&self, var: VarId) -> impl Iterator<Item = VarId> {
        (0..var).filter(move |&other| {
            let place = &self.places[other];
            let is_around = self.places[var].scopes.starts_with(&place.scopes);
            is_around
                && !place.is_column
                && self.columns[other].is_integer()
                && !self.columns[other].words.is_empty()
        })
    }

    /// Whether `var` counts tests, and so bounds no value.
    pub fn counts_tests(&self, var: VarId) -> bool {
        let is_test = |it: &Place| !it.is_column && it.count == Some(Count::Name(var));
        self.places.iter().any(is_test)
    }

    /// Whether the array `var` is a row of a grid: its line repeats, and its length does not
    /// change.
    pub fn is_in_rows(&self, var: VarId) -> bool {
        self.places[var].scopes.ends_with(&[var, var])
    }

    /// What makes a sum over the list `var` start afresh in each test, such as ` per n`.
    pub fn per_test(&self, var: VarId) -> String {
        let place = &self.places[var];
        match &place.scopes[..] {
            [first, _, ..] if !self.places[*first].is_column => {
                format!(" per {}", self.name(*first))
            }
            _ => String::new(),
        }
    }

    /// The variables that `name` means in the sentence with this index. Where a name is used twice,
    /// `t_i` is the list and `t` is not, and a sentence means the one that it has just introduced.
    pub fn meant_in(&self, name: &Name, sentence: usize) -> Vec<VarId> {
        let mut meant = self.meant_by(name);
        let mut prefer = |is_wanted: &dyn Fn(&VarId) -> bool| {
            if meant.iter().any(is_wanted) {
                meant.retain(is_wanted);
            }
        };
        prefer(&|it| self.layout.vars[*it].sentence == Some(sentence));
        let sentence = &self.statement.sentences[sentence];
        if sentence.shown_form().is_some() {
            prefer(&|it| self.places[*it].is_in_form);
        }
        prefer(&|it| self.places[*it].is_column != name.index.is_empty());
        meant
    }

    /// The variables that the sentence with this index is about, among those that are `wanted`. If
    /// it names none of them, they are the ones that the statement introduced most recently.
    pub fn subjects(&self, index: usize, wanted: impl Fn(VarId) -> bool) -> Vec<VarId> {
        let sentence = &self.statement.sentences[index];
        let mut named = self.named(&sentence.tokens, index);
        named.retain(|it| wanted(*it));
        if !named.is_empty() || !sentence.is_binding() {
            return named;
        }
        let introduced = |var: VarId| self.layout.vars[var].sentence;
        let is_earlier = |it: &VarId| {
            let place = &self.places[*it];
            wanted(*it) && !place.is_in_form && !place.is_tag && introduced(*it) <= Some(index)
        };
        let mut earlier = Vec::from_iter(self.vars().filter(is_earlier));
        let last = earlier.iter().map(|it| introduced(*it)).max();
        let is_about_all = sentence.tokens.first().is_some_and(|it| it.is_word("all"));
        earlier.retain(|it| Some(introduced(*it)) == last || is_about_all && !self.is_count(*it));
        earlier
    }

    /// The variables that `tokens` of the sentence with this index name, in the order of the input.
    pub fn named(&self, tokens: &[Token], index: usize) -> Vec<VarId> {
        let names = tokens.iter().filter_map(Token::name);
        let mut vars = Vec::from_iter(names.flat_map(|it| self.meant_in(it, index)));
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// Translates the formula that starts `tokens` into the input language. Also returns the rest.
    pub fn translate<'t>(&self, tokens: &'t [Token]) -> Option<(String, &'t [Token])> {
        let (formula, length) = formula(tokens)?;
        let known = formula.resolve(&mut |name| match self.meant_by(name).first() {
            Some(var) => Some(Expr::Name(*var)),
            None if name.stem == "i" => Some(Expr::Position),
            None => self.product(name),
        })?;
        let text = known.text(&|var| self.size(*var));
        // Bars around a string mean its length, which `size` has written already.
        Some((
            text.replace(&format!("{ABS}(len"), "(len"),
            &tokens[length..],
        ))
    }

    /// The product that a name such as `HW` is. `n2` is a square that has lost its superscript.
    pub fn product(&self, name: &Name) -> Option<Count> {
        let factor = |letter: char| {
            let meant = self.meant_by(&Name::new(&letter.to_string(), ""));
            meant.first().map(|var| Expr::Name(*var))
        };
        match (name.product(factor)?, &*name.index) {
            (base @ Expr::Name(_), "2") => Some(base.with('^', Expr::Int(2))),
            (product @ Expr::Binary(..), "") => Some(product),
            _ => None,
        }
    }

    /// The variables that the statement means by `name`. An exact match is best. Failing that,
    /// `x_i` means all of `x_1`, `x_2` and so on, and an unknown name may differ in letter case.
    pub fn meant_by(&self, name: &Name) -> Vec<VarId> {
        let matching = |is_it: &dyn Fn(&Name) -> bool| {
            let written = |var: &VarId| self.layout.vars[*var].written.as_ref();
            let found = Vec::from_iter(self.vars().filter(|it| written(it).is_some_and(is_it)));
            (!found.is_empty()).then_some(found)
        };
        let fixed = |name: &Name| fixed_index(&name.index);
        let is_general = fixed(name).is_empty();
        let is_known = self
            .layout
            .vars
            .iter()
            .flat_map(|it| &it.written)
            .any(|it| it.stem == name.stem);
        matching(&|it| it.stem == name.stem && fixed(it) == fixed(name))
            .or_else(|| {
                matching(&|it| it.stem == name.stem && is_general && !name.index.is_empty())
            })
            .or_else(|| {
                matching(&|it| {
                    !is_known
                        && it.stem.eq_ignore_ascii_case(&name.stem)
                        && fixed(it) == fixed(name)
                })
            })
            .unwrap_or_default()
    }
}
