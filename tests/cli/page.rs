//! The HTML reports, in a browser.

use serde_json::Value;

use crate::browser::Browser;
use crate::reports::problem;
use crate::support::needs;

/// Its picture holds a script, which would open a dialog if it ran.
const VISUALIZER: &str = r#"import sys
n = int(open(sys.argv[1]).read())
print(f'<svg width="{n}0" height="9" onload="alert(1)"><script>alert(2)</script></svg>')
"#;

#[test]
fn a_reader_filters_opens_a_case_and_sees_the_diff() {
    needs!("chromium");
    let folder = problem();
    folder.write("draw.py", VISUALIZER);
    folder
        .judge("run --all --html r.html --visualizer draw.py")
        .exits(1);
    let mut page = Browser::open(&folder.path("r.html"));
    assert_eq!(
        page.texts(".cell"),
        ["AC", "AC", "WA", "WA", "AC", "WA", "WA", "WA"]
    );
    assert_eq!(page.texts(".strip .path").len(), 4);

    page.click("[name=surprises]");
    assert_eq!(page.texts(".grid .path"), ["square.py", "unruly <i>&.py"]);
    page.click(".grid-row:last-child .cell");
    assert!(
        page.texts("#drawer .diff")[0].contains(r"<script>alert(1)</script> ]]> \x1b[31m \x00")
    );
    page.click("#drawer [aria-label=Close]");

    page.type_into("[name=submission]", "SQU");
    page.click("[name=failing]");
    assert_eq!(page.texts(".case-name"), ["zillion"]);
    page.click(".cell");
    assert_eq!(page.texts("#drawer .diff mark"), ["18", "81"]);
    assert_eq!(
        page.texts("#drawer .streams pre"),
        ["9\n", "is 81\n", "is 18\n"]
    );
    let width =
        "(async (img) => (await img.decode(), img.naturalWidth))(drawer.querySelector('img'))";
    assert_eq!(page.eval(width), 90);

    page.click("#drawer [aria-label='Previous case']");
    assert_eq!(
        page.texts("#drawer .streams pre"),
        ["2\n", "is 4\n", "is 4\n"]
    );
    assert_eq!(page.complaints, Vec::<Value>::new());
}

#[test]
fn a_wide_grid_draws_only_what_is_in_view() {
    needs!("chromium");
    let folder = problem();
    for case in 1..=300 {
        folder
            .write(&format!("many/{case}.in"), "1\n")
            .write(&format!("many/{case}.ans"), "1\n");
    }
    folder.write("echo.c", "#include <stdio.h>\nint main() { puts(\"1\"); }");
    folder
        .judge("run echo.c --cases many --html r.html")
        .exits(0);
    let mut page = Browser::open(&folder.path("r.html"));
    assert!(page.texts(".cell").len() < 100);
    page.eval(
        "new Promise((done) => {
            const grid = document.querySelector('.grid');
            grid.addEventListener('scroll', () => done());
            grid.scrollLeft = grid.scrollWidth;
        })",
    );
    page.click(".cell:last-child");
    assert_eq!(page.texts("#drawer h2"), ["Case 300"]);
    assert_eq!(page.complaints, Vec::<Value>::new());
}

#[test]
fn a_broken_visualizer_is_a_warning() {
    let folder = problem();
    folder.write("draw.py", "print('no picture')");
    let ran = folder.judge("run right.py --html r.html --visualizer draw.py");
    ran.exits(0).complains("draw.py printed no SVG");
}

#[test]
fn a_counterexample_has_a_page_and_the_other_files() {
    let folder = problem();
    folder
        .write("draw.py", VISUALIZER)
        .write("a.spec", "n\nwhere\n  2 <= n <= 9\n");
    let problem = "--reference right.py --spec a.spec --visualizer draw.py";
    let files = "--html r.html --junit r.xml --markdown r.md";
    folder
        .judge(&format!("stress square.py {problem} {files}"))
        .exits(1);
    for name in ["r.xml", "r.md"] {
        assert!(
            folder.read(name).contains("expected `6`, found `9`"),
            "{name}"
        );
    }
    needs!("chromium");
    let mut page = Browser::open(&folder.path("r.html"));
    assert_eq!(page.texts("h1"), ["✕square.py: WA"]);
    assert_eq!(page.texts(".streams pre"), ["3\n", "is 9\n", "is 6\n"]);
    assert_eq!(page.texts("img").len(), 1);
    assert!(
        page.texts(".item")
            .iter()
            .any(|note| note.contains("seed 0"))
    );
    assert_eq!(page.complaints, Vec::<Value>::new());
}
