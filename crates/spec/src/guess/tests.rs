use proptest::prelude::*;

use super::guess;
use crate::{Spacing, Spec};

/// The lines of the guess without their marks, after checking that it accepts `cases`.
fn described(cases: &[&str], statement: &str) -> Vec<String> {
    let mut cases = cases.to_vec();
    cases.sort_by_key(|it| it.len());
    let guess = guess(&cases, statement, Default::default()).unwrap();
    let spec = Spec::parse(&guess.text).unwrap();
    for case in cases {
        spec.validate(case.as_bytes(), Spacing::Strict).unwrap();
    }
    assert!(guess.can_draw && guess.conflicts.is_empty(), "{guess:?}");
    let lines = guess.text.lines();
    lines
        .map(|it| it.trim_end_matches("# guess").trim().to_owned())
        .collect()
}

/// `wanted` has lines that the guess must have, parted by semicolons.
#[track_caller]
fn check(cases: &[&str], statement: &str, wanted: &str) {
    let lines = described(cases, statement);
    for line in wanted.split("; ") {
        assert!(
            lines.iter().any(|it| it == line),
            "no `{line}` in {lines:#?}"
        );
    }
}

#[test]
fn layouts_from_cases_alone() {
    for (cases, wanted) in [
        (
            &["3\n7 -2 7\n", "1\n150\n"][..],
            "n; a[n]; 1 <= n <= 10; -200 <= a <= 200",
        ),
        (
            &["2 3\n#.#\n..#\n", "1 2\n.#\n"],
            "n m; repeat n: s; s in [#.]{m}",
        ),
        (&["2 4\n0110\n1011\n"], "s in [01]{m}"),
        (&["3\n2\n5 9\n1\n4\n3\n8 1 8\n"], "t; repeat t:; n; a[n]"),
        (&["9 4\n1 3 7\n2 5\n2 9\n1 8 2\n"], "case op:; 1 x y; 2 z"),
        (
            &["2\n5 6\n3\n9 1 9\n0\n", "1\n4\n0\n"],
            "repeat t until \"0\":; a[n]",
        ),
        (&["3\n2 7 7\n0\n1 5\n"], "repeat n: m a[m]"),
        (&["4\n5\n1 9\n7 7 2\n3 8 3 6\n"], "repeat n: a[i]"),
        (&["2\n\n1\n5\n\n3\n6 2 6\n"], "\"\""),
        (&["4\n0.5 1\n2.25 7\n1.5 4\n3.5 9\n"], "decimals x 2"),
    ] {
        check(cases, "", wanted);
    }
}

#[test]
fn what_holds_in_all_cases() {
    for (cases, wanted) in [
        (&["5\n3 1 5 2 4\n", "3\n2 3 1\n"][..], "permutation a"),
        (&["6\n2 5 5 9 14 30\n", "3\n1 8 9\n"], "sorted a"),
        (&["4\n1 2\n3 2\n2 4\n", "2\n2 1\n"], "tree n: x y"),
        (
            &["4 5\n1 2\n3 2\n2 4\n4 1\n1 3\n", "2 1\n2 1\n"],
            "graph n m simple connected: x y",
        ),
        (
            &["5 4\n70 20 70 90 10\n2 4\n1 5\n3 3\n2 4\n"],
            "x <= y; y <= n",
        ),
    ] {
        check(cases, "", wanted);
    }
}

#[test]
fn a_second_layout_is_named() {
    check(
        &["2 2\n70 50\n"],
        "",
        "a[n]; # This layout fits the cases too:; #   a[m]",
    );
}

