//! Warm and cold runs agree, on seeded mixes of what programs do and of how they end.
//!
//! Each program reads the number of an ending, and then those of some actions. It first prints
//! whether it runs warm, so a warm run that went wrong cannot hide behind its cold rerun.

use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::support::{Folder, Ran, needs};

/// As many as a report has evidence for.
const CASES: u32 = 20;
const ACTIONS_PER_CASE: usize = 4;

struct Sample {
    file: &'static str,
    actions: u32,
    endings: u32,
    source: &'static str,
}

fn cases(run: &Ran) -> Vec<Value> {
    let cases = run.submissions()[0]["cases"].as_array().unwrap().clone();
    assert_eq!(cases.len(), CASES as usize, "{run}");
    cases
}

#[track_caller]
fn assert_agreement(sample: &Sample, landlock_abi: u8) {
    let folder = Folder::with(&[(sample.file, sample.source)]);
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(landlock_abi.into());
    for case in 0..CASES {
        let actions =
            [(); ACTIONS_PER_CASE].map(|()| random.random_range(0..sample.actions).to_string());
        let input = format!("{} {}\n", case % sample.endings, actions.join(" "));
        folder
            .write(&format!("cases/{case}.in"), input)
            .write(&format!("cases/{case}.ans"), "unknown\n");
    }
    let judge = |flags: &str| {
        let line = format!(
            "run {} --fresh --all -j1 --format json {flags}",
            sample.file
        );
        Ran::of(
            folder
                .command(&line)
                .env("JUDGE_LANDLOCK_ABI", landlock_abi.to_string()),
        )
    };
    let cold = cases(&judge(""));
    for case in &cold {
        let output = &case["evidence"]["output"];
        assert_eq!(output["truncated"], false, "{case}");
        let rest = output["text"]
            .as_str()
            .unwrap()
            .strip_prefix("cold\n")
            .unwrap();
        folder.write(
            &format!("cases/{}.ans", case["name"].as_str().unwrap()),
            format!("warm\n{rest}"),
        );
    }
    let ended_well = cold.iter().filter(|case| case["verdict"] == "WA").count();
    assert!(
        (cold.len() / 2..cold.len()).contains(&ended_well),
        "{cold:#?}"
    );
    for (cold, warm) in cold.iter().zip(cases(&judge("--warm"))) {
        let expected = cold["verdict"].as_str().unwrap().replace("WA", "AC");
        assert_eq!(warm["verdict"], expected, "cold: {cold:#}\nwarm: {warm:#}");
    }
}

const LATEST: u8 = u8::MAX;
/// Linux 6.7, whose Landlock does not check signals.
const OLD: u8 = 4;

const C: Sample = Sample {
    file: "a.c",
    actions: 10,
    endings: 8,
    source: r#"#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static int count; static __thread int local = 5; static pthread_t first; static volatile int caught;
static void hook(void) { printf("hook%d ", count); }
__attribute__((destructor)) static void last(void) { printf("last "); }
static void handler(int signal) { caught = signal; }
static void *worker(void *_) { count += local++; return _; }
static void *poke(void *_) { printf("p%d ", pthread_kill(first, 0)); return _; }
static void *late(void *_) { pthread_join(first, 0); printf("late "); return _; }
int main(void) {
  dprintf(1, getenv("JUDGE_WARM") ? "warm\n" : "cold\n");
  int ending, action, status; pthread_t id; first = pthread_self(); scanf("%d", &ending);
  while (scanf("%d", &action) == 1) switch (action) {
    case 0: printf("%d %d ", ++count, rand() % 100); break;
    case 1: atexit(hook); break;
    case 2: signal(SIGUSR1, handler); raise(SIGUSR1); printf("s%d ", caught); break;
    case 3: pthread_create(&id, 0, worker, 0); pthread_join(id, 0); break;
    case 4: if (!fork()) _exit(count); wait(&status); printf("w%d ", WEXITSTATUS(status)); break;
    case 5: { int child = fork(); if (!child) pause(); kill(child, SIGKILL); wait(&status); printf("k%d ", status); } break;
    case 6: pthread_create(&id, 0, poke, 0); pthread_join(id, 0); break;
    case 7: { FILE *f = fopen("log", "a"); fputc('x', f); printf("f%ld ", ftell(f)); fclose(f); } break;
    case 9: printf("a%d ", fcntl(0, F_GETFL) & O_APPEND); fcntl(0, F_SETFL, O_APPEND); break;
    case 8: signal(SIGUSR2, handler); kill(getpid(), SIGUSR2); dprintf(1, "d%d ", caught); break;
  }
  switch (ending) {
    case 1: exit(0);
    case 2: _exit(0);
    case 3: pthread_create(&id, 0, late, 0); pthread_exit(0);
    case 4: raise(SIGFPE); break;
    case 5: return 256;
    case 6: abort();
    case 7: fflush(stdout); kill(getpid(), SIGKILL);
  }
}"#,
};

