//! Turns a problem statement in LaTeX, Markdown, HTML or pasted text into one plain notation.
//!
//! In the result, `$` encloses mathematics and a backtick encloses literal text. A heading starts
//! with `#`, an item with `- `, and a line `~~~` opens or closes a block of code.

use unicode_normalization::UnicodeNormalization;

use super::{html, pasted};

pub const FENCE: &str = "~~~";

/// Markup and its plain form. They are applied in this order, before LaTeX's commands.
#[rustfmt::skip]
const REPLACEMENTS: &[(&str, &str)] = &[
    ("$$$$$$", "$"), ("$$$", "$"), ("$$", "$"), ("\\(", "$"), ("\\)", "$"), ("\\[", "$"), ("\\]", "$"),
    ("```", FENCE), ("``", "`"), ("''", "`"), ("10**", "10^"), ("2**", "2^"), ("**", ""),
    ("<=", "≤"), (">=", "≥"), ("!=", "≠"), ("\\not=", "≠"), ("\\not =", "≠"), ("{,}", ""),
    ("\\not \\in", "∉"), ("\\not\\in", "∉"), ("\\notin", "∉"),
    ("---", "—"), (" -- ", " — "), ("...", "…"), ("。", ". "), ("\n> ", "\n"), ("\n>\n", "\n\n"),
];

/// LaTeX commands, separated by spaces, and their plain form. See `without_commands` for the rest.
#[rustfmt::skip]
const COMMANDS: &[(&str, &str)] = &[
    ("le leq leqq leqslant", "≤"), ("ge geq geqq geqslant", "≥"), ("lt", "<"), ("gt", ">"),
    ("ne neq", "≠"), ("in", "∈"), ("cdot times", "*"), ("sum Sigma", "∑"), ("lbrace", "{"), ("rbrace", "}"),
    ("dots ldots cdots vdots dotsc dotsb ddots", "…"), ("lvert rvert vert mid", "|"),
    ("lfloor lceil", "("), ("rfloor rceil", ")"), ("left right big bigl bigr Big limits displaystyle rm", ""),
    ("min", " min"), ("max", " max"), ("gcd", " gcd"), ("ell", "l"), ("item", "\n- "),
    ("quad qquad thinspace", " "), ("InputFile", "\n# Input\n"), ("OutputFile", "\n# Output\n"),
    ("bmod mod pmod equiv sqrt log oplus binom prod not nmid", " ? "),
    ("implies Rightarrow", " implies "),
];

pub fn plain(text: &str) -> String {
    let text = html::untagged(text);
    let uncommented = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('%'));
    let text = pasted::repaired(&Vec::from_iter(uncommented).join("\n"));
    // This gives italic, raised and full-width characters their ordinary forms.
    let text = String::from_iter(text.nfkc().map(plain_char));
    let replace = |text: String, (from, to): &(&str, &str)| text.replace(from, to);
    without_commands(&REPLACEMENTS.iter().fold(with_macros(&text), replace), 0)
}

/// Expands the commands that the text defines, such as `\maxn`.
fn with_macros(text: &str) -> String {
    /// These keep the result linear in the size of the text.
    const MAX_MACROS: usize = 20;
    const MAX_BODY: usize = 40;
    let definitions = text.split("newcommand").skip(1).filter_map(|rest| {
        let (name, rest) = braced(rest)?;
        let (body, _) = braced(rest).filter(|it| it.0.len() <= MAX_BODY)?;
        Some((name.strip_prefix('\\')?, body))
    });
    let definitions = Vec::from_iter(definitions.take(MAX_MACROS));
    let mut pieces = text.split('\\');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after = piece.trim_start_matches(|it: char| it.is_ascii_alphabetic());
        let command = &piece[..piece.len() - after.len()];
        match definitions.iter().find(|it| it.0 == command) {
            Some((_, body)) => expanded.extend([body, after]),
            None => expanded.extend(["\\", piece]),
        }
    }
    expanded
}

/// Gives one form to each sign that has several.
fn plain_char(letter: char) -> char {
    match letter {
        '≦' | '⩽' => '≤',
        '≧' | '⩾' => '≥',
        '×' | '·' | '⋅' => '*',
        '−' | '–' => '-',
        '∣' => '|',
        '⋯' | '⋮' | '‥' | '・' => '…',
        '“' | '”' | '«' | '»' => '"',
        '‘' | '’' | '′' => '\'',
        '、' => ',',
        '⌊' | '⌈' => '(',
        '⌋' | '⌉' => ')',
        'Σ' => '∑',
        '\u{200b}' => ' ',
        _ if letter != '\n' && letter.is_whitespace() => ' ',
        _ => letter,
    }
}

/// Replaces each LaTeX command by its plain form.
fn without_commands(text: &str, depth: usize) -> String {
    /// Limits the recursion into the arguments of nested commands.
    const MAX_DEPTH: usize = 16;
    let mut plain = String::new();
    let mut rest = text;
    while depth < MAX_DEPTH
        && let Some((before, after)) = rest.split_once('\\')
    {
        plain += before;
        let length = after.find(|it: char| !it.is_ascii_alphabetic());
        let command;
        (command, rest) = after.split_at(length.unwrap_or(after.len()));
        if command.is_empty() {
            // An escaped character stands for itself, unless it is a kind of space.
            if let Some(after) = rest.strip_prefix([',', ';', '!', ' ', '\\']) {
                plain.push(' ');
                rest = after;
            }
            continue;
        }
        if let Some((_, symbol)) = COMMANDS.iter().find(|it| is_among(command, it.0)) {
            plain += symbol;
            continue;
        }
        rest = rest.strip_prefix('*').unwrap_or(rest);
        let mut argument = || match braced(rest) {
            Some((inner, after)) => {
                rest = after;
                without_commands(inner, depth + 1)
            }
            // The parts of a fraction need no braces if they are one character.
            None if command.ends_with("frac") && rest.starts_with(char::is_alphanumeric) => {
                let (first, after) = rest.split_at(rest.ceil_char_boundary(1));
                rest = after;
                first.to_owned()
            }
            None => String::new(),
        };
        let first = argument();
        plain += &match command {
            "frac" | "dfrac" | "tfrac" => format!("(({first})/({}))", argument()),
            "section" | "subsection" | "paragraph" => format!("\n# {first}\n"),
            "texttt" | "t" | "mathtt" | "tt" => format!("`{first}`"),
            "begin" | "end" if first == "verbatim" => format!("\n{FENCE}\n"),
            "begin" if is_among(&first, "Input Output Interaction") => format!("\n# {first}\n"),
            "newcommand" | "renewcommand" => {
                argument();
                String::new()
            }
            "color" | "hspace" | "includegraphics" | "vspace" | "phantom" | "label" => {
                " ".to_owned()
            }
            "begin" | "end" => "\n\n".to_owned(),
            _ => first,
        };
    }
    plain + rest
}

/// What the braces at the start of `text` enclose, and what follows them.
pub fn braced(text: &str) -> Option<(&str, &str)> {
    /// Keeps the time linear where many braces are never closed.
    const MAX_CHARACTERS: usize = 1000;
    let inner = text.strip_prefix('{')?;
    let mut depth = 1;
    let (end, _) = inner.char_indices().take(MAX_CHARACTERS).find(|(_, it)| {
        depth += i32::from(*it == '{') - i32::from(*it == '}');
        depth == 0
    })?;
    Some((&inner[..end], &inner[end + 1..]))
}

/// Whether `word` is one of `words`, which spaces separate.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|it| it == word)
}
