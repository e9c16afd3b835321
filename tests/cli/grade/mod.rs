//! `judge grade`

mod classes;
mod identity;
mod programs;
mod safety;

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::Value;

use crate::support::{Folder, Ran};

const SUM: &str = "read a b; echo $((a + b))";
const MAX: &str = "read a b; echo $((a > b ? a : b))";
/// Right on the sample of `sum`, and on two of its four secret cases.
const SMALL_SUM: &str = "read a b; echo $(((a + b) % 1000))";

/// The problems `sum`, with no groups, and `max`, with groups worth 10 and 30.
fn course() -> Folder {
    let manifest = "[problems.sum]\nspec = 'p.spec'\nreference = 'reference.sh'\n\
                    [problems.max]\ngroups = [{ name = 'a', points = 10 }, { name = 'b', points = 30 }]\n";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("p.spec", "a b\nwhere\n  0 <= a <= 10^6\n  0 <= b <= 10^6\n"),
        ("reference.sh", SUM),
        ("cases/sum/sample.in", "111 222\n"),
        ("cases/sum/tiny.in", "1 2\n"),
        ("cases/sum/tiny2.in", "5 6\n"),
        ("cases/sum/hush1.in", "731945 120034\n"),
        ("cases/sum/hush2.in", "0 1000\n"),
    ]);
    for (case, input, answer) in [("a", "1 2\n", "2\n"), ("b", "918273 4\n", "918273\n")] {
        folder.write(&format!("cases/max/{case}.in"), input);
        folder.write(&format!("cases/max/{case}.ans"), answer);
    }
    folder
}

/// The lines of the sheet below its headings.
fn sheet(folder: &Folder, line: &str) -> Vec<String> {
    folder.judge(&format!("{line} --csv grades.csv")).exits(0);
    let text = folder.read("grades.csv");
    assert!(text.starts_with("\u{feff}student,") && text.contains(",notes\r\n"));
    text.lines().skip(1).map(String::from).collect()
}

fn zip(folder: &Folder, inside: &str, zip: &str) {
    let zip = folder.path(zip).display().to_string();
    folder
        .paste(&format!(
            "cd '{inside}' && python3 -m zipfile -c '{zip}' * && rm -r ./*"
        ))
        .exits(0);
}

/// A row of the sheet, by its headings.
type Row = BTreeMap<String, String>;

fn rows_of(folder: &Folder, file: &str) -> Vec<Row> {
    let mut sheet = csv::Reader::from_path(folder.path(file)).unwrap();
    sheet.deserialize().map(Result::unwrap).collect()
}

/// The sheet of a command that succeeds, with the cells of these columns joined by `|`.
#[track_caller]
fn columns(folder: &Folder, line: &str, headings: &str) -> Vec<String> {
    folder.judge(&format!("{line} --csv grades.csv")).exits(0);
    let cells = |row: &Row| Vec::from_iter(headings.split(' ').map(|it| &*row[it])).join("|");
    rows_of(folder, "grades.csv").iter().map(cells).collect()
}

