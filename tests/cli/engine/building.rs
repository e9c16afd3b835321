//! Sources as people write them, and the other forms that a program can take.

use super::{SOLVE, SUM_PY, assert_says, c, judge_source, sum_problem};
use crate::support::Ran;

fn manifest(submissions: &str) -> String {
    format!("[problems.p]\ncases = 'cases'\n[problems.p.submissions]\n{submissions}\n")
}

#[test]
fn comments_in_legacy_encodings_compile() {
    let with_comment = |opening: &str, source: &str| {
        [
            opening.as_bytes(),
            b" \xC4\xE3\xBA\xC3 caf\xE9\n",
            source.as_bytes(),
        ]
        .concat()
    };
    let java = "class A { public static void main(String[] a) { System.out.println(3); } }";
    judge_source("a.c", with_comment("//", &c(SOLVE)), "").deciding_case("AC");
    judge_source("a.py", with_comment("#", SUM_PY), "").deciding_case("AC");
    crate::support::needs!("javac");
    judge_source("a.java", with_comment("//", java), "").deciding_case("AC");
}

#[test]
fn online_judge_is_defined() {
    let body = format!("#ifndef ONLINE_JUDGE\nfreopen(\"in.txt\", \"r\", stdin);\n#endif\n{SOLVE}");
    judge_source("a.c", c(&body), "").deciding_case("AC");
}

#[test]
fn an_old_source_is_ce_in_the_compilers_words_until_it_gets_its_own_flags() {
    let folder = sum_problem();
    folder.write(
        "old.cpp",
        "#include <cstdio>\nint main() { char s[9]; gets(s); puts(\"3\"); }",
    );
    let run = folder.json("run old.cpp").exits(1);
    assert_eq!(run.verdicts(), ["CE"]);
    assert_says(&run.submissions()[0], "gets");
    folder.write(
        "judge.toml",
        manifest("'old.cpp' = { expect = 'AC', flags = ['-std=c++11'] }"),
    );
    folder.json("run").exits(0);
}

#[test]
fn the_precompiled_header_changes_no_meaning() {
    let folder = sum_problem();
    let main = "int main() { std::vector<int> v(1); v[1] = 0; std::cout << 3; }";
    folder.write(
        "twice.cpp",
        format!("#include <bits/stdc++.h>\n#include <bits/stdc++.h>\n{main}"),
    );
    folder.write(
        "debug.cpp",
        format!("#define _GLIBCXX_ASSERTIONS\n#include <bits/stdc++.h>\n{main}"),
    );
    assert_eq!(
        folder.json("run twice.cpp debug.cpp").verdicts(),
        ["AC", "RE"]
    );
}

#[test]
fn headers_beside_above_and_on_the_include_path_are_found() {
    let folder = sum_problem();
    folder
        .write("one.h", "#define ONE 1\n")
        .write("lib/deep/two", "#define TWO 2\n");
    folder.write(
        "sol/a.c",
        format!(
            "#include \"../one.h\"\n#include <deep/two>\n{}",
            c("printf(\"%d\", ONE + TWO);")
        ),
    );
    folder.write(
        "judge.toml",
        manifest("'sol/a.c' = { expect = 'AC', flags = ['-Ilib'] }"),
    );
    folder.json("run").exits(0);
}

#[test]
fn folders_scripts_and_commands_are_programs() {
    let folder = sum_problem();
    folder.write(
        "parts/main.c",
        "int solve(void);\nint main(void) { return solve(); }",
    );
    folder.write(
        "parts/solve.c",
        c(SOLVE)
            .replace("main", "solve")
            .replace("a + b);", "a + b); return 0;"),
    );
    folder
        .write(
            "scripted/build",
            "#!/bin/sh\ngcc -o run a.c && chmod +x run\n",
        )
        .write("scripted/a.c", c(SOLVE));
    folder.write("a.py", SUM_PY);
    assert_eq!(
        folder.json("run parts scripted 'python3 a.py'").verdicts(),
        ["AC"; 3]
    );
}

#[test]
fn judge_toml_extends_and_overrides_the_languages() {
    let folder = sum_problem();
    let languages = "[languages.awk]\nextensions = ['awk']\nrun = ['awk', '-f', '{main}']\n\
                     [languages.c]\nflags = ['-DSUM=3']\n";
    folder.write(
        "judge.toml",
        languages.to_owned() + &manifest("'a.*' = 'AC'"),
    );
    folder
        .write("a.awk", "{ print $1 + $2 }")
        .write("a.c", c("printf(\"%d\", SUM);"));
    assert_eq!(folder.json("run").exits(0).verdicts(), ["AC"; 2]);
}

#[test]
fn a_missing_toolchain_skips_visibly_and_is_an_error_under_strict() {
    let folder = sum_problem();
    let languages = "[languages.rare]\nextensions = ['rare']\nrun = ['no-such-tool', '{main}']\n";
    folder.write(
        "judge.toml",
        languages.to_owned() + &manifest("'a.*' = 'AC'"),
    );
    folder.write("a.py", SUM_PY).write("a.rare", "");
    let run = folder
        .json("run")
        .exits(0)
        .complains("`no-such-tool` is not installed");
    assert_eq!(run.verdicts(), ["AC", "skipped"]);
    assert_eq!(
        folder.json("run --strict").exits(2).verdicts(),
        ["AC", "error"]
    );
    folder.judge("run a.rare").exits(2);
}

#[test]
fn named_files_and_streams_both_work_in_one_problem() {
    let folder = sum_problem();
    let redirect =
        r#"if (!freopen("sum.in", "r", stdin) || !freopen("sum.out", "w", stdout)) return 1;"#;
    folder
        .write("files.c", c(&format!("{redirect}\n{SOLVE}")))
        .write("streams.py", SUM_PY);
    let run = folder.json("run files.c streams.py --input-file sum.in --output-file sum.out");
    assert_eq!(run.verdicts(), ["AC"; 2]);
    assert_says(
        &folder.json("run files.c").deciding_case("RE"),
        "`sum.in`; if the problem has named files",
    );
}

#[test]
fn awkward_paths_work_and_their_replay_can_be_pasted() {
    let folder = sum_problem();
    let (cases, solution) = ("it's \"né\" $HOME", "-a {main} `x`.py");
    folder
        .write(&format!("{cases}/a b.in"), "1 2\n")
        .write(&format!("{cases}/a b.ans"), "3\n");
    folder.write(solution, "print(4)\n");
    let mut command = folder.command("run --format json --time-limit 3s --cases");
    let case = Ran::of(command.args([cases, "--", solution])).deciding_case("WA");
    let replay = case["evidence"]["replay"].as_str().unwrap();
    folder
        .paste(replay)
        .exits(1)
        .prints("WA on case a b")
        .prints("3 s");
}
