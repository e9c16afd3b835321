//! Writes a first draft of an output description, from the shape of a sample's answer. It has the
//! layout and the claims. What makes a solution right is left for the user to add.

use judge_spec::guess::output::Common;

/// Names for the output's values. Those that the input uses are passed over.
const NAMES: &str = "k x y z u v w p q r b c d e f g h";
/// A line of more values than this is taken for a list.
const MAX_SCALARS: usize = 3;

/// `samples` are pairs of an input and its answer, and `input` is the text of the input description.
pub fn draft(samples: &[(String, String)], input: &str, common: &Common, any_case: bool) -> String {
    let layout = Vec::from_iter(input.lines().filter(|it| !it.starts_with('#')));
    let tests = layout
        .get(1)
        .and_then(|it| it.strip_prefix("repeat ")?.strip_suffix(':'));
    // A repeat that is all the rest of the input, and has several lines, is one of tests.
    let body = Vec::from_iter(layout.iter().skip(2).take_while(|it| **it != "where"));
    let is_of_tests =
        |name: &&str| body.iter().all(|it| it.starts_with(' ')) && name.eq_ignore_ascii_case("t");
    let tests = tests.filter(is_of_tests);
    let solution = |sample| first_solution(sample, common, tests.is_some());
    let sample = samples.iter().max_by_key(|it| solution(it).concat().len());

    // The counts that a list may have: the values on the first line of the input, or of its first test.
    let (names_at, values_at) = if tests.is_some() { (2, 1) } else { (0, 0) };
    let names = layout.get(names_at).unwrap_or(&"").split_whitespace();
    let values = sample
        .and_then(|it| it.0.lines().nth(values_at))
        .unwrap_or_default();
    let is_scalar = |it: &(&str, &str)| it.0.chars().all(char::is_alphanumeric);
    let counts = Vec::from_iter(names.zip(values.split_whitespace()).take_while(is_scalar));
    let is_free = |name: &&str| {
        !layout.iter().any(|line| {
            line.split(|it: char| !it.is_alphanumeric())
                .any(|it| it == *name)
        })
    };
    let free = Vec::from_iter(NAMES.split(' ').filter(is_free));
    let mut lines = shape(&sample.map(solution).unwrap_or_default(), counts, &free);

    let is_positive = |it: &&String| ["yes", "possible"].contains(&&*it.to_lowercase());
    let fixed = |claim: &String| {
        if claim.parse::<i8>().is_ok() {
            claim.clone()
        } else {
            format!("{claim:?}")
        }
    };
    lines.splice(..0, common.claims.iter().find(is_positive).map(fixed));
    if let Some(claim) = common.claims.iter().find(|it| !is_positive(it)) {
        lines = nested(format!("either: {}\nor:", fixed(claim)), &lines);
    }
    if let Some(tests) = tests {
        lines = nested(format!("repeat {tests}:"), &lines);
    }
    lines.push("where".to_owned());
    if any_case {
        lines.push("  ignore case".to_owned());
    }
    if let Some(first) = free.first().filter(|_| common.optimum) {
        lines.push(format!("  {first} = answer.{first}"));
    }
    lines.push("  # Add what makes a solution right. The input's names can be used.".to_owned());
    lines.join("\n")
}

fn nested(head: String, lines: &[String]) -> Vec<String> {
    let inner = lines.iter().map(|it| format!("  {it}"));
    head.lines().map(String::from).chain(inner).collect()
}

/// The words on each line of the first solution in a sample's answer.
fn first_solution<'a>(
    (input, answer): &'a (String, String),
    common: &Common,
    has_tests: bool,
) -> Vec<Vec<&'a str>> {
    let is_claim = |line: &&str| {
        common
            .claims
            .iter()
            .any(|it| it.eq_ignore_ascii_case(line.trim()))
    };
    let lines = answer.lines().filter(|it| !it.trim().is_empty());
    // Where no claim separates the tests, each is taken to have as many lines.
    let tests = input
        .split_whitespace()
        .next()
        .and_then(|it| it.parse().ok());
    let tests = tests.filter(|it| has_tests && *it > 0).unwrap_or(1);
    let own = lines
        .clone()
        .skip_while(is_claim)
        .take_while(|it| !is_claim(it));
    let own = own.take(lines.count().div_ceil(tests));
    own.map(|it| it.split_whitespace().collect()).collect()
}

/// The layout of `rows`. `counts` are pairs of a name and its value, and `free` are unused names.
fn shape<'a>(
    mut rows: &[Vec<&'a str>],
    mut counts: Vec<(&'a str, &'a str)>,
    free: &[&'a str],
) -> Vec<String> {
    let mut lines = Vec::new();
    let mut free = free.iter().copied();
    while let Some(row) = rows.first()
        && free.len() >= MAX_SCALARS
    {
        let name_of = |count: usize| {
            let known = counts
                .iter()
                .rfind(|it| count > 1 && it.1.parse() == Ok(count));
            known.map(|it| it.0)
        };
        let height = rows.iter().take_while(|it| it.len() == row.len()).count();
        let (repeats, length) = (name_of(height), name_of(row.len()));
        let is_list = row.len() > MAX_SCALARS || length.is_some() && repeats.is_none();
        let names = Vec::from_iter(free.by_ref().take(if is_list { 1 } else { row.len() }));
        let mut line = names.join(" ");
        if is_list {
            line += &format!("[{}]", length.unwrap_or_default());
        }
        if let Some(count) = repeats {
            lines.extend(nested(format!("repeat {count}:"), &[line]));
            rows = &rows[height..];
        } else {
            if !is_list {
                counts.extend(names.into_iter().zip(row.iter().copied()));
            }
            lines.push(line);
            rows = &rows[1..];
        }
    }
    lines
}
