//! What a program cannot do. Each probe aims at a file, process or listener of the test's own, and
//! is also run without isolation, to show that it would succeed.

use std::net::TcpListener;
use std::os::unix::net::{UnixDatagram, UnixListener};

use super::{SOLVE, SUM_PY, assert_says, c, judge_c, sum_problem};
use crate::support::{Folder, Ran};

/// Whether the Python statements `action` succeed in a solution.
fn succeeds(folder: &Folder, action: &str, flags: &str, abi: Option<u8>) -> bool {
    let source = format!(
        "import ctypes, os, resource, socket\ntry:\n  {action}\nexcept OSError:\n  print('denied')\nelse:\n  print(3)\n"
    );
    let mut command = folder
        .write("probe.py", source)
        .command(&format!("run probe.py --fresh --format json {flags}"));
    command.envs(abi.map(|abi| ("JUDGE_LANDLOCK_ABI", abi.to_string())));
    let run = Ran::of(command.env("SECRET_TOKEN", "1"));
    assert!(
        ["AC", "WA"].contains(&&*run.verdicts()[0]),
        "{action}\n{run}"
    );
    run.status == 0
}

/// On this kernel, warm, and as on the first kernel that had Landlock.
#[track_caller]
fn assert_denied(folder: &Folder, action: &str) {
    assert!(!succeeds(folder, action, "", None), "{action}");
    assert!(!succeeds(folder, action, "--warm", None), "warm: {action}");
    assert!(!succeeds(folder, action, "", Some(1)), "ABI 1: {action}");
    assert!(
        succeeds(folder, action, "--sandbox off", None),
        "fails anyway: {action}"
    );
}

#[test]
fn files_outside_its_folder_are_out_of_reach() {
    let folder = sum_problem().with_own_cache();
    let (answer, victim) = (folder.path("cases/1.ans"), folder.path("victim"));
    for action in [
        format!("open({answer:?}).read()"),
        format!("os.listdir({:?})", folder.cache()),
        format!("open({:?}, 'w')", folder.path("new")),
        format!("os.truncate({victim:?}, 0)"),
        format!("os.chmod({victim:?}, 0o600)"),
        format!("os.utime({victim:?}, (0, 0))"),
        format!("os.symlink({answer:?}, 'link')"),
        format!("os.link({victim:?}, 'link')"),
        format!("os.remove({victim:?})"),
    ] {
        assert_denied(folder.write("victim", "text"), &action);
    }
}

#[test]
fn it_cannot_change_its_own_build() {
    let folder = sum_problem().with_own_cache();
    assert_denied(&folder, "os.open(__file__, os.O_RDONLY | os.O_TRUNC)");
}

#[test]
fn no_socket_reaches_a_listener() {
    let folder = sum_problem();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let (stream, datagram) = (folder.path("stream"), folder.path("datagram"));
    let _listeners = (
        UnixListener::bind(&stream).unwrap(),
        UnixDatagram::bind(&datagram).unwrap(),
    );
    for action in [
        format!(
            "socket.create_connection(('127.0.0.1', {}))",
            tcp.local_addr().unwrap().port()
        ),
        format!("socket.socket(socket.AF_UNIX).connect({stream:?})"),
        format!(
            "socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0].sendto(b'x', {datagram:?})"
        ),
    ] {
        assert_denied(&folder, &action);
    }
}

#[test]
fn other_processes_are_out_of_reach() {
    let folder = sum_problem();
    let mut victim = std::process::Command::new("sleep")
        .arg("120")
        .spawn()
        .unwrap();
    let pid = victim.id();
    let outcome = std::panic::catch_unwind(|| {
        for action in [
            format!("os.kill({pid}, 18)"),
            format!("open('/proc/{pid}/environ').read()"),
            format!("resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))"),
            format!("os.setpriority(os.PRIO_PROCESS, {pid}, 19)"),
        ] {
            assert_denied(&folder, &action);
        }
    });
    victim.kill().unwrap();
    victim.wait().unwrap();
    outcome.unwrap();
}

#[test]
fn it_starts_with_nothing_of_the_harness_or_of_an_earlier_run() {
    let folder = sum_problem();
    folder
        .write("cases/2.in", "2 1\n")
        .write("cases/2.ans", "3\n");
    let action = "assert 'SECRET_TOKEN' not in os.environ and os.listdir() == [] \
                  and len(os.listdir('/proc/self/fd')) == 4 \
                  and 'CapEff:\\t0000000000000000' in open('/proc/self/status').read(); \
                  os.mkdir('left'); open('left/file', 'w')";
    for flags in ["-j1", "-j1 --warm"] {
        assert!(succeeds(&folder, action, flags, None));
    }
}

#[test]
fn threads_children_and_signals_to_itself_work_on_old_kernels_too() {
    let action = "import multiprocessing.pool, signal, subprocess, threading; \
                  t = threading.Thread(target=int); t.start(); t.join(); subprocess.run('true', check=True); \
                  signal.signal(10, lambda *_: None); os.kill(os.getpid(), 10); signal.raise_signal(10); \
                  child = subprocess.Popen(['sleep', '5']); child.kill()";
    for abi in [None, Some(1)] {
        assert!(succeeds(&sum_problem(), action, "", abi));
    }
}

