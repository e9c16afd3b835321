//! Parses `tree` and `graph`.

use super::error::SpecError;
use super::expr::{Cmp, Expr, Op};
use super::layout::{Site, no_body};
use super::lexer::{Line, Token};
use super::model::{Block, Graph, Item, ScopeId, Traits, VarId, VarKind};
use super::parser::{Parsed, Parser};

impl<'t> Parser<'t> {
    pub fn graph(&mut self, body: &'t [Line], outer: ScopeId) -> Parsed<Block> {
        let start = self.here().start;
        let mut traits = Traits::default();
        self.traits(&mut traits);
        traits.tree = self.eat("tree");
        if !traits.tree && !self.eat("graph") {
            let word = self.model.text(&self.here());
            let keywords = ["repeat", "tree", "graph", "case"];
            return Err(self
                .expected("`repeat`, `tree`, `graph` or `case`")
                .suggest(word, &keywords));
        }
        let (nodes, span) = self.count(outer)?;
        let (edges, span) = match traits.tree {
            true => (Expr::binary(Op::Sub, nodes.clone(), Expr::Const(1)), span),
            false => self.count(outer)?,
        };
        self.traits(&mut traits);
        let first = self.first_number()?;
        self.traits(&mut traits);
        let word = self.model.text(&self.here()).to_owned();
        self.expect(":")
            .map_err(|error| error.suggest(&word, &Traits::WORDS))?;
        let mut header = self.since(start);
        header.end -= 1;

        // Two graphs never share rows, so that each can lose edges of its own.
        let mut scope = self.scope(Site::plain(outer), edges.clone(), span.clone());
        if self.model.graphs.iter().any(|graph| graph.scope == scope) {
            scope = self.new_scope(Site::plain(outer), edges, span);
        }
        let (items, ends) = self.edge_line(body, scope, &mut traits)?;
        let last = nodes.clone().plus(first - 1);
        for end in ends {
            self.add_rule(
                Expr::compare(Expr::Const(first), Cmp::Le, Expr::Var(end)),
                &header,
                false,
            )?;
            self.add_rule(
                Expr::compare(Expr::Var(end), Cmp::Le, last.clone()),
                &header,
                false,
            )?;
        }
        self.model.graphs.push(Graph {
            scope,
            ends,
            nodes,
            first,
            traits,
            span: header,
        });
        Ok(Block::Repeat(scope, vec![Block::Line(items)]))
    }

    fn edge_line(
        &mut self,
        mut body: &'t [Line],
        scope: ScopeId,
        traits: &mut Traits,
    ) -> Parsed<(Vec<Item>, [VarId; 2])> {
        if let (None, Some((line, rest))) = (self.peek(), body.split_first()) {
            self.start_line(line);
            body = rest;
        }
        no_body(body)?;
        let (start, line) = (self.here().start, self.tokens);
        let names = line[self.at..]
            .iter()
            .take_while(|token| !is_trait_word(token))
            .count();
        self.tokens = &line[..self.at + names];
        let items = self.items(Site::plain(scope))?;
        self.tokens = line;
        self.traits(traits);
        if self.peek().is_some() {
            return Err(self.expected("the end of the line"));
        }
        let integer = |var: &VarId| self.model.vars[*var].kind == VarKind::Number { decimals: 0 };
        match items[..] {
            [Item::Value(u), Item::Value(v), ..] if integer(&u) && integer(&v) => {
                Ok((items, [u, v]))
            }
            _ => Err(SpecError::new(
                self.since(start),
                "an edge starts with two integers, its ends",
            )
            .help("as in `tree n: u v`")),
        }
    }

    fn traits(&mut self, traits: &mut Traits) {
        while let Some(token) = self.peek().filter(|token| is_trait_word(token)) {
            traits.set(token.name().unwrap_or(""));
            self.at += 1;
        }
    }
}

fn is_trait_word(token: &Token) -> bool {
    Traits::WORDS
        .iter()
        .chain(&["with", ","])
        .any(|word| token.is(word))
}
