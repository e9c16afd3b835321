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
        .prints("compared on 60 inputs of up to 1 value, with numbers up to 7");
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
        .prints("with numbers up to 9\n")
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
    folder.write("valid.py", "assert int(input()) <= 20");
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
    let ran = folder
        .write("gen.py", "print(4)")
        .judge("stress a.py --reference ref.py --gen gen.py --runs 60");
    ran.exits(2).complains("printed the same input");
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
