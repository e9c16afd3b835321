//! What builds and runs in the user's shell does so here, and still reads no answer.

use std::process::Command;

use super::{SUM_PY, assert_says, judge_source, sum_problem};
use crate::support::{Folder, Ran, needs};

/// A C program that prints `K`, after the given lines.
fn printing_k(opening: &str) -> String {
    format!("{opening}\nint printf(const char *, ...);\nint main(void) {{ printf(\"%d\", K); }}\n")
}

/// The verdicts of `judge run ARGUMENTS`, with the shell's `VARIABLE=value` words before it.
fn verdicts(folder: &Folder, variables: &str, arguments: &str) -> Vec<String> {
    let line = format!("{variables} judge run --format json {arguments}");
    folder.paste(&line).verdicts()
}

fn python(folder: &Folder, arguments: &[&str]) -> String {
    let ran = Ran::of(folder.program("python3").args(arguments));
    ran.exits(0).stdout.trim().to_owned()
}

#[test]
fn an_include_folder_counts_in_every_spelling() {
    let folder = sum_problem();
    folder.write("lib/mine/k", "const int K = 3;\n");
    folder.write("a.c", printing_k("#include <mine/k>"));
    for variables in ["C_INCLUDE_PATH=lib", "CPATH=/nowhere:$PWD/lib"] {
        assert_eq!(verdicts(&folder, variables, "a.c"), ["AC"], "{variables}");
    }
    for setting in [
        "flags = ['-isystem', 'lib']",
        "flags = ['--include-directory=lib']",
        "compile = ['gcc', '-Ilib', '-o', '{binary}', '{sources}']",
    ] {
        folder.write("judge.toml", format!("[languages.c]\n{setting}"));
        assert_eq!(verdicts(&folder, "", "a.c"), ["AC"], "{setting}");
    }
}

#[test]
fn a_header_may_be_named_by_a_macro_a_flag_or_its_full_path() {
    let folder = sum_problem();
    folder.write("lib/k.h", "#include \"three.h\"\n#define K THREE\n");
    folder.write("lib/three.h", "#define THREE 3\n");
    let full = format!("#include \"{}\"", folder.path("lib/k.h").display());
    folder.write("macro.c", printing_k("#define H \"lib/k.h\"\n#include H"));
    folder.write("full.c", printing_k(&full));
    assert_eq!(verdicts(&folder, "", "macro.c full.c"), ["AC"; 2]);
    folder.write("lib/three.h", "#define THREE 4\n");
    assert_eq!(verdicts(&folder, "", "macro.c full.c"), ["WA"; 2]);

    folder.write("forced.c", printing_k("#undef THREE\n#define THREE 3"));
    folder.write("judge.toml", "languages.c.flags = ['-include', 'lib/k.h']");
    assert_eq!(verdicts(&folder, "", "forced.c"), ["AC"]);
}

#[test]
fn a_personal_stdcxx_header_is_the_one_that_is_read() {
    let folder = sum_problem();
    folder.write("bits/stdc++.h", "#include <cstdio>\n#define MINE 3\n");
    let main = "#include <bits/stdc++.h>\nint main() { printf(\"%d\", MINE); }";
    folder.write("a.cpp", main);
    assert_eq!(verdicts(&folder, "CPLUS_INCLUDE_PATH=.", "a.cpp"), ["AC"]);
}

#[test]
fn no_answer_or_private_file_is_included() {
    let folder = Folder::with(&[
        ("t/01", "1 2\n"),
        ("t/01.a", "3\n"),
        ("t/02", "#define K 3\n"),
        ("t/02.a", "3\n"),
        ("lib/.private", "#define K 3\n"),
        ("notes", "#define K 3\n"),
    ]);
    let mut names = String::new();
    let answer = "int K =\n#define ANSWER \"t/01.a\"\n#include ANSWER\n;";
    let openings = [
        answer,
        "#include <02>",
        "#include <../notes>",
        "#include <.private>",
    ];
    for (index, opening) in openings.into_iter().enumerate() {
        folder.write(&format!("{index}.c"), printing_k(opening));
        names += &format!(" {index}.c");
    }
    let run = folder.paste(&format!(
        "CPATH=t:lib judge run --cases t --format json {names}"
    ));
    assert_eq!(run.verdicts(), ["CE"; 4]);
    assert_says(&run.submissions()[0], "--allow-read t/01.a");
}

