//! Reads the *format block* of a problem's statement. Such a block, as AtCoder has it, pictures the
//! input with names for values and dots for repeats: `N`, and below it `A_1 A_2 … A_N`. The result
//! is a list of *hints*, which tell the search for the input's layout what lines to expect. In a
//! name such as `A_1`, `A` is the `stem` and `1` the `index`.

use std::ops::Range;

use super::markup::{FENCE, is_among};
use super::math::{Formula, formula_of};
use super::{Field, Form, Hint, Name, Rows, StatementPart};

const DOTS: &str = "…";
/// In a paragraph of more bytes, a formula that is still open is taken for a stray dollar sign.
const MAX_PARAGRAPH: usize = 2000;
/// Lines of a block after this many are ignored. Matching its rows takes quadratic time.
const MAX_LINES: usize = 100;

/// Splits the lines of a section into paragraphs of prose, and the lines of its format blocks. A
/// block starts in a code fence, at the top, or after a line that announces it.
pub fn separate(lines: &[&str], section: StatementPart) -> (Vec<String>, Vec<String>) {
    let mut paragraphs = vec![String::new()];
    let mut block = Vec::new();
    let mut is_fenced = false;
    let mut may_start = true;
    for line in lines {
        // A formula may be wrapped before any of its signs.
        let is_in_math = paragraphs
            .last()
            .is_some_and(|it| it.len() < MAX_PARAGRAPH && it.matches('$').count() % 2 == 1);
        let item = line
            .strip_prefix("- ")
            .or(line.strip_prefix("* "))
            .filter(|_| !is_in_math);
        let is_block = section == StatementPart::Input && item.is_none() && is_format(line);
        if line.starts_with(FENCE) {
            is_fenced = !is_fenced;
        } else if line.is_empty() {
            paragraphs.push(String::new());
        } else if is_block && (is_fenced || may_start) {
            block.push(line.replace('$', ""));
        } else if let Some(paragraph) = paragraphs.last_mut() {
            // Each constraint is a paragraph even without a bullet, since pasting loses bullets.
            let has_ended = paragraph.ends_with([':', ';', '.']);
            let goes_on =
                is_in_math || line.starts_with(char::is_lowercase) && is_prose(line) && !has_ended;
            match item {
                None if goes_on || section != StatementPart::Constraints && !has_ended => {
                    *paragraph += &format!(" {line}")
                }
                _ => paragraphs.push(item.unwrap_or(line).to_owned()),
            }
            may_start = line.ends_with(':')
                || line.contains("ng format")
                || line.ends_with("format.")
                || line.contains("形式");
        }
    }
    (paragraphs, block)
}

fn is_prose(line: &str) -> bool {
    let common = "the is are of and in to with each line lines contains integer integers follows";
    let words = Vec::from_iter(line.split([' ', ',', '.', ':']));
    let is_word = |word: &&&str| word.len() > 2 && word.chars().all(char::is_lowercase);
    let is_capitalised = |word: &str| {
        word.strip_prefix(char::is_uppercase)
            .is_some_and(|it| is_word(&&it))
    };
    let opens_sentence = words.len() > 1 && is_capitalised(words[0]) && is_word(&&words[1]);
    opens_sentence
        || words
            .iter()
            .any(|word| is_among(&word.to_lowercase(), common))
        || words.iter().filter(is_word).count() > 2
}

fn is_format(line: &str) -> bool {
    let is_foreign = line.chars().any(|it| it.is_alphabetic() && !it.is_ascii());
    !is_prose(line) && !is_foreign && !line.contains(['<', '≤', '=', '>', '≥', '≠', ';', '`'])
}

/// Parses a line that shows one kind of query, such as `1 l r` or `add x`: a tag, and then names.
pub fn form(line: &str) -> Option<Form> {
    // The tag may have a name of its own, as in `t = 1 l r`.
    let words = words(line.split_once("= ").map_or(line, |it| it.1));
    let (tag, rest) = words.split_first()?;
    let is_name = |word: &String| word.starts_with(|it: char| it.is_ascii_alphabetic());
    rest.iter().all(is_name).then(|| Form {
        tag: tag.clone(),
        names: rest.iter().map(|word| name_of(word)).collect(),
    })
}

