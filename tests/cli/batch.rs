//! `judge batch`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

const SUM: &str = "print(sum(map(int, input().split())))";

fn request(id: impl Into<Value>, language: &str, source: &str) -> Value {
    let cases = [("1 2\n", "3\n"), ("5 5\r\n", "10"), ("7 8", "15\n")];
    let cases = cases.map(|(input, answer)| json!({"input": input, "answer": answer}));
    json!({"id": id.into(), "language": language, "source": source, "cases": cases})
}

fn with(mut request: Value, field: &str, value: impl Into<Value>) -> Value {
    request[field] = value.into();
    request
}

/// The replies to `lines`, in the order of their ids. Those with no number for an id come first.
fn replies(folder: &Folder, flags: &str, lines: &[impl ToString]) -> Vec<Value> {
    let lines = Vec::from_iter(lines.iter().map(ToString::to_string));
    folder.write("requests", lines.join("\n"));
    let ran = folder
        .paste(&format!("judge batch {flags} < requests"))
        .exits(0);
    let parse = |line| serde_json::from_str::<Value>(line).unwrap();
    let mut replies = Vec::from_iter(ran.stdout.lines().map(parse));
    replies.sort_by_key(|it| it["id"].as_u64());
    replies
}

fn verdicts(replies: &[Value]) -> Vec<&str> {
    let verdicts = replies.iter().map(|it| it["verdict"].as_str());
    verdicts.map(|it| it.unwrap_or("error")).collect()
}

#[test]
fn its_verdicts_are_those_of_run() {
    let programs = [
        ("py", SUM, "AC"),
        ("py", "print(3)", "WA"),
        ("py", "print(", "CE"),
        ("py", "print(3); exit(1)", "RE"),
        ("py", "while True: pass", "TLE"),
        ("py", "x = b'x' * (200 << 20)", "MLE"),
        ("py", "while True: print('x' * 9999)", "OLE"),
        ("sh", "read -r a b; echo $((a + b))", "AC"),
        (
            "c",
            "int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }",
            "AC",
        ),
    ];
    let folder = Folder::new();
    let (mut requests, mut files) = (Vec::new(), String::new());
    for (id, (extension, source, _)) in programs.iter().enumerate() {
        let request = with(request(id, extension, source), "time_limit", "1s");
        requests.push(with(request, "memory_limit", 128));
        folder.write(&format!("{id}.{extension}"), source);
        files += &format!(" {id}.{extension}");
    }
    for (name, case) in requests[0]["cases"].as_array().unwrap().iter().enumerate() {
        folder.write(&format!("tests/{name}.in"), case["input"].as_str().unwrap());
        folder.write(
            &format!("tests/{name}.ans"),
            case["answer"].as_str().unwrap(),
        );
    }
    let expected = programs.map(|it| it.2);
    let ran = folder.json(&format!("run --time-limit 1s --memory-limit 128 {files}"));
    assert_eq!(ran.verdicts(), expected);
    let replies = replies(&folder, "", &requests);
    assert_eq!(verdicts(&replies), expected);
    assert_eq!(replies[1]["cases"][1]["verdict"], "WA");
    let message = replies[2]["message"].as_str().unwrap();
    assert!(message.contains("SyntaxError") && !message.contains("/tmp"));
}

