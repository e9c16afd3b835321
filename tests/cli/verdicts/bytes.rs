//! Bytes stay bytes, and text has one way to be read.

use std::io::Write;

use crate::support::Folder;

#[test]
fn exact_compares_the_answer_file_as_it_is() {
    for bytes in [r"ok\r\n", "ok", r"\357\273\277ok\n"] {
        let folder = Folder::with(&[
            ("tests/a.in", "x\n"),
            ("same.sh", &format!("printf '{bytes}'")),
            ("clean.sh", "echo ok"),
        ]);
        folder
            .paste("sh same.sh > tests/a.ans; echo ok > out")
            .exits(0);
        let ran = folder.json("run same.sh clean.sh --checker exact");
        assert_eq!(ran.verdicts(), ["AC", "WA"], "{bytes}");
        let check = "check tests/a.in --answer tests/a.ans --checker exact";
        folder.judge(&format!("{check} tests/a.ans")).exits(0);
        folder.judge(&format!("{check} out")).exits(1);
    }
}

#[test]
fn exact_gives_a_solution_the_input_file_as_it_is() {
    let folder = Folder::with(&[("cat.sh", "cat")]);
    for (number, bytes) in [&b"no newline"[..], b"a\r\n", b"\xFF\xFEa\0"]
        .iter()
        .enumerate()
    {
        folder.write(&format!("tests/{number}.in"), bytes);
        folder.write(&format!("tests/{number}.ans"), bytes);
    }
    folder.judge("run cat.sh --checker exact").exits(0);
}

#[test]
fn gen_keeps_exact_answers_up_to_date() {
    let manifest = "[problems.p]\nspec = 'a.spec'\nreference = 'ref.sh'\nchecker = 'exact'\n\
        [[problems.p.generate]]\nname = 'r'\ncount = 1";
    let folder = Folder::with(&[
        ("judge.toml", manifest),
        ("a.spec", "n\nwhere 1 <= n <= 9"),
        ("ref.sh", r"printf 'ok\r\n'"),
    ]);
    folder.judge("gen").exits(0);
    folder.judge("gen --check").exits(0);
    folder
        .write("ref.sh", "echo ok")
        .judge("gen --check")
        .exits(1);
}

#[test]
fn a_binary_case_reaches_the_solution_unchanged() {
    let folder = Folder::with(&[("hex.sh", "od -An -tx1 -v")]);
    let late_nul = [&[b'a'; 1000][..], b"\r\n\0"].concat();
    let cases = [
        &b"\x89PNG\r\n\x1a\n"[..],
        b"a\0b\0c\0",
        b"\xFF\xFE\x01\0\r",
        b"\x02\r\x03",
        &late_nul,
    ];
    for (number, bytes) in cases.iter().enumerate() {
        folder.write(&format!("tests/{number}.in"), bytes);
        let hex = String::from_iter(bytes.iter().map(|byte| format!("{byte:02x} ")));
        folder.write(&format!("tests/{number}.ans"), hex);
    }
    folder.judge("run hex.sh").exits(0);
}

#[test]
fn a_document_that_is_not_utf8_is_named() {
    let folder = Folder::with(&[("1.in", "1\n")]);
    folder.write("a.spec", b"n\n# caf\xE9\nwhere 1 <= n <= 9\n");
    let ran = folder.judge("validate 1.in --spec a.spec");
    ran.exits(2)
        .complains("a.spec:2: the file is not UTF-8 text");
    let utf16 = "\u{FEFF}n\r\n# café\r\nwhere 1 <= n <= 9".encode_utf16();
    folder.write("a.spec", Vec::from_iter(utf16.flat_map(u16::to_le_bytes)));
    folder.judge("validate 1.in --spec a.spec").exits(0);
}

#[test]
fn a_git_lfs_pointer_is_no_case() {
    let digest = "0123456789abcdef".repeat(4);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 99\n");
    for (file, flags) in [
        ("tests/1.in", ""),
        ("tests/1.ans", ""),
        ("tests/1.ans", "--checker exact"),
        ("all.zip", "--cases all.zip"),
    ] {
        let folder = Folder::with(&[
            ("a.sh", "echo 0"),
            ("tests/1.in", "0\n"),
            ("tests/1.ans", "0\n"),
        ]);
        let ran = folder
            .write(file, &pointer)
            .judge(&format!("run a.sh {flags}"));
        ran.exits(2)
            .complains(&format!("{file}: "))
            .complains("Git LFS pointer")
            .complains("git lfs pull");
    }
}

#[test]
fn zip_names_in_a_code_page_stay_apart() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("m@.in", "1"),
        ("m@.ans", "2"),
        ("m$.in", "3"),
        ("m$.ans", "3"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    // The writer takes only Unicode, so the names get their ö and ü of code page 437 afterwards.
    let mut bytes = zip.finish().unwrap().into_inner();
    for (stand_in, letter) in [(b"m@.", 0x94), (b"m$.", 0x81)] {
        for at in Vec::from_iter(memchr::memmem::find_iter(&bytes, stand_in)) {
            bytes[at + 1] = letter;
        }
    }
    let folder = Folder::with(&[("cat.sh", "cat")]);
    let ran = folder
        .write("all.zip", bytes)
        .json("run cat.sh --cases all.zip --all");
    let cases = ran.exits(1).submissions()[0]["cases"].take();
    let results = cases.as_array().unwrap().iter();
    let results = Vec::from_iter(results.map(|it| format!("{} {}", it["name"], it["verdict"])));
    assert_eq!(results, [r#""mö" "WA""#, r#""mü" "AC""#]);
}
