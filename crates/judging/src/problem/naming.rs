//! Recognises the inputs in a folder of cases with no settings file by their names, such as `1.in`
//! or `input1.txt`, and says what each one's answer file could be called.

use super::call::{ARGS, without_ending};
use super::tree::split_folder;

/// The words that mark a file as an input, and as an answer, the best first.
const INPUT_WORDS: [&str; 3] = ["in", "inp", "input"];
const ANSWER_WORDS: [&str; 7] = ["ans", "out", "sol", "ok", "answer", "output", "expected"];
const SEPARATORS: [char; 3] = ['.', '_', '-'];

/// What a file's name suggests, if the file may be an input.
pub struct Naming {
    /// The name of its case, such as `1` for `input1.txt`.
    pub case: String,
    /// The files that may hold its answer, best first.
    pub answers: Vec<String>,
    pub likelihood: Likelihood,
    /// Whether its name follows none of the usual patterns. Such files choose their answers last.
    pub is_loose: bool,
}

/// How likely a file is to be an input, if no answer is found for it. Only a `Certain` one then
/// becomes a case. A `Likely` one is reported as left out, and an `Unlikely` one is ignored.
#[derive(Clone, Copy, PartialEq)]
pub enum Likelihood {
    Certain,
    Likely,
    Unlikely,
}

impl Naming {
    /// `None` if the file at the relative `path` cannot be an input.
    pub fn of(path: &str) -> Option<Self> {
        if let Some(stem) = without_ending(path, ARGS) {
            return Self::of(&format!("{stem}.in"));
        }
        let (folder, file) = split_folder(path);
        let beside = answer_folder(folder);
        let mut naming = match (Self::usual(file), Self::by_word(file)) {
            (Some(mut usual), Some(by_word)) => {
                usual.answers.extend(by_word.answers);
                usual
            }
            (Some(usual), None) => usual,
            (None, by_word) if beside.is_some() => Self {
                answers: by_word.map_or(Vec::new(), |it| it.answers),
                likelihood: Likelihood::Likely,
                is_loose: false,
                case: file.strip_suffix(".txt").unwrap_or(file).to_owned(),
            },
            (None, by_word) => by_word.or_else(|| Self::bare(file))?,
        };
        let mut paths = Vec::from_iter(naming.answers.iter().map(|it| [folder, it].concat()));
        if let Some((parent, beside)) = beside {
            let names = naming.answers.iter().map(String::as_str).chain([file]);
            paths.extend(names.map(|name| format!("{parent}{beside}/{name}")));
        }
        naming.answers = paths;
        naming.case.insert_str(0, beside.map_or(folder, |it| it.0));
        Some(naming)
    }

    /// Recognises `NAME.in`, `I.1` and `input1.txt`.
    fn usual(file: &str) -> Option<Self> {
        let numbered = |prefix, suffix| {
            let number = file.strip_prefix(prefix)?.strip_suffix(suffix)?;
            let digits = number.trim_start_matches(SEPARATORS);
            digits.parse::<u64>().ok().map(|_| (number, digits))
        };
        let (case, answers) = if let Some(stem) = file.strip_suffix(".in") {
            (stem, Vec::new())
        } else if let Some((number, digits)) = numbered("I.", "").or(numbered("i.", "")) {
            (digits, vec![format!("O.{number}")])
        } else {
            let (number, digits) = numbered("input", ".txt")?;
            (digits, vec![format!("output{number}.txt")])
        };
        Some(Self {
            case: case.to_owned(),
            answers,
            likelihood: Likelihood::Certain,
            is_loose: file.starts_with("i.") && !file.ends_with(".in"),
        })
    }

    /// Recognises a name with a word such as `in`, where its answer has one such as `ans`.
    fn by_word(file: &str) -> Option<Self> {
        let (before, word, after) = last_word(file).filter(|it| is_among(it.1, &INPUT_WORDS))?;
        let (rest, extension) = split_extension(after);
        let is_packed = is_among(extension, &[".gz", ".xz", ".bz2", ".zip"]);
        if !(is_among(extension, &["", ".txt", ".dat"]) || is_packed && before.ends_with('.')) {
            return None;
        }
        let number = rest.trim_start_matches(SEPARATORS);
        let is_numbered = number.starts_with(|it: char| it.is_ascii_digit());
        let mut answers = Vec::from(ANSWER_WORDS.map(|it| [before, it, after].concat()));
        answers.extend(["ans", "out"].map(|it| [before, word, rest, ".", it].concat()));
        if is_packed {
            // A compressed input cannot be judged. With no answer, it is reported as left out.
            answers.clear();
        }
        let case = match (before.trim_end_matches(SEPARATORS), number) {
            ("", "") => word.to_owned(),
            (stem, "") => stem.to_owned(),
            _ => format!("{before}{number}"),
        };
        let is_certain = !is_packed && (is_numbered || after.is_empty() && before.ends_with('.'));
        Some(Self {
            case,
            answers,
            likelihood: if is_certain {
                Likelihood::Certain
            } else {
                Likelihood::Likely
            },
            is_loose: true,
        })
    }

    /// Recognises `01`, `01.dat` and `01.txt`, which are inputs only beside an answer.
    fn bare(file: &str) -> Option<Self> {
        let (stem, extension) = split_extension(file);
        let endings: &[&str] = match extension {
            _ if looks_like_answer(file) => return None,
            "" => &["a", "ans", "out"],
            _ if is_among(extension, &[".dat", ".txt"]) => &["ans", "out"],
            _ => return None,
        };
        Some(Self {
            case: stem.to_owned(),
            answers: endings.iter().map(|it| format!("{stem}.{it}")).collect(),
            likelihood: Likelihood::Unlikely,
            is_loose: true,
        })
    }
}

/// Whether the file at `path` is named like an answer.
pub fn looks_like_answer(path: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or(path);
    last_word(file).is_some_and(|(_, word, after)| {
        // Solutions are often called `sol` or `ok`.
        is_among(word, &["ans", "out", "answer", "output"])
            && is_among(split_extension(after).1, &["", ".txt", ".dat"])
    })
}

/// Splits a name around its last word that marks an input or an answer.
fn last_word(file: &str) -> Option<(&str, &str, &str)> {
    let mut end = file.len();
    loop {
        end = file[..end]
            .trim_end_matches(|it: char| !it.is_alphabetic())
            .len();
        let start = file[..end].trim_end_matches(char::is_alphabetic).len();
        let word = Some(&file[start..end]).filter(|word| !word.is_empty())?;
        if is_among(word, &INPUT_WORDS) || is_among(word, &ANSWER_WORDS) {
            return Some((&file[..start], word, &file[end..]));
        }
        end = start;
    }
}

/// Splits off a last part such as `.txt`. A number such as `.1` is not an extension.
fn split_extension(name: &str) -> (&str, &str) {
    let starts_word = |&dot: &usize| name[dot + 1..].starts_with(char::is_alphabetic);
    name.split_at(name.rfind('.').filter(starts_word).unwrap_or(name.len()))
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// For a folder of inputs such as `a/in/`: its parent `a/`, and the answers' folder there, `out`.
fn answer_folder(folder: &str) -> Option<(&str, &'static str)> {
    let (parent, name) = split_folder(folder.strip_suffix('/')?);
    let pairs = [("in", "out"), ("input", "output"), ("inputs", "outputs")];
    let pair = pairs.iter().find(|it| it.0.eq_ignore_ascii_case(name));
    pair.map(|(_, answers)| (parent, *answers))
}