#[test]
fn a_bad_line_gets_an_error_and_the_stream_goes_on() {
    let good = |id| request(id, "python", SUM);
    let faulty = [
        (with(good(0), "language", "/bin/sh"), "is not known"),
        (with(good(1), "checker", "./check.sh"), "checker"),
        (with(good(2), "time_limit", "soon"), "time_limit"),
        (with(good(3), "reference", "a.py"), "unknown field"),
        (with(good(4), "problem", "p"), "either"),
        (with(good(5), "cases", json!([])), "is empty"),
        (
            with(with(good(6), "cases", Value::Null), "problem", "../.."),
            "no problem",
        ),
    ];
    let mut lines = Vec::from_iter(faulty.iter().map(|it| it.0.to_string()));
    lines.push(r#"{"id": 7, "source": "cut off"#.into());
    lines.push(format!(
        r#"{{"id": 8, "source": "{}"}}"#,
        "x".repeat(64 << 20)
    ));
    lines.extend(["  ".into(), "[1]".into(), format!("{}\r", good(9))]);
    let folder = Folder::with(&[("tests/1.in", ""), ("tests/1.ans", "1")]);
    let replies = replies(&folder, "", &lines);
    let mut causes = vec!["line 11: it is no JSON object"];
    causes.extend(faulty.iter().map(|it| it.1));
    causes.extend(["line 8", "longer than 64"]);
    assert_eq!(replies.len(), causes.len() + 1);
    for (reply, cause) in replies.iter().zip(causes) {
        assert!(reply["error"].as_str().unwrap().contains(cause), "{reply}");
    }
    assert_eq!(replies.last().unwrap()["verdict"], "AC");
}

#[test]
fn a_caller_may_wait_for_each_reply_and_a_slow_request_holds_up_no_other() {
    // With a stored result, the slow request would not be slow.
    let folder = Folder::new().with_own_cache();
    let mut command = folder.command("batch -j 2");
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut judge = command.spawn().unwrap();
    let mut requests = judge.stdin.take().unwrap();
    let mut replies = BufReader::new(judge.stdout.take().unwrap()).lines();
    let mut next_id =
        || serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["id"].take();
    let slow = with(request("slow", "sh", "sleep 8; exit 1"), "time_limit", 10);
    writeln!(requests, "{slow}").unwrap();
    for id in 0..3 {
        writeln!(requests, "{}", request(id, "sh", "echo 3")).unwrap();
        assert_eq!(next_id(), id);
    }
    drop(requests);
    assert_eq!(next_id(), "slow");
    assert!(judge.wait().unwrap().success());
}

#[test]
fn an_id_is_repeated_as_it_was_written() {
    let id = r#""id":340282366920938463463374607431768211455"#;
    let line = request(0, "sh", "echo 3")
        .to_string()
        .replace(r#""id":0"#, id);
    let folder = Folder::with(&[("requests", &line)]);
    folder.paste("judge batch < requests").exits(0).prints(id);
}

#[test]
fn shards_share_the_requests() {
    let requests = Vec::from_iter((0..7).map(|id| request(id, "sh", "echo 3")));
    let ids = |shard: &str| {
        let replies = replies(&Folder::new(), &format!("--shard {shard}"), &requests);
        Vec::from_iter(replies.iter().map(|it| it["id"].as_u64().unwrap()))
    };
    assert_eq!([ids("1/2"), ids("2/2")], [vec![0, 2, 4, 6], vec![1, 3, 5]]);
}

#[test]
fn a_request_may_name_a_problem_but_cannot_read_it() {
    let folder = Folder::with(&[
        ("bank/judge.toml", "[problems.sum]\nchecker = 'float:0.1'"),
        ("bank/cases/sum/1.in", "1 2\n"),
        ("bank/cases/sum/1.ans", "3.01\n"),
        ("bank/secret.h", "int main() { puts(\"3\"); }"),
    ]);
    let root = folder.root().display();
    let named = |id, language, source: &str| json!({"id": id, "language": language, "source": source, "problem": "sum"});
    let requests = [
        named(0, "python", SUM),
        with(named(1, "python", SUM), "checker", "tokens"),
        named(2, "sh", &format!("cat {root}/bank/cases/sum/1.ans")),
        named(3, "c", &format!("#include \"{root}/bank/secret.h\"")),
    ];
    let replies = replies(&folder, "-C bank", &requests);
    assert_eq!(verdicts(&replies), ["AC", "WA", "RE", "CE"]);
}

#[test]
fn a_warm_start_gives_a_program_no_memory_of_earlier_cases_and_no_spare_time() {
    let counts_in_a_module =
        "import sys\nsys.n = getattr(sys, 'n', -1) + 1\nprint([3, 10, 15][sys.n])";
    let counts_in_a_file = "f = open('n', 'a'); print([3, 10, 15][f.tell()]); f.write('x')";
    let works_before_reading = format!("import time\nwhile time.process_time() < 0.6: pass\n{SUM}");
    let requests = [
        request(0, "python", counts_in_a_module),
        request(1, "python", counts_in_a_file),
        request(
            3,
            "python",
            &format!("import sys\nif 0: import json\nsys.modules['json']\n{SUM}"),
        ),
        with(
            request(2, "python", &works_before_reading),
            "time_limit",
            0.5,
        ),
    ];
    let replies = replies(&Folder::new(), "-j 1", &requests);
    assert_eq!(verdicts(&replies), ["WA", "WA", "TLE", "RE"]);
}

#[test]
fn it_refuses_to_run_without_full_isolation() {
    let folder = Folder::new();
    let ran = Ran::of(folder.command("batch").env("JUDGE_LANDLOCK_ABI", "0"));
    ran.exits(2).complains("needs full isolation");
}

#[test]
fn the_caller_in_the_docs_works() {
    let folder = Folder::new();
    for (name, text) in crate::docs::files_of("docs/batch.md") {
        folder.write(&name, text);
    }
    assert_eq!(
        folder.paste("python3 caller.py").exits(0).stdout,
        "0 AC\n1 WA\n"
    );
}