#[test]
fn codeforces_as_a_browser_copies_it() {
    let statement = "Input\nEach test contains multiple test cases. The first line contains the \
        number of test cases t (1≤t≤104). The description of the test cases follows.\n\n\
        The first line of each test case contains two integers n and k (1≤k≤n≤2⋅105) — the size.\n\n\
        The second line contains n integers a1,a2,…,an (−109≤ai≤109).\n\n\
        It is guaranteed that the sum of n over all test cases does not exceed 2⋅105.\n\n\
        Output\nPrint x (1≤x≤3).\nExample\nInput\n1\n";
    let wanted = "repeat t:; n k; a[n]; 1 <= t <= 10^4; 1 <= k <= n <= 2*10^5; -10^9 <= a <= 10^9; sum n <= 2*10^5";
    check(&["1\n2 2\n5 6\n"], statement, wanted);
}

#[test]
fn atcoder_with_a_format_block() {
    let statement = "Constraints\n1 \\leq H, W \\leq 50\n1 \\leq Q \\leq 10^5\n1 \\leq r_i \\leq H\n\
        S_{i,j} is `.` or `#` or `o`.\nAll values are integers.\n\
        Input\nInput is given from Standard Input in the following format:\n\n\
        H W Q\nS_{1,1}S_{1,2}\\ldots S_{1,W}\n\\vdots\nS_{H,1}S_{H,2}\\ldots S_{H,W}\nr_1\n\\vdots\nr_Q\nOutput\n";
    let wanted = "H W Q; repeat H: S; repeat Q: r; S in [#.o]{W}; 1 <= r <= H";
    check(&["2 2 2\n.#\n#.\n1\n2\n"], statement, wanted);
}

#[test]
fn scripts_that_a_browser_puts_on_lines_of_their_own() {
    let statement = "Constraints\n1≤N≤2×10 \n5\n \n1≤A \ni\n\u{200b}\n ≤N\nInput\nThe format is:\n\n\
        N\nA \n1\n\u{200b}\n  … A \nN\n\u{200b}\n \nOutput\n";
    check(
        &["2\n1 1\n"],
        statement,
        "A[N]; 1 <= N <= 2*10^5; 1 <= A <= N",
    );
}

#[test]
fn cses_with_queries_in_quotes() {
    let statement = "Input\nThe first input line has two integers n and q: the number of values and queries.\n\
        The second line has n integers x_1,x_2,\\dots,x_n: the array values.\n\
        Finally, there are q lines describing the queries. Each line has three integers: either \"1 k u\" or \"2 a b\".\n\
        Output\nPrint the sums.\nConstraints\n\n1 \\le n,q \\le 2 \\cdot 10^5\n1 \\le x_i, u \\le 10^9\n\
        1 \\le k \\le n\n1 \\le a \\le b \\le n\n";
    check(
        &["2 2\n3 4\n2 1 2\n2 2 2\n"],
        statement,
        "x[n]; 1 k u; 2 a b; 1 <= a <= b <= n; 1 <= x, u <= 10^9",
    );
}

#[test]
fn orders_indices_and_words() {
    let statement = "\\section*{Input}\nThe first line contains a prime $p$ and an integer $n$ ($2 \\le n, p \\le 99$).\n\
        The second line contains $n$ integers $0 \\le x_1 < \\dots < x_n \\le 10^6$.\n\
        The third line contains $n$ distinct integers $b_1, \\dots, b_n$ ($1 \\le b_i \\le 2i$).\n\
        The last line contains a string $s$ of lowercase letters ($1 \\le |s| \\le n$).\n\\section*{Scoring}\n$n = 1$";
    let wanted = "sorted x; distinct x; 0 <= x <= 10^6; distinct b; 1 <= b <= 2*index(b); 1 <= len(s) <= n; s in [a-z]+";
    check(&["7 2\n3 9\n2 1\nab\n"], statement, wanted);
}

#[test]
fn a_query_never_meets_an_empty_collection() {
    let statement = "- `0 x`: Add x to the end.\n- `1`: Remove the first item.\n- `2`: Print the last.\n\
        ## Constraints\n- 1 <= Q <= 100\n- 0 <= x <= 9\n- The queue is not empty when query 1 or 2 comes.\n\
        ## Input\n~~~\nQ\nQuery_1\n:\nQuery_Q\n~~~\n";
    let wanted = "if op in 1 | 2: sum earlier(op = 0) > sum earlier(op = 1)";
    check(&["4\n0 5\n2\n1\n0 7\n"], statement, wanted);
}