/// The names of a quoted line that has no tag, such as `x_i y_i`.
pub fn quoted_names(line: &str) -> Vec<Name> {
    let names = Vec::from_iter(words(line).iter().map(|word| name_of(word)));
    let is_name = |name: &Name| name.stem.len() == 1 && name.index.len() <= 3;
    let is_untagged = names.len() > 1 && names[0].stem.starts_with(char::is_lowercase);
    if is_untagged && names.iter().all(is_name) {
        names
    } else {
        Vec::new()
    }
}

/// The hints that the lines of a format block give.
pub fn hints(lines: &[String]) -> Vec<Hint> {
    let mut lines = Vec::from_iter(lines.iter().map(|line| words(line)));
    lines.retain(|it| {
        it.first()
            .is_some_and(|it| !it.starts_with(|it: char| it.is_ascii_digit()))
    });
    // A row with the index `i` between two lines of dots adds nothing, so it is removed.
    let is_middle = |at: usize| {
        lines[at + 1..].first().is_some_and(|it| is_dots(it))
            && name_of(&lines[at][0]).index.starts_with('i')
    };
    let middle = (2..lines.len()).find(|at| is_dots(&lines[at - 1]) && is_middle(*at));
    if let Some(at) = middle {
        lines.remove(at);
    }
    lines.dedup_by(|a, b| is_dots(a) && is_dots(b));
    lines.truncate(MAX_LINES);
    // Where the only kind of query has no tag, it is shown after the list of queries.
    let is_query = |line: &[String]| name_of(&line[0]).stem.eq_ignore_ascii_case("query");
    if let [.., queries, shown] = &lines[..]
        && is_query(queries)
        && shown.iter().all(|it| name_of(it).stem.len() == 1)
    {
        let shown = fields(&lines.pop().unwrap_or_default());
        let mut hints = flat_hints(&lines);
        if let Some(Hint::Lines { fields, .. }) = hints.last_mut() {
            *fields = shown;
        }
        return hints;
    }
    match group(&lines) {
        Some((body, count)) => {
            let before = flat_hints(&lines[..body.start]);
            let body = flat_hints(&lines[body]);
            [before, vec![Hint::Group(count)], body].concat()
        }
        None => flat_hints(&lines),
    }
}

/// If the block shows several test cases: the lines of the first one, and the number of tests.
fn group(lines: &[Vec<String>]) -> Option<(Range<usize>, Formula)> {
    let stem = |at: usize| name_of(&lines[at][0]).stem;
    let mut starts = (1..lines.len()).filter(|at| !is_dots(&lines[*at]));
    starts.find_map(|start| {
        let mut later = (start + 1..lines.len()).filter(|at| stem(*at) == stem(start));
        let end = later.next().filter(|end| *end > start + 1)?;
        // A lone count on the first line, and then the same lines shown twice.
        if start == 1
            && lines[0].len() == 1
            && lines[end] == lines[1]
            && end > 2
            && !is_dots(&lines[2])
        {
            return Some((start..end, Formula::Name(name_of(&lines[0][0]))));
        }
        // Or else a first and a last test that differ in a subscript, and have dots inside.
        let has_repeat = lines[start + 2..end.max(start + 3) - 1]
            .iter()
            .any(|it| is_dots(it));
        let change = IndexChange::between(
            &lines[start][0],
            &lines[later.next_back().unwrap_or(end)][0],
        )?;
        (has_repeat && !is_dots(&lines[start + 1])).then(|| (start..end, change.count()))
    })
}

/// The hints for lines that hold no group of tests.
fn flat_hints(lines: &[Vec<String>]) -> Vec<Hint> {
    let mut hints = Vec::new();
    let mut rest = lines;
    while !rest.is_empty() {
        let length = repeat(rest, &mut hints).unwrap_or_else(|| {
            hints.extend((!is_dots(&rest[0])).then(|| lines_of(Rows::One, fields(&rest[0]))));
            1
        });
        rest = &rest[length..];
    }
    hints
}

