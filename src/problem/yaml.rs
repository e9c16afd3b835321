//! YAML as a tree whose nodes know their place, within stated bounds.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::settings_file::{SettingsFile, unknown};
use crate::error::{Error, Result};

/// Keeps the recursive builder within its stack.
const DEPTH_LIMIT: usize = 64;
/// Counts what aliases stand for, too.
const NODE_LIMIT: usize = 1_000_000;

/// A YAML value, and where its file has it.
#[derive(Clone)]
pub struct Node {
    value: Rc<Content>,
    file: Rc<SettingsFile>,
    mark: Position,
}

/// A line from 1, and a column from 0.
type Position = (usize, usize);

/// Scalars stay text, since `1E-6` and `007` must reach a validator as they were written.
enum Content {
    Null,
    Text(String),
    /// Text that is known to be no number.
    Quoted(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// The file's first document, which must be a map. An empty one is null, and a missing file `None`.
pub fn read(path: &Path) -> Result<Option<Node>> {
    if !path.exists() {
        return Ok(None);
    }
    parse(SettingsFile::read(path)?).map(Some)
}

pub fn parse(file: SettingsFile) -> Result<Node> {
    let text = file.text.clone();
    let mut builder = TreeBuilder {
        parser: Parser::new_from_str(&text),
        file: Rc::new(file),
        anchors: HashMap::new(),
        nodes: 0,
    };
    let root = builder.node(0)?.unwrap_or(Node {
        value: Rc::new(Content::Null),
        file: builder.file,
        mark: (1, 0),
    });
    root.entries()?;
    Ok(root)
}

/// A TOML file as the same tree, for formats whose settings come in both syntaxes.
pub fn read_toml(path: &Path) -> Result<Node> {
    let file = Rc::new(SettingsFile::read(path)?);
    let failed = |it: toml::de::Error| file.error(it.span().unwrap_or_default(), it.message());
    let table = DeTable::parse(&file.text).map_err(failed)?.into_inner();
    let newlines = Vec::from_iter(file.text.match_indices('\n').map(|(at, _)| at));
    Ok(of_toml(&DeValue::Table(table), 0, &file, &newlines))
}

fn of_toml(value: &DeValue, start: usize, file: &Rc<SettingsFile>, newlines: &[usize]) -> Node {
    let inner = |it: &Spanned<DeValue>| of_toml(it.get_ref(), it.span().start, file, newlines);
    let content = match value {
        DeValue::String(text) => Content::Quoted(text.to_string()),
        DeValue::Integer(number) => Content::Text(number.to_string()),
        DeValue::Float(number) => Content::Text(number.to_string()),
        DeValue::Boolean(truth) => Content::Text(truth.to_string()),
        DeValue::Datetime(time) => Content::Text(time.to_string()),
        DeValue::Array(items) => Content::List(items.iter().map(inner).collect()),
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, value)| {
                let name = DeValue::String(key.get_ref().clone());
                (inner(&Spanned::new(key.span(), name)), inner(value))
            });
            Content::Map(entries.collect())
        }
    };
    let line = newlines.partition_point(|&at| at < start);
    let line_start = line.checked_sub(1).map_or(0, |before| newlines[before] + 1);
    Node {
        value: Rc::new(content),
        file: Rc::clone(file),
        mark: (line + 1, file.text[line_start..start].chars().count()),
    }
}

struct TreeBuilder<'a> {
    parser: Parser<std::str::Chars<'a>>,
    file: Rc<SettingsFile>,
    /// Each anchored node, and how many nodes it holds.
    anchors: HashMap<usize, (Node, usize)>,
    nodes: usize,
}

impl TreeBuilder<'_> {
    /// `None` at the end of a list, a map or the document.
    fn node(&mut self, depth: usize) -> Result<Option<Node>> {
        let (event, mark) = self.event()?;
        let before = self.nodes;
        self.nodes += 1;
        if depth > DEPTH_LIMIT || self.nodes > NODE_LIMIT {
            let message = format!("more than {DEPTH_LIMIT} levels or {NODE_LIMIT} values");
            return Err(error_at(&self.file, mark, Error::new(message)));
        }
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let unfinished = Error::new("an alias lies within its own anchor");
                let found = self.anchors.get(&anchor);
                let (node, size) = found.ok_or_else(|| error_at(&self.file, mark, unfinished))?;
                self.nodes += size;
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
        let node = Node {
            value: Rc::new(value),
            file: Rc::clone(&self.file),
            mark,
        };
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
                Ok((Event::StreamStart | Event::DocumentStart, _)) => {}
                Ok((event, at)) => return Ok((event, (at.line(), at.col()))),
                Err(error) => {
                    let mark = (error.marker().line(), error.marker().col());
                    return Err(error_at(&self.file, mark, Error::new(error.info())));
                }
            }
        }
    }
}

