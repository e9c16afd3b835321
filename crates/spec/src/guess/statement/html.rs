//! Turns a statement in HTML into text, with the marks that `markup` describes.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::markup::is_among;

/// Elements that have no end tag.
const VOID: &str = "br hr img input link meta col wbr source";
/// Classes of a formula as it is drawn, which the page also holds as TeX, and of a second language.
const HIDDEN_CLASSES: &str = "katex-html MathJax MathJax_Preview MathJax_Display lang-ja";
/// Elements that are left open are forgotten at this depth, which keeps the time linear.
const MAX_DEPTH: usize = 200;

/// An element whose end tag has not come yet.
struct Open {
    name: String,
    /// What its end is written as.
    closing: &'static str,
    is_hidden: bool,
}

/// The text of a page. Anything but HTML is returned as it is.
pub fn untagged(text: &str) -> String {
    let signs = ["</p>", "</div>", "</pre>", "</var>", "</li>", "</span>"];
    if !signs.iter().any(|sign| text.contains(sign)) {
        return text.to_owned();
    }
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut plain = String::new();
    let mut open = Vec::<Open>::new();
    for token in Tokenizer::new_with_emitter(text, emitter).flatten() {
        let is_hidden = open.last().is_some_and(|it| it.is_hidden);
        match token {
            Token::String(text) if !is_hidden => plain += &String::from_utf8_lossy(&text),
            Token::StartTag(tag) => {
                let is_in_code = open.iter().any(|it| it.name == "pre");
                let (opening, element) = element(&tag, is_hidden, is_in_code);
                plain += opening;
                if !is_among(&element.name, VOID) && open.len() < MAX_DEPTH {
                    open.push(element);
                }
            }
            Token::EndTag(tag) => {
                let start = open
                    .iter()
                    .rposition(|it| it.name.as_bytes() == &tag.name[..]);
                let ended = open.drain(start.unwrap_or(open.len())..);
                plain.extend(ended.rev().map(|it| it.closing));
            }
            _ => {}
        }
    }
    plain
}

/// What the start of an element is written as, and the element.
fn element(tag: &StartTag<()>, is_hidden: bool, is_in_code: bool) -> (&'static str, Open) {
    let name = String::from_utf8_lossy(&tag.name).into_owned();
    let attribute = |key: &str| {
        let value = tag.attributes.get(key.as_bytes());
        value.map_or(String::new(), |it| String::from_utf8_lossy(it).into_owned())
    };
    let classes = attribute("class");
    let has_class = |wanted| classes.split(' ').any(|it| is_among(it, wanted));
    let is_tex = name == "annotation" || attribute("type").starts_with("math/tex");
    let is_hidden = !is_tex
        && (is_hidden || is_among(&name, "script style head math") || has_class(HIDDEN_CLASSES));
    let (opening, closing) = match &*name {
        _ if is_hidden => ("", ""),
        _ if is_tex || name == "var" || has_class("tex-span") => ("$", "$"),
        "sub" => ("_{", "}"),
        "sup" => ("^{", "}"),
        "pre" => ("\n~~~\n", "\n~~~\n"),
        "br" => ("\n", ""),
        "div" if is_in_code => ("", "\n"),
        _ if is_in_code => ("", ""),
        "code" | "tt" => ("`", "`"),
        _ if has_class("tex-font-style-tt") => ("`", "`"),
        "li" => ("\n- ", "\n\n"),
        "td" | "th" => (" ", " "),
        "p" | "div" | "tr" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => ("\n\n", "\n\n"),
        _ => ("", ""),
    };
    let element = Open {
        name,
        closing,
        is_hidden,
    };
    (opening, element)
}