fn lines_of(rows: Rows, fields: Vec<Field>) -> Hint {
    Hint::Lines { rows, fields }
}

/// The words of a line. Dots are a word of their own, unless they lie inside a string.
fn words(line: &str) -> Vec<String> {
    let line = line
        .replace('~', " ")
        .replace(" _", "_")
        .replace("_ ", "_")
        .replace("..", DOTS);
    let mut words = vec![String::new()];
    let mut depth = 0;
    for letter in line.chars() {
        depth += i32::from("{([".contains(letter)) - i32::from("})]".contains(letter));
        match words.last_mut() {
            Some(word) if letter != ' ' => word.push(letter),
            _ if depth <= 0 => words.push(String::new()),
            _ => {}
        }
    }
    let mut parted = Vec::new();
    for word in words.iter().map(|it| it.trim_matches(',')) {
        let is_dot = |it| "….:".contains(it);
        let inner = word.trim_matches(is_dot);
        parted.extend(word.starts_with(is_dot).then(|| DOTS.to_owned()));
        parted.extend((!inner.is_empty()).then(|| inner.to_owned()));
        parted.extend(word.ends_with(is_dot).then(|| DOTS.to_owned()));
    }
    parted.dedup_by(|a, b| a == DOTS && b == DOTS);
    parted
}

fn is_dots(line: &[String]) -> bool {
    line == [DOTS]
}

/// The word without the underscores and brackets of its subscript: `a_{i,1}` gives `ai,1`.
fn flat(word: &str) -> String {
    word.replace(['_', '{', '}', '[', ']', '(', ')'], "")
}

fn name_of(word: &str) -> Name {
    let end = word.find(|it: char| !it.is_ascii_alphabetic() && it != '\'');
    let (stem, index) = word.split_at(end.unwrap_or(word.len()));
    Name::new(stem, &flat(index))
}

/// The subscript that runs from the first to the last member of a list, as from `a_1` to `a_n`.
struct IndexChange {
    /// The name without that index.
    name: Name,
    first: i128,
    last: Formula,
}

impl IndexChange {
    /// Finds a digit in `first` that `last` has a formula in place of, with all else the same.
    fn between(first: &str, last: &str) -> Option<Self> {
        let (first, last) = (flat(first), flat(last));
        let mut digits = first.char_indices().filter(|it| it.1.is_ascii_digit());
        digits.find_map(|(at, digit)| {
            let (before, after) = (&first[..at], &first[at + 1..]);
            let index = last.strip_prefix(before)?.strip_suffix(after)?;
            let change = Self {
                name: name_of(&format!("{before}_{}", after.trim_start_matches(','))),
                first: digit.to_digit(10)?.into(),
                last: formula_of(index)?,
            };
            (first != last).then_some(change)
        })
    }

    /// How many members the list has.
    fn count(&self) -> Formula {
        self.last.clone().plus(1 - self.first)
    }
}

