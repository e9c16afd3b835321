//! HTML pages: each is one file that loads nothing and runs no script but its own.
//!
//! A page is a template that extends `frame.html`; `style.css` lists the classes that it can use.

mod run;
mod stress;
mod texts;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::value::{Serde, Value};
use minijinja::{Environment, context};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::escape::for_page;
use super::{Document, Publish, json};
pub use run::write_run;
pub use stress::write_stress;

const FRAME: &str = include_str!("assets/frame.html");
const STYLE: &str = include_str!("assets/style.css");
const DOM: &str = include_str!("assets/dom.js");
const EVIDENCE: &str = include_str!("assets/evidence.js");

/// The template, scripts and data of one kind of page.
pub struct Page<'a, D> {
    pub template: &'a str,
    /// JavaScript modules, each after those that it imports.
    pub scripts: &'a [&'a str],
    /// What the template sees as `data`; or, if there are scripts, what they find in `#data`.
    pub data: D,
}

pub fn write<T: Publish, D: Serialize>(
    out: &mut dyn Write,
    document: &Document<T>,
    page: &Page<D>,
) -> io::Result<()> {
    let errors = document.plain_errors();
    let errors = Vec::from_iter(errors.map(|(text, it)| context! { severity => it.word(), text }));
    let script = bundle(page.scripts);
    let data = match page.scripts {
        [] => Value::from(Serde(&page.data)),
        _ => embedded(&page.data)?,
    };
    let values = context! {
        kind => document.kind.as_str(),
        headline => document.body.headline(),
        passed => document.errors.is_empty() && document.body.has_passed(),
        version => env!("CARGO_PKG_VERSION"),
        style => Value::from_safe_string(STYLE.to_owned()),
        script_hash => Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(&script))),
        script => Value::from_safe_string(script),
        errors, data,
    };
    let html = render(page.template, values).map_err(io::Error::other)?;
    writeln!(out, "{}", for_page(&html))
}

/// Writes a plain list of findings, for a kind of result that has no page of its own.
pub fn write_notices<T: Publish>(out: &mut dyn Write, document: &Document<T>) -> io::Result<()> {
    let page = Page {
        template: include_str!("assets/findings.html"),
        scripts: &[],
        data: document.body.notices(),
    };
    write(out, document, &page)
}

fn render(template: &str, values: Value) -> Result<String, minijinja::Error> {
    let mut templates = Environment::new();
    // minijinja escapes HTML only because these names end in `.html`.
    templates.add_template("frame.html", FRAME)?;
    templates.add_template("page.html", template)?;
    templates.get_template("page.html")?.render(values)
}

/// Joins JavaScript modules into one. All names are then in one scope, so the imports are dropped.
fn bundle(modules: &[&str]) -> String {
    let lines = modules
        .iter()
        .flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// `data` as JSON for a `<script>` element.
fn embedded(data: &impl Serialize) -> io::Result<Value> {
    let mut bytes = Vec::new();
    json::write_value(&mut bytes, data)?;
    // A bare `<script` would be harmless here, but would alarm a tool that scans the file.
    let text = String::from_utf8_lossy(&bytes).replace('<', "\\u003c");
    Ok(Value::from_safe_string(text))
}
