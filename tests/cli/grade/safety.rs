//! Students are strangers, and grades are precious.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use super::{SUM, columns, course, patched, rows_of, zipped};
use crate::support::{Folder, Ran};

fn with_ann() -> Folder {
    let folder = course();
    folder.write("class/Ann/sum.sh", SUM);
    folder
}

#[test]
fn without_full_isolation_it_refuses_unless_that_is_turned_off_by_name() {
    let folder = with_ann();
    let grade = |line| Ran::of(folder.command(line).env("JUDGE_LANDLOCK_ABI", "0"));
    grade("grade class --csv grades.csv")
        .exits(2)
        .complains("programs needs full isolation");
    assert!(!folder.path("grades.csv").exists());
    grade("grade class --sandbox off")
        .exits(0)
        .complains("isolation is off");
}

#[test]
fn no_entry_of_a_zip_reaches_a_classmates_file() {
    let (folder, wrong) = (course(), &b"echo 0"[..]);
    let zip = zipped(&[
        ("ann/sum.sh", SUM.as_bytes()),
        ("zed/sum.sh", SUM.as_bytes()),
        ("zed/..\\ann\\sum.sh", wrong),
        ("zed/../ann/sum.sh", wrong),
        ("zed/./sum.sh", wrong),
        ("ann\\sum.txt", wrong),
        ("zed/a.txt", wrong),
        ("zed/b.txt", wrong),
    ]);
    folder.write("class.zip", patched(zip, "zed/b.txt", b"zed/a.txt"));
    let rows = columns(&folder, "grade class.zip -p sum", "student total notes");
    assert_eq!(rows[0], "ann|100|");
    let zed = rows.last().unwrap();
    assert!(
        zed.starts_with("zed|100|") && zed.contains("leaves its folder") && zed.contains("twice"),
        "{zed}"
    );

    let climbing = "Zed_2_assignsubmission_file_..\\0-0\\alone\\sum.sh";
    let zip = zipped(&[
        ("Ann_1_assignsubmission_file_sum.sh", SUM.as_bytes()),
        (climbing, wrong),
    ]);
    folder.write("flat.zip", zip);
    assert_eq!(
        columns(&folder, "grade flat.zip -p sum -j1", "student total"),
        ["Ann|100", "Zed|0"]
    );
}

#[test]
fn zips_in_a_hand_in_take_no_room() {
    let folder = course().with_own_cache();
    let inner = zipped(&[
        ("big.bin", &vec![0; 8 << 20]),
        ("big.py", &vec![b'#'; 2 << 20]),
    ]);
    folder.write(
        "class/Zed.zip",
        zipped(&[
            ("sum.sh", SUM.as_bytes()),
            ("0.zip", &inner),
            ("1.zip", &inner),
        ]),
    );
    let rows = columns(&folder, "grade class -p sum", "total notes");
    assert!(
        rows[0].starts_with("100|0.zip/big.py is larger than 1 MiB"),
        "{rows:?}"
    );
    let size = folder.paste("du -sm \"$JUDGE_CACHE_DIR\" | cut -f1").stdout;
    assert!(size.trim().parse::<u32>().unwrap() < 8, "{size}");
}

#[test]
fn what_one_student_does_stays_in_their_row() {
    let folder = with_ann();
    folder.write(
        "class/Yan/sum.sh",
        "echo 'Disk quota exceeded' | tee /dev/stderr; exit 1",
    );
    folder.write("class/Zed/sum.sh", "echo choke");
    folder.write(
        "check.sh",
        "grep -q choke \"$2\" && exit 3; cmp -s \"$2\" \"$3\"",
    );
    let line = "grade class -p sum --checker check.sh --csv grades.csv --feedback pages";
    folder.judge(line).exits(2).complains("Zed/sum.sh");
    let totals = Vec::from_iter(
        rows_of(&folder, "grades.csv")
            .into_iter()
            .map(|it| it["total"].clone()),
    );
    assert_eq!(totals, ["100", "0", ""]);
    assert!(folder.read("pages/Zed.html").contains("has no score yet"));
}

#[test]
fn a_missing_toolchain_gives_no_score_rather_than_a_zero() {
    let folder = with_ann();
    let manifest = folder.read("judge.toml")
        + "[languages.rare]\nextensions = ['rare']\nrun = ['no-such-tool', '{main}']";
    folder
        .write("judge.toml", manifest)
        .write("class/Zed/sum.rare", "add");
    assert_eq!(
        columns(&folder, "grade class", "sum max total"),
        ["100|0|100", "|0|"]
    );
}

