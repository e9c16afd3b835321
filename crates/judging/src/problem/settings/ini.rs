//! Parses the `key = value` lines of an INI file into the tree of `Node`s that all formats of
//! settings share. Comments and `[section]` headers are skipped.

use std::rc::Rc;

use super::{Content, Node, Position, SettingsFile};
use judge_exec::error::Result;

pub fn parse(file: &Rc<SettingsFile>) -> Result<Node> {
    let mut pairs = Vec::new();
    for (line, number) in file.text.lines().zip(1..) {
        let line = line.trim();
        if line.is_empty() || line.starts_with([';', '#', '[']) {
            continue;
        }
        let node = |text: &str| {
            let content = match text {
                "" => Content::Null,
                text => Content::Text(text.to_owned()),
            };
            Node::new(file, Position::LineAndColumn(number, 0), content)
        };
        let Some((key, value)) = line.split_once('=') else {
            return Err(node(line).error("expected `key = value`"));
        };
        pairs.push((node(key.trim()), node(unquoted(value.trim()))));
    }
    Ok(Node::new(file, Position::Byte(0), Content::Map(pairs)))
}

/// A value without its quotes, and without the comment that `;` starts after it.
fn unquoted(value: &str) -> &str {
    let quoted = ['"', '\''].iter().find_map(|&quote| {
        let (inside, _) = value.strip_prefix(quote)?.rsplit_once(quote)?;
        Some(inside)
    });
    quoted.unwrap_or_else(|| value.split(';').next().unwrap_or(value).trim())
}
