//! The entries of a folder in `generators.yaml`: which are cases, and how many each stands for.

use crate::problem::settings::Node;
use judge_exec::error::Result;

/// The files of a case that judging reads, by their extensions, which are also their keys.
pub const EXTENSIONS: [&str; 4] = ["in", "ans", "out", "yaml"];
/// The other keys that say what a case is made of.
const CASE_KEYS: [&str; 3] = ["copy", "generate", "count"];
/// The files of a case that are only shown, and `match`, which checks a generator for its author.
#[rustfmt::skip]
pub const HARMLESS_IN_CASE: [&str; 8] = [
    "match", "interaction", "hint", "desc", "in.statement", "ans.statement", "in.download",
    "ans.download",
];
/// BAPCtools' limit on the cases of one entry.
const COUNT_LIMIT: usize = 100;

pub fn is_case(node: &Node) -> bool {
    let mut keys = EXTENSIONS.iter().chain(&CASE_KEYS).chain(&HARMLESS_IN_CASE);
    !node.is_map() || keys.any(|key| node.has(key))
}

/// A folder's `data` is a map, or a list of maps with one entry each.
pub fn entries(folder: &Node) -> Result<Vec<(&str, &Node)>> {
    let mut entries = Vec::new();
    for map in folder.items_at("data") {
        if let [_, (second, _), ..] = map.entries()?
            && folder.get("data").is_some_and(Node::is_list)
        {
            let error = second.error("an item of a list of cases has just one key");
            return Err(
                error.help("start a new item with `-`, or indent the keys of a case further")
            );
        }
        for (key, entry) in map.entries()? {
            entries.push((key.text()?, entry));
        }
    }
    Ok(entries)
}

pub fn numbered_cases(folder: &Node) -> Result<usize> {
    let is_list = folder.get("data").is_some_and(Node::is_list);
    let within = |(_, entry): (&str, &Node)| match is_case(entry) {
        true => Ok(usize::from(is_list) * counts(entry)?.len()),
        false => numbered_cases(entry),
    };
    entries(folder)?.into_iter().map(within).sum()
}

/// The values of `count`, each with what it adds to its case's name.
pub fn counts(case: &Node) -> Result<Vec<(i64, String)>> {
    let Some(node) = case.get("count") else {
        return Ok(vec![(1, String::new())]);
    };
    let wrong = || {
        node.error(format!(
            "expected 1 to {COUNT_LIMIT} counts, as in `3`, `[2, 5]` or `2..=5`"
        ))
    };
    let number = |text: &str| text.parse::<i64>().map_err(|_| wrong());
    let counts: Vec<i64> = if node.is_list() {
        node.words()?
            .iter()
            .map(|it| number(it))
            .collect::<Result<_>>()?
    } else {
        let text = node.text()?;
        let (first, last) = text.split_once("..=").unwrap_or(("1", text));
        (number(first)?..=number(last)?)
            .take(COUNT_LIMIT + 1)
            .collect()
    };
    let (Some(least), Some(most), ..=COUNT_LIMIT) =
        (counts.iter().min(), counts.iter().max(), counts.len())
    else {
        return Err(wrong());
    };
    let is_range = most.abs_diff(*least) == counts.len() as u64 - 1;
    let widths = counts.iter().map(|it| it.to_string().len());
    let width = widths.max().filter(|_| is_range).unwrap_or(0);
    Ok(counts
        .iter()
        .map(|it| (*it, format!("-{it:0width$}")))
        .collect())
}
