//! Parses the *layout* of a description: the part before `where`, which says what is on each line.
//!
//! Each name is declared in a *scope*: the whole file, a repeat or an array, which has a *row* for
//! each repetition. A `case` line has several *forms*, and a `Guard` says which of them have a
//! name.

use super::Parser;
use super::lexer::{Line, Token, TokenKind};
use crate::language::error::{Parsed, Span, SpecError};
use crate::language::expr::Expr;
use crate::language::model::{
    Block, Guard, Item, Model, Origin, POSITION, ROOT, Scope, ScopeId, Var, VarId, VarKind,
    has_position,
};

/// Names are found by linear search, so their number is bounded.
const MAX_NAMES: usize = 256;
const BLOCK_WORDS: [&str; 5] = ["repeat", "tree", "graph", "case", "either"];

/// Where a name is being declared: its scope, and the form of a `case` line if it is in one.
#[derive(Clone, Copy)]
pub struct NameSite {
    pub scope: ScopeId,
    pub guard: Option<Guard>,
}

impl NameSite {
    pub fn plain(scope: ScopeId) -> NameSite {
        NameSite { scope, guard: None }
    }
}

/// Splits `lines` into the first line, the lines indented under it, and the rest.
pub fn first_block(lines: &[Line]) -> Option<(&Line, &[Line], &[Line])> {
    let (head, rest) = lines.split_first()?;
    let indented = rest.iter().take_while(|line| line.indent > head.indent);
    let (body, rest) = rest.split_at(indented.count());
    Some((head, body, rest))
}

impl<'t> Parser<'t> {
    pub fn blocks(&mut self, mut lines: &'t [Line], scope: ScopeId) -> Parsed<Vec<Block>> {
        let mut blocks = Vec::new();
        let indent = lines.first().map_or(0, |line| line.indent);
        while let Some((head, body, rest)) = first_block(lines) {
            self.start_line(head);
            if head.indent != indent {
                return Err(SpecError::new(
                    self.here(),
                    "this line is not aligned with those before it",
                ));
            }
            if matches!(blocks.last(), Some(Block::Until { closing: None, .. })) {
                return Err(SpecError::new(
                    self.here(),
                    "nothing can follow `until end`",
                ));
            }
            let (block, rest) = self.nested(|parser| {
                if parser.starts_either() {
                    return parser.either(lines, scope);
                }
                Ok((parser.block(body, scope)?, rest))
            })?;
            blocks.push(block);
            lines = rest;
        }
        Ok(blocks)
    }

    /// Parses the rest of the current line, and the lines under it.
    fn block(&mut self, body: &'t [Line], scope: ScopeId) -> Parsed<Block> {
        if !self.tokens[self.at..].iter().any(|token| token.is(":")) {
            let keyword = BLOCK_WORDS.iter().any(|word| self.sees(word));
            if keyword && (!body.is_empty() || (self.sees("repeat") && self.tokens.len() > 1)) {
                self.at = self.tokens.len();
                return Err(self.expected("`:`"));
            }
            let block = self.line(scope)?;
            return no_body(body).map(|()| block);
        }
        if self.eat("repeat") {
            self.repeat(body, scope)
        } else if self.eat("case") {
            self.case(body, scope)
        } else {
            for parse in self.syntax.iter().filter_map(|syntax| syntax.block) {
                if let Some(block) = parse(self, body, scope)? {
                    return Ok(block);
                }
            }
            let error = self.expected("`repeat`, `tree`, `graph`, `case` or `either`");
            if self.sees("either") || self.sees("or") {
                return Err(error.help(
                    "`either:` and each `or:` start lines of their own, aligned with each other",
                ));
            }
            Err(error.suggest(self.model.text(&self.here()), &BLOCK_WORDS))
        }
    }

