use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn between(answer: &str, output: &str) -> io::Result<Option<Diff>> {
    Diff::between(&answer.into(), &output.into())
}

/// One string a line, with marks in brackets.
fn shown(answer: &str, output: &str) -> Vec<String> {
    let diff = between(answer, output);
    let show = |sign: &str, line: &Line| {
        let spans = line.spans.iter().map(|span| match span.marked {
            true => format!("[{}]", span.text),
            false => span.text.clone(),
        });
        format!("{sign}{} {}", line.number, String::from_iter(spans))
    };
    let mut lines = Vec::new();
    for row in diff.unwrap().unwrap().rows {
        if row.differs {
            lines.extend(row.answer.map(|line| show("-", &line)));
            lines.extend(row.output.map(|line| show("+", &line)));
        } else {
            lines.extend(row.output.map(|line| show("=", &line)));
        }
    }
    lines
}

#[test]
fn marks_the_tokens_that_differ_amid_their_context() {
    assert_eq!(
        shown("a\nb\nc\n1 2 3\nd\ne\nf\n", "a\nb\nc\n1 5 3\nd\ne\nf\n"),
        ["=2 b", "=3 c", "-4 1 [2] 3", "+4 1 [5] 3", "=5 d", "=6 e"]
    );
}

#[test]
fn a_wrong_token_outranks_earlier_spacing() {
    assert_eq!(shown("1\n2\n", "1 \n3 \n"), ["=1 1 ", "-2 [2]", "+2 [3] "]);
}

#[test]
fn invisible_differences_are_shown() {
    assert_eq!(shown("1\n", "1 \r\n"), ["-1 1", r"+1 1[·\r]"]);
    assert_eq!(shown("1\n", "1"), ["-1 1[↵]", "+1 1"]);
    assert_eq!(shown("1\n", "1\n\n"), ["=1 1", "+2 [↵]"]);
    assert_eq!(shown("1\n", "1\0\n"), ["-1 [1]", r"+1 [1\x00]"]);
}

#[test]
fn missing_tokens_and_lines_are_set_against_the_right_line() {
    assert_eq!(shown("1 2 3\n", "1 2\n"), ["-1 1 2 [3]", "+1 1 2"]);
    assert_eq!(shown("a\nb\nc\n", "a\nc\n"), ["=1 a", "-2 b", "=2 c"]);
    assert_eq!(shown("a\n", ""), ["-1 a"]);
}

#[test]
fn as_many_lines_are_compared_in_step() {
    assert_eq!(
        shown("Y\nN\n", "N\nY\n"),
        ["-1 [Y]", "+1 [N]", "-2 [N]", "+2 [Y]"]
    );
}

#[test]
fn a_huge_line_is_cut_around_the_difference() {
    for filler in ["0", "10 ", "é "] {
        let side = filler.repeat(100_000);
        let lines = shown(&format!("{side}7{side}"), &format!("{side}8{side}"));
        assert_eq!(lines.len(), 2);
        assert!(lines[1].starts_with("+1 …") && lines[1].ends_with('…'));
        assert!(lines[1].contains("[8") && lines[1].len() < 200, "{lines:?}");
        assert_eq!(lines[1].matches(['[', '\\']).count(), 1, "{lines:?}");
    }
}

#[test]
fn outputs_that_differ_everywhere_give_a_bounded_window() {
    let (answer, output) = ("1\n".repeat(50_000), "2\n".repeat(50_001));
    let diff = between(&answer, &output);
    let diff = diff.unwrap().unwrap();
    assert!(diff.truncated);
    assert_eq!(diff.rows.len(), Diff::BRIEF);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn unequal_bytes_always_show_a_row_that_differs(
        answer in "[ab \r\né]{0,12}",
        output in "[ab \r\né]{0,12}",
    ) {
        let diff = between(&answer, &output).unwrap();
        prop_assert_eq!(diff.is_some(), answer != output);
        prop_assert!(diff.is_none_or(|diff| diff.rows.iter().any(|row| row.differs)));
    }
}