#[test]
fn promises_about_edges() {
    let statement = "Constraints\n2 <= N, M <= 100\n1 <= S, u_i, v_i <= N\nThere are no multiple edges.\n\
        All vertices of the directed graph are reachable from vertex S.\n\
        Input\n~~~\nN M S\nu_1 v_1\n:\nu_M v_M\n~~~\n";
    check(
        &["3 2 2\n2 1\n1 3\n"],
        statement,
        "distinct (u, v); reaches(S, all)",
    );
}

#[test]
fn all_that_is_guessed_can_be_drawn() {
    check(
        &["10 2 3 40\n", "70 9\n", "55 5 8\n"],
        "",
        "a[]; 1 <= count(a) <= 10",
    );
    let conditional = "Input\nThe only line contains two integers t and n (1 <= t <= 2).\nIf t = 1, 1 <= n <= 500.";
    check(&["2 7\n"], conditional, "if t = 1: 1 <= n <= 500; n <= 500");
}

#[test]
fn an_empty_array_leaves_a_blank_line() {
    check(
        &["3 2\n10 20 30\n7 1\n7 2\n", "0 1\n\n8 1\n"],
        "",
        "a[n]; repeat m: x y",
    );
}

const ARRAY: &[&str] = &["3\n1 5 2\n"];

#[test]
fn each_way_of_pasting_gives_the_same_powers() {
    for [n, list, of_n, of_a] in [
        ["n", "a_1, ..., a_n", "1 ≤ n ≤ 2·10⁵", "0 ≤ a_i ≤ 2³¹ − 1"],
        [
            "n",
            "a_1, ..., a_n",
            "1 <= n <= 2*10**5",
            "0 <= a_i <= 2**31-1",
        ],
        ["n\n", "a1,a2,…,an\n", "1≤n≤2⋅105\n", "0≤ai≤231−1\n"],
        [
            "nn",
            "a1,…,ana1,…,an",
            "1≤n≤2⋅1051≤n≤2⋅105",
            "0≤ai≤231−10≤ai≤231−1",
        ],
        [
            "<var>n</var>",
            "<var>a_i</var>",
            "$$$1 \\le n \\le 2 \\cdot 10^5$$$",
            "<span class=\"tex-span\">0 &le; <i>a</i><sub>i</sub> &le; 2<sup>31</sup> - 1</span>",
        ],
    ] {
        let text =
            format!("Input\nFirst comes {n} ({of_n}).\n\nThen come {n} integers {list} ({of_a}).");
        check(ARRAY, &text, "n; a[n]; 1 <= n <= 2*10^5; 0 <= a <= 2^31-1");
    }
    let katex = "Constraints\n1≤N≤2×10 \n5\n \nN is an integer.\nInput\nThe format is:\n\nN\n";
    check(&["7\n"], katex, "1 <= N <= 2*10^5");
    check(
        &["7\n"],
        "Input\nAn integer n (1 ≤ n ≤ 100.000).",
        "1 <= n <= 100000",
    );
    check(&["7\n"], "Input\nAn integer n (0≤n<230).", "0 <= n < 2^30");
}

