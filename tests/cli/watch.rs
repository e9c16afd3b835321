//! `judge run --watch`

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::reports::problem;
use crate::support::Folder;

/// Only so that a failure is not a hang.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watcher {
    process: Child,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(folder: &Folder, line: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = folder.command(line);
        let process = command
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = channel();
        let mut read = BufReader::new(reader).lines().map_while(Result::ok);
        std::thread::spawn(move || read.try_for_each(|line| sender.send(line)));
        Self { process, lines }
    }

    /// All that is printed until it waits again.
    fn round(&self) -> String {
        let lines = std::iter::repeat_with(|| self.lines.recv_timeout(PATIENCE).unwrap() + "\n");
        lines
            .take_while(|line| !line.starts_with("watching"))
            .collect()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn each_save_is_judged_with_the_last_failure_first() {
    let folder = problem();
    // As editors save: whole, by renaming.
    let save = |name: &str, text: &str| {
        folder.write(".draft", text);
        std::fs::rename(folder.path(".draft"), folder.path(name)).unwrap();
    };
    let watcher = Watcher::start(&folder, "run square.py --watch --junit r.xml");
    assert!(watcher.round().contains("WA on case zillion"));

    let manifest = folder.read("judge.toml");
    save("judge.toml", "[broken");
    assert!(watcher.round().contains("error: judge.toml:1"));
    save("judge.toml", &manifest);
    assert!(watcher.round().contains("which failed last time: WA"));

    save("square.py", &folder.read("right.py"));
    let round = watcher.round();
    let first = "square.py on case zillion, which failed last time: AC";
    assert!(
        round.trim().starts_with(first) && round.contains("1 as expected"),
        "{round}"
    );

    save("cases/two.ans", "is 5\n");
    assert!(watcher.round().contains("WA on case two"));
}
