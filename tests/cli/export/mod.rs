//! `judge export`: what is written loads again, with the same verdicts.

mod dialogues;
mod flat;
mod versions;

use crate::interaction::DOUBLER;
use crate::kattis::{SMALL_ONLY, scores};
use crate::packages::{grouped, polygon};
use crate::support::{Folder, Ran};
use crate::{cms, kattis, polygon as polygons};

fn doubling(settings: &str) -> Folder {
    let manifest = format!(
        "[problems.p]\ncases = 'cases'\n{settings}\n[problems.p.submissions]\n'a.sh' = 'AC'\n'b.sh' = 'WA'"
    );
    Folder::with(&[
        ("judge.toml", &manifest),
        ("cases/a b.in", "50\n"),
        ("cases/a b.ans", "100\n"),
        ("a.sh", DOUBLER),
        ("b.sh", SMALL_ONLY),
    ])
}

#[track_caller]
fn assert_round_trips(folder: &Folder) {
    for (format, destination) in [
        ("kattis", "k.zip"),
        ("kattis-2025", "new"),
        ("plain", "plain"),
    ] {
        folder
            .judge(&format!("export {format} {destination}"))
            .exits(0);
        let ran = folder.json(&format!("run -C {destination}")).exits(0);
        assert_eq!(ran.verdicts(), ["AC", "WA"], "{format}");
    }
}

/// Judges `solutions` in the problem at `path`, where they get `expected`, and in each export.
#[track_caller]
fn assert_exports_agree(folder: &Folder, path: &str, solutions: &str, expected: &[f64]) {
    let run = |path: &str| folder.json(&format!("run -C {path} {solutions}"));
    let original = run(path);
    assert_eq!(scores(&original), expected, "{original}");
    let exports = Folder::new();
    for format in ["plain", "kattis", "kattis-2025", "cms"] {
        let export = exports.path(format).display().to_string();
        folder
            .judge(&format!("export {format} {export} -C {path}"))
            .exits(0);
        let ran = run(&export);
        let is_scored = !expected.is_empty();
        if is_scored {
            assert_eq!(scores(&ran), expected, "{format}\n{ran}");
        }
        // Kattis calls every output that scores accepted, and CMS only one with full credit.
        if !is_scored || format == "plain" || !ran.stdout.contains("\"credit\"") {
            assert_eq!(ran.verdicts(), original.verdicts(), "{format}\n{ran}");
        }
    }
}

/// Doubles 1, 2 and 50, with solutions that are right, wrong on the last, and wrong on all.
fn three_cases(settings: &str, checker: &str) -> Folder {
    let manifest = format!(
        "[problems.p]\ncases = 'cases'\nreference = 'a.sh'\nchecker = 'check.sh'\n{settings}"
    );
    Folder::with(&[
        ("judge.toml", &manifest),
        ("cases/1.in", "1\n"),
        ("cases/2.in", "2\n"),
        ("cases/3.in", "50\n"),
        ("check.sh", checker),
        ("a.sh", DOUBLER),
        ("b.sh", SMALL_ONLY),
        ("c.sh", "echo 7"),
    ])
}

const PARTLY_RIGHT: &str = r#"cmp -s "$2" "$3" && exit 0
[ "$(cat "$2")" = 7 ] && echo 'points 0 no' >&2 && exit 7
echo 'partially correct (50) half' >&2; exit 50"#;

#[test]
fn no_points_and_partial_credit_are_wrong_where_there_are_no_scores() {
    let folder = three_cases("", PARTLY_RIGHT);
    assert_eq!(
        folder.json("run a.sh b.sh c.sh").verdicts(),
        ["AC", "WA", "WA"]
    );
    assert_exports_agree(&folder, ".", "a.sh b.sh c.sh", &[]);
}

#[test]
fn partial_credit_survives_from_each_protocol() {
    let groups = "groups = [
      { name = 'low', cases = '{1,2}', points = 20, scoring = 'sum' },
      { name = 'high', cases = '{2,3}', points = 80 },
    ]";
    let kattis = |file: &str, credit: &str| {
        format!(r#"cmp -s - "$2" || echo {credit} >"$3/{file}.txt"; exit 42"#)
    };
    for (protocol, checker, expected) in [
        ("testlib", PARTLY_RIGHT.to_owned(), [100.0, 60.0, 0.0]),
        ("cms", cms::HALF_CREDIT.to_owned(), [100.0, 60.0, 50.0]),
        (
            "kattis",
            kattis("score_multiplier", "0.25"),
            [100.0, 40.0, 25.0],
        ),
    ] {
        let folder = three_cases(
            &format!("checker-protocol = '{protocol}'\n{groups}"),
            &checker,
        );
        assert_exports_agree(&folder, ".", "a.sh b.sh c.sh", &expected);
    }
}