    /// Parses a line with no colon: a list of items, or a grid `a[n][m]`, which is `n` lines.
    fn line(&mut self, scope: ScopeId) -> Parsed<Block> {
        let mut from_bracket = self.tokens[self.at..].iter().skip_while(|it| !it.is("]"));
        let is_grid = matches!(from_bracket.nth(1), Some(next) if next.is("["));
        if !is_grid || !self.then_sees("[") {
            return self.items(NameSite::plain(scope)).map(Block::Line);
        }
        let name = self.name()?;
        self.expect("[")?;
        let rows = self.counted_scope(NameSite::plain(scope))?;
        self.expect("]")?;
        // The rows of a grid are not test cases, even if an earlier repeat has the same count.
        let shape = self.model.scopes[rows].shape;
        self.model.tests.retain(|&tests| tests != shape);
        let row = self.array(name, NameSite::plain(rows))?;
        match self.peek() {
            Some(_) => Err(self.expected("the end of the line after a grid")),
            None => Ok(Block::Repeat(rows, vec![Block::Line(vec![row])])),
        }
    }

    pub fn items(&mut self, site: NameSite) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        while self.peek().is_some() {
            if matches!(items.last(), Some(Item::List { .. }))
                && self.peek().and_then(Token::name).is_some()
            {
                let error = SpecError::new(
                    self.here(),
                    "only fixed text can follow a list with no count",
                );
                return Err(error.help("give the array a count, as in `k a[k]`"));
            }
            let span = self.here();
            let has_no_position = self.model.is_output && self.model.repeating(site.scope) == ROOT;
            items.push(match self.literal() {
                Some(text) if has_no_position && has_position(&text) => {
                    let message = format!("`{POSITION}` needs a `repeat` around it");
                    return Err(SpecError::new(span, message));
                }
                Some(text) => Item::Literal(text),
                None => self.named_item(site)?,
            });
        }
        items.retain(|item| !matches!(item, Item::Literal(text) if text.is_empty()));
        Ok(items)
    }

    fn named_item(&mut self, site: NameSite) -> Parsed<Item> {
        let is_relation = |token: &Token| ["<=", "<", "=", ">=", ">"].iter().any(|it| token.is(it));
        if self.tokens.iter().any(is_relation) {
            return Err(
                SpecError::new(self.here(), "a constraint among the lines of the input")
                    .help("constraints follow a line that says `where`"),
            );
        }
        let name = self
            .name()
            .map_err(|error| error.help("names are separated by spaces; fixed text is quoted"))?;
        if self.sees("[") {
            self.array(name, site)
        } else {
            self.declare(name, site).map(Item::Value)
        }
    }

    /// Takes fixed text, if some comes next: a quoted word, or a number as it is spelled.
    pub fn literal(&mut self) -> Option<Vec<u8>> {
        let start = self.here().start;
        let sign = usize::from(self.sees("-"));
        match &self.tokens.get(self.at + sign)?.kind {
            TokenKind::Quoted(text) if sign == 0 => {
                self.at += 1;
                Some(text.clone())
            }
            TokenKind::Number(..) => {
                self.at += sign + 1;
                Some(self.model.text(&self.since(start)).into())
            }
            _ => None,
        }
    }

    /// Parses the `[count]` after `name`, or the `[]` of a list whose count the file omits.
    fn array(&mut self, name: (&str, Span), site: NameSite) -> Parsed<Item> {
        self.expect("[")?;
        if self.eat("]") {
            let count = self.declare_hidden(format!("count({})", name.0), name.1.clone(), site)?;
            let scope = self.new_scope(site, Expr::Var(count), name.1.clone());
            let var = self.declare(name, NameSite::plain(scope))?;
            return Ok(Item::List { count, var });
        }
        let (count, span) = self.count(site.scope)?;
        self.expect("]")?;
        if let Some(var) = self.lookup(name.0) {
            let earlier = &mut self.model.scopes[self.model.vars[var].scope];
            if earlier.count == count && share(&mut earlier.guard, site.guard) {
                return Ok(Item::Array(var));
            }
        }
        let scope = self.scope(site, count, span);
        self.declare(name, NameSite::plain(scope)).map(Item::Array)
    }

    /// Declares a name. Only different forms of one `case` line may declare the same name.
    pub fn declare(&mut self, (name, span): (&str, Span), site: NameSite) -> Parsed<VarId> {
        if let Some(var) = self.lookup(name) {
            if share(&mut self.model.vars[var].guard, site.guard) {
                return Ok(var);
            }
            return Err(SpecError::new(span, format!("`{name}` is declared twice"))
                .help("give each place in the input a name of its own"));
        }
        let var = self.model.vars.len();
        if var == MAX_NAMES {
            return Err(SpecError::new(span, format!("more than {MAX_NAMES} names")));
        }
        let kind = self
            .kinds
            .get(name)
            .copied()
            .unwrap_or(VarKind::Number { decimals: 0 });
        self.model.vars.push(Var {
            name: name.to_owned(),
            span,
            scope: site.scope,
            kind,
            guard: site.guard,
            hidden: false,
        });
        self.model.scopes[site.scope].vars.push(var);
        Ok(var)
    }

    /// Declares an integer that neither the file nor the description names.
    pub fn declare_hidden(&mut self, name: String, span: Span, site: NameSite) -> Parsed<VarId> {
        let var = self.declare(("", span), site)?;
        self.model.vars[var].name = name;
        self.model.vars[var].hidden = true;
        Ok(var)
    }

    /// Parses the count of an array or a repeat, which must have one value in each row of `scope`.
    pub fn count(&mut self, scope: ScopeId) -> Parsed<(Expr, Span)> {
        let start = self.here().start;
        self.repeat = Some(self.model.repeating(scope)).filter(|&scope| scope != ROOT);
        let count = self.integer()?;
        self.repeat = None;
        let span = self.since(start);
        if count.reads_whole_runs()
            || count.has_quantifier()
            || !self.model.decides(scope, self.common_scope(&count, &span)?)
        {
            return Err(SpecError::new(
                span,
                "a count can use only single values that come before it",
            ));
        }
        Ok((count, span))
    }

    fn counted_scope(&mut self, site: NameSite) -> Parsed<ScopeId> {
        let (count, span) = self.count(site.scope)?;
        Ok(self.scope(site, count, span))
    }

    /// The scope that repeats `count` times at `site`. An earlier sibling with the same count is
    /// reused, so that the names in the two pair up row by row.
    pub fn scope(&mut self, site: NameSite, count: Expr, span: Span) -> ScopeId {
        let scopes = &self.model.scopes;
        let twin = |&&child: &&ScopeId| {
            scopes[child].count == count && scopes[child].guard.or(site.guard).is_none()
        };
        match scopes[site.scope].children.iter().find(twin) {
            Some(&twin) => twin,
            None => self.new_scope(site, count, span),
        }
    }

    pub fn new_scope(&mut self, site: NameSite, count: Expr, span: Span) -> ScopeId {
        let shape = self.model.known_shape(site.scope, &count);
        let scopes = &mut self.model.scopes;
        let id = scopes.len();
        let depth = scopes[site.scope].depth + 1;
        scopes.push(Scope::new(site.scope, depth, count, span));
        scopes[id].guard = site.guard;
        scopes[id].shape = shape.unwrap_or(id);
        scopes[site.scope].children.push(id);
        id
    }

    /// Parses what follows `repeat`: a count, or a new name and `until`, and then the body.
    fn repeat(&mut self, body: &'t [Line], outer: ScopeId) -> Parsed<Block> {
        if !self.then_sees("until") {
            let scope = self.counted_scope(NameSite::plain(outer))?;
            self.note_tests(scope);
            return Ok(Block::Repeat(scope, self.body(body, scope)?));
        }
        let name = self.name()?;
        let count = self.declare(name.clone(), NameSite::plain(outer))?;
        self.at += 1;
        let closing = self.literal().filter(|text| !text.is_empty());
        if closing.is_none() && !(outer == ROOT && self.eat("end")) {
            return Err(self.expected("a quoted closing line, or `end` outside all repeats"));
        }
        if !self.model.is_integer(count) {
            return Err(SpecError::new(name.1, "a count must be an integer"));
        }
        let scope = self.new_scope(NameSite::plain(outer), Expr::Var(count), name.1);
        self.note_tests(scope);
        Ok(Block::Until {
            count,
            scope,
            closing,
            body: self.body(body, scope)?,
        })
    }

    /// Records an input's outermost repeat as its test cases.
    fn note_tests(&mut self, repeat: ScopeId) {
        if !self.model.is_output && self.model.parent(repeat) == ROOT {
            self.model.tests.push(self.model.scopes[repeat].shape);
        }
    }

    /// Parses a colon and what follows it: the rest of the line, or else the indented lines `body`.
    pub fn body(&mut self, body: &'t [Line], scope: ScopeId) -> Parsed<Vec<Block>> {
        self.expect(":")?;
        match (self.peek(), body) {
            (Some(_), _) => Ok(vec![self.nested(|parser| parser.block(body, scope))?]),
            (None, []) => Err(self.expected("indented lines to repeat")),
            (None, _) => self.blocks(body, scope),
        }
    }

    /// Parses an optional `from N`, as in `tree n from 0`. Returns `N`, or else 1.
    pub fn first_number(&mut self) -> Parsed<i128> {
        if !self.eat("from") {
            return Ok(1);
        }
        let start = self.here().start;
        match self.integer()? {
            Expr::Const(first) if i64::try_from(first).is_ok() => Ok(first),
            _ => Err(SpecError::new(
                self.since(start),
                "`from` takes a plain number",
            )),
        }
    }

    /// Demands that a string which is not the last on its line has no spaces and is not empty.
    /// Otherwise the reader could not tell where it ends.
    pub fn confine_inner_strings(&mut self) -> Parsed<()> {
        for var in inner_strings(&self.model) {
            let Var { name, span, .. } = self.model.vars[var].clone();
            if self.model.may_hold(var, b' ') {
                return Err(SpecError::new(
                    span,
                    format!("`{name}` may hold spaces, so it must end its line"),
                ));
            }
            let not_empty = Expr::Const(1).at_most(Expr::Var(var));
            self.add_rule(not_empty, &span, Origin::Implied)?;
        }
        Ok(())
    }
}

