//! Takes the samples and the limits from a problem's page, as text, Markdown or HTML.

use super::statement::html::untagged;
use super::statement::is_among;
use super::statement::parts::{StatementPart, heading};

/// Units, each as its spellings and its name.
#[rustfmt::skip]
const TIMES: [(&str, &str); 2] = [("ms milliseconds 毫秒", "ms"), ("s sec second seconds секунда секунды секунд 秒", "s")];
#[rustfmt::skip]
const SIZES: [(&str, &str); 3] =
    [("kb kib kilobytes", "KiB"), ("mb mib megabytes мегабайт", "MiB"), ("gb gib gigabyte gigabytes", "GiB")];

/// What a page states beside its prose.
#[derive(Debug, Default, PartialEq)]
pub struct Page {
    /// Pairs of an input and its answer. An interactive problem has none, since it shows dialogues.
    pub samples: Vec<(String, String)>,
    /// A number and its unit, such as `2 s`.
    pub time_limit: Option<String>,
    pub memory_limit: Option<String>,
}

/// What the text under a heading is.
#[derive(Clone, Copy, PartialEq)]
enum Title {
    Input,
    Output,
    /// The headings of an input and its output in one row of a table.
    Both,
    Other,
}

pub fn read(page: &str) -> Page {
    let text = untagged(page).replace('\u{a0}', " ");
    let lower = text.to_lowercase();
    let is_interactive = lower.contains("is an interactive")
        || lower
            .lines()
            .any(|it| it.trim_matches(['#', ' ']) == "interaction");
    let mut page = Page {
        samples: Vec::new(),
        time_limit: limit(&lower, "time limit|по времени|时间限制|時間制限", &TIMES),
        memory_limit: limit(
            &lower,
            "memory limit|по памяти|内存限制|空间限制|メモリ制限",
            &SIZES,
        ),
    };
    if !is_interactive {
        page.samples = samples(&text);
    }
    page
}

/// The first number after one of `labels`, which `|` separates, if one of `units` follows it.
fn limit(text: &str, labels: &str, units: &[(&str, &str)]) -> Option<String> {
    /// Enough for "for this problem is".
    const MAX_GAP_BYTES: usize = 30;
    let (_, after) = labels.split('|').find_map(|it| text.split_once(it))?;
    let start = after
        .find(|it: char| it.is_ascii_digit())
        .filter(|at| *at <= MAX_GAP_BYTES)?;
    let after = &after[start..];
    let (number, rest) = after.split_at(after.find(|it: char| !it.is_ascii_digit() && it != '.')?);
    let word = rest
        .trim_start()
        .split(|it: char| !it.is_alphabetic())
        .next()?;
    let (_, unit) = units.iter().find(|it| is_among(word, it.0))?;
    Some(format!("{number} {unit}"))
}

fn samples(text: &str) -> Vec<(String, String)> {
    let mut sections = Vec::<(Title, Vec<&str>)>::new();
    let mut in_samples = false;
    let mut is_fenced = false;
    for line in text.lines().map(str::trim_end) {
        is_fenced ^= is_fence(line);
        if !is_fenced && let Some(title) = title(line, &mut in_samples) {
            sections.push((title, Vec::new()));
        } else if let Some((_, lines)) = sections.last_mut()
            && (is_fenced || !is_among(line.trim(), "Copy 复制") || line.is_empty())
        {
            lines.push(line);
        }
    }
    let mut samples = Vec::new();
    for (at, (title, lines)) in sections.iter().enumerate() {
        let (input, rest) = match (title, sections.get(at + 1)) {
            (Title::Both, _) => block(lines, |line, _| line.is_empty()),
            (Title::Input, Some((Title::Output, next))) => {
                (block(lines, |_, _| false).0, &next[..])
            }
            _ => continue,
        };
        let (answer, _) = block(rest, ends_answer);
        // A sentence under no fence may be the explanation of an empty answer.
        if is_prose(&answer) && answer.ends_with(".\n") && !rest.iter().any(|it| is_fence(it)) {
            continue;
        }
        // A table that was pasted with nothing between its two cells cannot be split.
        if !input.is_empty() && (*title != Title::Both || !answer.is_empty()) {
            samples.push((input, answer));
        }
    }
    samples
}

fn is_fence(line: &str) -> bool {
    line.starts_with("~~~") || line.starts_with("```")
}

