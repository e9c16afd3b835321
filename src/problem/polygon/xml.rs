//! Elements of `problem.xml`, with errors that point at them.

use crate::error::{Error, Result};
use crate::problem::settings_file::SettingsFile;

const NODE_LIMIT: u32 = 2_000_000;

/// An XML element, and the file that it is in.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    node: roxmltree::Node<'a, 'a>,
    file: &'a SettingsFile,
}

pub fn parse(file: &SettingsFile) -> Result<roxmltree::Document<'_>> {
    let options = roxmltree::ParsingOptions {
        nodes_limit: NODE_LIMIT,
        ..Default::default()
    };
    roxmltree::Document::parse_with_options(&file.text, options).map_err(|cause| {
        let error = Error::new(cause.to_string()).in_file(&file.path);
        error.at_line(cause.pos().row as usize)
    })
}

impl<'a> Element<'a> {
    pub fn root(tree: &'a roxmltree::Document<'a>, file: &'a SettingsFile) -> Self {
        let node = tree.root_element();
        Self { node, file }
    }

    /// The elements at a path of tags, such as `assets/solutions/solution`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |parents, tag| {
            let children = parents.iter().flat_map(|parent| parent.node.children());
            let tagged = children.filter(|node| node.has_tag_name(tag));
            tagged.map(|node| Self { node, ..self }).collect()
        })
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).first().copied()
    }

    pub fn need(self, path: &str) -> Result<Self> {
        self.first(path)
            .ok_or_else(|| self.error(format!("<{path}> is missing")))
    }

    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    /// An empty attribute counts as missing.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name).filter(|value| !value.is_empty())
    }

    pub fn need_attribute(self, name: &str) -> Result<&'a str> {
        self.attribute(name)
            .ok_or_else(|| self.error(format!("`{name}` is missing")))
    }

    pub fn parsed<T>(self, name: &str, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
        let parsed = self.attribute(name).map(parse).transpose();
        parsed.map_err(|message| self.error(message))
    }

    pub fn locate(self, error: Error) -> Error {
        self.file.location(self.node.range()).locate(error)
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        self.locate(Error::new(message))
    }
}
