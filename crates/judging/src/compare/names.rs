//! Parses the name of a built-in checker, such as `float:1e-6` or `testlib:ncmp`, into its options.

use std::str::FromStr;

use super::numbers::{TokenType, Tolerance};
use super::{CompareOptions, Comparer, Method, OptionSource};
use crate::diff::scan::{Blanks, TokenSpacing};
use judge_exec::error::nearest;

/// The words that a checker's name may start with. Its options follow after a colon.
const FAMILIES: [&str; 9] = [
    "tokens",
    "lines",
    "exact",
    "float",
    "float-abs",
    "float-rel",
    "kattis",
    "testlib",
    "white-diff",
];

const TOKENS: CompareOptions = CompareOptions {
    method: Method::Tokens,
    spacing: TokenSpacing::FREE,
    ignore_case: false,
    ignore_prompts: false,
    tolerance: None,
    answer_type: None,
    allow_bom: false,
};

const LINES: CompareOptions = CompareOptions {
    spacing: TokenSpacing::BY_LINE,
    ..TOKENS
};

const EXACT: CompareOptions = CompareOptions {
    method: Method::Bytes,
    spacing: TokenSpacing::STRICT,
    ..TOKENS
};

impl Default for Comparer {
    fn default() -> Self {
        Self {
            name: "tokens".to_owned(),
            kind: OptionSource::Fixed(TOKENS),
            common: None,
        }
    }
}

impl FromStr for Comparer {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let (family, rest) = name.split_once(':').unwrap_or((name, ""));
        let named = |kind| Self {
            name: name.to_owned(),
            kind,
            common: None,
        };
        let options = match family {
            "tokens" => with_options(TOKENS, rest)?,
            "lines" => with_options(LINES, rest)?,
            "exact" | "white-diff" if !rest.is_empty() => {
                return Err(format!("the checker `{family}` takes no options"));
            }
            "exact" => EXACT,
            "white-diff" => LINES,
            "float" | "float-abs" | "float-rel" => {
                let (error, words) = rest.split_once(',').unwrap_or((rest, ""));
                let error = tolerance(family, error)?;
                let tolerance = Some(Tolerance::Decimal {
                    absolute: if family == "float-rel" { 0.0 } else { error },
                    relative: if family == "float-abs" { 0.0 } else { error },
                });
                with_options(
                    CompareOptions {
                        tolerance,
                        ..TOKENS
                    },
                    words,
                )?
            }
            "testlib" => testlib(rest)?,
            "kattis" => {
                let flags = Vec::from_iter(rest.split_whitespace().map(str::to_owned));
                // This only checks the flags. They are parsed again together with each case's own.
                kattis(flags.iter())?;
                return Ok(named(OptionSource::Kattis(flags)));
            }
            _ => return Err(unknown("a built-in checker", family, &FAMILIES)),
        };
        Ok(named(OptionSource::Fixed(options)))
    }
}

/// Applies `words`, such as `ignore-case,unordered`, to `options`.
fn with_options(mut options: CompareOptions, words: &str) -> Result<CompareOptions, String> {
    const OPTIONS: [&str; 3] = ["ignore-case", "ignore-prompts", "unordered"];
    for option in words.split([',', ' ']).filter(|word| !word.is_empty()) {
        match option {
            "ignore-case" => options.ignore_case = true,
            "ignore-prompts" if options.spacing == TokenSpacing::FREE => {
                options.ignore_prompts = true
            }
            "ignore-prompts" => return Err("`ignore-prompts` is an option of `tokens`".to_owned()),
            "unordered" if options.tolerance.is_some() => {
                return Err("`unordered` does not go with a tolerance".to_owned());
            }
            "unordered" => options.method = Method::Unordered,
            _ => return Err(unknown("an option of this checker", option, &OPTIONS)),
        }
    }
    Ok(options)
}

