use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn compare(name: &str, answer: &str, output: &str) -> Result<Option<String>> {
    // Spooling puts large texts in a file, so that they are read in several chunks.
    let data = |text: &str| Data::spool(|sink| sink.write_all(text.as_bytes())).unwrap();
    let comparer: Comparer = name.parse().unwrap();
    comparer.compare(&data(output), &data(answer), &[])
}

#[track_caller]
fn holds(name: &str, answer: &str, accepted: &[&str], rejected: &[&str]) {
    for output in accepted {
        assert_eq!(compare(name, answer, output), Ok(None), "{output:?}");
    }
    for output in rejected {
        let message = compare(name, answer, output).unwrap();
        assert!(message.is_some(), "{name} accepted {output:?}");
    }
}

#[test]
fn tokens_and_lines() {
    let rejected = ["1 2", "12 a", "1 2 A", "1 2 a b", "1 2 ab", "01 2 a", ""];
    holds("tokens", "1 2\na\n", &[" 1\r\n\n2\ta"], &rejected);
    holds("tokens:ignore-case", "Yes\n", &["yES"], &["no"]);
    for name in ["lines", "white-diff", "testlib:lcmp"] {
        let accepted = ["1  2 \r\na", "1 2\na\n \n\n"];
        holds(name, "1 2\na\n", &accepted, &["1 2 a\n", "1 2\n\na\n"]);
    }
    holds("exact", "1 2\n", &["1 2\n"], &["1 2", "1 2 \n", "1 2\r\n"]);
}

#[test]
fn unordered_forms_count_each_item() {
    let rejected = ["a b b", "a b", "a a b b"];
    holds("tokens:unordered", "a a b\n", &["b\na a"], &rejected);
    let accepted = ["3 4\n\n1  2", "1 2\n3 4"];
    holds("lines:unordered", "1 2\n3 4\n", &accepted, &["2 1\n3 4\n"]);
    holds(
        "lines:unordered,ignore-case",
        "a\nb\n",
        &["B\nA\n"],
        &["B A"],
    );
}

#[test]
fn tolerances() {
    let not_numbers = ["nan", "inf", "-infinity", "1e999", "0x64", "100x", "."];
    holds("float:1e-2", "100\n", &["101", "+1e2", "99."], &not_numbers);
    holds("float-abs:0.1", "0.3 100\n", &[".4 100.1"], &["0.3 101"]);
    holds("float-abs:0.5", "4e15\n", &[], &["4000000000000001"]);
    holds("float-rel:0.1", "0 100\n", &["-0 110"], &["0.01 100"]);
    holds("float:1", "inf\n", &["inf"], &["1e999", "Inf", "1e308"]);
    holds("float:1", "1e999\n", &["1e999"], &["1", "2e999"]);
}

#[test]
fn testlibs_standard_checkers() {
    holds("testlib:wcmp", "a b\n", &["\u{FEFF}a\nb"], &["a\x0bb"]);
    let accepted = ["a b\r\nc", "a b\nc\n \n"];
    holds(
        "testlib:fcmp",
        "a b\nc\n",
        &accepted,
        &["a b \nc", "a b\nc "],
    );
    holds(
        "testlib:ncmp",
        "5 0\n",
        &["5\n0"],
        &["+5 0", "5 -0", "05 0"],
    );
    holds("testlib:uncmp", "1 2 2\n", &["2 1 2"], &["1 1 2"]);
    holds("testlib:icmp", "7 ignored\n", &["7"], &["7 ignored\n", ""]);
    holds("testlib:hcmp", "-99999999999999999999\n", &[], &["-1e20"]);
    holds("testlib:yesno", "YES\n", &["yEs"], &["NO", "yes yes", "y"]);
    holds("testlib:nyesno", "YES\nNO\n", &["yes no"], &["yes"]);
    holds(
        "testlib:rcmp4",
        "1 1e4\n",
        &["1.0001 10001"],
        &["1.0002 1e4"],
    );
    holds("testlib:dcmp", "1e301\n", &["1e305"], &["-1e305", "inf"]);
    holds("testlib:acmp", "1000\n", &["1000.000001"], &["1000.00001"]);
    holds("testlib:rncmp", "1 2\n", &["1.00001 2"], &["1.00002 2"]);
}

#[test]
fn an_answer_that_the_checker_cannot_read_is_an_error() {
    for (name, answer) in [
        ("testlib:ncmp", "1 007\n"),
        ("testlib:icmp", "2147483648\n"),
        ("testlib:yesno", ""),
        ("testlib:rcmp6", "nan\n"),
    ] {
        assert!(compare(name, answer, answer).is_err(), "{name}");
    }
}

