//! Real builds by maturin, in the dev profile.
//!
//! The two builds share a target folder, and use the same Zig and the same flags, so the code is
//! compiled only once. The one from git must come first: pip's clone has new modification times, so
//! Cargo would compile the workspace again for it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use super::action::Job;
use super::{ARCH, VERSION, archive_name};
use crate::support::{Folder, Ran, checkout, needs};

/// Where `scripts/release/tools` installs maturin.
const MATURIN: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/target/release-tools/bin/maturin"
);

/// A path that lasts between runs of the tests.
fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn builder(folder: &Folder, program: impl AsRef<Path>) -> Command {
    let tools = Path::new(MATURIN).parent().unwrap();
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let mut command = folder.program(program.as_ref());
    command
        .env("PATH", path)
        .env("CARGO_TARGET_DIR", kept("wheel-target"))
        .env("CARGO_INCREMENTAL", "0");
    command
}

/// How pip ended when it installed a git repository of the working tree into `kept("from-git")`.
static GIT_INSTALL: LazyLock<Ran> = LazyLock::new(|| {
    let folder = Folder::new();
    let commit = r#"git init -q && git --work-tree="$1" add -A &&
        git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm all"#;
    let mut shell = folder.program("bash");
    Ran::of(shell.args(["-c", commit, "bash"]).arg(checkout())).exits(0);

    let _ = fs::remove_dir_all(kept("from-git"));
    let flags = "--profile dev --zig --compatibility manylinux2014";
    Ran::of(
        builder(&folder, "pip")
            .env("MATURIN_PEP517_ARGS", flags)
            .args(["install", "--no-index", "--no-cache-dir"])
            .args(["--no-build-isolation", "--check-build-dependencies"])
            .arg(format!("git+file://{}", folder.root().display()))
            .arg("--target")
            .arg(kept("from-git")),
    )
});

/// Checks the `judge` in `bin`, with nothing but its folder and a few system tools on the `PATH`.
fn assert_works_without_rust(bin: &Path) {
    let tools = Folder::new();
    // The system's own come first, since a version manager's shim would need more programs.
    let link = "PATH=/usr/bin:$PATH; ln -s $(command -v g++ as ld python3) .";
    tools.paste(link).exits(0);
    let folder = Folder::new();
    let run = |line: &str| {
        let mut shell = folder.program("/bin/sh");
        shell.env_clear().env("JUDGE_CACHE_DIR", folder.cache());
        shell.env("PATH", std::env::join_paths([bin, tools.root()]).unwrap());
        Ran::of(shell.args(["-c", line]))
    };
    run("! command -v cargo && ! command -v rustc").exits(0);
    let version = run("judge --version").exits(0);
    assert_eq!(version.stdout, format!("judge {VERSION}\n"));
    run("judge init && judge run").exits(0).prints("AC");

    // The tests' own build trusts this checkout's generators. An installed one must not.
    let manifest = format!(
        "problems.p.reference = {{ cargo = '{}/generators', bin = 'any' }}",
        checkout().display()
    );
    folder
        .write("trust/judge.toml", manifest)
        .write("trust/cases/p/1.in", "1\n")
        .write("trust/a.py", "print(1)");
    run("cd trust && judge run a.py")
        .exits(2)
        .complains("add --cargo");
}

#[test]
fn pip_installs_from_a_git_url() {
    needs!("git", MATURIN);
    assert_eq!(GIT_INSTALL.status, 0, "{}", *GIT_INSTALL);
    assert_works_without_rust(&kept("from-git/bin"));

    // Nor does it trust a path in pip's clone, which anyone can make again once pip has removed it.
    let binary = fs::read(kept("from-git/bin/judge")).unwrap();
    assert_eq!(memchr::memmem::find(&binary, b"pip-req-build-"), None);
}

#[test]
fn a_release_installs_without_rust() {
    needs!("git", "curl", MATURIN);
    LazyLock::force(&GIT_INSTALL);
    let folder = Folder::new();
    let mut build = builder(&folder, checkout().join("scripts/release/build"));
    Ran::of(build.args(["dist", "--profile", "dev"])).exits(0);
    let wheel =
        format!("judge_harness-{VERSION}-py3-none-manylinux2014_{ARCH}.manylinux_2_17_{ARCH}.whl");
    let archive = format!("{}.tar.gz", archive_name(VERSION));
    folder
        .paste("cd dist && sha256sum --check *.sha256")
        .exits(0)
        .prints(&format!("{wheel}: OK"))
        .prints(&format!("{archive}: OK"));

    Ran::of(builder(&folder, "python3").args(["-m", "venv", "venv"])).exits(0);
    let mut pip = folder.program(folder.path("venv/bin/pip"));
    pip.env("PATH", folder.path("venv/bin"));
    Ran::of(pip.args(["install", "--no-index", &format!("dist/{wheel}")])).exits(0);
    assert_works_without_rust(&folder.path("venv/bin"));

    let needed = folder.paste("readelf --version-info venv/bin/judge").stdout;
    let glibc = Regex::new(r"GLIBC_2\.(\d+)").unwrap();
    let minors = glibc.captures_iter(&needed);
    let newest = minors.map(|found| found[1].parse::<u32>().unwrap()).max();
    assert!(newest.unwrap() <= 17, "{needed}");

    let job = Job::new();
    let url = format!("file://{}", folder.path("dist").display());
    job.run(&[("url", &url), ("arguments", "init")]).exits(0);
    job.run(&[("url", &url)]).exits(0).prints("AC");
}
