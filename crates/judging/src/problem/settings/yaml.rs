//! Parses YAML into the tree of `Node`s that all settings files share. Depth and size are limited,
//! since aliases can make a short file stand for a huge tree.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::{Content, DEPTH_LIMIT, NODE_LIMIT, Node, Position, SettingsFile};
use judge_exec::error::{Error, Result};

pub fn parse(file: &Rc<SettingsFile>) -> Result<Node> {
    let mut builder = TreeBuilder {
        parser: Parser::new_from_str(&file.text),
        file: Rc::clone(file),
        anchors: HashMap::new(),
        nodes: 0,
    };
    let Some(root) = builder.node(0)? else {
        return Ok(Node::new(file, Position::Byte(0), Content::Null));
    };
    if let Some(second) = builder.items(0)?.iter().find(|it| !it.is_null()) {
        let error = second.error("the file has a second document");
        return Err(error.help("remove the `---` above it"));
    }
    Ok(root)
}

struct TreeBuilder<'a> {
    parser: Parser<std::str::Chars<'a>>,
    file: Rc<SettingsFile>,
    /// Each anchored node, and how many nodes it holds.
    anchors: HashMap<usize, (Node, usize)>,
    /// How many nodes have been read, counting an alias as all that it stands for.
    nodes: usize,
}

impl TreeBuilder<'_> {
    /// Parses the next value. `None` at the end of a list, a map or the file.
    fn node(&mut self, depth: usize) -> Result<Option<Node>> {
        let (event, mark) = self.event()?;
        let before = self.nodes;
        self.nodes += 1;
        if depth > DEPTH_LIMIT || self.nodes > NODE_LIMIT {
            let message = format!("more than {DEPTH_LIMIT} levels or {NODE_LIMIT} values");
            return Err(mark.locate(&self.file, Error::new(message)));
        }
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let unfinished = Error::new("an alias lies within its own anchor");
                let found = self.anchors.get(&anchor);
                let (node, size) = found.ok_or_else(|| mark.locate(&self.file, unfinished))?;
                self.nodes += size;
                node.usage.is_aliased.set(true);
                return Ok(Some(node.clone()));
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, _)
                if matches!(text.as_str(), "" | "~" | "null") =>
            {
                (Content::Null, anchor)
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, _) => (Content::Text(text), anchor),
            Event::Scalar(text, _, anchor, _) => (Content::Quoted(text), anchor),
            Event::SequenceStart(anchor, _) => (Content::List(self.items(depth + 1)?), anchor),
            Event::MappingStart(anchor, _) => (map(self.items(depth + 1)?)?, anchor),
            _ => return Ok(None),
        };
        // The parser notices a map only at the colon after its first key.
        let start = match &value {
            Content::Map(pairs) => pairs.first().map_or(mark, |(key, _)| key.position),
            _ => mark,
        };
        let node = Node::new(&self.file, start, value);
        self.anchors
            .insert(anchor, (node.clone(), self.nodes - before));
        Ok(Some(node))
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Node>> {
        std::iter::from_fn(|| self.node(depth).transpose()).collect()
    }

    fn event(&mut self) -> Result<(Event, Position)> {
        loop {
            match self.parser.next_token() {
                Ok((Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _)) => {}
                Ok((event, at)) => {
                    return Ok((event, Position::LineAndColumn(at.line(), at.col())));
                }
                Err(error) => {
                    let mark = Position::LineAndColumn(error.marker().line(), error.marker().col());
                    return Err(mark.locate(&self.file, Error::new(error.info())));
                }
            }
        }
    }
}

/// Makes a map of keys and values that alternate. Its own keys win over those that `<<` merges in.
fn map(items: Vec<Node>) -> Result<Content> {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    for pair in items.chunks_exact(2) {
        if matches!(&*pair[0].value, Content::Text(key) if key == "<<") {
            for source in pair[1].items() {
                merged.extend_from_slice(source.pairs()?);
            }
        } else {
            own.push((pair[0].clone(), pair[1].clone()));
        }
    }
    let mut names = HashSet::<String>::from_iter(own.iter().map(|(key, _)| key.name().to_owned()));
    merged.retain(|(key, _)| names.insert(key.name().to_owned()));
    merged.extend(own);
    Ok(Content::Map(merged))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Node> {
        parse(&Rc::new(SettingsFile::new("a.yaml", text)))
    }

    #[test]
    fn values_keep_their_spelling_and_their_place() {
        let root = parsed("a: &x {é: 1E-6, c: 1}\nb:\n  <<: *x\n  c: é2\n");
        let root = root.unwrap();
        assert_eq!(root.get("b.é").unwrap().text(), Ok("1E-6"));
        let error = root.get("b.c").unwrap().number().unwrap_err();
        assert_eq!((error.line, error.column), (Some(4), Some(6)));
    }

    #[test]
    fn a_file_of_comments_is_empty() {
        assert!(parsed("# nothing\n").unwrap().is_null());
    }

    #[test]
    fn deep_nesting_and_exponential_aliases_are_refused() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
        let exponential = format!("a0: &a0 x\n{}", String::from_iter((1..20).map(level)));
        for text in [format!("a:\n {}x", "- ".repeat(5000)), exponential] {
            let error = parsed(&text).err().unwrap();
            assert!(error.message.contains("more than"), "{error}");
        }
    }
}
