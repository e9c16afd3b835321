//! Exit status 0 means that the work was done.

use crate::support::Folder;

const ECHO: &str = "print(input().split()[0])";

fn searchable(spec: &str) -> Folder {
    Folder::with(&[("a.spec", spec), ("a.py", ECHO), ("ref.py", ECHO)])
}

const STRESS: &str = "stress a.py --reference ref.py --spec a.spec --blind";

#[test]
fn a_clean_search_says_how_far_it_got() {
    let ran = searchable("n\nwhere 1 <= n <= 7").judge(&format!("{STRESS} --runs 60"));
    ran.exits(0)
        .prints("60 cases (7 different) in")
        .prints("compared on 60 cases of 1 value, with numbers up to 7");
}

#[test]
fn a_reference_that_answers_few_inputs_is_no_success() {
    // Running out of depth is a quick way to be too slow.
    let brute =
        |most: u32| format!("n = int(input())\nif n > {most}: raise RecursionError\nprint(n)");
    let folder = searchable("n\nwhere 1 <= n <= 10^9");
    let ran = folder
        .write("ref.py", brute(9))
        .judge(&format!("{STRESS} --runs 100"));
    ran.exits(2)
        .prints("the search fell short")
        .prints("the reference is too slow for")
        .complains("outputs were not checked");

    // A brute force that lacks only the largest inputs is the usual case.
    let folder = searchable("n\na[n]\nwhere 1 <= n <= 5000; 1 <= a <= 9");
    let search = format!("{STRESS} --runs 600");
    let ran = folder.write("ref.py", brute(1000)).judge(&search);
    ran.exits(0).prints("the reference is too slow for");
    folder.judge(&format!("{search} --strict")).exits(2);
}

#[test]
fn a_validator_that_rejects_nearly_all_is_no_success() {
    let folder = searchable("n\nwhere 1 <= n <= 10^9");
    folder.write("valid.py", "assert int(input()) in (5, 7)");
    let ran = folder.judge(&format!("{STRESS} --runs 100 --validator valid.py"));
    ran.exits(2).complains("the validators rejected");
}

#[test]
fn a_size_that_the_validator_never_lets_through_is_no_success() {
    let folder = searchable("n\na[n]\nwhere 1 <= n <= 5000; 1 <= a <= 9");
    folder.write("valid.py", "exit(int(input()) > 20)");
    let ran = folder.judge(&format!("{STRESS} --runs 600 --validator valid.py"));
    ran.exits(2)
        .complains("the validators rejected all larger ones");
}

#[test]
fn a_skipped_validator_is_no_success_but_a_counterexample_stands() {
    let folder = searchable("n\nwhere 1 <= n <= 7");
    let language = "[languages.rare]\nextensions = ['rare']\nrun = ['no-such-tool', '{source}']";
    folder.write("judge.toml", language).write("valid.rare", "");
    let search = format!("{STRESS} --runs 30 --validator valid.rare");
    folder
        .judge(&search)
        .exits(2)
        .complains("no input was checked by the validator");
    folder.write("a.py", "print(0)").judge(&search).exits(1);
}

#[test]
fn a_generator_that_ignores_its_seed_is_no_success() {
    let folder = searchable("");
    let search = "stress a.py --reference ref.py --gen gen.py --runs 15";
    let ran = folder.write("gen.py", "print(4)").judge(search);
    ran.exits(2).complains("printed the same input 15 times");

    folder.write("gen.py", "import sys\nprint(int(sys.argv[1]) % 2)");
    let ran = folder.judge(search).exits(2);
    ran.complains("only 2 different inputs");
    // Here those two are all that there are.
    folder.write("a.spec", "n\nwhere 0 <= n <= 1");
    folder.judge(&format!("{search} --spec a.spec")).exits(0);
}