#[test]
fn the_environment_of_judge_is_not_included() {
    let folder = sum_problem();
    let path = "../".repeat(folder.root().components().count() - 1) + "proc/self/environ";
    let main = r#"fn main() { assert!(!include_str!("PATH").contains("PRIVATE=")); print!("3") }"#;
    folder.write("a.rs", main.replace("PATH", &path));
    // From the build's folder, that path leads to the compiler's own environment or nowhere.
    let verdicts = verdicts(&folder, "PRIVATE=1", "a.rs");
    assert!(verdicts == ["AC"] || verdicts == ["CE"], "{verdicts:?}");
}

#[test]
fn an_edit_under_allow_read_is_seen_by_builds_and_runs() {
    let (folder, library) = (sum_problem(), Folder::new());
    let root = library.root().display();
    folder.write("a.c", printing_k(&format!("#include \"{root}/k.h\"")));
    let import = format!("import sys\nsys.path.append('{root}')\nimport k\n");
    folder.write("a.py", import);
    folder.write("data.py", format!("print(open('{root}/k.txt').read())"));
    for (k, verdict) in [(3, "AC"), (4, "WA")] {
        library.write("k.h", format!("#define K {k}"));
        library.write("k.py", format!("print({k})"));
        library.write("k.txt", k.to_string());
        let arguments = format!("a.c a.py data.py --allow-read {root}");
        assert_eq!(verdicts(&folder, "", &arguments), [verdict; 3]);
    }
}

#[test]
fn a_header_that_is_installed_or_changed_beside_the_compiler_is_seen() {
    let (folder, prefix) = (sum_problem(), Folder::new());
    let root = prefix.root().display();
    let wrapper = format!("#!/bin/sh\nexec gcc -isystem {root}/include \"$@\"\n");
    prefix.write("bin/my-gcc", wrapper).write("lib/empty", "");
    Ran::of(
        Command::new("chmod")
            .arg("+x")
            .arg(prefix.path("bin/my-gcc")),
    )
    .exits(0);
    let line = "languages.c.compile = ['my-gcc', '-o', '{binary}', '{sources}']";
    folder.write("judge.toml", line);
    folder.write("a.c", printing_k("#include <k.h>"));
    let judge = || verdicts(&folder, &format!("PATH={root}/bin:$PATH"), "a.c");
    assert_eq!(judge(), ["CE"]);
    for (k, verdict) in [(3, "AC"), (4, "WA"), (3, "AC")] {
        prefix.write("include/k.h", format!("#define K {k}"));
        assert_eq!(judge(), [verdict]);
    }
}

#[test]
fn python_imports_are_found_wherever_they_stand() {
    let folder = sum_problem();
    let scripts = [
        "from pk import (\n    aa,\n)\nprint(aa.V)",
        "try: from pk.aa import V\nexcept ImportError: V = 0\nprint(V)",
        "from pk import *\nprint(aa.V)",
        "import importlib\nprint(importlib.import_module('pk.aa').V)",
        "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/../lib')\nimport three",
    ];
    folder.write("s/pk/__init__.py", "__all__ = ['aa']");
    folder.write("s/pk/aa.py", "from .inner.bb import V");
    folder.write("s/pk/inner/bb.py", "V = 3");
    folder.write("lib/three.py", "print(3)");
    for (index, script) in scripts.iter().enumerate() {
        folder.write(&format!("s/{index}.py"), script);
    }
    assert_eq!(verdicts(&folder, "", "s/*.py"), ["AC"; 5]);
}

