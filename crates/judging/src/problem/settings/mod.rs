//! A package's settings files, in any syntax, as one kind of tree that knows which keys were read.
//!
//! A loader asks a [`Node`] for each key that it understands, and names the harmless ones with
//! [`Node::ignore`]. [`Node::refuse_unread`] then makes an error of any key that is left over. So
//! no loader keeps a list of known keys, and a setting that it does not act on cannot go unnoticed.
//!
//! `judge.toml` follows the same rule through serde, since its JSON Schema is made from its types.

mod file;
mod ini;
mod json;
mod toml;
mod unread;
mod xml;
mod yaml;

use std::rc::Rc;

pub use file::{Location, SettingsFile, unknown};

use super::values;
use judge_exec::error::{Error, Result};
use unread::{Mark, Usage};

/// The deepest that values may nest. The parsers recurse, and must not overflow the stack.
const DEPTH_LIMIT: usize = 64;
/// The most values in a YAML or JSON file. It counts what aliases stand for, too.
const NODE_LIMIT: usize = 1_000_000;

/// The language that a settings file is written in.
#[derive(Clone, Copy)]
pub enum Syntax {
    Yaml,
    Toml,
    Json,
    Xml,
    Ini,
}

impl Syntax {
    /// Parses the file into its top-level map. An empty file gives a node with no keys.
    pub fn parse(self, file: SettingsFile) -> Result<Node> {
        let file = Rc::new(file);
        let root = match self {
            Self::Yaml => yaml::parse(&file),
            Self::Toml => toml::parse(&file),
            Self::Json => json::parse(&file),
            Self::Xml => xml::parse(&file),
            Self::Ini => ini::parse(&file),
        }?;
        root.pairs()?;
        Ok(root)
    }
}

/// A key or a value, and where its file has it. Clones share the record of what was read.
#[derive(Clone)]
pub struct Node {
    value: Rc<Content>,
    usage: Rc<Usage>,
    file: Rc<SettingsFile>,
    position: Position,
}

/// Where a node starts, in the form that its parser gives.
#[derive(Clone, Copy)]
enum Position {
    Byte(usize),
    /// A line from 1, and a column from 0 in characters.
    LineAndColumn(usize, usize),
}