/// The strings that something may follow on their line.
fn inner_strings(model: &Model) -> Vec<VarId> {
    let forms = model
        .cases
        .iter()
        .flat_map(|case| &case.forms)
        .map(|form| &form.items);
    let lines = model.blocks().into_iter().filter_map(|block| match block {
        Block::Line(items) => Some(items),
        _ => None,
    });
    let mut strings = Vec::new();
    for items in lines.chain(forms) {
        for (at, item) in items.iter().enumerate() {
            match *item {
                Item::Value(var) if at + 1 < items.len() => strings.push(var),
                Item::Array(var) | Item::List { var, .. } => strings.push(var),
                _ => {}
            }
        }
    }
    strings.retain(|&var| model.is_text(var));
    strings
}

pub fn no_body(body: &[Line]) -> Parsed<()> {
    match body.first() {
        Some(line) => Err(SpecError::new(
            line.tokens[0].span.clone(),
            "this line is indented for no reason",
        )),
        None => Ok(()),
    }
}

/// Lets several forms of one `case` line declare the same name. If `new` has only other forms of
/// the line that `existing` is on, adds them to `existing` and returns `true`.
fn share(existing: &mut Option<Guard>, new: Option<Guard>) -> bool {
    match (existing, new) {
        (Some(existing), Some(new))
            if existing.case == new.case && existing.forms & new.forms == 0 =>
        {
            existing.forms |= new.forms;
            true
        }
        _ => false,
    }
}