/// Parses the flags of Kattis's default output validator. A later flag replaces an earlier one, so
/// that a group's flags override the problem's, as packages in the legacy format expect.
pub(super) fn kattis<'a>(
    mut flags: impl Iterator<Item = &'a String>,
) -> Result<CompareOptions, String> {
    const FLAGS: [&str; 5] = [
        "case_sensitive",
        "space_change_sensitive",
        "float_tolerance",
        "float_absolute_tolerance",
        "float_relative_tolerance",
    ];
    let mut options = CompareOptions {
        ignore_case: true,
        ..TOKENS
    };
    let (mut absolute, mut relative) = (None, None);
    while let Some(flag) = flags.next() {
        let mut value = || tolerance(flag, flags.next().map_or("", String::as_str)).map(Some);
        match flag.as_str() {
            "case_sensitive" => options.ignore_case = false,
            "space_change_sensitive" => options.spacing = TokenSpacing::STRICT,
            "float_absolute_tolerance" => absolute = value()?,
            "float_relative_tolerance" => relative = value()?,
            "float_tolerance" => [absolute, relative] = [value()?; 2],
            _ => return Err(unknown("a flag of the default validator", flag, &FLAGS)),
        }
    }
    options.tolerance = absolute.or(relative).map(|_| Tolerance::Binary {
        absolute: absolute.unwrap_or(0.0),
        relative: relative.unwrap_or(0.0),
    });
    Ok(options)
}

/// The options that behave like the standard checker of testlib with this name.
fn testlib(name: &str) -> Result<CompareOptions, String> {
    use Method::{OneToken, Tokens, Unordered, WholeLines};

    const BLANKS: Blanks = Blanks::of(b" \t\r\n");
    let words = CompareOptions {
        spacing: TokenSpacing {
            separators: BLANKS,
            ignored: BLANKS,
        },
        allow_bom: true,
        ..TOKENS
    };
    let by_line = |method, spacing| CompareOptions {
        method,
        spacing,
        ..words
    };
    // testlib allows one spelling of an integer (no `+5` or `007`). So it is enough to check the
    // type of the answer's tokens, and then to compare the output with them as text.
    let of = |method, form| CompareOptions {
        method,
        answer_type: Some(form),
        ignore_case: form == TokenType::YesOrNo,
        ..words
    };
    let reals = |method, tolerance| CompareOptions {
        tolerance: Some(tolerance),
        ..of(method, TokenType::Real)
    };
    let standard = [
        ("wcmp", words),
        ("lcmp", by_line(Tokens, TokenSpacing::BY_LINE)),
        ("fcmp", by_line(WholeLines, TokenSpacing::STRICT)),
        ("icmp", of(OneToken, TokenType::Int32)),
        ("ncmp", of(Tokens, TokenType::Int64)),
        ("uncmp", of(Unordered, TokenType::Int64)),
        ("hcmp", of(OneToken, TokenType::Integer)),
        ("yesno", of(OneToken, TokenType::YesOrNo)),
        ("nyesno", of(Tokens, TokenType::YesOrNo)),
        ("rcmp4", reals(Tokens, Tolerance::Testlib(1e-4))),
        ("rcmp6", reals(Tokens, Tolerance::Testlib(1e-6))),
        ("rcmp9", reals(Tokens, Tolerance::Testlib(1e-9))),
        ("dcmp", reals(OneToken, Tolerance::Testlib(1e-6))),
        ("acmp", reals(OneToken, Tolerance::TestlibAbsolute(1.5e-6))),
        ("rcmp", reals(OneToken, Tolerance::TestlibAbsolute(1.5e-6))),
        ("rncmp", reals(Tokens, Tolerance::TestlibAbsolute(1.5e-5))),
        ("caseicmp", words),
        ("casencmp", words),
        ("casewcmp", words),
    ];
    let found = standard.iter().find(|(known, _)| *known == name);
    found.map(|(_, options)| *options).ok_or_else(|| {
        let known = standard.map(|(known, _)| known);
        unknown("a standard checker of testlib", name, &known)
    })
}

/// Parses a tolerance. `owner` is the checker or flag that it belongs to, for the error message.
fn tolerance(owner: &str, text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(error) if error.is_finite() && error >= 0.0 => Ok(error),
        _ if text.is_empty() => Err(format!("`{owner}` needs a tolerance, such as 1e-6")),
        _ => Err(format!(
            "`{owner}` needs a tolerance such as 1e-6, not `{text}`"
        )),
    }
}

fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    match nearest(word, known.iter().copied()) {
        Some(near) => format!("`{word}` is not {what}; did you mean `{near}`?"),
        None => format!("`{word}` is not {what}; use one of {}", known.join(", ")),
    }
}