const CPP: Sample = Sample {
    file: "a.cpp",
    actions: 6,
    endings: 6,
    source: r#"#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>
using namespace std;
struct Loud { const char *name; ~Loud() { cout << name << ' '; } } global{"global"};
struct Buffer { string text; ~Buffer() { fwrite(text.data(), 1, text.size(), stdout); } } buffer;
int ending = [] {
  dprintf(1, getenv("JUDGE_WARM") ? "warm\n" : "cold\n");
  int read; cin >> read; return read; }();
int main() {
  Loud local{"local"};
  int actions[4], total = 0;
  for (int &action : actions) cin >> action;
  if (actions[0] % 2) ios::sync_with_stdio(false), cin.tie(nullptr);
  for (int action : actions) switch (action) {
    case 0: cout << ++total << ' '; break;
    case 1: { static Loud lazy{"static"}; } break;
    case 2: thread([&] { thread_local Loud own{"thread"}; total += 2; }).join(); break;
    case 3: try { throw total; } catch (int thrown) { cout << hex << 255 + thrown << ' '; } break;
    case 4: buffer.text += "buffered "; break;
    case 5: atexit([] { cout << 1.0 / 3 << ' '; }); break;
  }
  if (ending == 1) exit(0);
  if (ending == 2) quick_exit(0);
  if (ending == 3) throw 1;
  if (ending == 4) fclose(stdout);
  return ending == 5;
}"#,
};

const RUST: Sample = Sample {
    file: "a.rs",
    actions: 5,
    endings: 6,
    source: r#"use std::io::{BufWriter, Write, stdin, stdout};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
static COUNT: AtomicU32 = AtomicU32::new(0);
struct Loud; impl Drop for Loud { fn drop(&mut self) { print!("dropped ") } }
thread_local!(static OWN: Loud = Loud);
fn main() {
    println!("{}", if std::env::var("JUDGE_WARM").is_ok() { "warm" } else { "cold" });
    let line = stdin().lines().next().unwrap().unwrap();
    let (ending, actions) = line.split_once(' ').unwrap();
    let (mut out, _local) = (BufWriter::new(stdout()), Loud);
    for action in actions.split(' ') { match action {
        "0" => print!("{} ", COUNT.fetch_add(1, SeqCst)),
        "1" => write!(out, "buffered ").unwrap(),
        "2" => std::thread::Builder::new().stack_size(1 << 28).spawn(|| OWN.with(|_| ())).unwrap().join().unwrap(),
        "3" => print!("{} ", std::thread::spawn(|| panic!()).join().is_err()),
        _ => print!("{} ", std::env::args().count()),
    } }
    match ending {
        "1" => std::process::exit(0),
        "2" => std::mem::forget(out),
        "3" => panic!(),
        "4" => std::process::abort(),
        _ => {}
    }
}"#,
};

const PYTHON: Sample = Sample {
    file: "a.py",
    actions: 11,
    endings: 8,
    source: r#"import atexit, io, math, os, signal, sys, threading
os.write(1, b"warm\n" if "JUDGE_WARM" in os.environ else b"cold\n")
class Fast(io.IOBase):
    def __init__(self): self.parts = []
    def write(self, text): self.parts.append(text)
    def flush(self): os.write(1, "".join(self.parts).encode()); self.parts.clear()
class Loud:
    def __del__(self): os.write(1, NAME)
def pending():
    try: yield
    finally: os.write(1, b"finally ")
NAME = b"del "
ending, *actions = map(int, input().split())
for action in actions:
    if action == 0: math.count = getattr(math, "count", 0) + 1; print(math.count, *{"a", "b", "c"})
    if action == 1: atexit.register(print, "hook")
    if action == 2: sys.stdout.flush(); sys.stdout = Fast(); print("fast")
    if action == 3 and "loud" not in dir(): loud = Loud()
    if action == 4: raw = open(1, "wb", closefd=False); raw.write(b"unflushed ")
    if action == 5:
        signal.signal(signal.SIGUSR1, lambda *_: print("signal")); signal.raise_signal(signal.SIGUSR1)
    if action == 6:
        if not os.fork(): os._exit(3)
        print(os.wait()[1])
    if action == 7:
        poke = lambda: print(signal.pthread_kill(threading.main_thread().ident, 0))
        thread = threading.Thread(target=poke); thread.start(); thread.join()
    if action == 8: print(__name__, len(sys.argv), os.listdir(), sys.stdin.read())
    if action == 9 and "kept" not in dir(): kept = pending(); next(kept)
    if action == 10: open("log", "a").write("x")
if ending == 1: sys.exit()
if ending == 2: os._exit(0)
if ending == 3: threading.Timer(0.01, print, ["late"]).start()
if ending == 4: sys.exit("message")
if ending == 5: raise ValueError
if ending == 6: sys.stdout.close()
if ending == 7: sys.exit(256)
"#,
};