#[test]
fn pythonpath_gives_its_modules_and_nothing_else() {
    let folder = sum_problem();
    folder.write("mylib/m.py", SUM_PY);
    folder.write("deep/x/a.py", "import mylib.m");
    let peek = "import os, mylib.m\nopen(os.environ['PYTHONPATH'] + '/cases/1.ans')";
    folder.write("deep/x/peek.py", peek);
    let programs = "deep/x/a.py 'python3 deep/x/a.py' deep/x/peek.py";
    assert_eq!(
        verdicts(&folder, "PYTHONPATH=$PWD", programs),
        ["AC", "AC", "RE"]
    );
    assert_eq!(verdicts(&folder, "", "deep/x/a.py"), ["RE"]);
}

#[test]
fn a_package_of_the_users_is_seen_as_it_is_installed_and_changed() {
    let folder = sum_problem();
    folder.write("a.py", "import outer");
    let question = "import sys; print('lib/python%d.%d/site-packages' % sys.version_info[:2])";
    let packages = format!("base/{}", python(&folder, &["-c", question]));
    let judge = || verdicts(&folder, "PYTHONUSERBASE=$PWD/base", "a.py");
    assert_eq!(judge(), ["RE"]);
    folder.write(
        &format!("{packages}/outer/__init__.py"),
        "import inner.part",
    );
    for (source, verdict) in [("print(3)", "AC"), ("print(4)", "WA")] {
        folder.write(&format!("{packages}/inner/part.py"), source);
        assert_eq!(judge(), [verdict]);
    }
    // An editable install names a folder of the user's.
    folder.write(
        &format!("{packages}/mine.pth"),
        folder.path("work").to_str().unwrap(),
    );
    folder
        .write("work/mine.py", SUM_PY)
        .write("a.py", "import mine");
    assert_eq!(judge(), ["AC"]);
}

#[test]
fn the_python_of_a_virtual_environment_runs_by_its_path() {
    let folder = sum_problem();
    python(&folder, &["-m", "venv", "--without-pip", "v"]);
    folder.write("a.py", "import installed");
    for (source, verdict) in [("print(3)", "AC"), ("print(4)", "WA")] {
        let install = format!("echo '{source}' > $(echo v/lib/*/site-packages)/installed.py;");
        let programs = "\"$PWD/v/bin/python a.py\" 'v/bin/python a.py'";
        assert_eq!(verdicts(&folder, &install, programs), [verdict; 2]);
    }
}

#[test]
fn java_pascal_and_javascript_get_the_files_beside_them() {
    needs!("javac", "fpc", "node");
    let folder = sum_problem();
    let main = "class A { public static void main(String[] a) { System.out.print(Three.K); } }";
    folder.write("A.java", main);
    folder.write("Three.java", "class Three { static long K = 3; }");
    folder.write("a.pas", "uses three; begin write(K) end.");
    folder.write(
        "three.pas",
        "unit three; interface const K = 3; implementation end.",
    );
    folder.write("a.js", "console.log(String(require('./three')))");
    folder.write("three.js", "module.exports = 3");
    let arguments = "A.java a.pas a.js --time-limit 10s";
    assert_eq!(verdicts(&folder, "", arguments), ["AC"; 3]);
}

#[test]
fn a_source_in_a_cargo_package_gets_its_crates_only_under_the_flag() {
    let folder = sum_problem();
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    let own = package("own") + "[dependencies]\nthree.path = 'three'\n[workspace]";
    folder
        .write("Cargo.toml", own)
        .write("three/Cargo.toml", package("three"));
    folder.write("three/src/lib.rs", "pub const K: u8 = 3;");
    folder.write("src/bin/a.rs", "fn main() { print!(\"{}\", three::K) }");
    let run = folder.json("run src/bin/a.rs");
    assert_says(&run.submissions()[0], "`--cargo` builds it");
    assert_eq!(verdicts(&folder, "", "src/bin/a.rs --cargo"), ["AC"]);

    let declared = "[problems.p]\ncases = 'cases'\nsubmissions = { 'src/bin/a.rs' = 'AC' }";
    folder.write("judge.toml", declared);
    assert_eq!(verdicts(&folder, "", "src/bin/a.rs --cargo"), ["CE"]);
}