#[test]
fn names_are_taken_in_order_in_any_language() {
    for text in [
        "## 输入格式\n第一行一个整数 $n$。\n\n第二行 $n$ 个整数 $w_1,\\ldots,w_n$。\n## 数据范围\n\
         对于 $30\\%$ 的数据，$n \\le 100$。\n\n对于 $100\\%$ 的数据，$1 \\le n \\le 500$，$1 \\le w_i \\le 99$。",
        "Входные данные\nВ первой строке число $n$ ($1 \\le n \\le 500$).\nДалее $n$ чисел $w_i$ ($1 \\le w_i \\le 99$).",
        "There are n stones (1 <= n <= 500) of weights w_i (1 <= w_i <= 99).\n\
         INPUT FORMAT (file stones.in):\n* Line 1: n.\n* Line 2: The n weights w_1 ... w_n.",
        "<div>A story of $$$w$$$.</div><div><div class=\"section-title\">Input</div><p>Read $$$n$$$ \
         ($$$1 \\le n \\le 500$$$).</p><p>Read $$$w_1,\\ldots,w_n$$$ ($$$1 \\le w_i \\le 99$$$).</p></div>",
        "## Constraints\n- $1 \\le n \\le 500$\n- $1 \\le w_i \\le 99$\n## Input\nIt has this format:\n\n> $n$\n>\n> $w_1$ $\\dots$ $w_n$\n",
    ] {
        check(ARRAY, text, "n; w[n]; 1 <= n <= 500; 1 <= w <= 99");
    }
}

#[test]
fn a_name_may_be_used_twice_and_a_test_may_be_one_line() {
    let start = "Input\nFirst comes t (1 <= t <= 10^3), the number of test cases.\n";
    let twice = format!(
        "{start}Each starts with n (1 <= n <= 9).\nThen come t_1, ..., t_n (0 <= t_i <= 10^8)."
    );
    check(
        &["2\n2\n0 4\n3\n1 5 2\n"],
        &twice,
        "t2[n]; 1 <= t <= 10^3; 0 <= t2 <= 10^8",
    );
    let one_line = format!("{start}Each test case has integers a, b, c (0 <= a, b, c <= 10^18).");
    check(
        &["2\n4 6 1\n1 3 2\n"],
        &one_line,
        "repeat t: a b c; 0 <= a, b, c <= 10^18",
    );
}

#[test]
fn the_bounds_of_a_subtask_are_not_the_problems() {
    for last in [
        "In tests worth 40 points, n ≤ 1000.",
        "Constraints\nFor 30% of the cases, n ≤ 10.",
        "Subtask 1 (20 points): n ≤ 10",
        "At least one a_i ≤ 10.",
        "It is not guaranteed that n ≤ 50.",
    ] {
        let text =
            format!("Input\nRead n (1 ≤ n ≤ 10^5).\nRead a_1, ..., a_n (1 ≤ a_i ≤ 10^9).\n{last}");
        let spec = Spec::parse(&guess(ARRAY, &text, Default::default()).unwrap().text).unwrap();
        let large = format!("2000\n1{}\n", " 999".repeat(1999));
        assert!(
            spec.validate(large.as_bytes(), Spacing::Strict).is_ok(),
            "{last}"
        );
    }
}

#[test]
fn each_kind_of_query_has_its_own_bounds() {
    let block =
        "Input\nThe format is:\nQ\nquery_1\n:\nquery_Q\nEach query has one of these forms:\n";
    let kinds = format!(
        "Constraints\n- 1 <= Q <= 9\n- In a query of the 1-st kind, 0 <= y <= 10^9.\n\
         - In a query of the 2-nd kind, 0 <= y <= 100.\n{block}1 y\n2 y\n"
    );
    let wanted = "if op = 1: 0 <= y <= 10^9; if op = 2: 0 <= y <= 100";
    check(&["3\n1 5\n2 7\n1 3\n"], &kinds, wanted);
    let untagged = format!("Constraints\n1 <= L <= R <= Q <= 9\n{block}L R\n");
    check(&["3\n1 2\n2 3\n3 3\n"], &untagged, "repeat Q: L R");
}

