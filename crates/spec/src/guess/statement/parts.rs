//! Splits a statement into its parts, by their headings.

use super::markup::{FENCE, is_among};

/// The part of a statement that a sentence stands in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatementPart {
    Story,
    Input,
    Constraints,
    Output,
    Samples,
    /// Notes and subtasks, whose formulas need not hold for every input.
    Notes,
}

impl StatementPart {
    /// Whether it is about the input or its constraints.
    pub fn is_binding(self) -> bool {
        matches!(self, Self::Input | Self::Constraints)
    }
}

/// The words that start a heading, in the languages of large judges.
#[rustfmt::skip]
const HEADINGS: [(StatementPart, &str); 5] = [
    (StatementPart::Samples, "sample samples example examples exemple exemples exempel ejemplo \
        exemplo esempio esempi beispiel przykład пример примеры 样例 输入样例 输出样例 样例输入 \
        样例输出 输入输出样例 入力例 出力例 예제"),
    (StatementPart::Input, "input indata entrée entrées entrada eingabe invoer wejście \
        входные ввод 输入 输入格式 输入描述 入力 입력"),
    (StatementPart::Output, "output utdata sortie sorties salida saída ausgabe uitvoer wyjście \
        выходные вывод 输出 输出格式 输出描述 出力 출력 interaction"),
    (StatementPart::Constraints, "constraints limits contraintes restricciones restrições \
        assunzioni ограничения 数据范围 数据规模 数据范围与约定 数据规模与约定 制約 제한"),
    (StatementPart::Notes, "note notes hint hints scoring subtasks grading points poängsättning \
        примечание 说明 提示 说明/提示 子任务"),
];
/// The other words that a heading may have.
const FILLERS: &str = "format specification section data input output and copy file \
    формат данные данных";

/// The lines of each part. With no heading for the input, the story is taken to describe it.
pub fn parts(text: &str) -> Vec<(StatementPart, Vec<&str>)> {
    let mut parts = vec![(StatementPart::Story, Vec::new())];
    let mut is_fenced = false;
    for line in text.lines().map(str::trim) {
        is_fenced ^= line.starts_with(FENCE);
        if !is_fenced && let Some(part) = heading(line) {
            parts.push((part, Vec::new()));
        } else if let Some((_, lines)) = parts.last_mut() {
            lines.push(line);
        }
    }
    // A sample has the headings "Input" and "Output" too, and a subtask may have "Constraints".
    for (once, later) in [
        (StatementPart::Input, StatementPart::Samples),
        (StatementPart::Output, StatementPart::Samples),
        (StatementPart::Constraints, StatementPart::Notes),
    ] {
        let has_text = |lines: &[&str]| lines.iter().any(|line| !line.is_empty());
        let own = parts
            .iter_mut()
            .filter(|it| it.0 == once && has_text(&it.1));
        own.skip(1).for_each(|it| it.0 = later);
    }
    if parts.iter().all(|it| it.0 != StatementPart::Input) {
        parts[0].0 = StatementPart::Input;
    }
    parts
}

/// The part of the statement that `line` starts, if it is a heading.
pub fn heading(line: &str) -> Option<StatementPart> {
    // A remark in brackets may name a file.
    let title = line.split('(').next()?.to_lowercase();
    let title = title.trim_end_matches("скопировать");
    let words = title.split(|it| " #:*【】[]".contains(it));
    let mut words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    let first = words.first_mut()?;
    *first = first.trim_end_matches("copy");
    let is_filler = |word: &&str| is_among(word, FILLERS) || word.parse::<u8>().is_ok();
    // Russian puts "format" first.
    let start = words.iter().position(|it| *it != "формат")?;
    let first = words[start].replace("ных", "ные");
    let (part, _) = HEADINGS.iter().find(|it| is_among(&first, it.1))?;
    words[start + 1..].iter().all(is_filler).then_some(*part)
}
