//! Repairs the formulas of a statement that was copied from a browser.

/// The most characters of a formula that is sought twice in a row.
const LONGEST_FORMULA: usize = 200;
/// A formula has a letter or a digit among this many first characters.
const LONGEST_OPENING: usize = 6;

pub fn repaired(text: &str) -> String {
    // KaTeX draws `≠` as a stroke from its own font, and an equals sign.
    let text = joined_scripts(text)
        .replace("\u{e020}\n=", "≠")
        .replace("\u{e020}=", "≠");
    let text = with_scripts(&text.replace(" \n≠", "≠").replace("\n≠", "≠"));
    undoubled(&text).unwrap_or(text)
}

/// KaTeX puts each subscript and exponent on a line of its own. A subscript is known by the
/// zero-width space on the line after it.
fn joined_scripts(text: &str) -> String {
    let lines = Vec::from_iter(text.split('\n'));
    let mut joined = String::new();
    let mut rest = &lines[..];
    loop {
        rest = match rest {
            [base, script, "\u{200b}", after @ ..] => {
                joined += &format!("{}_{{{script}}}", base.trim_end());
                after
            }
            // An exponent stands between a line that ends in a digit and a space, and a space.
            [base, script, next, ..]
                if base.ends_with(' ')
                    && base.trim_end().ends_with(|it: char| it.is_ascii_digit())
                    && !script.is_empty()
                    && !script.contains(' ')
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

/// Writes raised and lowered characters as TeX does, so `10⁹` becomes `10^{⁹}`.
fn with_scripts(text: &str) -> String {
    let mark = |letter: &char| match letter {
        '¹' | '²' | '³' | '⁰'..='ⁿ' => Some('^'),
        '₀'..='ₜ' | 'ᵢ'..='ᵥ' | 'ⱼ' => Some('_'),
        _ => None,
    };
    let letters = Vec::from_iter(text.chars());
    let mut marked = String::new();
    for run in letters.chunk_by(|a, b| mark(a) == mark(b)) {
        match mark(&run[0]) {
            Some(mark) => marked += &format!("{mark}{{{}}}", String::from_iter(run)),
            None => marked.extend(run),
        }
    }
    marked
}

/// MathJax gives each formula twice, as in `1≤n≤91≤n≤9`. `None` if no comparison comes twice.
fn undoubled(text: &str) -> Option<String> {
    let letters = Vec::from_iter(text.chars());
    let mut single = String::new();
    let mut has_comparison = false;
    let mut at = 0;
    while at < letters.len() {
        let rest = &letters[at..];
        let is_inside_word = at > 0 && letters[at - 1].is_alphanumeric();
        let mut opening = rest.iter().take(LONGEST_OPENING);
        let may_start = !is_inside_word && opening.any(|it| it.is_alphanumeric());
        let is_twice = |&length: &usize| {
            rest[..length] == rest[length..2 * length]
                && rest[..length].iter().any(|it| it.is_alphanumeric())
                && !rest.get(2 * length).is_some_and(|it| it.is_alphanumeric())
        };
        let longest = if may_start { 2 * LONGEST_FORMULA } else { 0 };
        let word = rest.iter().take(longest);
        let room = word.take_while(|it| !it.is_whitespace()).count();
        let doubled = (1..=room / 2).rev().find(is_twice);
        let kept = &rest[..doubled.unwrap_or(1)];
        has_comparison |= doubled.is_some() && kept.iter().any(|it| "≤⩽≥<".contains(*it));
        single.extend(kept);
        at += doubled.map_or(1, |length| 2 * length);
    }
    has_comparison.then_some(single)
}