#[test]
fn a_checkers_points_survive_with_their_scale_and_its_arguments() {
    use polygons::{ONE_GROUP, PERCENT, TWO_TESTS, giving, package};
    let by_group = r#"<tests><test group="a" points="10"/><test group="b" points="30"/></tests>"#;
    let asking = format!(r#"[ "$6 $7" = '--group a' ] && exit 0; {}"#, giving(30, 3));
    for (folder, expected) in [
        (package(PERCENT, TWO_TESTS, &giving(100, 50)), [40.0, 25.0]),
        (package("", ONE_GROUP, &giving(50, 1)), [100.0, 2.0]),
        (package("", by_group, &asking), [40.0, 13.0]),
    ] {
        assert_exports_agree(&folder, ".", "right.sh small.sh", &expected);
    }
}

#[test]
fn a_group_still_scores_nothing_after_one_that_it_requires_has_failed() {
    let groups = "groups = [
      { name = 'high', cases = '3', points = 10 },
      { name = 'low', cases = '{1,2}', points = 90, scoring = 'sum', requires = ['high'] },
    ]";
    let folder = three_cases(groups, r#"cmp -s "$2" "$3""#);
    folder.write("c.sh", "read -r n; echo $((n == 1 ? 0 : 2 * n))");
    assert_exports_agree(&folder, ".", "a.sh b.sh c.sh", &[100.0, 0.0, 55.0]);
}

#[test]
fn flags_that_differ_between_cases_survive() {
    let folder = kattis::package("limits: {time_limit: 2}");
    folder
        .write(
            "data/secret/b/testdata.yaml",
            "output_validator_flags: float_tolerance 0.5",
        )
        .write("a.sh", "read -r n; echo $((2 * n + n / 50))")
        .write("b.sh", "read -r n; echo $((2 * n + 1))");
    assert_eq!(folder.json("run a.sh b.sh").verdicts(), ["AC", "WA"]);
    assert_exports_agree(&folder, ".", "a.sh b.sh", &[]);
}

#[test]
fn a_built_in_checker_is_exported_as_a_script_that_agrees_with_it() {
    let outputs = [
        "0.3 a\nb\n",
        "0.3 a b",
        "b\n0.3  a\n\n",
        "0.4 a\nb\n",
        "0.3 A\r\nb",
        "0.3 a\n",
    ];
    for checker in [
        "tokens",
        "exact",
        "lines:ignore-case",
        "lines:unordered",
        "float:0.1",
        "testlib:fcmp",
    ] {
        let folder = Folder::with(&[("1.in", "\n"), ("1.ans", outputs[0])]);
        folder
            .judge(&format!("export cms out --checker {checker}"))
            .exits(0);
        let mut names = String::new();
        let mut exported = Vec::new();
        for (index, output) in outputs.iter().enumerate() {
            folder
                .write(&format!("{index}.sh"), format!("printf {output:?}"))
                .write("output", output);
            names += &format!(" {index}.sh");
            let ran = folder.paste("out/check/checker 1.in 1.ans output").exits(0);
            exported.push(if ran.stdout == "1\n" { "AC" } else { "WA" });
        }
        let own = folder.json(&format!("run --cases . --checker {checker} {names}"));
        assert_eq!(own.verdicts(), exported, "{checker}");
    }
}

#[test]
fn a_compiled_checker_reaches_cms_as_one_file() {
    let folder = doubling("checker = 'check.c'");
    folder.write("check.c", "#include <stdio.h>\nint main(int n, char **v) { return fgetc(fopen(v[2], \"r\")) != '1'; }");
    folder.judge("export cms out").exits(0);
    let score = |output| {
        folder
            .write("o", output)
            .paste("cp out/check/checker c; ./c o o o")
            .stdout
    };
    assert_eq!([score("1"), score("2")], ["1\n", "0\n"]);
}

#[test]
fn new_solutions_get_the_grader_in_each_export() {
    let folder = three_cases("graders = ['main.c']", r#"cmp -s "$2" "$3""#);
    folder
        .write("main.c", "#include <stdio.h>\nint f(int); int main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", f(n)); }")
        .write("f.c", "int f(int n) { return 2 * n; }");
    folder.judge("run f.c").exits(0);
    assert_exports_agree(&folder, ".", "f.c", &[]);
}

#[test]
fn several_passes_need_the_later_version_of_the_format() {
    let folder = doubling("passes = 2\nchecker = 'check.sh'\nchecker-protocol = 'kattis'");
    let checker = r#"read -r n; [ "$n" = 200 ] && exit 42
        [ "$n" = 100 ] && echo 100 >"$3/nextpass.in" && exit 42; exit 43"#;
    folder.write("check.sh", checker);
    assert_round_trips(&folder);
    folder
        .judge("export kattis out")
        .exits(0)
        .complains("this one is `kattis-2025`");
    let settings = folder.read("out/problem.yaml");
    assert!(
        settings.contains("2025-09\ntype: multi-pass\n"),
        "{settings}"
    );
    assert!(folder.path("out/output_validator/run").exists());
}

#[test]
fn a_submission_that_is_left_out_is_given_the_true_reason() {
    let folder = doubling("");
    folder
        .write("cases/z.in", "1\n")
        .write("cases/z.ans", "2\n")
        .write("b.sh", "read -r n; [ $n != 1 ]");
    folder
        .judge("export kattis out")
        .exits(0)
        .complains("2-z is RE");
}

#[test]
fn an_export_that_is_terminated_leaves_nothing() {
    let folder = doubling("reference = 'slow.sh'");
    folder.write("slow.sh", "sleep 8").write("out/.keep", "");
    let script = "judge export plain out/x & until ls -d out/.judge-* 2>/dev/null; do sleep 0.02; done; kill $!; wait $!";
    let ran: Ran = folder.paste(script).exits(2);
    assert_eq!(folder.paste("ls -A out").stdout, ".keep\n", "{ran}");
}

#[test]
fn a_checker_is_wrapped_for_the_targets_protocol() {
    let same = r#"[ "$(cat "$2")" = "$(cat "$3")" ]"#;
    for (protocol, checker) in [
        ("testlib", same.to_owned()),
        ("oj", format!("{same} || exit 9")),
        ("cms", format!("{same} && echo 1.0 || echo 0.5")),
        (
            "kattis",
            r#"[ "$(cat)" = "$(cat "$2")" ] && exit 42; exit 43"#.into(),
        ),
    ] {
        let folder = doubling(&format!(
            "checker = 'check.sh'\nchecker-protocol = '{protocol}'"
        ));
        assert_round_trips(folder.write("check.sh", checker));
    }
}

#[test]
fn a_testlib_interactor_is_joined_with_its_checker() {
    let folder = doubling("interactor = 'relay.sh'\nchecker = 'check.py'");
    folder
        .write(
            "relay.sh",
            r#"cat "$1"; read -r reply; echo "$reply" >"$2""#,
        )
        .write(
            "check.py",
            "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
        );
    assert_round_trips(&folder);
}

#[test]
fn scores_survive() {
    let folder = polygon();
    // It passes only the test that is worth 20 of the first group's 30.
    folder.write("part.sh", "echo 6");
    let solutions = "p/solutions/right.sh p/solutions/small.sh part.sh";
    assert_exports_agree(&folder, "p", solutions, &[100.0, 30.0, 20.0]);
}

#[test]
fn the_description_becomes_a_validator_that_stands_alone() {
    let folder = grouped();
    folder.export_for_a_quick_build("kattis");
    folder.judge("validate -C out").exits(0);
    folder.write("bad.in", "100\n");
    folder
        .judge("validate bad.in -C out")
        .exits(1)
        .prints("n <= 99");
}

#[test]
fn an_exported_validator_checks_every_structure() {
    let description = "repeat 3: x y\nrepeat 2: l r\ngraph 3 2 directed: u v\na[2][2]\nrepeat 2: g\ns\n\
        either: -1\nor: b[]\nwhere\n0 <= x, y, l, r, a, b <= 9; s in [()]{2}; g in [.#]{2}\n\
        convex (x, y); polygon (x, y); noncollinear (x, y); disjoint (l, r); bipartite; reaches(1, 3)\n\
        for i, j in 1..2: a[i][j] = a[j][i]\nconnected(g, \".\"); balanced s; g[1][1] = \".\"\n\
        b in values(x); count(distinct b) = 1; exists i in 1..3: x[i] = 4\n";
    let valid = "0 0\n4 0\n0 4\n1 2\n3 5\n1 2\n2 3\n7 8\n8 9\n..\n#.\n()\n4 4\n";
    let folder = doubling("spec = 'p.spec'");
    folder
        .write("p.spec", description)
        .write("cases/a b.in", valid);
    folder.export_for_a_quick_build("kattis");
    folder.judge("validate -C out").exits(0);
    for (good, bad, broken) in [
        ("4 0\n0 4", "0 4\n4 0", "convex"),
        ("3 5", "2 5", "disjoint"),
        ("2 3\n", "3 2\n", "reaches"),
        ("8 9", "7 9", "a[j][i]"),
        ("..\n", ".#\n", "connected"),
        ("()", ")(", "balanced"),
        ("4 4\n", "3 3\n", "values"),
        ("4 4\n", "4 0\n", "count(distinct b)"),
    ] {
        folder.write("bad.in", valid.replace(good, bad));
        folder
            .judge("validate bad.in -C out")
            .exits(1)
            .prints(broken);
    }
}

#[test]
fn what_the_target_cannot_express_is_named() {
    let folder = doubling("files.input = 'p.in'");
    folder.write("a.sh", "read -r n <p.in; echo $((2 * n))");
    let ran = folder.judge("export kattis out").exits(0);
    ran.complains("`files` is left out")
        .complains("a.sh is left out");
    assert!(!folder.path("out/submissions/accepted/a.sh").exists());
}

#[test]
fn nothing_is_replaced_and_a_failure_leaves_nothing() {
    let folder = doubling("checker = { command = ['true'] }");
    folder
        .judge("export plain cases")
        .exits(2)
        .complains("already exists");
    folder
        .judge("export plain out")
        .exits(2)
        .complains("cannot export the checker");
    assert!(!folder.path("out").exists());
}
