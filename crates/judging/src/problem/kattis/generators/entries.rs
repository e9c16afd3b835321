//! Reads the entries of a folder in `generators.yaml`, the file in which BAPCtools lists the cases
//! of a Kattis package. An entry is a subfolder or a case, and with `count` it stands for several.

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
            let help = "start a new item with `-`, or indent the keys of a case further";
            return Err(error.help(help));
        }
        for (key, entry) in map.entries()? {
            entries.push((key.text()?, entry));
        }
    }
    Ok(entries)
}

/// How many cases in and below `folder` stand in lists, and so get a number in their names.
pub fn numbered_cases(folder: &Node) -> Result<usize> {
    let is_list = folder.get("data").is_some_and(Node::is_list);
    let mut total = 0;
    for (_, entry) in entries(folder)? {
        if is_case(entry) {
            total += usize::from(is_list) * counts(entry)?.len();
        } else {
            total += numbered_cases(entry)?;
        }
    }
    Ok(total)
}

/// For each case of the entry: the value of `{count}`, and its name's suffix, such as `-03`.
pub fn counts(case: &Node) -> Result<Vec<(i64, String)>> {
    let Some(node) = case.get("count") else {
        return Ok(vec![(1, String::new())]);
    };
    let message = format!("expected 1 to {COUNT_LIMIT} counts, as in `3`, `[2, 5]` or `2..=5`");
    let wrong = || node.error(message.as_str());
    let number = |text: &str| text.parse::<i64>().map_err(|_| wrong());
    let mut counts: Vec<i64> = Vec::new();
    if node.is_list() {
        for word in node.words()? {
            counts.push(number(&word)?);
        }
    } else {
        let text = node.text()?;
        let (first, last) = text.split_once("..=").unwrap_or(("1", text));
        counts.extend((number(first)?..=number(last)?).take(COUNT_LIMIT + 1));
    }
    let (Some(least), Some(most), ..=COUNT_LIMIT) =
        (counts.iter().min(), counts.iter().max(), counts.len())
    else {
        return Err(wrong());
    };
    // BAPCtools pads the numbers with zeros only if they are consecutive.
    let is_range = most.abs_diff(*least) == counts.len() as u64 - 1;
    let widest = least.to_string().len().max(most.to_string().len());
    let width = if is_range { widest } else { 0 };
    let with_suffix = |count: &i64| (*count, format!("-{count:0width$}"));
    Ok(counts.iter().map(with_suffix).collect())
}
