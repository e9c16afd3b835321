//! `judge receive`, and the `.prob` files of cph.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::Folder;

const SUM: &str = "read a b; echo $((a + b))\n";
const FROM_EXTENSION: &str =
    "Host: localhost\r\nOrigin: moz-extension://id\r\nContent-Type: application/json";

/// `judge receive --once` on a port of its own choice.
struct Receiver {
    child: Child,
    port: u16,
}

impl Receiver {
    fn start(folder: &Folder) -> Self {
        folder.write("template.sh", SUM);
        let mut command = folder.command("receive --once --port 0 --template template.sh -C in");
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let (_, after) = line.split_once("127.0.0.1:").expect(&line);
        let port = after.split('.').next().unwrap().parse().unwrap();
        Self { child, port }
    }

    /// The status of the response.
    fn send(&self, headers: &str, length: usize, body: &str) -> u16 {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let request =
            format!("POST / HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response.split(' ').nth(1).unwrap().parse().unwrap()
    }

    fn post(&self, headers: &str, task: &Value) -> u16 {
        let body = task.to_string();
        self.send(headers, body.len(), &body)
    }

    fn receives(mut self, tasks: &[Value]) {
        tasks
            .iter()
            .for_each(|it| assert_eq!(self.post(FROM_EXTENSION, it), 200));
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn task(name: &str, batch_size: usize) -> Value {
    json!({
        "name": name, "group": "../Round \"7\"", "url": format!("https://example.org/{name}"),
        "memoryLimit": 256, "timeLimit": 1500,
        "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "4 5", "output": "9"}],
        "input": {"type": "stdin"}, "output": {"type": "stdout"},
        "batch": {"id": "id", "size": batch_size},
    })
}

fn names_in(folder: &Folder, path: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path(path)).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_problem_is_judged_with_no_flag_and_never_overwritten() {
    let (folder, mut problem) = (Folder::new(), task("../x", 1));
    problem["input"] = json!({"type": "file", "fileName": "a \"1\".in"});
    problem["output"] = json!({"type": "file", "fileName": "../out"});
    Receiver::start(&folder).receives(std::slice::from_ref(&problem));
    assert_eq!(names_in(&folder, "."), ["in", "template.sh"]);
    let manifest = folder.read("in/x/judge.toml");
    assert!(
        manifest.contains("1500ms") && manifest.contains("256MiB") && !manifest.contains("../out")
    );
    folder
        .paste("cd in/x && judge run")
        .exits(0)
        .prints("2 cases");

    folder.write(
        "in/x/main.sh",
        "{ read a b; echo $((a + b)); } < 'a \"1\".in'\n",
    );
    Receiver::start(&folder).receives(&[problem]);
    Receiver::start(&folder).receives(&[task("x", 1)]);
    assert_eq!(names_in(&folder, "in"), ["x", "x-2"]);
    assert_ne!(folder.read("in/x/main.sh"), SUM);
    folder.paste("cd in/x && judge run").exits(0);
}

#[test]
fn a_contest_is_judged_whole() {
    let folder = Folder::new();
    let names = [
        "A. \"Quotes\" and 'more'\n[problems.evil]",
        "/../..",
        "В. Арбуз",
    ];
    Receiver::start(&folder).receives(&names.map(|it| task(it, 3)));
    let made = ["a-quotes-and-more-problems-evil", "problem", "в-арбуз"];
    assert_eq!(names_in(&folder, "in/round-7"), made);
    let ran = folder.paste("cd in/round-7 && judge run --format json");
    assert_eq!(ran.exits(0).verdicts(), ["AC"; 3]);
}

#[test]
fn what_the_extension_would_not_send_is_refused() {
    let (folder, problem) = (Folder::new(), task("a", 1));
    let receiver = Receiver::start(&folder);
    for (from, to, status) in [
        ("moz-extension://id", "https://example.org", 403),
        ("moz-extension://id", "null", 403),
        ("localhost", "example.org", 403),
        ("application/json", "text/plain", 415),
    ] {
        assert_eq!(
            receiver.post(&FROM_EXTENSION.replace(from, to), &problem),
            status,
            "{to}"
        );
    }
    assert_eq!(receiver.send(FROM_EXTENSION, 1 << 30, ""), 413);
    assert_eq!(receiver.post(FROM_EXTENSION, &json!({"name": 1})), 400);
    assert!(!folder.path("in").exists());
    receiver.receives(&[problem]);
}

#[test]
fn each_source_gets_its_own_cases_from_cph() {
    let mut product = task("Product", 1);
    product["tests"] = json!([{"id": 1, "input": "2 3", "output": "6"}]);
    let folder = Folder::with(&[
        ("a.sh", SUM),
        ("b_2.sh", SUM),
        (".cph/.a.sh_0f.prob", &task("Sum", 1).to_string()),
        (".cph/b_2.sh_1e.prob", &product.to_string()),
    ]);
    assert_eq!(folder.json("run").verdicts(), ["AC", "WA"]);
    folder.judge("run a.sh").exits(0).prints("2 cases");
    folder
        .judge("run b_2.sh --cases .cph/.a.sh_0f.prob")
        .exits(0);
    folder.write(".cph/b_2.sh_1e.prob", "{");
    folder.judge("run").exits(2).complains("b_2.sh_1e.prob");
}

#[test]
fn a_no_break_space_arrives_as_a_space() {
    let (folder, mut problem) = (Folder::new(), task("x", 1));
    problem["tests"][0]["input"] = json!("1\u{a0}2\n");
    Receiver::start(&folder).receives(&[problem]);
    assert_eq!(folder.read("in/x/tests/1.in"), "1 2\n");
}

#[test]
fn the_folder_of_an_interactive_problem_asks_for_an_interactor() {
    let (folder, mut problem) = (Folder::new(), task("x", 1));
    problem["interactive"] = json!(true);
    Receiver::start(&folder).receives(&[problem]);
    let ran = folder.paste("cd in/x && judge run").exits(2);
    ran.complains("needs an interactor");
}

#[test]
fn stress_needs_no_argument_in_a_received_folder() {
    let folder = Folder::new();
    Receiver::start(&folder).receives(&[task("x", 1)]);
    folder.write(
        "in/x/brute.py",
        "a, b = map(int, input().split())\nprint(a + b + (a == b))",
    );
    let ran = folder.paste("cd in/x && judge stress --runs 200").exits(1);
    ran.prints("main.sh: WA");
}
