//! Parses TOML into the tree of `Node`s that all settings files share, whatever their syntax.

use std::rc::Rc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Content, Node, Position, SettingsFile};
use judge_exec::error::Result;

pub fn parse(file: &Rc<SettingsFile>) -> Result<Node> {
    let failed = |it: toml::de::Error| file.error(it.span().unwrap_or_default(), it.message());
    let table = DeTable::parse(&file.text).map_err(failed)?.into_inner();
    Ok(node(file, &DeValue::Table(table), 0))
}

/// Converts `value`, which begins at byte `start` of the file.
fn node(file: &Rc<SettingsFile>, value: &DeValue, start: usize) -> Node {
    let inner = |it: &Spanned<DeValue>| node(file, it.get_ref(), it.span().start);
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
                (node(file, &name, key.span().start), inner(value))
            });
            Content::Map(entries.collect())
        }
    };
    Node::new(file, Position::Byte(start), content)
}
