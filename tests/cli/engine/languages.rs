//! Each language of the table, at a small memory limit.

use super::{SUM_PY, judge_source, sum_problem};
use crate::support::needs;

#[track_caller]
fn accepts(name: &str, source: &str) {
    judge_source(name, source, "--memory-limit 64MiB --time-limit 10s").deciding_case("AC");
}

#[test]
fn cpp_with_threads() {
    accepts(
        "a.cc",
        "#include <iostream>\n#include <thread>\n\
         int main() { int a, b; std::cin >> a >> b; std::thread([&] { std::cout << a + b; }).join(); }",
    );
}

#[test]
fn rust_with_a_module() {
    let folder = sum_problem();
    folder.write(
        "my sol.v2.rs",
        "mod three;\nfn main() { println!(\"{}\", three::THREE); }",
    );
    folder.write("three.rs", "pub const THREE: u8 = 3;");
    folder.json("run 'my sol.v2.rs'").deciding_case("AC");
}

#[test]
fn python_and_pypy_with_a_module() {
    let folder = sum_problem();
    folder
        .write("a.py", "import helper\n")
        .write("helper.py", SUM_PY);
    let pypy = "'a.py' = { expect = 'AC', language = 'pypy3' }";
    folder
        .json("run a.py --memory-limit 64MiB")
        .deciding_case("AC");
    needs!("pypy3");
    folder.write(
        "judge.toml",
        format!(
            "[problems.p]\ncases = 'cases'\nmemory-limit = '64MiB'\nsubmissions = {{ {pypy} }}"
        ),
    );
    folder.json("run").deciding_case("AC");
}

#[test]
fn java_with_a_package_any_class_name_and_deep_recursion() {
    needs!("javac");
    accepts(
        "my-answer.java",
        "package org.example;\nimport java.util.*;\nclass Helper { static int down(int n) { return n == 0 ? 0 : down(n - 1); } }\n\
         public class Adder { public static void main(String[] args) { Scanner in = new Scanner(System.in);\n\
         System.out.printf(\"%d%n\", in.nextInt() + in.nextInt() + Helper.down(200000)); } }",
    );
}

#[test]
fn java_over_the_memory_limit_is_mle() {
    needs!("javac");
    let source = "class Big { public static void main(String[] a) { System.out.println(new long[30_000_000].length); } }";
    judge_source("Big.java", source, "--memory-limit 64MiB").deciding_case("MLE");
}

#[test]
fn kotlin() {
    needs!("kotlinc");
    accepts(
        "a.kt",
        "fun main() { println(readLine()!!.split(' ').map { it.toInt() }.sum()) }",
    );
}

#[test]
fn go() {
    needs!("go");
    accepts(
        "a.go",
        "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }",
    );
}

#[test]
fn javascript() {
    needs!("node");
    accepts(
        "a.js",
        "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ').map(Number);\n\
         const down = n => n ? down(n - 1) + 0 : 0;\nconsole.log(a + b + down(100000));",
    );
}

#[test]
fn pascal() {
    needs!("fpc");
    accepts(
        "a.pas",
        "var a, b: longint;\nbegin readln(a, b); writeln(a + b) end.",
    );
}

#[test]
fn csharp_with_big_integers() {
    needs!("mcs");
    accepts(
        "my-answer.cs",
        "using System; using System.Linq; using System.Numerics;\n\
         class A { static int Down(int n) => n == 0 ? 0 : Down(n - 1) + 0;\n\
         static void Main() { var all = Console.ReadLine().Split().Select(BigInteger.Parse);\n\
         Console.WriteLine(all.Aggregate(BigInteger.Add) + Down(200000)); } }",
    );
}

#[test]
fn haskell() {
    needs!("ghc");
    accepts(
        "my-answer.hs",
        "import qualified Data.Map ()\nmain = getLine >>= print . sum . map read . words",
    );
}

#[test]
fn ocaml() {
    needs!("ocamlopt");
    accepts(
        "my-answer.ml",
        "let _ = Str.regexp \" \"\nlet () = Scanf.scanf \" %d %d\" (fun a b -> print_int (a + b))",
    );
}

#[test]
fn ruby_with_deep_recursion() {
    needs!("ruby");
    accepts(
        "a.rb",
        "require 'set'\ndef down(n) n == 0 ? 0 : down(n - 1) end\nputs gets.split.sum(&:to_i) + down(100000)",
    );
}

#[test]
fn php_with_a_warning() {
    needs!("php");
    accepts(
        "a.php",
        "<?php fscanf(STDIN, '%d %d', $a, $b); echo $a + $b + $unset;",
    );
}

#[test]
fn perl() {
    needs!("perl");
    accepts("a.pl", "use List::Util 'sum'; print sum(split ' ', <>);");
}

#[test]
fn a_syntax_error_in_a_script_is_ce() {
    needs!("ruby", "php", "perl");
    for name in ["a.rb", "a.php", "a.pl"] {
        assert_eq!(
            judge_source(name, "<?php (", "").verdicts(),
            ["CE"],
            "{name}"
        );
    }
}

#[test]
fn a_row_with_its_own_interpreter_needs_no_built_in_compiler() {
    let folder = sum_problem();
    folder.write("a.hs", SUM_PY).write(
        "judge.toml",
        "languages.haskell.run = ['python3', '{main}']",
    );
    folder.json("run a.hs").deciding_case("AC");
}

#[test]
fn scripts_with_and_without_an_extension() {
    accepts("a.sh", "read a b\r\necho $((a + b))\r\n");
    accepts("solve", &format!("#!/usr/bin/env python3\n{SUM_PY}"));
}
