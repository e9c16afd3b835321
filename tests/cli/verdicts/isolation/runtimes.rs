//! What runs in the user's shell runs here.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use super::{assert_says, judge_source, problem};
use crate::support::{Folder, Ran, needs};

#[test]
fn a_fork_server_and_a_manager_work() {
    let source = "import multiprocessing\nif __name__ == '__main__':
  context = multiprocessing.get_context('forkserver')
  with context.Pool(2) as pool, context.Manager() as manager:
    print(sum(manager.list(pool.map(int, input().split()))))";
    let folder = problem();
    folder.write("a.py", source);
    for (flags, abi) in [("", "255"), ("--warm", "255"), ("", "1")] {
        let mut command = folder.command(&format!("run a.py --fresh --time-limit 20s {flags}"));
        Ran::of(command.env("JUDGE_LANDLOCK_ABI", abi)).exits(0);
    }
}

#[test]
fn its_unix_sockets_are_its_own() {
    let folder = problem();
    let name = format!("judge-test-{}", std::process::id());
    let address = SocketAddr::from_abstract_name(&name).unwrap();
    let _listeners = (
        UnixListener::bind_addr(&address).unwrap(),
        UnixListener::bind(folder.path("outside")).unwrap(),
    );
    let (outside, new) = (folder.path("outside"), folder.path("new"));
    let source = format!(
        "import os, socket
def make(): return socket.socket(socket.AF_UNIX)
assert make().connect_ex('\\0{name}') and make().connect_ex(os.path.relpath({outside:?}))
try: make().bind({new:?})
except PermissionError: pass
server, client = make(), make()
server.bind('\\0{name}'); server.listen()
client.connect('\\0{name}'); client.send(b'3')
print(server.accept()[0].recv(1).decode())"
    );
    folder
        .write("a.py", source)
        .json("run a.py")
        .deciding_case("AC");
    assert!(!new.exists());
}

#[test]
fn modes_and_times_can_be_set_in_its_own_folder() {
    let python = "import errno, fcntl, os, shutil, subprocess
# From Python 3.14, `Path.copy` first tries FICLONE, and goes on only after certain errors.
try: fcntl.ioctl(os.open('clone', os.O_CREAT | os.O_WRONLY), 0x40049409, 0)
except OSError as error: assert error.errno == errno.EOPNOTSUPP
os.mkdir('a')
with open('a/say', 'w') as script: script.write('#!/bin/sh\\necho 3')
os.chmod('a/say', 0o750); os.utime('a/say', (5, 7))
shutil.copytree('a', 'b'); shutil.copy2('b/say', 'kept'); shutil.copy('kept', 'say')
assert os.stat('kept').st_mtime == 7 and os.stat('say').st_mode & 0o777 == 0o750
subprocess.run('./say', check=True)";
    judge_source("a.py", python, "").deciding_case("AC");
    let shell = "set -e; touch a; echo 'echo 3' > a; chmod +x a; cp -p a b; ./b";
    judge_source("a.sh", shell, "").deciding_case("AC");
}

#[test]
fn a_run_cannot_make_its_folder_pass_for_empty() {
    let folder = problem();
    folder.write("cases/2.in", "").write("cases/2.ans", "3");
    let source =
        "import os\nassert not os.listdir()\nopen('left', 'w')\nos.utime('.', (0, 0))\nprint(3)";
    folder
        .write("a.py", source)
        .judge("run a.py -j1 --fresh")
        .exits(0);
}