const JAVA: Sample = Sample {
    file: "Main.java",
    actions: 9,
    endings: 9,
    source: r#"import java.io.*;
import java.util.*;
class Main {
  static int count; static long wide = 1L << 40;
  enum Kind { A; int uses; }
  public static void main(String[] args) throws Exception {
    System.out.println(System.getenv("JUDGE_WARM") == null ? "cold" : "warm");
    Scanner in = new Scanner(new FileInputStream(FileDescriptor.in));
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out));
    int ending = in.nextInt();
    while (in.hasNextInt()) switch (in.nextInt()) {
      case 0: System.out.print(++count + " " + Kind.A.uses++ + " " + wide++ + " "); break;
      case 1: out.print("buffered "); break;
      case 2: System.out.printf("%.1f ", 1.5); Locale.setDefault(Locale.GERMANY); break;
      case 3: System.out.print(System.setProperty("key", "value") + " "); break;
      case 4: Thread deep = new Thread(null, () -> System.out.print(depth(100000) + " "), "", 1 << 28);
        deep.start(); deep.join(); break;
      case 5: Thread bad = new Thread(() -> { throw new IllegalStateException(); }); bad.start(); bad.join(); break;
      case 6: System.out.write('x'); break;
      case 7: System.setOut(new PrintStream(new BufferedOutputStream(System.out))); break;
      case 8: Thread.setDefaultUncaughtExceptionHandler((thread, error) -> System.out.println("handled")); break;
    }
    in.close();
    Thread main = Thread.currentThread();
    switch (ending) {
      case 1: out.close(); break;
      case 2: out.flush(); System.out.close(); break;
      case 3: try { System.exit(0); } finally { out.println("finally"); out.flush(); }
      case 4: new Thread(() -> { while (main.isAlive()) Thread.yield(); out.println("late"); out.close(); }).start(); break;
      case 5: Thread quit = new Thread(() -> System.exit(0)); quit.start(); quit.join(); System.out.println("after"); break;
      case 6: System.exit(3);
      case 7: throw new IOException();
    }
  }
  static int depth(int left) { return left == 0 ? 0 : 1 + depth(left - 1); }
}"#,
};

const KOTLIN: Sample = Sample {
    file: "a.kt",
    actions: 3,
    endings: 5,
    source: r#"var count = 0
object Cache { val seen = mutableListOf<Int>() }
fun main() {
    println(if (System.getenv("JUDGE_WARM") == null) "cold" else "warm")
    val numbers = readLine()!!.split(" ").map { it.toInt() }
    val out = System.out.bufferedWriter()
    for (action in numbers.drop(1)) when (action) {
        0 -> print("${++count} ")
        1 -> { Cache.seen += count; print(Cache.seen.sortedBy { -it }) }
        else -> out.write("buffered ")
    }
    when (numbers[0]) {
        1 -> out.close()
        2 -> kotlin.system.exitProcess(0)
        3 -> error("thrown")
    }
}"#,
};

#[test]
fn c_on_new_and_old_kernels() {
    assert_agreement(&C, LATEST);
    assert_agreement(&C, OLD);
}

#[test]
fn cpp() {
    assert_agreement(&CPP, LATEST);
}

#[test]
fn rust() {
    assert_agreement(&RUST, LATEST);
}

#[test]
fn python_on_new_and_old_kernels() {
    assert_agreement(&PYTHON, LATEST);
    assert_agreement(&PYTHON, OLD);
}

#[test]
fn pypy() {
    needs!("pypy3");
    let file = "a.pypy";
    assert_agreement(&Sample { file, ..PYTHON }, LATEST);
}

#[test]
fn java() {
    needs!("javac");
    assert_agreement(&JAVA, LATEST);
}

#[test]
fn kotlin() {
    needs!("javac", "kotlinc");
    assert_agreement(&KOTLIN, LATEST);
}