/// Scalars stay text, since `1E-6` and `007` must reach a validator as they were written.
enum Content {
    Null,
    Text(String),
    /// Text that is known to be no number.
    Quoted(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Position {
    /// Makes `error` point at the word that starts at this position of `file`.
    fn locate(self, file: &SettingsFile, error: Error) -> Error {
        let start = match self {
            Self::Byte(start) => start,
            Self::LineAndColumn(line, column) => {
                let mut lines = file.text.split_inclusive('\n');
                let earlier = lines.by_ref().take(line.saturating_sub(1));
                let line_start: usize = earlier.map(str::len).sum();
                let before = lines.next().unwrap_or_default().chars().take(column);
                line_start + before.map(char::len_utf8).sum::<usize>()
            }
        };
        let word = file.text[start..].find([' ', ':', ',', ']', '=', '>', '\n']);
        file.location(start..start + word.unwrap_or(0))
            .locate(error)
    }
}

impl Node {
    fn new(file: &Rc<SettingsFile>, position: Position, content: Content) -> Self {
        Self {
            value: Rc::new(content),
            usage: Rc::default(),
            file: Rc::clone(file),
            position,
        }
    }

    pub fn locate(&self, error: Error) -> Error {
        self.position.locate(&self.file, error)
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

    pub fn is_map(&self) -> bool {
        matches!(*self.value, Content::Map(_))
    }

    pub fn is_quoted(&self) -> bool {
        matches!(*self.value, Content::Quoted(_))
    }

    /// As JSON, which is YAML too. Every scalar is a string, and every key counts as read.
    pub fn to_json(&self) -> serde_json::Value {
        match &*self.value {
            Content::Null => serde_json::Value::Null,
            Content::Text(text) | Content::Quoted(text) => text.as_str().into(),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Map(_) => {
                let entries = self.entries().unwrap_or_default().iter();
                serde_json::Value::from_iter(entries.map(|(key, it)| (key.name(), it.to_json())))
            }
        }
    }

    /// The text of a key.
    fn name(&self) -> &str {
        match &*self.value {
            Content::Text(text) | Content::Quoted(text) => text,
            _ => "",
        }
    }

    /// The keys and values of a map, without reading them.
    fn pairs(&self) -> Result<&[(Node, Node)]> {
        match &*self.value {
            Content::Map(entries) => Ok(entries),
            Content::Null => Ok(&[]),
            _ => Err(self.error("expected keys with values")),
        }
    }

    /// The entries with this key. The key is remembered, to be suggested if the file misspells it.
    fn named(&self, key: &str) -> Vec<&(Node, Node)> {
        self.usage.note_asked(key);
        match &*self.value {
            Content::Map(pairs) => pairs.iter().filter(|it| it.0.name() == key).collect(),
            _ => Vec::new(),
        }
    }

    /// The keys of a map, each with its name. This does not count as reading them.
    pub fn keys(&self) -> Result<impl Iterator<Item = (&str, &Node)>> {
        Ok(self.pairs()?.iter().map(|(key, _)| (key.name(), key)))
    }

    /// Reads all of a map whose keys the author chooses. A duplicate stays unread, to be refused.
    pub fn entries(&self) -> Result<&[(Node, Node)]> {
        let mut seen = std::collections::HashSet::new();
        for (key, _) in self.pairs()? {
            if seen.insert(key.name()) {
                key.usage.mark(Mark::Read);
            }
        }
        self.pairs()
    }

    /// Reads the value of `key`, even a null one.
    pub fn entry(&self, key: &str) -> Option<&Node> {
        let (key, value) = self.named(key).first()?;
        key.usage.mark(Mark::Read);
        Some(value)
    }

    /// Reads each value of a key that may be repeated, as an XML element may.
    pub fn repeated(&self, key: &str) -> Vec<&Node> {
        let mut values = Vec::new();
        for (key, value) in self.named(key) {
            key.usage.mark(Mark::Read);
            values.push(value);
        }
        values
    }

    /// Whether a map has `key`. This does not count as reading it.
    pub fn has(&self, key: &str) -> bool {
        !self.named(key).is_empty()
    }

    /// Reads the value at a path of keys, such as `limits.memory`.
    pub fn get(&self, path: &str) -> Option<&Node> {
        let node = path.split('.').try_fold(self, Node::entry);
        node.filter(|node| !node.is_null())
    }

    /// Reads a setting that has several names, even a null one. They must not disagree.
    pub fn entry_among(&self, paths: &[&str]) -> Result<Option<&Node>> {
        let at = |path: &&str| path.split('.').try_fold(self, Node::entry);
        let mut found = paths.iter().filter_map(|path| Some((path, at(path)?)));
        let Some((name, first)) = found.next() else {
            return Ok(None);
        };
        if let Some((other, node)) = found.find(|(_, it)| it.to_json() != first.to_json()) {
            let message = format!("`{other}` and `{name}` are one setting, but differ");
            return Err(node.error(message).help("remove one of them"));
        }
        Ok(Some(first))
    }

    /// As [`Self::entry_among`], but a null value counts as none.
    pub fn get_among(&self, paths: &[&str]) -> Result<Option<&Node>> {
        Ok(self.entry_among(paths)?.filter(|node| !node.is_null()))
    }

    pub fn need(&self, key: &str) -> Result<&Node> {
        self.get(key)
            .ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// The members of a list. Anything else is a list of one.
    pub fn items(&self) -> &[Node] {
        match &*self.value {
            Content::List(items) => {
                self.usage.mark(Mark::Read);
                items
            }
            Content::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The members of the list at a path of keys, if there is one.
    pub fn items_at(&self, path: &str) -> &[Node] {
        self.get(path).map_or(&[], Node::items)
    }

    /// The entries of the map at a path of keys, if there is one.
    pub fn entries_at(&self, path: &str) -> Result<&[(Node, Node)]> {
        self.get(path).map_or(Ok(&[][..]), Node::entries)
    }

    pub fn text(&self) -> Result<&str> {
        match &*self.value {
            Content::List(_) | Content::Map(_) => Err(self.error("expected a single value")),
            _ => {
                self.usage.mark(Mark::Read);
                Ok(self.name())
            }
        }
    }

    /// The text at a path of keys, if there is any.
    pub fn text_at(&self, path: &str) -> Result<Option<String>> {
        self.parsed_at(path, |text| Ok(text.to_owned()))
    }

    /// As [`Self::text_at`], but a list or a map gives `None` and no error. It suits a title.
    pub fn label_at(&self, path: &str) -> Option<String> {
        self.text_at(path).ok()?
    }

    /// The members of a list, or the words of a string.
    pub fn words(&self) -> Result<Vec<String>> {
        if self.is_list() {
            let items = self.items().iter();
            return items.map(|it| it.text().map(String::from)).collect();
        }
        Ok(self.text()?.split_whitespace().map(String::from).collect())
    }

    /// The words at a path of keys, if there are any.
    pub fn words_at(&self, path: &str) -> Result<Vec<String>> {
        self.get(path).map_or(Ok(Vec::new()), Node::words)
    }

    pub fn parsed<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
        parse(self.text()?).map_err(|message| self.error(message))
    }

    /// The value at a path of keys, parsed, if there is one.
    pub fn parsed_at<T>(&self, path: &str, by: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
        self.get(path).map(|node| node.parsed(by)).transpose()
    }

    pub fn number(&self) -> Result<f64> {
        self.parsed(values::number)
    }

    /// Whether the value at a path of keys is there, and true.
    pub fn is_set(&self, path: &str) -> Result<bool> {
        Ok(self.parsed_at(path, values::truth)?.unwrap_or_default())
    }

    /// The meaning of a word that must be one of `choices`.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        choose(self.text()?, choices).map_err(|error| self.locate(error))
    }

    /// As [`Self::choice`], for the word at a path of keys, if there is one.
    pub fn choice_at<T: Copy>(&self, path: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.get(path).map(|node| node.choice(choices)).transpose()
    }
}

/// The meaning that `choices` give to `word`.
pub fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T> {
    let names = || Vec::from_iter(choices.iter().map(|(name, _)| *name));
    let found = choices.iter().find(|(name, _)| *name == word);
    let (_, meaning) = found.ok_or_else(|| unknown("value", word, &names()))?;
    Ok(*meaning)
}