#[test]
fn a_source_gets_the_standard_that_it_compiles_under() {
    let print = "#include <cstdio>\nint main() { printf(\"%d\", K); }";
    let folder = sum_problem();
    let new = "struct S { int operator[](int a, int b) { return a + b; } };\nint K = S()[1, 2];";
    folder.write("new.cpp", format!("{new}\n{print}"));
    folder.write("old.cpp", format!("int concept = 3, K = concept;\n{print}"));
    let chain = "fn main() { if let Some(k) = Some(3) && k > 0 { print!(\"{k}\") } }";
    folder.write("new.rs", chain);
    folder.write("old.rs", "fn main() { let gen = 3; print!(\"{gen}\") }");
    assert_eq!(
        verdicts(&folder, "", "new.cpp old.cpp new.rs old.rs"),
        ["AC"; 4]
    );
    folder.write("judge.toml", "languages.cpp.flags = ['-std=c++20']");
    assert_eq!(verdicts(&folder, "", "new.cpp"), ["CE"]);
}

/// This is how a libstdc++ that was built for an old glibc, as conda-forge's is, starts threads.
#[test]
fn thread_functions_that_are_only_weakly_referenced_are_linked() {
    let source = "#include <cstdio>\nextern \"C\" {\n\
        [[gnu::weak]] void __pthread_key_create(), pthread_create(), pthread_detach();\n}\n\
        int main() { printf(\"%d\", !!__pthread_key_create + !!pthread_create + !!pthread_detach); }";
    judge_source("a.cpp", source, "").deciding_case("AC");
}

#[test]
fn a_folder_of_several_programs_needs_an_entry() {
    let folder = sum_problem();
    folder
        .write("s/sum.py", "import add")
        .write("s/add.py", SUM_PY);
    assert_eq!(verdicts(&folder, "", "s"), ["AC"]);
    folder.write("s/palin.py", "print('x')");
    let run = folder.judge("run s").exits(2);
    run.complains("several programs: palin.py, sum.py")
        .complains("`entry`");

    folder
        .write("c/a.c", printing_k("#define K 4"))
        .write("c/b.c", printing_k("#define K 3"));
    folder.judge("run c").exits(2).complains("a.c, b.c");
    folder
        .write("mixed/a.c", printing_k("#define K 4"))
        .write("mixed/b.py", SUM_PY);
    folder.judge("run mixed").exits(2).complains("a.c, b.py");

    let entries = [("s", "sum.py"), ("c", "b.c"), ("mixed", "b.py")]
        .map(|(name, entry)| format!("{name} = {{ expect = 'AC', entry = '{entry}' }}\n"));
    let header = "[problems.p]\ncases = 'cases'\n[problems.p.submissions]\n";
    folder.write("judge.toml", header.to_owned() + &entries.concat());
    assert_eq!(verdicts(&folder, "", ""), ["AC"; 3]);
}

#[test]
fn a_result_of_another_build_of_judge_is_not_reused() {
    let folder = sum_problem().with_own_cache();
    folder.write("a.py", SUM_PY);
    let is_stored = |line: &str| {
        let run = folder.paste(&format!("{line} run a.py --format json"));
        run.deciding_case("AC")["stored"] == true
    };
    assert!(!is_stored("judge"));
    assert!(is_stored("cp \"$(command -v judge)\" copy && ./copy"));
    assert!(!is_stored("echo >> copy && ./copy"));
}