/// Pairs keys with values. What `<<` merges in comes first, so that the map's own keys win.
fn map(items: Vec<Node>) -> Result<Content> {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    for pair in items.chunks_exact(2) {
        if matches!(&*pair[0].value, Content::Text(key) if key == "<<") {
            for source in pair[1].items() {
                merged.extend_from_slice(source.entries()?);
            }
        } else {
            own.push((pair[0].clone(), pair[1].clone()));
        }
    }
    merged.extend(own);
    Ok(Content::Map(merged))
}

fn error_at(file: &SettingsFile, mark: Position, error: Error) -> Error {
    let mut lines = file.text.split_inclusive('\n');
    let earlier = lines.by_ref().take(mark.0.saturating_sub(1));
    let line_start: usize = earlier.map(str::len).sum();
    let line = lines.next().unwrap_or_default();
    let column: usize = line.chars().take(mark.1).map(char::len_utf8).sum();
    let word = line[column..].find([' ', ':', ',', ']', '\n']);
    let start = line_start + column;
    file.location(start..start + word.unwrap_or(0))
        .locate(error)
}

impl Node {
    pub fn locate(&self, error: Error) -> Error {
        error_at(&self.file, self.mark, error)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.locate(Error::new(message))
    }

    pub fn is_null(&self) -> bool {
        matches!(*self.value, Content::Null)
    }

    pub fn is_list(&self) -> bool {
        matches!(*self.value, Content::List(_))
    }

    pub fn is_quoted(&self) -> bool {
        matches!(*self.value, Content::Quoted(_))
    }

    /// As JSON, which is YAML too. Every scalar is a string.
    pub fn to_json(&self) -> serde_json::Value {
        match &*self.value {
            Content::Null => serde_json::Value::Null,
            Content::Text(text) | Content::Quoted(text) => text.as_str().into(),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, it)| (key.text().unwrap_or(""), it.to_json()));
                entries.collect()
            }
        }
    }

    /// The text at a path of keys, if there is any.
    pub fn text_at(&self, path: &str) -> Option<String> {
        self.get(path)?.text().ok().map(String::from)
    }

    pub fn is_map(&self) -> bool {
        matches!(*self.value, Content::Map(_))
    }

    pub fn entries(&self) -> Result<&[(Node, Node)]> {
        match &*self.value {
            Content::Map(entries) => Ok(entries),
            Content::Null => Ok(&[]),
            _ => Err(self.error("expected keys with values")),
        }
    }

    /// The value of `key`, even a null one.
    pub fn entry(&self, key: &str) -> Option<&Node> {
        let Content::Map(entries) = &*self.value else {
            return None;
        };
        let is_key = |node: &Node| matches!(&*node.value, Content::Text(it) | Content::Quoted(it) if it == key);
        entries
            .iter()
            .rfind(|(name, _)| is_key(name))
            .map(|(_, value)| value)
    }

    /// The value at a path of keys, such as `limits.memory`.
    pub fn get(&self, path: &str) -> Option<&Node> {
        let node = path.split('.').try_fold(self, Node::entry);
        node.filter(|node| !node.is_null())
    }

    /// The members of a list. Anything else is a list of one.
    pub fn items(&self) -> &[Node] {
        match &*self.value {
            Content::List(items) => items,
            Content::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self) -> Result<&str> {
        match &*self.value {
            Content::Text(text) | Content::Quoted(text) => Ok(text),
            Content::Null => Ok(""),
            _ => Err(self.error("expected a single value")),
        }
    }

    /// The members of a list, or the words of a string.
    pub fn words(&self) -> Result<Vec<String>> {
        match &*self.value {
            Content::List(items) => items.iter().map(|it| it.text().map(String::from)).collect(),
            _ => Ok(self.text()?.split_whitespace().map(String::from).collect()),
        }
    }

    pub fn parsed<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
        parse(self.text()?).map_err(|message| self.error(message))
    }

    /// The value at a path of keys, parsed, if there is one.
    pub fn parsed_at<T>(&self, path: &str, by: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
        self.get(path).map(|node| node.parsed(by)).transpose()
    }

    pub fn number(&self) -> Result<f64> {
        self.parsed(super::values::number)
    }

    pub fn is_true(&self) -> bool {
        let text = self.text().unwrap_or_default();
        ["true", "yes", "on"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text))
    }

    /// The meaning of a word that must be one of `choices`.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        choose(self.text()?, choices).map_err(|error| self.locate(error))
    }

    /// A warning for each key that is not `known`.
    pub fn unknown_keys(&self, known: &[&str]) -> Result<Vec<Error>> {
        let mut warnings = Vec::new();
        for (key, _) in self.entries()? {
            if !known.contains(&key.text()?) {
                warnings.push(key.locate(unknown("key", key.text()?, known)));
            }
        }
        Ok(warnings)
    }
}

pub fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T> {
    let names = || Vec::from_iter(choices.iter().map(|(name, _)| *name));
    let found = choices.iter().find(|(name, _)| *name == word);
    found
        .map(|(_, meaning)| *meaning)
        .ok_or_else(|| unknown("value", word, &names()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Node> {
        parse(SettingsFile {
            path: "a.yaml".into(),
            text: text.into(),
        })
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
