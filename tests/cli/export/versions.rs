//! The two versions of the Kattis format.

use super::{PARTLY_RIGHT, doubling, three_cases};

#[test]
fn the_format_chooses_the_version() {
    let folder = doubling("checker = 'float:1e-4'\nstatement = 'p.md'\ntitle = '50% of a_b'");
    folder.write("p.md", "Double it.\n");

    folder
        .judge("export kattis old")
        .exits(0)
        .complains("`kattis-2025` for Markdown");
    let settings = folder.read("old/problem.yaml");
    assert!(settings.contains("\ntype: pass-fail\n"), "{settings}");
    assert!(!settings.contains("version"), "{settings}");
    assert_eq!(
        folder.paste("cat old/problem_statement/*").stdout,
        "Double it.\n\\problemname{50\\% of a\\_b}\n"
    );

    folder.judge("export kattis-2025 new").exits(0);
    let settings = folder.read("new/problem.yaml");
    let version = "problem_format_version: 2025-09\ntype: pass-fail\n";
    assert!(settings.contains(version), "{settings}");
    assert_eq!(
        folder.read("new/data/secret/test_group.yaml"),
        "output_validator_args: [\"case_sensitive\",\"float_tolerance\",\"1e-4\"]\n"
    );
    let legacy_files = folder.paste("find new -name testdata.yaml -o -name .timelimit");
    assert_eq!(legacy_files.stdout, "");
}

#[test]
fn a_problem_with_no_validator_gets_one_that_knows_its_inputs() {
    let folder = doubling("");
    folder
        .judge("export kattis-2025 out")
        .exits(0)
        .complains("accepts only the exported inputs");
    folder.judge("validate -C out").exits(0);
    folder
        .write("new.in", "51\n")
        .judge("validate new.in -C out")
        .exits(1)
        .prints("write a validator");
}

#[test]
fn only_a_pass_fail_group_is_required() {
    let groups = "groups = [
      { name = 'high', cases = '3', points = 10 },
      { name = 'low', cases = '{1,2}', points = 90, requires = ['high'] },
    ]";
    let folder = three_cases(groups, PARTLY_RIGHT);
    folder.judge("export kattis-2025 out").exits(0);
    let settings = |group: &str| folder.read(&format!("out/data/secret/{group}/test_group.yaml"));
    assert!(settings("02-low").contains("require_pass: [\"secret/01-high-in-full\"]"));
    assert!(settings("01-high-in-full").starts_with("max_score: 0\nscore_aggregation: pass-fail"));
    let scores = crate::kattis::scores(&folder.json("run a.sh b.sh -C out"));
    assert_eq!(scores, [100.0, 5.0]);
}

#[test]
fn the_later_version_refuses_a_fraction_of_a_point() {
    let groups = "groups = [{ name = 'all', cases = '*', points = 2.5 }]";
    let folder = three_cases(groups, PARTLY_RIGHT);
    folder
        .judge("export kattis-2025 out")
        .exits(2)
        .complains("group `all` is worth 2.5");
    assert!(!folder.path("out").exists());
    folder.judge("export kattis out").exits(0);
}

#[test]
fn a_name_that_the_formats_tools_refuse_is_pointed_out() {
    let folder = doubling("");
    folder
        .judge("export kattis Two-x.zip")
        .exits(0)
        .complains("rename `Two-x`");
    for line in ["export kattis 2x.zip", "export plain Two-x"] {
        let ran = folder.judge(line).exits(0);
        assert!(!ran.stderr.contains("rename"), "{ran}");
    }
}

#[test]
fn an_export_among_the_cases_is_refused() {
    let folder = crate::support::Folder::with(&[("tests/1.in", "1"), ("tests/1.ans", "1")]);
    let ran = folder.judge("export kattis tests/new/out");
    ran.exits(2).complains("more cases");
    assert!(!folder.path("tests/new/out").exists());
}