#[test]
fn a_run_that_fails_leaves_the_old_sheet_and_pages() {
    let folder = with_ann();
    let outputs = "--csv grades.csv --html report.html --feedback pages";
    folder.judge(&format!("grade class {outputs}")).exits(0);
    let files = || ["grades.csv", "report.html", "pages/Ann.html"].map(|it| folder.read(it));
    let before = files();
    folder.judge(&format!("grade clas {outputs}")).exits(2);
    folder.write("broken.sh", "exit 3");
    folder
        .judge(&format!("grade class -p sum --checker broken.sh {outputs}"))
        .exits(2);
    folder.write("reference.sh", "exit 1");
    let ran = folder.json(&format!("grade class {outputs}")).exits(2);
    assert!(ran.document()["students"][0]["total"].is_null(), "{ran}");
    assert_eq!(files(), before);
}

#[test]
fn a_private_sheet_stays_private() {
    let folder = with_ann();
    folder
        .write("grades.csv", "")
        .paste("chmod 600 grades.csv")
        .exits(0);
    assert_eq!(columns(&folder, "grade class", "sum"), ["100"]);
    assert_eq!(
        folder
            .path("grades.csv")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn an_output_never_overwrites_an_input() {
    let folder = with_ann();
    folder
        .write("roster.csv", "Ann\n")
        .paste("ln -s roster.csv link.csv")
        .exits(0);
    let inputs = || {
        [
            "roster.csv",
            "judge.toml",
            "cases/max/a.ans",
            "class/Ann/sum.sh",
        ]
        .map(|it| folder.read(it))
    };
    let before = inputs();
    for outputs in [
        "--csv roster.csv",
        "--json link.csv",
        "--gradebook ./roster.csv",
        "--html judge.toml",
        "--csv cases/max/a.ans",
        "--csv class/Ann/sum.sh",
        "--feedback class/pages",
        "--csv out --json out",
    ] {
        folder
            .judge(&format!("grade class --roster roster.csv {outputs}"))
            .exits(2);
        assert_eq!(inputs(), before, "{outputs}");
    }
    assert!(!folder.path("class/pages").exists() && !folder.path("out").exists());
}

#[test]
fn only_cases_that_are_called_samples_are_shown() {
    let folder = course();
    folder
        .write("cases/sum/sampled-large.in", "424242 1\n")
        .write("cases/sum/examples_hidden/1.in", "535353 1\n");
    folder
        .write("cases/sum/Example-2b.in", "7 8\n")
        .write("class/Ann/sum.sh", "cat");
    let ran = folder.judge("grade class -p sum --feedback pages").exits(0);
    ran.prints("shows these samples in full: Example-2b, sample\n");
    let page = folder.read("pages/Ann.html");
    assert!(!page.contains("424242") && !page.contains("535353"));
}

#[test]
fn no_secret_case_runs_beside_a_sample() {
    // On a secret case it puts the input into its command line, and on the sample it looks for that.
    let spy = "import glob, os, sys, time\nline = input()\n\
        if line != '111 222':\n    os.execv('/bin/sleep', ['told ' + line, '0.3'])\n\
        for _ in range(20):\n    time.sleep(0.03)\n    for path in glob.glob('/proc/[0-9]*/cmdline'):\n\
        \x20       try: print(*[it for it in open(path).read().split('\\0') if it.startswith('told ')], end='')\n\
        \x20       except (OSError, ValueError): pass\n";
    let folder = course();
    folder.write("class/Zed/sum.py", spy);
    let ran = folder
        .json("grade class -p sum -j4 --fresh --feedback pages")
        .exits(0);
    assert_eq!(super::grade_of(&ran, 0)["samples"][0]["verdict"], "WA");
    assert!(!folder.read("pages/Zed.html").contains("told "));
}

#[test]
fn copies_are_private_and_are_removed_however_it_ends() {
    let folder = course();
    folder
        .write("class/Ann/sum.sh", "sleep 30")
        .write("tmp/other", "");
    let copies = || {
        let entries = folder
            .path("tmp")
            .read_dir()
            .unwrap()
            .map(|it| it.unwrap().path());
        Vec::from_iter(entries.filter(|it| it.to_string_lossy().contains("judge-private-")))
    };
    let end_with = |signal: &str| {
        let mut command = folder.command("grade class -p sum --time-limit 60s");
        let before = copies();
        let mut child = command
            .env("TMPDIR", folder.path("tmp"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let has_files = |copy: &&std::path::PathBuf| copy.join("0-0").exists();
        let copy = loop {
            if let Some(copy) = copies()
                .iter()
                .filter(|it| !before.contains(it))
                .find(has_files)
            {
                break copy.clone();
            }
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        };
        assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        folder
            .paste(&format!("kill -{signal} {}", child.id()))
            .exits(0);
        child.wait().unwrap();
    };
    end_with("KILL");
    assert_eq!(copies().len(), 1);
    end_with("INT");
    assert_eq!(copies().len(), 0);
}

#[test]
fn a_page_that_is_nobodys_any_more_is_named() {
    let folder = with_ann();
    folder.judge("grade class --feedback pages").exits(0);
    folder.paste("mv class/Ann class/Anna").exits(0);
    folder
        .judge("grade class --feedback pages")
        .exits(0)
        .complains("nobody's now: Ann.html");
}