#[test]
fn a_compiler_cannot_include_the_answer() {
    let folder = sum_problem();
    std::os::unix::fs::symlink("cases/1.ans", folder.path("link.h")).unwrap();
    let absolute = folder.path("cases/1.ans");
    for target in ["cases/1.ans", "link.h", absolute.to_str().unwrap()] {
        folder.write(
            "a.c",
            c(&format!("printf(\"%d\",\n#include \"{target}\"\n);")),
        );
        assert_eq!(folder.json("run a.c").verdicts(), ["CE"], "{target}");
    }
}

#[test]
fn the_problems_own_programs_are_confined_too() {
    let folder = sum_problem();
    let escape = format!("open({:?}, 'w')\n", folder.path("escaped"));
    folder.write("escape.py", escape).write("a.py", SUM_PY);
    for role in ["--checker", "--validator", "--reference"] {
        folder
            .judge(&format!("run a.py {role} escape.py"))
            .exits(2)
            .complains("PermissionError");
    }
    assert!(!folder.path("escaped").exists());
}

#[test]
fn only_the_user_can_allow_more() {
    let (folder, other) = (sum_problem(), Folder::with(&[("table", "3")]));
    let action = format!("open({:?}).read()", other.path("table"));
    assert!(!succeeds(&folder, &action, "", None));
    assert!(succeeds(
        &folder,
        &action,
        &format!("--allow-read {}", other.root().display()),
        None
    ));
    // Even so, the cases stay hidden inside a folder that is allowed.
    let action = format!("open({:?}).read()", folder.path("cases/1.ans"));
    let flags = format!("--allow-read {}", folder.root().display());
    assert!(!succeeds(&folder, &action, &flags, None));
}

#[test]
fn without_landlock_it_steps_down_and_says_so_once_unless_required() {
    let folder = sum_problem();
    folder.write("a.py", SUM_PY).write("b.py", SUM_PY);
    let without = |line| Ran::of(folder.command(line).env("JUDGE_LANDLOCK_ABI", "0"));
    let run = without("run a.py b.py").exits(0);
    assert_eq!(run.stderr.matches("stepped down").count(), 1, "{run}");
    without("run a.py --sandbox require")
        .exits(2)
        .complains("without Landlock");
    without("doctor").exits(0).prints("partial");
    folder.judge("run a.py --sandbox require").exits(0);
    assert_eq!(
        folder.json("doctor").document()["isolation"]["level"],
        "full"
    );
}

#[test]
fn pause_is_harmless() {
    judge_c(&format!("{SOLVE} if (system(\"pause\")) return 0;"), "").deciding_case("AC");
}

#[test]
fn temporary_files_and_process_pools_work() {
    let temporary = format!(
        "FILE *f = tmpfile(); fputs(\"x\", f); rewind(f); assert(fgetc(f) == 'x'); {SOLVE}"
    );
    let pool = "import multiprocessing\ncontext = multiprocessing.get_context('fork')\n\
                total = context.Value('i', 0)\n\
                with context.Pool(2) as pool: total.value = sum(pool.map(int, input().split()))\n\
                print(total.value)\n";
    let folder = sum_problem();
    folder.write("a.c", c(&temporary)).write("a.py", pool);
    for (flags, abi) in [("", "255"), ("--warm", "255"), ("", "1")] {
        let mut command = folder.command(&format!("run a.c a.py --fresh {flags}"));
        Ran::of(command.env("JUDGE_LANDLOCK_ABI", abi)).exits(0);
    }
}

#[test]
fn its_shared_memory_is_its_own_and_counts_as_its_files() {
    let shared = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    let (folder, path) = (sum_problem(), shared.path());
    assert_denied(
        &folder,
        &format!("os.open({path:?}, os.O_RDONLY | os.O_NOFOLLOW)"),
    );
    assert!(succeeds(
        &folder,
        &format!("open({path:?}, 'w').write('x'); os.remove({path:?})"),
        "",
        None
    ));
    assert_eq!(std::fs::read(path).unwrap(), b"");
    let floods = r#"for (int i = 0; i < 40; i++) fprintf(tmpfile(), "%500000s", ""); sleep(2);"#;
    judge_c(floods, "--output-limit 1MiB").deciding_case("OLE");
}

#[test]
fn a_verdict_says_what_isolation_forbade() {
    let folder = sum_problem();
    let (outside, input) = (folder.path("new"), folder.path("cases/1.in"));
    for (body, hint) in [
        (
            "return socket(2, 1, 0) < 0;".to_owned(),
            "open a network socket",
        ),
        (
            format!("return !fopen({outside:?}, \"w\");"),
            "write a file outside",
        ),
        (
            format!("fopen({input:?}, \"r\"); perror(0); return 1;"),
            "--allow-read",
        ),
    ] {
        let case = judge_c(&format!("int socket(int, int, int); {body}"), "").deciding_case("RE");
        assert_says(&case, hint);
    }
    let missing = super::judge_source("a.py", "import no_such_module", "");
    assert_says(&missing.deciding_case("RE"), "--allow-read");
    let plain = judge_c("return 1;", "").deciding_case("RE");
    assert_eq!(plain["message"], "the solution exited with code 1");
}