/// What `line` is the heading of. A bare "Input" is that of a sample only once samples have begun.
fn title(line: &str, in_samples: &mut bool) -> Option<Title> {
    let line = line.trim().to_lowercase().replace(['\t', '：'], " ");
    let buttons = ["copy", "复制", "скопировать"];
    let line = buttons
        .iter()
        .fold(&*line, |line, it| line.trim_end_matches(it));
    // Both of a table's headings start with the same word.
    let second = line
        .split(' ')
        .next()
        .and_then(|word| line.rfind(word))
        .filter(|at| *at > 0);
    let first = second.map_or(line, |at| &line[..at]);
    // Chinese puts no space before a sample's number.
    let part = heading(first.trim_end_matches(|it: char| it.is_ascii_digit() || it == ' '))?;
    let is_numbered = line.ends_with(|it: char| it.is_ascii_digit());
    *in_samples |= part == StatementPart::Samples || part == StatementPart::Input && is_numbered;
    let has = |words: &str| words.split(' ').any(|it| line.contains(it));
    let is_input = part == StatementPart::Input || has("input входные 输入 入力 입력");
    let is_output = part == StatementPart::Output || has("output выходные 输出 出力 출력");
    Some(match (is_input, is_output) {
        _ if !*in_samples => Title::Other,
        (true, true) if second.is_some() => Title::Both,
        (true, false) => Title::Input,
        (false, true) => Title::Output,
        _ => Title::Other,
    })
}

/// The first block of `lines`, and the lines after it. Unless it is fenced, it goes on until `ends`
/// holds for a line and the lines before it.
fn block<'a>(lines: &'a [&'a str], ends: fn(&str, &[&str]) -> bool) -> (String, &'a [&'a str]) {
    let lines = &lines[lines.iter().take_while(|it| it.is_empty()).count()..];
    let (own, rest) = match lines {
        [first, inner @ ..] if is_fence(first) => {
            let end = inner.iter().take_while(|it| !is_fence(it)).count();
            (&inner[..end], inner.get(end + 1..).unwrap_or_default())
        }
        _ => {
            let end = (1..lines.len()).find(|&at| ends(lines[at], &lines[..at]));
            lines.split_at(end.unwrap_or(lines.len()))
        }
    };
    let lines = own.join("\n");
    let ended = lines.trim_matches('\n').lines().flat_map(|it| [it, "\n"]);
    (ended.collect(), rest)
}

fn is_prose(line: &str) -> bool {
    let is_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_lowercase);
    !line.is_ascii() || line.split(' ').filter(is_word).count() > 2
}

/// Whether `line` starts the explanation that may follow an answer under no heading of its own.
fn ends_answer(line: &str, before: &[&str]) -> bool {
    let is_data = |word: &str| {
        word.parse::<f64>().is_ok()
            || is_among(&word.to_lowercase(), "yes no")
            || before[0].split(' ').any(|it| it == word)
    };
    let follows_blank = before.last().is_some_and(|it| it.is_empty());
    is_prose(line) && !is_prose(before[0]) || follows_blank && !line.split_whitespace().all(is_data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_page_gives_its_sample() {
        for page in [
            "Input\nTwo numbers.\nOutput\nA sum.\nExample\nInputCopy\n1\u{a0}2\nOutputCopy\n3\nNote\nEasy.",
            "Sample Input 1\nCopy\n1 2\n\nSample Output 1Copy\n3\n\n1+2=3.\n",
            "SAMPLE INPUT:\n1 2\nSAMPLE OUTPUT:\n3\nThe sum of them is three.\n",
            "Sample Input 1\tSample Output 1\n1 2\n\n3\n",
            "<p>Add.</p><table><tr><th>Sample Input 1</th><th>Sample Output 1</th></tr>\
             <tr><td><pre>1 2\n</pre></td><td><pre>3\n</pre></td></tr></table>",
            "<div>Example</div><div>Input</div><pre><div>1 2</div></pre><div>Output</div><pre>3</pre>",
            "## 输入格式\n两个数\n## 输入输出样例 #1\n### 输入 #1\n```\n1 2\n```\n### 输出 #1\n```\n3\n```\n",
            "Примеры\nВходные данныеСкопировать\n1 2\nВыходные данныеСкопировать\n3\n",
            "样例输入1\n1 2\n样例输出1\n3\n一加二等于三。\n",
        ] {
            assert_eq!(
                read(page).samples,
                [("1 2\n".into(), "3\n".into())],
                "{page}"
            );
        }
        let unsure = "Sample Input 1\n0\n\nSample Output 1\n\nThere is nothing to print.\n";
        assert_eq!(read(unsure).samples, []);
        let dialogue = "This is an interactive problem.\nExample\nInput\n1\nOutput\n? 1\n";
        assert_eq!(read(dialogue).samples, []);
    }

    #[test]
    fn limits_are_read_with_their_units() {
        for page in [
            "time limit per test2 seconds\nmemory limit per test256 megabytes\n",
            "Time Limit: 2 sec / Memory Limit: 256 MiB\n",
            "时间限制\n2s\n内存限制\n256MB\n",
        ] {
            let page = read(page);
            assert_eq!(page.time_limit.as_deref(), Some("2 s"));
            assert_eq!(page.memory_limit.as_deref(), Some("256 MiB"));
        }
    }
}
