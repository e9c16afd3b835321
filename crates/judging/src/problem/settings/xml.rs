//! Parses XML into a [`Node`], the tree that all settings files are read into. An element becomes a
//! map of its attributes and its child elements, with its text under the empty key.

use std::rc::Rc;

use super::{Content, DEPTH_LIMIT, Node, Position, SettingsFile};
use judge_exec::error::{Error, Result};

/// The most elements and texts in a file, so that a huge one cannot fill the memory.
const XML_NODE_LIMIT: u32 = 2_000_000;

pub fn parse(file: &Rc<SettingsFile>) -> Result<Node> {
    let options = roxmltree::ParsingOptions {
        nodes_limit: XML_NODE_LIMIT,
        ..Default::default()
    };
    let tree = roxmltree::Document::parse_with_options(&file.text, options).map_err(|cause| {
        let error = Error::new(cause.to_string()).in_file(&file.path);
        error.at_line(cause.pos().row as usize)
    })?;
    element(file, tree.root_element(), 0)
}

fn element(file: &Rc<SettingsFile>, xml: roxmltree::Node, depth: usize) -> Result<Node> {
    let start = xml.range().start;
    if depth > DEPTH_LIMIT {
        return Err(file.error(start..start, format!("more than {DEPTH_LIMIT} levels")));
    }
    let scalar = |text: &str, start| {
        let content = match text {
            "" => Content::Null,
            text => Content::Quoted(text.to_owned()),
        };
        Node::new(file, Position::Byte(start), content)
    };
    let mut pairs = Vec::new();
    // An attribute in a namespace, such as `xsi:schemaLocation`, says nothing about the problem.
    for attribute in xml.attributes().filter(|it| it.namespace().is_none()) {
        let start = attribute.range().start;
        let key = scalar(attribute.name(), start);
        pairs.push((key, scalar(attribute.value(), start)));
    }
    for child in xml.children().filter(|it| it.is_element()) {
        let key = scalar(child.tag_name().name(), child.range().start + 1);
        pairs.push((key, element(file, child, depth + 1)?));
    }
    let text = scalar(xml.text().unwrap_or_default().trim(), start);
    pairs.push((scalar("", start), text));
    let node = Node::new(file, Position::Byte(start), Content::Map(pairs));
    // A key that no loader reads is an error, but an element's text need not be read.
    node.ignore(&[""]);
    Ok(node)
}

/// The methods for a node that is an XML element.
impl Node {
    /// Reads the elements at a path of tags, such as `assets/solutions/solution`.
    pub fn all(&self, path: &str) -> Vec<&Node> {
        path.split('/').fold(vec![self], |parents, tag| {
            parents.iter().flat_map(|it| it.repeated(tag)).collect()
        })
    }

    /// The text between an element's tags.
    pub fn content(&self) -> &str {
        self.entry("").map_or("", Node::name)
    }

    /// Reads an attribute. An empty one counts as missing.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.get(name)?.text().ok()
    }

    pub fn need_attribute(&self, name: &str) -> Result<&str> {
        self.need(name)?.text()
    }
}