#[test]
fn a_program_may_schedule_its_own_threads_and_no_other_process() {
    let own = "#define _GNU_SOURCE\n#include <pthread.h>\n#include <stdio.h>\n#include <unistd.h>
        int main(void) {
            cpu_set_t cores; pthread_t me = pthread_self();
            int failures = pthread_setschedparam(me, SCHED_OTHER, &(struct sched_param){0})
                + pthread_getaffinity_np(me, sizeof cores, &cores)
                + pthread_setaffinity_np(me, sizeof cores, &cores) + (nice(1) == -1);
            printf(\"%d\", 3 + failures);
        }";
    judge_source("a.c", own, "").deciding_case("AC");
    let test = std::process::id();
    let other = format!("import os\nos.sched_setaffinity({test}, os.sched_getaffinity({test}))");
    let case = judge_source("a.py", other, "").deciding_case("RE");
    assert_says(&case, "a process that is not its own");
}

#[test]
fn the_first_line_chooses_pypy_unless_a_language_is_declared() {
    needs!("pypy3");
    let folder = problem();
    let source = "#!/usr/bin/env pypy3\nimport sys\nprint(3 * (sys.implementation.name == 'pypy'))";
    folder.write("a.py", source).write("whole/main.py", source);
    let run = folder.json("run a.py whole --time-limit 10s");
    assert_eq!(run.verdicts(), ["AC"; 2]);
    let declared = "[problems.p]\ncases = 'cases'\n\
                    submissions.'a.py' = { expect = 'WA', language = 'python3' }";
    folder.write("judge.toml", declared).judge("run").exits(0);
}

#[test]
fn a_python_that_the_first_line_names_is_used_or_reported_missing() {
    let (folder, tools) = (problem(), Folder::new());
    for (line, tool) in [
        ("/usr/bin/python2.7 -u", "python2"),
        ("/usr/bin/env pypy", "pypy"),
    ] {
        folder.write("a.py", format!("#!{line}\r\nprint 3\r\n"));
        let mut command = folder.command("run a.py");
        command.env("PATH", tools.path("bin"));
        let run = Ran::of(&mut command).exits(2);
        run.complains(&format!("`{tool}` is not installed"));

        tools.write(
            &format!("{tool}.c"),
            "int puts(const char *);\nint main(void) { puts(\"3\"); }",
        );
        tools
            .paste(&format!("mkdir -p bin && gcc -o bin/{tool} {tool}.c"))
            .exits(0);
        Ran::of(&mut command).exits(0);
    }
}

#[test]
fn bytes_of_a_legacy_encoding_stay_distinct_in_a_source() {
    let source = b"# \xd6\xd0\xce\xc4\r\nprint(len({'\xe8', '\xe9', '\xea'}))\r\n";
    judge_source("a.py", source, "").deciding_case("AC");
}

#[test]
fn opening_stdout_again_keeps_what_was_printed() {
    let folder = problem();
    folder.write("cases/1.ans", "1\n2\n3\n4\n");
    let script = "import os
print(1, flush=True)
open('/dev/stdout', 'w').write('2\\n')
os.write(os.open('/dev/fd/1', os.O_WRONLY), b'3\\n')
print(4)";
    folder.write("a.py", script);
    folder.write(
        "b.sh",
        "echo 1; echo 2 >/dev/stdout; (echo 3 >/dev/stdout); echo 4",
    );
    for flags in ["", "--warm"] {
        let run = folder.json(&format!("run a.py b.sh --fresh {flags}"));
        assert_eq!(run.verdicts(), ["AC"; 2]);
    }
}

#[test]
fn a_program_has_a_user_name() {
    let source = "import getpass\nprint(3 if getpass.getuser() else 0)";
    judge_source("a.py", source, "").deciding_case("AC");
}

#[test]
fn a_relative_folder_on_sys_path_is_found() {
    let folder = problem();
    for (index, name) in ["lib", "../mylib"].into_iter().enumerate() {
        folder.write(&format!("mine/{name}/helper{index}.py"), "three = 3");
        let source = format!(
            "import sys\nsys.path.append('{name}')\nfrom helper{index} import three\nprint(three)"
        );
        folder.write("mine/a.py", source);
        folder.json("run mine/a.py").deciding_case("AC");
        folder.json("run mine/a.py --warm").deciding_case("AC");
    }
}

#[test]
fn the_hint_for_a_data_file_beside_the_source_works() {
    let folder = problem();
    folder.write("table.txt", "3");
    let beside = "import os\nprint(open(os.path.dirname(__file__) + '/table.txt').read())";
    let run = folder.write("a.py", beside).json("run a.py");
    assert_says(
        &run.deciding_case("RE"),
        "by its full path, and add `--allow-read",
    );
    let by_full_path = format!("print(open({:?}).read())", folder.path("table.txt"));
    folder.write("a.py", by_full_path);
    let run = folder.json("run a.py --allow-read table.txt");
    run.deciding_case("AC");
}
