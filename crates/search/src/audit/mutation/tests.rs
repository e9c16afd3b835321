use super::*;

fn changed_lines(source: &str, grammar: Grammar) -> Vec<String> {
    let found = mutations(source.as_bytes(), grammar).unwrap();
    let diffs = found.list.iter().map(|m| m.diff(source.as_bytes()));
    diffs.map(|diff| diff.after).collect()
}

#[track_caller]
fn assert_yields(grammar: Grammar, source: &str, expected: &[&str]) {
    let lines = changed_lines(source, grammar);
    for line in expected {
        assert!(lines.iter().any(|l| l == line), "no {line} in {lines:#?}");
    }
}

#[test]
fn c_and_cpp_get_every_kind_of_fault() {
    let source = "#define ll long long
        int a[1000];
        int f(int n) {
            long long sum = 1e18;
            for (int i = 0; i < n; i++)
                if (a[i] && n)
                    sum += 1LL * abs(i);
        }";
    let expected = [
        "#define ll int",
        "int a[500];",
        "int sum = 1e18;",
        "long long sum = 1e9;",
        "for (int i = 1; i < n; i++)",
        "for (int i = 0; i <= n; i++)",
        "for (int i = 0; i < n - 1; i++)",
        "if (a[i] || n)",
        "if (n)",
        "sum = 1LL * abs(i);",
        "sum += 1 * abs(i);",
        "sum += 1LL * (i);",
        ";",
    ];
    assert_yields(Grammar::C, source, &expected);
    assert_yields(Grammar::Cpp, source, &expected);
    assert_yields(Grammar::C, source, &["if (0)"]);
    assert_yields(Grammar::Cpp, source, &["if (false)"]);
}

#[test]
fn a_loop_that_has_no_jump_runs_at_most_once() {
    let c = "void f(int n) {\nwhile (n % 2 == 0) n /= 2;\nwhile (n) { if (n-- == 3) break; }\n}";
    let lines = changed_lines(c, Grammar::C);
    let once = lines.iter().filter(|it| it.starts_with("if"));
    assert_eq!(Vec::from_iter(once), ["if (n % 2 == 0) n /= 2;"]);
    assert_yields(Grammar::Python, "while a:\n  a.pop()\n", &["if a:"]);
    let rust = "fn f() {\nwhile let Some(x) = a.pop() {\ng(x);\n}\n}";
    assert_yields(Grammar::Rust, rust, &["if let Some(x) = a.pop() {"]);
}

#[test]
fn python_gets_every_kind_of_fault() {
    let source = "for i in range(n):\n  if not 0 < i <= k:\n    break\n  best = min(best, i % m)\n";
    let expected = [
        "for i in range(n - 1):",
        "for i in range(10**18):",
        "if 0 < i <= k:",
        "if not 0 < i < k:",
        "if False:",
        "best = max(best, i % m)",
        "best = min(best, i)",
        "pass",
    ];
    assert_yields(Grammar::Python, source, &expected);
}

#[test]
fn rust_and_java_narrow_a_type_everywhere_at_once() {
    let rust = "fn f(a: i64) -> i64 {\nfor _ in 0..a { return a.abs().min(p.0); }\n}";
    let expected = [
        "fn f(a: i32) -> i32 {",
        "for _ in 0..=a { return a.abs().min(p.0); }",
        "for _ in 0.. { return a.abs().min(p.0); }",
        "for _ in 0..a { return a.min(p.0); }",
        "for _ in 0..a { return a.abs().max(p.0); }",
        "for _ in 0..a { return a.abs().min(p.1); }",
    ];
    assert_yields(Grammar::Rust, rust, &expected);
    let java = "class A {\nlong f(long a) {\nreturn a > 0 ? Math.max(a, b) : a;\n}}";
    let expected = [
        "int f(int a) {",
        "return a >= 0 ? Math.max(a, b) : a;",
        "return true ? Math.max(a, b) : a;",
        "return a > 0 ? Math.min(a, b) : a;",
    ];
    assert_yields(Grammar::Java, java, &expected);
}

#[test]
fn what_cannot_change_the_output_is_left_alone() {
    let inert = [
        (
            Grammar::Cpp,
            "void f() { cin.tie(0); assert(a < 5); cerr << 1; } // 1 < 2",
        ),
        (
            Grammar::Python,
            "'''1 < 2'''\nassert a < 5\ndef f(a: Literal[1]): ...\n",
        ),
        (
            Grammar::Rust,
            "#[cfg(test)]\nmod tests { const A: i64 = 1; }",
        ),
    ];
    for (grammar, source) in inert {
        let mut lines = changed_lines(source, grammar);
        lines.retain(|line| !line.ends_with("pass"));
        assert_eq!(lines, [""; 0]);
    }
    let streams = changed_lines("void f() {\nstd::cout << a << b;\n}", Grammar::Cpp);
    assert_eq!(streams, [";"]);
}

#[test]
fn a_change_over_several_lines_is_shown_on_one() {
    let source = b"x = 1\r\nprint(a,\r\n      b)\r\n";
    let found = mutations(source, Grammar::Python).unwrap();
    let diff = found.list.last().unwrap().diff(source);
    assert_eq!((diff.line, &*diff.before), (2, "print(a, b)"));
}

#[test]
fn bytes_of_a_legacy_encoding_are_kept() {
    let source = b"int a = 0; // \xd6\xd0\xce\xc4\n";
    let found = mutations(source, Grammar::C).unwrap();
    assert_eq!(
        found.list[0].apply(source),
        b"int a = 1; // \xd6\xd0\xce\xc4\n"
    );
}

#[test]
fn what_does_not_parse_is_reported() {
    let refusal = mutations(b"\n)( ][ @@", Grammar::C).unwrap_err();
    assert_eq!(refusal, "it does not parse, at line 2");
    let partly = mutations(b"int a = 1;\n@@ ))\n", Grammar::C).unwrap();
    assert_eq!((partly.list.len(), partly.unparsed_line), (2, Some(2)));
    let deep = format!("int a = 1 + {}1{};", "(".repeat(50_000), ")".repeat(50_000));
    let deep = mutations(deep.as_bytes(), Grammar::C).unwrap();
    assert_eq!(deep.unparsed_line, Some(1));
}

#[test]
fn a_function_that_is_never_called_is_left_alone() {
    let helpers = "int unused(int a) { return a + 7; }\nint used(int a) { return a + 9; }\n";
    let touches_unused = |source: &str| {
        let lines = changed_lines(source, Grammar::Cpp);
        assert!(
            lines
                .iter()
                .any(|it| it.contains("a + 8") && it.contains(" used"))
        );
        lines.iter().any(|it| it.contains("unused"))
    };
    assert!(touches_unused(helpers));
    assert!(!touches_unused(&format!(
        "{helpers}int main() {{ used(1); }}"
    )));
}
