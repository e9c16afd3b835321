//! BAPCtools' `generators/generators.yaml`.

use crate::support::Folder;

const PLAN: &str = r#"
solution: /generators/answer.sh
random_salt: salt
data:
  invalid_input:
    data:
      empty: {in: ""}
  secret:
    data:
      - small:
          test_group.yaml: {hint: small}
          data:
            - copied: {copy: manual/one}
            - counted: {generate: "echo.sh {count} {{N}} #", count: 9..=10}
      - large:
          include: [sample, copied]
          data:
            - seeded: {generate: "echo.sh {seed:3}", count: 2}
            - "": files.sh {name}
  sample:
    data:
      - inline: {in: "1", ans: "1"}
"#;

fn package() -> Folder {
    Folder::with(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nconstants: {N: 7}\nlimits: {time_limit: 2}",
        ),
        ("generators/generators.yaml", PLAN),
        ("generators/echo.sh", r#"echo "$@""#),
        (
            "generators/files.sh",
            r#"echo 5 >"$1.in"; echo 5.0 >"$1.ans""#,
        ),
        ("generators/answer.sh", "cat"),
        ("generators/manual/one.in", "4\n"),
        ("input_validators/v.sh", "grep -q . && exit 42"),
    ])
}

/// Each case's name, input and answer, as the plain export has them.
fn cases(folder: &Folder) -> Vec<String> {
    let out = Folder::new();
    folder
        .judge(&format!("export plain {}", out.root().display()))
        .exits(0);
    let list = r#"cd test; for f in *.in; do echo "${f#*-} $(cat $f) = $(cat ${f%in}out)"; done"#;
    out.paste(list).stdout.lines().map(String::from).collect()
}

#[test]
fn cases_get_the_names_and_seeds_that_bapctools_gives_them() {
    let folder = package();
    assert_eq!(
        cases(&folder),
        [
            "sample-1-inline.in 1 = 1",
            "secret-1-small-2-copied.in 4 = 4",
            "secret-1-small-3-counted-09.in 9 7 # = 9 7 #",
            "secret-1-small-4-counted-10.in 10 7 # = 10 7 #",
            "secret-2-large-1-inline.in 1 = 1",
            "secret-2-large-2-copied.in 4 = 4",
            "secret-2-large-5-seeded-1.in 471209799 = 471209799",
            "secret-2-large-6-seeded-2.in 2118925323 = 2118925323",
            "secret-2-large-7.in 5 = 5.0",
        ]
    );
    assert!(!folder.path("data").exists());
    folder.judge("validate").exits(0).prints("1 self-test");
    let tolerant = PLAN.replace(
        "hint: small",
        "output_validator_args: [float_tolerance, 0.5]",
    );
    folder
        .write("a.sh", "echo 4.2")
        .write("generators/generators.yaml", tolerant);
    folder
        .judge("run a.sh --case secret/1-small/2-copied")
        .exits(0);
    folder
        .judge("run a.sh --case secret/2-large/2-copied")
        .exits(1);
}

#[test]
fn a_generator_may_write_its_files_without_being_told_their_name() {
    let folder = package();
    folder
        .write("generators/generators.yaml", PLAN.replace(" {name}", ""))
        .write("generators/files.sh", "echo 8 >testcase.in");
    assert_eq!(cases(&folder)[8], "secret-2-large-7.in 8 = 8");
    folder.write("generators/files.sh", "true");
    folder.judge("validate").exits(2).complains("wrote no file");
}

#[test]
fn files_in_data_win_and_an_outdated_data_loses_no_case() {
    let folder = package();
    folder
        .write("data/secret/2-large/7.in", "6\n")
        .write("data/secret/2-large/7.ans", "6\n");
    assert_eq!(cases(&folder)[8], "secret-2-large-7.in 6 = 6");
    folder
        .write("data/secret/old.in", "1\n")
        .write("data/secret/old.ans", "1\n");
    assert_eq!(cases(&folder).len(), 10);
    folder
        .judge("validate")
        .complains("secret/old.in is not one of");
}

#[test]
fn a_mistake_points_at_its_line() {
    for (right, wrong, complaint) in [
        ("files.sh {name}", "none.sh", "generators.yaml:19"),
        ("9..=10", "1..=9999999999", "1 to 100 counts"),
        ("[sample, copied]", "[large2]", "exactly one earlier"),
        ("manual/one", "manual/two", "no input for the case"),
        ("- large:", "- ../../x:", "not the plain name"),
    ] {
        let folder = package();
        folder.write("generators/generators.yaml", PLAN.replace(right, wrong));
        folder.judge("validate").exits(2).complains(complaint);
    }
}