#[test]
fn a_reference_that_prints_nothing_is_no_success() {
    let folder = searchable("n\nwhere 1 <= n <= 99");
    let to_file = "open('sum.in', 'a')\nprint(input(), file=open('sum.out', 'w'))";
    folder.write("a.py", to_file).write("cases/1.in", "1\n");
    folder.write("ref.py", format!("{to_file}\nprint()"));
    for line in [
        &format!("{STRESS} --runs 10"),
        "run a.py --reference ref.py",
        "diff a.py ref.py",
    ] {
        let ran = folder.judge(line).exits(2);
        assert!(!ran.stdout.contains('✓'), "{ran}");
        ran.complains("printed nothing on any input")
            .complains("--input-file and --output-file");
    }
}

#[test]
fn some_answers_may_be_empty_and_a_checker_may_need_none() {
    let folder = searchable("n\nwhere 1 <= n <= 99");
    let if_even = "n = int(input())\nif n % 2 == 0: print(n)";
    folder.write("a.py", if_even).write("ref.py", if_even);
    folder.write("cases/1.in", "1\n").write("cases/2.in", "2\n");
    let search = format!("{STRESS} --runs 30");
    for line in [&search, "run a.py --reference ref.py", "diff a.py ref.py"] {
        folder.judge(line).exits(0);
    }
    let checker = "import sys\nsys.exit(open(sys.argv[1]).read() != open(sys.argv[2]).read())";
    folder.write("a.py", ECHO).write("ref.py", "pass");
    folder.write("check.py", checker);
    let search = format!("{search} --checker check.py");
    folder.judge(&search).exits(0);
}

#[test]
fn one_answer_to_every_input_is_no_success() {
    let folder = searchable("n\nwhere 1 <= n <= 10^9");
    let source = "print(int(input() == '314159265'))";
    folder.write("a.py", source).write("ref.py", source);
    let search = format!("{STRESS} --runs 80");
    let ran = folder.judge(&search).exits(2);
    ran.complains("every input had the same answer");
    folder.write("cases/1.in", "314159265\n");
    folder.write("cases/1.ans", "1\n");
    let ran = folder.judge(&search).exits(0);
    ran.prints("after 1 of the problem's own");
}

#[test]
fn a_solution_that_is_its_own_reference_is_said_to_be() {
    let folder = searchable("n\nwhere 1 <= n <= 99");
    let ran = folder.judge("stress a.py --reference a.py --spec a.spec --runs 20");
    ran.exits(0).prints("it is its own reference");
    let ran = folder.json(&format!("{STRESS} --runs 20")).exits(0);
    assert_eq!(ran.document()["own_reference"], false);
}

#[test]
fn the_shortest_budget_still_reaches_full_size() {
    let folder = searchable("n\na[n]\nwhere 1 <= n <= 3000; 1 <= a <= 9");
    folder.write("a.py", "n = int(input())\nassert n < 3000\nprint(n)");
    for flags in ["", "--blind", "--runs 100000"] {
        let search = "stress a.py --reference ref.py --spec a.spec --budget 1ms";
        let ran = folder.json(&format!("{search} {flags}")).exits(1);
        assert_eq!(ran.document()["counterexample"]["verdict"], "RE");
    }
}

#[test]
fn a_validator_is_asked_for_the_bounds_that_only_the_cases_suggest() {
    let folder = Folder::with(&[("a.py", ECHO), ("ref.py", ECHO)]);
    folder.write("tests/1.in", "6\n2 -3 4 -1 3 -5\n");
    let search = "stress a.py --reference ref.py --validator valid.py --blind --runs 30";
    let validator = |most_n: u32, most_a: u32| {
        format!(
            "assert int(input()) <= {most_n}\n\
             assert all(abs(int(a)) <= {most_a} for a in input().split())"
        )
    };
    for (most_n, most_a) in [(2000, 10), (10, 1234)] {
        folder.write("valid.py", validator(most_n, most_a));
        let ran = folder.judge(search).exits(0);
        ran.prints(&format!("n <= {most_n}\n"))
            .prints(&format!("-{most_a} <= a\n"));
    }
}

#[test]
fn a_brute_force_may_refuse_large_inputs_but_not_small_ones() {
    let folder = searchable("n\na[n]\nwhere 1 <= n <= 5000; 1 <= a <= 9");
    let brute = |guard: &str| format!("n = int(input())\nassert {guard}\nprint(n)");
    let search = format!("{STRESS} --runs 300");
    let ran = folder.write("ref.py", brute("n <= 200")).judge(&search);
    ran.exits(0).prints("the reference crashes on");
    let ran = folder.write("ref.py", brute("n != 7")).judge(&search);
    ran.exits(2)
        .complains("AssertionError")
        .complains("lower the bounds")
        .complains("the input is in");
}