#[test]
fn promises_about_graphs_and_letters() {
    let graph = "Input\nRead $n$ and $m$ ($2 \\le n \\le 99$; $n-1 \\le m \\le \\min{\\left(\\frac{n(n-1)}{2},200\\right)}$).\n\
        Then $m$ edges $a$, $b$ follow ($1 \\le a, b \\le n$). There are no self-loops or duplicate edges, and the graph is connected.";
    let wanted = "graph n m simple connected: a b; n-1 <= m <= min(n*(n-1)/2, 200)";
    check(&["4 4\n1 2\n2 3\n3 4\n1 3\n"], graph, wanted);
    let tree = "Input\nRead n (2 <= n <= 99).\nThen n-1 edges u_i, v_i follow (1 <= u_i, v_i <= n).\nThey form a binary tree.";
    check(&["4\n1 2\n2 3\n2 4\n"], tree, "tree n: u v; children <= 2");
    let digits = "Input\nRead m (1 <= m <= 10).\nRead a string l (|l| = m) of digits.\n\
        Read a string r (|r| = m) of digits. l_i <= r_i for all i.";
    check(
        &["3\n042\n356\n"],
        digits,
        "len(l) = m; for i in 1..len(l): l[i] <= r[i]",
    );
    let listed = "Input\nRead n (1 <= n <= 9).\nRead a string s of length 2n, made of A, B and ?. It has at least one B.";
    check(
        &["2\nABBA\n"],
        listed,
        "s in [?AB]{2*n}; count(s, \"B\") >= 1",
    );
}

#[test]
fn a_case_may_end_in_an_empty_array() {
    let guess = guess(&["0\n\n", "1\n4\n", "3\n1 5 2\n"], "", Default::default()).unwrap();
    assert!(
        guess.text.lines().nth(1).unwrap().starts_with("a[n]"),
        "{}",
        guess.text
    );
}

#[test]
fn long_statements_and_cases_are_read_to_the_end() {
    let start = "Input\nRead n (1 ≤ n ≤ 100).\nRead a_1, ..., a_n (1 ≤ a_i ≤ 100).\n";
    let bounds = String::from_iter((0..1300).map(|it| format!("1 ≤ n ≤ {}.\n", 1000 + it)));
    for rest in [
        "<a ".repeat(8000),
        bounds,
        format!("1 ≤ n ≤ {}", "(".repeat(250_000)),
    ] {
        let text = guess(ARRAY, &format!("{start}{rest}"), Default::default())
            .unwrap()
            .text;
        assert!(text.contains("a[n]"), "{text}");
    }
    let tests = format!("60000\n{}", "3\n1 2 3\n4\n5 1 2 2\n".repeat(30_000));
    check(&[&tests], "", "repeat t:; a[n]");
}