/// A zip with these names and contents, in this order. A name that ends in `@` is a link.
fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, contents) in entries {
        if let Some(link) = name.strip_suffix('@') {
            zip.add_symlink(link, str::from_utf8(contents).unwrap(), options)
                .unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(contents).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// `bytes` with each `from` changed to `to`, for names that the zip writer would refuse.
fn patched(mut bytes: Vec<u8>, from: &str, to: &[u8]) -> Vec<u8> {
    for at in Vec::from_iter(memchr::memmem::find_iter(&bytes, from)) {
        bytes[at..at + from.len()].copy_from_slice(to);
    }
    bytes
}

fn grade_of(ran: &Ran, student: usize) -> Value {
    ran.document()["students"][student]["grades"][0].take()
}

#[test]
fn every_student_of_a_plain_folder_gets_a_row_and_a_reason() {
    let folder = course();
    for (name, text) in [
        ("Zoë Ångström/SUM.SH", SUM),
        ("Zoë Ångström/work/max (1).sh", MAX),
        ("Zoë Ångström/__MACOSX/sum.sh", "junk"),
        ("李雷/sum.sh", SMALL_SUM),
        ("李雷/max.docx", "junk"),
        ("=cmd/sum.sh", SUM),
        ("=cmd/sum (1).sh", SMALL_SUM),
        ("=cmd/max/main.sh", "echo 2"),
        ("bob, jr/hw.zip", "not a zip"),
        ("bob, jr/sum.c", "int main( {"),
        ("index.html", ""),
    ] {
        folder.write(&format!("class/{name}"), text);
    }
    folder.write(
        "roster.csv",
        "First name;Surname\r\nZoe;Angstrom\r\nNo;Show\r\n",
    );
    let mut rows = sheet(&folder, "grade class");
    let damaged = rows.remove(1);
    let start = "\"bob, jr\",0,0,0,\"hw.zip cannot be opened: it is damaged, locked or too large | \
        sum: sum.c does not compile: sum.c:1:";
    assert!(
        damaged.starts_with(start) && damaged.ends_with(" | max: no file\""),
        "{damaged}"
    );
    assert_eq!(
        rows,
        [
            "'=cmd,0,10,10,\"sum: ambiguous: it could be sum (1).sh, sum.sh\"",
            "Zoë Ångström,100,40,140,",
            "李雷,50,0,50,\"max: no program in a known language, only max.docx\"",
        ]
    );
    let ran = folder.judge("grade class").prints("李雷: max: no program");
    ran.complains("index.html belongs to no student");
    let rows = sheet(&folder, "grade class --roster roster.csv");
    assert!(
        rows[2].starts_with("No Show,0,0,0,handed in nothing"),
        "{rows:?}"
    );
    assert_eq!(rows[3], "Zoe Angstrom,100,40,140,");
}

#[test]
fn moodles_zip_has_namesakes_and_zips_inside() {
    let folder = course();
    folder
        .write("inner/hw/sum.sh", SUM)
        .write("inner/hw/max.sh", MAX);
    folder.write("out/Ann Lee_11_assignsubmission_file_/notes.txt", "");
    zip(
        &folder,
        "inner",
        "out/Ann Lee_11_assignsubmission_file_/hw.zip",
    );
    folder.write("out/Ann Lee_12_assignsubmission_file_sum.sh", SMALL_SUM);
    folder.write(
        "out/Иван Петров_13_assignsubmission_onlinetext_/onlinetext.html",
        "",
    );
    zip(&folder, "out", "moodle.zip");
    let rows = sheet(&folder, "grade moodle.zip");
    assert_eq!(
        rows[..2],
        [
            "Ann Lee (11),100,40,140,11,",
            "Ann Lee (12),50,0,50,12,max: no file"
        ]
    );
    assert!(rows[2].starts_with("Иван Петров,0,0,0,") && rows[2].contains("onlinetext.html"));
}

#[test]
fn canvass_latest_upload_counts_and_its_files_import_one_another() {
    let folder = course();
    for (name, text) in [
        ("doejane_7_100_sum.sh", "echo 0"),
        ("doejane_7_101_sum-1.sh", SUM),
        ("roerick_LATE_8_102_sum-2.PY", "import helper"),
        (
            "roerick_LATE_8_103_helper.py",
            "print(sum(map(int, input().split())))",
        ),
    ] {
        folder.write(&format!("submissions/{name}"), text);
    }
    assert_eq!(
        sheet(&folder, "grade submissions -p sum"),
        [
            "doejane,100,100,7,,sum: sum-1.sh was chosen as the latest upload",
            "roerick,100,100,8,late,"
        ]
    );
}

#[test]
fn github_classrooms_repositories_are_named_after_their_users() {
    let folder = course();
    folder.write("clones/hw-1-ada/.git/hooks/sum.sh", "junk");
    folder
        .write("clones/hw-1-ada/src/solution.sh", SUM)
        .write("clones/hw-1-ada/README.md", "");
    folder
        .write("clones/hw-1-bo-b/a.sh", SUM)
        .write("clones/hw-1-bo-b/b.sh", "echo");
    assert_eq!(
        sheet(&folder, "grade clones -p sum"),
        [
            "ada,100,100,ada,",
            "bo-b,0,0,bo-b,\"sum: ambiguous: it could be a.sh, b.sh\""
        ]
    );
}

#[test]
fn a_student_can_use_neither_the_reference_nor_a_classmates_file() {
    let folder = course();
    let c = "#include <stdio.h>\nint main() { long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\", a + b); }";
    let path = |name: &str| folder.path(name).display().to_string();
    folder
        .write("class/a/sum.c", c)
        .write("right.py", "print(sum(map(int, input().split())))");
    folder.write(
        "class/b/sum.c",
        format!("#include \"{}\"", path("class/a/sum.c")),
    );
    folder.write("class/c/sum.c", "#include \"../0/sum.c\"");
    folder.write("class/d/sum.sh", format!("bash {}", path("reference.sh")));
    folder.write(
        "class/e/sum.py",
        format!("import sys\nsys.path.append('{}')\nimport right", path("")),
    );
    folder.write("class/f/notes.txt", "");
    std::os::unix::fs::symlink(path("reference.sh"), path("class/f/sum.sh")).unwrap();
    let rows = sheet(&folder, "grade class -p sum");
    let scores = Vec::from_iter(rows.iter().map(|row| row.split(',').nth(1).unwrap()));
    assert_eq!(scores, ["100", "0", "0", "0", "0", "0"], "{rows:?}");
}

#[test]
fn feedback_has_the_samples_and_nothing_secret_or_anothers() {
    let folder = course();
    folder.write(
        "class/spy/sum.sh",
        "read a b; echo $a $b '<script>x</script>'; echo $a $b >&2",
    );
    folder.write("class/spy/max.sh", "cat; exit 1");
    folder.write("class/wrapping/sum.sh", SMALL_SUM);
    let ran = folder.json("grade class --feedback pages").exits(0);
    let page = folder.read("pages/spy.html");
    for shown in ["111 222", "333", "&lt;script&gt;"] {
        assert!(page.contains(shown), "{shown}");
    }
    for secret in ["731945", "851979", "918273", "hush", "wrapping", "<script"] {
        assert!(!page.contains(secret), "{secret}");
    }
    assert_eq!(
        grade_of(&ran, 1)["secret"],
        serde_json::json!(["WA", "WA", "AC", "AC"])
    );
}

#[test]
fn a_counterexample_is_small_and_is_no_secret_case() {
    let folder = course();
    folder.write("class/wrapping/sum.sh", SMALL_SUM);
    let input = || {
        let ran = folder
            .json("grade class -p sum --counterexamples --feedback pages")
            .exits(0);
        let input = grade_of(&ran, 0)["counterexample"]["evidence"]["input"]["text"].take();
        let input = input.as_str().unwrap_or_else(|| panic!("{ran}")).to_owned();
        assert!(folder.read("pages/wrapping.html").contains(&input));
        let sum: u64 = input
            .split_whitespace()
            .map(|it| it.parse::<u64>().unwrap())
            .sum();
        assert!(sum >= 1000, "{input}");
        input
    };
    folder.write("cases/sum/hush2.in", "5 1000\n");
    let smallest = input();
    folder.write("cases/sum/hush2.in", &smallest);
    assert_ne!(input(), smallest);
}

#[test]
fn scores_are_those_of_run_and_of_merged_shards_and_are_stored() {
    let folder = course().with_own_cache();
    folder
        .write("class/a/max.sh", "echo 2")
        .write("class/b/max.sh", MAX);
    folder.write("class/b/sum.sh", SMALL_SUM);
    let rows = sheet(&folder, "grade class");
    folder
        .judge("run class/a/max.sh -p max --csv run.csv")
        .exits(1);
    assert!(
        folder
            .read("run.csv")
            .contains("max,class/a/max.sh,WA,AC,false,10,40,")
    );
    assert_eq!(rows, ["a,0,10,10,sum: no file", "b,50,40,90,"]);

    for shard in 1..=3 {
        folder
            .judge(&format!(
                "grade class --shard {shard}/3 --json {shard}.json"
            ))
            .exits(0);
    }
    assert_eq!(
        sheet(&folder, "merge 2.json 3.json 1.json --feedback pages"),
        rows
    );
    assert!(folder.read("pages/b.html").contains("b: 90 points"));

    folder.write("class/0 late/sum.sh", SUM);
    let ran = folder.json("grade class").exits(0);
    let stored = [0, 2].map(|student| grade_of(&ran, student)["samples"][0]["stored"].take());
    assert_eq!(stored, [false, true]);
    folder
        .judge("grade class --shard 1/3 --json 1.json")
        .exits(0);
    folder
        .judge("merge 1.json 2.json 3.json")
        .exits(2)
        .complains("different students");
}

#[test]
fn only_a_fault_of_the_set_up_is_an_error() {
    let folder = course();
    folder
        .judge("grade nowhere")
        .exits(2)
        .complains("not a folder or a zip");
    folder
        .write("class/a/sum.sh", SUM)
        .write("reference.sh", "exit 1");
    folder
        .judge("grade class")
        .exits(2)
        .complains("the reference");
}