#[test]
fn a_packages_validator_that_does_not_compile_is_a_skipped_one() {
    let folder = Folder::with(&[
        (
            "task.yaml",
            "name: echo\ntime_limit: 5\nmemory_limit: 256\nn_input: 1\ninfile: ''\noutfile: ''",
        ),
        ("input/input0.txt", "1\n"),
        ("output/output0.txt", "1\n"),
        ("gen/valida.py", "#!/usr/bin/env python\nprint 'valid'"),
        ("sol/soluzione.sh", "cat"),
    ]);
    let ran = folder.judge("run sol/soluzione.sh").exits(0);
    ran.complains("does not compile, and is skipped");
    let ran = folder.judge("validate").exits(2);
    ran.complains("no validator");
}

/// A C program that prints `warm` or `cold`. A warm run is a fork of the program itself.
fn by_start(warm: &str, cold: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <sys/auxv.h>\n#include <string.h>\n#include <unistd.h>\n\
         int main() {{\n\
           int n; char path[64], own[64] = \"\", parent[64] = \"\";\n\
           scanf(\"%d\", &n);\n\
           sprintf(path, \"/proc/%d/comm\", getppid());\n\
           fgets(parent, 64, fopen(path, \"r\"));\n\
           fgets(own, 64, fopen(\"/proc/self/comm\", \"r\"));\n\
           printf(\"%d\\n\", strcmp(own, parent) ? ({cold}) : ({warm}));\n\
         }}\n"
    )
}

#[test]
fn a_fault_that_only_a_cold_run_shows_is_found() {
    let search = "stress a.c --reference ref.c --spec a.spec --blind --runs 200";
    for (solution, reference) in [
        (by_start("n", "-1"), by_start("n", "n")),
        (by_start("0", "0"), by_start("0", "n")),
        // The few cold runs pass, but show that the warm ones compared nothing.
        (by_start("0", "n == 6 ? 0 : n"), by_start("0", "n")),
    ] {
        let folder = searchable("n\nwhere 1 <= n <= 9");
        folder.write("a.c", solution).write("ref.c", reference);
        folder.judge(search).exits(1).prints("WA");
    }
}

#[test]
fn the_largest_passing_input_is_run_cold() {
    let folder = searchable("n\na[n]\nwhere 1 <= n <= 5000; 1 <= a <= 9");
    folder.write("a.c", by_start("n", "n > 500 ? 0 : n"));
    let ran = folder.json("stress a.c --reference ref.py --spec a.spec --blind --runs 600");
    assert_eq!(ran.exits(1).document()["counterexample"]["answer"], "501\n");
}

#[test]
fn audit_takes_a_submission_below_full_score_for_a_wrong_one() {
    let manifest = "[problems.p]\nreference = 'cat.sh'\n\
        [[problems.p.groups]]\nname = 'small'\npoints = 30\ncases = ['1']\n\
        [[problems.p.groups]]\nname = 'large'\npoints = 70\ncases = ['2']\n\
        [problems.p.submissions]\n'partial.sh' = { score = 30 }";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("cases/p/1.in", "1\n"),
        ("cases/p/2.in", "200\n"),
        ("cat.sh", "cat"),
        ("partial.sh", "head -c 9"),
    ]);
    let ran = folder.judge("audit --strict --only submissions");
    ran.exits(1).prints("uncaught:partial.sh");
}

#[test]
fn an_audit_that_does_without_a_broken_submission_is_no_success() {
    let manifest = "[problems.p]\nreference = 'cat.sh'\n[problems.p.submissions]\n'zero.sh' = 'AC'";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("cases/p/1.in", "1\n"),
        ("cat.sh", "cat"),
        ("zero.sh", "echo 0"),
    ]);
    let ran = folder.judge("audit --only submissions");
    ran.exits(2).complains("zero.sh is not audited");
}