/// If `lines` start with a repeat (first rows, dots, and usually a last row), adds its hints and
/// returns how many lines it takes.
fn repeat(lines: &[Vec<String>], hints: &mut Vec<Hint>) -> Option<usize> {
    let dots = lines
        .iter()
        .position(|it| is_dots(it))
        .filter(|at| *at > 0)?;
    let head = |line: &[String]| line[0].split(DOTS).next().unwrap_or_default().to_owned();
    let stem = |line: &[String]| name_of(&line[0]).stem;
    let change_to = |line: &[String]| IndexChange::between(&head(&lines[0]), &head(line));
    let (shown, after) = (&lines[..dots], &lines[dots + 1..]);
    // How many lines one row takes. The lines before the dots must be whole rows.
    let period = (1..=dots).find(|&period| {
        let is_like = |at: usize| stem(&shown[at]) == stem(&shown[at % period]);
        dots % period == 0 && (0..dots).all(is_like)
    })?;
    let is_last_row = |row: &&[Vec<String>]| {
        let is_like = |(a, b): (&Vec<String>, &Vec<String>)| stem(b).starts_with(&stem(a));
        shown.iter().zip(*row).all(is_like)
    };
    let mut last_rows = after.chunks_exact(period).take_while(is_last_row);
    let Some(mut last) = last_rows.next() else {
        return (period == 1).then(|| {
            hints.push(lines_of(Rows::Several, row_fields(&shown[0], None)));
            dots + 1
        });
    };
    // Rows `n-1` and `n` may both be shown.
    let mut length = dots + 1 + period;
    if let Some(next) = last_rows.next()
        && let (Some(a), Some(b)) = (change_to(&last[0]), change_to(&next[0]))
        && a.last.clone().plus(1) == b.last
    {
        (last, length) = (next, length + period);
    }
    let change = change_to(&last[0]);
    let is_test = is_among(&stem(&shown[0]).to_lowercase(), "case test testcase");
    match change {
        Some(change) if is_test => hints.push(Hint::Group(change.count())),
        Some(change) if period > 1 => {
            hints.push(Hint::Group(change.count()));
            let lines = shown.iter().zip(last);
            hints.extend(lines.map(|(a, b)| lines_of(Rows::One, row_fields(a, Some(b)))));
        }
        None if period > 1 => return None,
        _ => {
            let rows = change.map_or(Rows::Several, |it| Rows::Counted(it.count()));
            hints.push(lines_of(rows, row_fields(&shown[0], Some(&last[0]))));
        }
    }
    Some(length)
}

/// The fields of a repeat's first row, without the index that tells it from the last row.
fn row_fields(first: &[String], last: Option<&Vec<String>>) -> Vec<Field> {
    let mut fields = fields(first);
    fields.retain(|it| {
        it.name
            .as_ref()
            .is_none_or(|it| !it.stem.eq_ignore_ascii_case("query"))
    });
    for (at, field) in fields.iter_mut().enumerate() {
        let words = first.get(at).zip(last.and_then(|it| it.get(at)));
        let change = words.and_then(|(first, last)| IndexChange::between(first, last));
        match (change, &mut field.name) {
            (Some(change), Some(name)) if field.length.is_none() => {
                (*name, field.first_index) = (change.name, Some(change.first));
            }
            _ if words.is_some_and(|(first, last)| first == last) => {}
            (_, Some(name)) => name.index.clear(),
            _ => {}
        }
    }
    fields
}

/// The values and arrays on one line. Names of one stem with dots among them are an array.
fn fields(line: &[String]) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.first() {
        let stem = name_of(first).stem;
        let is_like = |word: &&String| *word == DOTS || name_of(word).stem.starts_with(&stem);
        let mut run = &rest[..rest.iter().take_while(is_like).count().max(1)];
        let Some(dots) = run.iter().position(|it| it.contains(DOTS)) else {
            fields.push(Field {
                name: Some(name_of(first)),
                ..Field::default()
            });
            rest = &rest[1..];
            continue;
        };
        // Take at most two words after the dots, since the next array may have the same stem.
        run = &run[..run.len().min(dots + 3)];
        rest = &rest[run.len()..];
        if first != DOTS {
            fields.push(array(&run.join(" "), &stem));
        }
    }
    fields
}

/// The array or string that a text such as `a_1 a_2 … a_n` or `s_1s_2…s_n` shows.
fn array(text: &str, stem: &str) -> Field {
    let (before, after) = text.split_once(DOTS).unwrap_or((text, ""));
    let members = |text: &str| {
        let indices = text.split(stem).skip(1);
        Vec::from_iter(indices.map(|index| format!("{stem}{}", index.trim_matches([' ', '.']))))
    };
    let ends = members(before).into_iter().next().zip(members(after).pop());
    let change = ends.and_then(|(first, last)| IndexChange::between(&first, &last));
    Field {
        name: Some(Name::new(stem, "")),
        length: change.as_ref().map(IndexChange::count),
        is_string: !text.contains(' '),
        first_index: change.map(|it| it.first),
    }
}
