//! Parses JSON into the tree of `Node`s that all settings files share, whatever their syntax.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Content, NODE_LIMIT, Node, Position, SettingsFile};
use judge_exec::error::{Error, Result};

pub fn parse(file: &Rc<SettingsFile>) -> Result<Node> {
    let builder = TreeBuilder {
        file,
        last_key: Cell::new(0),
        nodes: Cell::new(0),
    };
    let mut parser = serde_json::Deserializer::from_str(&file.text);
    let root = (&builder).deserialize(&mut parser);
    let root = root.and_then(|root| parser.end().map(|()| root));
    root.map_err(|cause| {
        let error = Error::new(cause.to_string()).in_file(&file.path);
        error.at_line(cause.line())
    })
}

struct TreeBuilder<'a> {
    file: &'a Rc<SettingsFile>,
    /// The byte offset of the latest key. Serde gives no positions, so each key is sought in the
    /// text after the one before it, and a value takes the position of its key.
    last_key: Cell<usize>,
    /// How many values have been read, to enforce `NODE_LIMIT`.
    nodes: Cell<usize>,
}

impl TreeBuilder<'_> {
    fn key(&self, name: String) -> Node {
        let text = &self.file.text;
        let from = self.last_key.get();
        let found = text[from..].find(&format!("\"{name}\""));
        let start = found.map_or(text.len(), |at| from + at + 1);
        self.last_key.set(start);
        Node::new(self.file, Position::Byte(start), Content::Quoted(name))
    }
}

impl<'de> DeserializeSeed<'de> for &TreeBuilder<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        if self.nodes.replace(self.nodes.get() + 1) == NODE_LIMIT {
            return Err(de::Error::custom(format!("more than {NODE_LIMIT} values")));
        }
        let position = Position::Byte(self.last_key.get());
        let content = parser.deserialize_any(self)?;
        Ok(Node::new(self.file, position, content))
    }
}

impl<'de> Visitor<'de> for &TreeBuilder<'_> {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Content, E> {
        Ok(Content::Text(truth.to_string()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Content, E> {
        Ok(Content::Text(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Content, E> {
        Ok(Content::Text(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Content, E> {
        Ok(Content::Text(number.to_string()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Content, E> {
        Ok(Content::Quoted(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Content, A::Error> {
        let items = std::iter::from_fn(|| list.next_element_seed(self).transpose());
        items.collect::<Result<_, _>>().map(Content::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Content, A::Error> {
        let mut pairs = Vec::new();
        while let Some(name) = map.next_key()? {
            pairs.push((self.key(name), map.next_value_seed(self)?));
        }
        Ok(Content::Map(pairs))
    }
}
