//! The user's settings hold everywhere, and a problem's files cannot loosen them.

use super::problem;
use crate::support::Folder;

/// Puts an executable shell script into the folder's `bin`.
fn add_tool(folder: &Folder, name: &str, script: &str) {
    folder.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
    folder.paste(&format!("chmod +x bin/{name}")).exits(0);
}

#[test]
fn a_problem_starts_cargo_only_if_the_user_says_so() {
    let folder = Folder::with(&[
        ("cases/p/1.in", "1 2\n"),
        ("a.sh", "echo 3"),
        (
            "judge.toml",
            "problems.p.reference = { cargo = 'best', bin = 'best' }",
        ),
        ("best/Cargo.toml", ""),
        (
            ".cargo/config.toml",
            "env.JUDGE_TRUST_CARGO = { value = '.', relative = true }",
        ),
    ]);
    add_tool(&folder, "cargo", "echo 'Cargo was started' >&2; exit 1");
    let run = |variables: &str, flags: &str| {
        folder.paste(&format!(
            "PATH=$PWD/bin:$PATH {variables} judge run a.sh {flags}"
        ))
    };
    for variables in ["", "JUDGE_TRUST_CARGO=.", "JUDGE_TRUST_CARGO=$PWD/cases"] {
        let refused = run(variables, "").exits(2).complains("add --cargo");
        assert!(!refused.stderr.contains("Cargo was started"), "{refused}");
    }
    run("", "--cargo").complains("Cargo was started");
    run("JUDGE_TRUST_CARGO=/nowhere:$PWD", "").complains("Cargo was started");
}

#[test]
fn settings_reach_a_node_that_gets_no_environment() {
    let folder = problem();
    // The node's kernel lacks Landlock.
    let sbatch = r#"while [ $# -gt 2 ]; do shift; done
        env -i PATH="$PATH" JUDGE_LANDLOCK_ABI=0 SLURM_ARRAY_TASK_ID=1 sh "$@" >/dev/null 2>&1
        echo 1"#;
    add_tool(&folder, "sbatch", sbatch);
    add_tool(&folder, "squeue", "");
    add_tool(&folder, "scancel", "");
    folder.write("my lib/k.h", "#define K 3\n");
    let source = "#include <k.h>\n#include <stdio.h>\nint main(void) { printf(\"%d\", K); }";
    folder.write("a.c", source);
    let run = |variables: &str| {
        folder.paste(&format!(
            "PATH=$PWD/bin:$PATH {variables} judge run a.c --on slurm --shards 1"
        ))
    };
    run("CPATH='my lib'").exits(0);
    run("JUDGE_SANDBOX=require")
        .exits(2)
        .complains("--sandbox require cannot be met");
}