#[test]
fn a_validator_gives_bounds_and_letters() {
    let truth = "n k\ns\nwhere\n  1 <= k <= n <= 300; s in [a-e#]{1,40}";
    let truth = Spec::parse(truth).unwrap();
    let validator = |input: &[u8]| truth.validate(input, Spacing::Strict).is_ok();
    let witnesses = super::Witnesses {
        validator: Some(&validator),
        reference: None,
    };
    let text = guess(&["5 2\nab\n", "9 4\nbbcab\n"], "", witnesses)
        .unwrap()
        .text;
    for line in ["n <= 300", "m <= n", "len(s) <= 40", "s in [#a-e]+"] {
        assert!(
            text.contains(&format!("  {line}\n")),
            "no `{line}` in {text}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_is_guessed_accepts_its_case(
        lines in prop::collection::vec(prop::collection::vec(prop::sample::select(&["0", "1", "2", "3", "-4", "1.5", "ab", "\"", "#]", "07"][..]), 1..4), 1..5),
        words in prop::collection::vec(prop::sample::select(&[
            "$", "n", "a_i", "a_1", "a_{n}", "\\le", "<", "1", "10^{99}", "(", ")", "|", ",", "...", "\n", "\n\n", "`", "\\frac{", "}",
            "line", "lines", "contains", "integers", "first", "sum of", "at most", "distinct", "∑", "∈", "≠", ":", "é", "_", "-",
        ][..]), 0..40),
    ) {
        let case = String::from_iter(lines.iter().map(|it| it.join(" ") + "\n"));
        if let Ok(guess) = guess(&[&case], &words.join(" "), Default::default()) {
            let spec = Spec::parse(&guess.text).unwrap();
            prop_assert!(spec.validate(case.as_bytes(), Spacing::Strict).is_ok(), "{}", guess.text);
        }
    }
}

#[test]
fn a_promise_is_expressed_or_listed() {
    let start = "Input\nThe first line has n (1 ≤ n ≤ 2 million).\n\
        The second line has n integers a_1, ..., a_n (1 ≤ a_i ≤ 100).\n";
    let cases = ["2\n4 8\n", "3\n4 16 64\n"];
    let with = |sentence: &str| format!("{start}{sentence}\n");
    check(&cases, start, "1 <= n <= 2*1000000");
    check(&cases, &with("Each a_i is divisible by 4."), "a % 4 = 0");
    check(&cases, &with("Все a_i различны."), "distinct a");
    for sentence in [
        "The sum of a_i is even.",
        "The a_i are powers of two.",
        "The last number is the largest.",
    ] {
        let note = format!("# Not understood: {sentence}");
        check(&cases, &with(sentence), &note);
    }
    let lines = described(&cases, &with("Print 0 if all a_i are distinct."));
    assert!(!lines.contains(&"distinct a".into()), "{lines:?}");
}

const TESTS: &str =
    "Input\nThe first line has $t$ ($1 \\le t \\le 99$), the number of test cases.\n";

#[test]
fn tests_may_have_groups_and_lines_that_the_first_lacks() {
    let nested = format!(
        "{TESTS}Each starts with $d$ ($1 \\le d \\le 9$). Then $d$ days follow.\n\
         A day has $n$ ($1 \\le n \\le 9$).\nIts next line has $n$ integers $g_1, \\ldots, g_n$ ($1 \\le g_i \\le 99$)."
    );
    let case = "2\n3\n2\n7 8\n1\n50\n3\n4 4 9\n1\n2\n6 11\n";
    check(&[case], &nested, "repeat t:; repeat d:; g[n]");
    let rows = format!(
        "{TESTS}Each starts with $n$ and $k$ ($1 \\le n \\le 99$, $0 \\le k \\le 9$).\n\
         The next $k$ lines have $l_i$ and $r_i$ ($1 \\le l_i \\le r_i \\le n$)."
    );
    check(
        &["3\n6 0\n8 1\n1 3\n9 2\n3 4\n6 9\n"],
        &rows,
        "repeat k: l r",
    );
    let digits = format!(
        "{TESTS}Each has $n$ ($1 \\le n \\le 99$).\nThen comes $x$, which has $n$ digits from $1$ to $6$."
    );
    check(
        &["2\n3\n125\n4\n4421\n"],
        &digits,
        "repeat t:; x in [1-6]{n}",
    );
}

#[test]
fn queries_may_be_in_code_type_or_equally_wide() {
    let start = "Input\nThe first line has $q$ ($1 \\le q \\le 99$). Then $q$ lines follow.\n";
    let coded = format!(
        "{start}- 1 v x ($1 \\le v \\le q$, $0 \\le x \\le 500$).\n- 2 w ($1 \\le w \\le q$)."
    );
    check(
        &["3\n1 2 70\n2 3\n2 1\n"],
        &coded,
        "1 v x; 2 w; 0 <= x <= 500",
    );
    let signed = format!(
        "{start}To add, it has + and $x$ ($1 \\le x \\le 500$).\nTo ask, it has ? and $k$ ($1 \\le k \\le 9$)."
    );
    check(
        &["4\n+ 70\n? 3\n+ 20\n? 1\n"],
        &signed,
        "repeat q:; \"+\" x; \"?\" k",
    );
}

#[test]
fn a_name_may_pick_one_member_or_speak_of_several() {
    let members = "Input\nRead $n$ ($1 \\le n \\le 9$).\nRead $a_1, \\ldots, a_n$ ($1 \\le a_i \\le 99$).\n\
        Read $p$ and $x$ ($1 \\le p \\le n$, $0 \\le x < a_p$).\nIt is guaranteed that $a_1 = 4$.";
    check(&["3\n4 9 2\n2 7\n"], members, "0 <= x < a[p]; a[1] = 4");
    let several = "Input\nRead three integers $c_1, c_2, c_3$ ($0 \\le c_i \\le 70$).";
    check(
        &["4 9 2\n"],
        several,
        "c1 c2 c3; 0 <= c1 <= 70; 0 <= c3 <= 70",
    );
}

#[test]
fn each_of_two_promises_in_a_sentence_is_accounted_for() {
    let pipes = "Input\nRead $n$ and $m$ ($2 \\le n, m \\le 99$).\nThen $m$ pipes $x_i$, $y_i$ follow ($1 \\le x_i, y_i \\le n$).\n\
        It is guaranteed that water can get from any tank to any other, and exactly one tank has three pipes.";
    let wanted =
        "graph n m connected: x y; # Not understood: and exactly one tank has three pipes.";
    check(&["4 4\n1 2\n2 3\n3 4\n1 3\n"], pipes, wanted);
}

#[test]
fn promises_about_all_values() {
    let grid = "Input\nRead $n$ and $m$ ($1 \\le n, m \\le 9$).\nThe next $n$ lines have $m$ integers $x_{i,j}$ \
        ($1 \\le x_{i,j} \\le 99$).\nAll $x_{i,j}$ are distinct.";
    check(&["2 3\n1 2 3\n4 5 6\n"], grid, "distinct x per m");
    check(&["2 3\n1 2 3\n3 5 6\n"], grid, "distinct x");
    let teams = "Input\nRead $n$ and $k$ ($1 \\le k \\le n \\le 99$).\nRead $c_1, \\ldots, c_n$ ($1 \\le c_i \\le k$).\n\
        Every club has at least one member.";
    check(&["4 3\n1 3 2 1\n"], teams, "count(distinct c) = k");
}

#[test]
fn a_length_a_divisor_and_a_fixed_number_of_lines() {
    let lengths = "Input\nThe first line has a string $S$ of length $n$ ($1 \\le n \\le 70$).\n\
        The second has a string $T$ of length $m$ ($1 \\le m \\le n$).";
    check(
        &["abab\nba\n"],
        lengths,
        "S; T; 1 <= len(S) <= 70; 1 <= len(T) <= len(S)",
    );
    let divisor = "Input\nRead $n$ and $k$ ($1 \\le k < n \\le 99$, $n$ is divisible by $k$).";
    check(&["6 2\n"], divisor, "n % k = 0");
    let grid = format!("{TESTS}Each has $3$ lines of $3$ characters, which are x or o.");
    check(
        &["2\nxox\nooo\nxxo\noox\nxxx\noxo\n"],
        &grid,
        "repeat 3: s; s in [ox]{3}",
    );
}

#[test]
fn blank_lines_may_part_the_tests() {
    let text = format!(
        "{TESTS}Each has $n$ ($1 \\le n \\le 9$).\nThen come $c_1, \\ldots, c_n$ ($1 \\le c_i \\le 99$)."
    );
    let guess = guess(
        &["3\n2\n7 8\n\n1\n50\n\n3\n4 4 9\n"],
        &text,
        Default::default(),
    )
    .unwrap();
    assert!(
        guess.text.starts_with("t\nrepeat t:\n  n\n  c[n]\n"),
        "{}",
        guess.text
    );
}

#[test]
fn no_promise_hides_behind_another() {
    let start = "Input\nThe first line has n (2 ≤ n ≤ 99).\nThe second line has a_1, ..., a_n (1 ≤ a_i ≤ 10^9).\n";
    for (sentence, wanted) in [
        (
            "It is guaranteed that n is even and all a_i are distinct.",
            "n % 2 = 0; distinct a",
        ),
        (
            "All a_i are distinct and their sum is even.",
            "distinct a; # Not understood: and their sum is even.",
        ),
        (
            "They are sorted, not all equal.",
            "sorted a; # Not understood: They are sorted, not all equal.",
        ),
    ] {
        check(&["2\n4 8\n"], &format!("{start}{sentence}"), wanted);
    }
    let remark = "The first line has n (2 ≤ n ≤ 99, n is a square).";
    check(
        &["4\n"],
        &format!("Input\n{remark}"),
        &format!("# Not understood: {remark}"),
    );
    let story = format!(
        "You are given a permutation $a$.\n{}",
        start
            .replace("a_1, ..., a_n", "$a_1, ..., a_n$")
            .replace(" n (2 ≤ n ≤ 99)", " $n$ ($2 ≤ n ≤ 99$)")
    );
    check(&["2\n2 1\n"], &story, "permutation a");
}

#[test]
fn a_grid_of_two_rows_has_only_the_marks_that_are_promised() {
    let text = "Input\nThe first line has n and m (2 ≤ n, m ≤ 99).\nEach of the next n lines has m characters, '.', '#' or 'S'.\n\
        There is exactly one 'S', and the corners are never '#'.";
    let guess = guess(&["2 3\nS#.\n...\n"], text, Default::default()).unwrap();
    assert!(
        guess.text.contains("repeat n: s\n") && guess.text.contains("sum count(s, \"S\") = 1\n"),
        "{}",
        guess.text
    );
    assert!(
        !guess.text.contains("sum count(s, \"#\") = 1\n"),
        "{}",
        guess.text
    );
}

#[test]
fn a_power_in_typed_text_is_a_guess() {
    let guessed = |text: &str| guess(&["7\n"], text, Default::default()).unwrap().guessed;
    assert_eq!(
        guessed("Input\nRead an age n (0 <= n <= 105)."),
        ["0 <= n <= 10^5"]
    );
    assert_eq!(guessed("Input\nRead n (0≤n≤105)."), [""; 0]);
}

#[test]
fn an_example_gives_no_list_of_words() {
    let text = "Input\nRead a string $s$ of lowercase letters ($1 \\le |s| \\le 99$).\nOutput\nPrint it.\n\
        Note\nThe string is abc, so nothing changes.";
    check(&["abc\n"], text, "s in [a-z]+");
}

#[test]
fn scripts_that_a_browser_has_flattened() {
    let text =
        "Input\nRead n, b and k (1≤n≤99, 1≤b≤30, 0≤k≤⌊n2⌋).\nRead a1,a2,…,an (0≤av<2b, ai≤ai+1).";
    check(
        &["4 5 1\n1 3 3 9\n"],
        text,
        "0 <= k <= n/2; 0 <= a < 2^b; sorted a",
    );
}

#[test]
fn a_validator_that_hangs_on_large_inputs_leaves_a_guess() {
    let truth = Spec::parse("n\nwhere\n  1 <= n <= 300").unwrap();
    let validator = |input: &[u8]| {
        let is_legal = truth.validate(input, Spacing::Strict).is_ok();
        if !is_legal && input.len() > 3 {
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        is_legal
    };
    let witnesses = super::Witnesses {
        validator: Some(&validator),
        reference: None,
    };
    let guess = guess(&["5\n"], "", witnesses).unwrap();
    assert!(
        guess.guessed.iter().any(|it| it.starts_with("n <= ")),
        "{}",
        guess.text
    );
}

#[test]
fn a_count_that_the_statement_shows_is_used() {
    let text = "Input\nThe first line has n and m (1 ≤ n, m ≤ 9).\n\
        The next n lines have m integers each. The j-th is a_j (1 ≤ a_j ≤ 9).";
    check(&["2 2\n1 2\n3 4\n"], text, "repeat n: a[m]");
}