#[test]
fn messages_say_where_and_what() {
    let say = |name, answer, output| compare(name, answer, output).unwrap().unwrap();
    insta::assert_snapshot!([
        say("tokens", "1\n2 3\n", "1\n2 \x1b\0\n"),
        say("tokens", "1\n2\n", "1\n"),
        say("tokens", "1\n", ""),
        say("tokens", "1\n", "1\n2\n"),
        say("lines", "1 2\n", "1\n2\n"),
        say("exact", "10\n", "10 \n"),
        say("exact", "10\n", "100\n"),
        say("float:1e-6", "0.5\n", "0.51\n"),
        say("lines:unordered", "1 2\n3 4\n", "3 4\n3 4\n"),
    ].join("\n"), @r"
    line 2, token 2: expected `3`, found `\x1b\x00`
    the output ends early: expected `2` on line 2
    the output is empty: expected `1`
    line 2: expected the end, found `2`
    line 1, column 2: expected `2`, found the end of the line
    line 1, column 3: expected the end of the line, found a space
    line 1: expected `10`, found `100`
    line 1: expected `0.5`, found `0.51` (off by 1.00e-2)
    `3 4` (line 2 of the output): expected 1 of it, found 2
    ");
}

#[test]
fn tokens_longer_than_any_buffer_are_compared_to_their_end() {
    let long = "ab".repeat(150_000);
    let (answer, wrong) = (format!("{long}c 1\n"), format!(" {long}d 1"));
    let upper = format!("  {} ", answer.to_uppercase());
    holds("tokens:ignore-case", &answer, &[&upper], &[&wrong]);
    holds(
        "tokens:unordered",
        &answer,
        &[&format!("1 {long}c")],
        &[&wrong],
    );
    assert_eq!(
        compare("tokens", &answer, &wrong).unwrap().unwrap(),
        "line 1: expected `…ababababababc`, found `…ababababababd`"
    );
}

#[test]
fn the_diff_opens_at_what_was_rejected() {
    let texts = Pair {
        answer: "1.0\n".repeat(9) + "2.0\n",
        output: "1.00\n".repeat(10),
    };
    let texts = texts.map(|text| Data::from(text.as_str()));
    let comparer: Comparer = "float:1e-6".parse().unwrap();
    let diff = comparer.diff(texts.as_ref(), &[], 9).unwrap().unwrap();
    let first = diff.rows.iter().find(|row| row.differs).unwrap();
    assert_eq!(first.output.as_ref().unwrap().number, 10);
}

#[test]
fn bad_names_are_explained() {
    let refusal = |name: &str| name.parse::<Comparer>().unwrap_err();
    assert!(refusal("token").contains("did you mean `tokens`"));
    assert!(refusal("float").contains("needs a tolerance"));
    assert!(refusal("float:-1").contains("not `-1`"));
    assert!(refusal("kattis:float_tolerance").contains("needs a tolerance"));
    assert!(refusal("testlib:wcmpp").contains("`wcmp`"));
}

#[test]
fn only_some_mind_spacing() {
    let minds = |name: &str, args: &[String]| name.parse::<Comparer>().unwrap().minds_spacing(args);
    assert!(minds("exact", &[]) && minds("kattis", &["space_change_sensitive".into()]));
    assert!(!minds("lines", &[]) && !minds("kattis", &[]));
}

#[test]
fn agrees_with_the_cases_of_kattiss_default_validator() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !shared.is_dir() {
        // As `shared_data!` does in tests/cli. `eprintln!` would be hidden.
        let line = "skipped the cases of Kattis's default validator: there is no ../shared/data\n";
        return std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
    }
    let root = shared.join("default-validator");
    let cases = Vec::from_iter(fs::read_dir(root).unwrap().map(|case| case.unwrap().path()));
    assert_eq!(cases.len(), 24);
    let comparer: Comparer = "kattis".parse().unwrap();
    for case in cases {
        let text = |name| fs::read_to_string(case.join(name)).unwrap_or_default();
        let data = |name| Data::read_raw(&case.join(name)).unwrap();
        let args = Vec::from_iter(text("args.txt").split_whitespace().map(str::to_owned));
        let rejection = comparer.compare(&data("user.out"), &data("judge.ans"), &args);
        let code = rejection.unwrap().map_or("42", |_| "43");
        assert_eq!(code, text("expected_exit_code.txt").trim(), "{case:?}");
    }
}

fn words_of(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn lines_of(text: &str) -> Vec<Vec<String>> {
    text.trim_end().lines().map(words_of).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn one_slip_is_found_in_a_long_respaced_output(
        words in prop::collection::vec(("[ab]{1,3}", "[ \n]", " {1,2}"), 900),
        at in 0..1000usize,
        slip in "[ab \n]?",
    ) {
        let answer = String::from_iter(words.iter().map(|(word, gap, _)| format!("{word}{gap}")));
        let respaced = words.iter().map(|(word, gap, more)| format!("{word}{more}{gap}"));
        let mut output = String::from_iter(respaced);
        let at = at * output.len() / 1000;
        output.replace_range(at..=at, &slip);
        let accepts = |name| compare(name, &answer, &output).unwrap().is_none();
        prop_assert_eq!(accepts("tokens"), words_of(&answer) == words_of(&output));
        prop_assert_eq!(accepts("lines"), lines_of(&answer) == lines_of(&output));
    }

    #[test]
    fn streaming_agrees_with_splitting(answer in "[ab \n]{0,7}", output in "[ab \n]{0,7}") {
        let sorted = |text: &str| {
            let mut words = words_of(text);
            words.sort();
            words
        };
        let accepts = |name| compare(name, &answer, &output).unwrap().is_none();
        prop_assert_eq!(accepts("tokens"), words_of(&answer) == words_of(&output));
        prop_assert_eq!(accepts("lines"), lines_of(&answer) == lines_of(&output));
        prop_assert_eq!(accepts("tokens:unordered"), sorted(&answer) == sorted(&output));
        prop_assert_eq!(accepts("kattis:space_change_sensitive"), answer == output);
    }
}
