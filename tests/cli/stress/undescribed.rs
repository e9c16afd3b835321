//! Problems that have programs, but no description.

use super::*;

const GENERATOR: &str = "\
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **args) {
  int n = atoi(args[1]);
  srand(atoi(args[count - 1]));
  printf(\"%d\\n\", n);
  while (n--) printf(\"%d%c\", 1 + rand() % 99, n ? ' ' : '\\n');
}
";
const VALIDATOR: &str = "\
if (n < 1 || getchar() != '\\n' || getchar() != EOF) return 1;
for (int i = 0; i < n; i++) if (a[i] < 1) return 1;";

#[test]
fn a_generator_gets_smaller_arguments() {
    let folder = arrays("", WRONG_SUM, SUM);
    folder.write("gen.c", GENERATOR);
    let found = found(
        folder.json("stress a.c --reference right.c --gen 'gen.c 500 {seed}'"),
        "WA",
    );
    assert_eq!(numbers(&found)[0], 2);
    assert!(
        found["origin"].as_str().unwrap().ends_with("gen.c 500 1`"),
        "{found}"
    );
}

#[test]
fn lines_and_tokens_go_only_where_a_validator_vouches() {
    let folder = arrays("", WRONG_SUM, SUM);
    folder
        .write("big.in", "6\n70 8 93 4 60 11\n")
        // No description can be guessed of such a case.
        .write("tests/odd.in", "é\n")
        .write("valid.c", on_array(VALIDATOR));
    let kept = found(
        folder
            .json("shrink a.c big.in --reference right.c")
            .complains("is not shrunk"),
        "WA",
    );
    assert_eq!(
        [&kept["input"], &kept["shrinking"]],
        ["6\n70 8 93 4 60 11\n", "impossible"]
    );
    assert_eq!(
        found(
            folder.json("shrink a.c big.in --reference right.c --validator valid.c"),
            "WA"
        )["input"],
        "2\n1 51\n"
    );
}

#[test]
fn a_package_offers_its_own_cases_and_is_left_untouched() {
    let folder = Folder::with(&[
        ("sum/problem.yaml", "name: Sum\n"),
        ("sum/data/secret/1.in", "4\n9 8 77 6\n"),
        ("sum/data/secret/1.ans", "100\n"),
        ("sum/submissions/accepted/right.c", &on_array(SUM)),
        (
            "sum/input_validators/valid.c",
            &on_array(&format!("{VALIDATOR} return 42;")),
        ),
        ("a.c", &on_array(WRONG_SUM)),
    ]);
    assert_eq!(
        found(folder.json("stress a.c -C sum --time-limit 2s"), "WA")["input"],
        "2\n1 51\n"
    );
    folder
        .judge("stress a.c -C sum --time-limit 2s --save")
        .exits(2)
        .complains("never changes one");
}
