//! Turns a problem statement in LaTeX, Markdown, HTML or pasted text into one plain notation.
//!
//! In the result, `$` encloses mathematics and a backtick encloses literal text. A heading starts
//! with `#`, an item with `- `, and a line `~~~` opens or closes a block of code.

pub const FENCE: &str = "~~~";

/// Markup and its plain form. They are applied in this order, before LaTeX's commands.
#[rustfmt::skip]
const REPLACEMENTS: &[(&str, &str)] = &[
    ("$$$", "$"), ("$$", "$"), ("\\(", "$"), ("\\)", "$"), ("```", FENCE), ("``", "`"), ("''", "`"), ("**", ""),
    ("<var>", "$"), ("</var>", "$"), ("<sub>", "_{"), ("</sub>", "}"), ("<sup>", "^{"), ("</sup>", "}"),
    ("<pre>", "\n~~~\n"), ("</pre>", "\n~~~\n"), ("<code>", "`"), ("</code>", "`"), ("<li>", "\n- "),
    ("</li>", "\n"), ("<p>", "\n"), ("</p>", "\n\n"), ("<br>", "\n"), ("<ul>", ""), ("</ul>", ""),
    ("<h2>", "\n# "), ("</h2>", "\n"), ("<h3>", "\n# "), ("</h3>", "\n"),
    ("&lt;", "<"), ("&gt;", ">"), ("&le;", "≤"), ("&ge;", "≥"), ("&nbsp;", " "), ("&amp;", "&"),
    ("<=", "≤"), (">=", "≥"), ("!=", "≠"), ("{,}", ""), ("---", "—"), ("...", "…"),
];

/// LaTeX commands, separated by spaces, and their plain form. See `without_commands` for the rest.
#[rustfmt::skip]
const COMMANDS: &[(&str, &str)] = &[
    ("le leq leqq leqslant", "≤"), ("ge geq geqq geqslant", "≥"), ("lt", "<"), ("gt", ">"),
    ("ne neq", "≠"), ("in", "∈"), ("cdot times", "*"), ("sum", "∑"), ("lbrace", "{"), ("rbrace", "}"),
    ("dots ldots cdots vdots dotsc dotsb ddots", "…"), ("lvert rvert vert mid", "|"),
    ("min", " min"), ("max", " max"), ("gcd", " gcd"), ("ell", "l"), ("item", "\n- "),
    ("quad qquad thinspace", " "), ("InputFile", "\n# Input\n"), ("OutputFile", "\n# Output\n"),
    ("bmod mod pmod equiv sqrt log oplus binom prod", " ? "),
];

pub fn plain(text: &str) -> String {
    let uncommented = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('%'));
    let text = joined_scripts(&Vec::from_iter(uncommented).join("\n"));
    let text = String::from_iter(text.chars().map(plain_char));
    let replace = |text: String, (from, to): &(&str, &str)| text.replace(from, to);
    without_commands(&REPLACEMENTS.iter().fold(text, replace), 0)
}

/// Maps typographic, italic and full-width characters to their ordinary forms.
fn plain_char(letter: char) -> char {
    let shifted = |from: char, to: char| {
        char::from_u32(letter as u32 - from as u32 + to as u32).unwrap_or(letter)
    };
    match letter {
        '≦' | '⩽' => '≤',
        '≧' | '⩾' => '≥',
        '×' | '·' | '⋅' => '*',
        '−' | '–' => '-',
        '∣' => '|',
        '⋯' | '⋮' | '‥' | '・' => '…',
        '“' | '”' => '"',
        '‘' | '’' | '′' => '\'',
        'ℎ' => 'h',
        '𝐴'..='𝑍' => shifted('𝐴', 'A'),
        '𝑎'..='𝑧' => shifted('𝑎', 'a'),
        '！'..='～' => shifted('！', '!'),
        _ if letter != '\n' && letter.is_whitespace() => ' ',
        _ => letter,
    }
}

/// Repairs KaTeX formulas that were copied from a browser, which puts each subscript and exponent
/// on a line of its own. A subscript is known by the zero-width space on the line after it.
fn joined_scripts(text: &str) -> String {
    if !text.contains("\n\u{200b}") {
        return text.to_owned();
    }
    let lines = Vec::from_iter(text.split('\n'));
    let mut joined = String::new();
    let mut rest = &lines[..];
    loop {
        rest = match rest {
            [base, script, "\u{200b}", after @ ..] => {
                joined += &format!("{}_{{{script}}}", base.trim_end());
                after
            }
            // An exponent follows a line that ends in a digit and a space.
            [base, script, next, ..]
                if base.ends_with(' ')
                    && base.trim_end().ends_with(|it: char| it.is_ascii_digit())
                    && next.starts_with(' ') =>
            {
                joined += &format!("{}^{{{script}}}", base.trim_end());
                &rest[2..]
            }
            [line, after @ ..] => {
                joined += &format!("{line}\n");
                after
            }
            [] => return joined,
        };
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
            None => String::new(),
        };
        let first = argument();
        plain += &match command {
            "frac" | "dfrac" | "tfrac" => format!("(({first})/({}))", argument()),
            "section" | "subsection" | "paragraph" => format!("\n# {first}\n"),
            "texttt" | "t" | "mathtt" => format!("`{first}`"),
            "begin" | "end" if first == "verbatim" => format!("\n{FENCE}\n"),
            "begin" if is_among(&first, "Input Output Interaction") => format!("\n# {first}\n"),
            "hspace" | "vspace" | "phantom" | "label" => " ".to_owned(),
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
