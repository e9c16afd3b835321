//! A search runs many cases in one process, and that changes nothing but speed.

use crate::support::{Folder, Ran};

const SPEC: &str = "a b\nwhere\n  0 <= a, b <= 10^9\n";
const RIGHT: &str = "#include <stdio.h>\nint main(void) { long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n\", a + b); }";
const RUNS: u64 = 1200;

fn search(files: &[(&str, &str)], flags: &str) -> Ran {
    let folder = Folder::with(files);
    folder.write("a.spec", SPEC).write("right.c", RIGHT);
    let flags = format!("--spec a.spec --reference right.c --blind --runs {RUNS} -j1 -v {flags}");
    folder.json(&format!("stress {} {flags}", files[0].0))
}

/// How many of the two programs ran in place for a good part of the search.
fn programs_in_place(ran: &Ran) -> usize {
    let counts = ran.stderr.lines().filter_map(|line| {
        let (start, _) = line.split_once(" runs of a program were in place")?;
        start.rsplit(' ').next()?.parse::<u64>().ok()
    });
    counts.filter(|count| *count > RUNS / 4).count()
}

/// Each of these programs adds to its answer whatever an earlier case has left behind.
#[track_caller]
fn assert_starts_afresh(file: &str, source: &str) {
    let ran = search(&[(file, source)], "").exits(0);
    assert_eq!(programs_in_place(&ran), 2, "{ran}");
    assert!(!ran.stderr.contains("forked for each case"), "{ran}");
}

#[test]
fn c_finds_no_trace_of_earlier_cases() {
    assert_starts_afresh(
        "a.c",
        r#"#include <fcntl.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
long table[20000000], seven = 7, sum; static __thread long local;
static void print(void) { printf("%ld\n", sum); fclose(stdout); }
static void leave(int depth) { if (!depth) exit(0); leave(depth - 1); puts("never"); }
__attribute__((noinline)) static long unset(long at) { volatile char deep[1 << 20]; return deep[at]++; }
int main(void) {
  static long calls; long a, b; scanf("%ld %ld", &a, &b);
  sum = a + b + calls++ + local++ + seven++ - 7 + table[a % 7 * 2000000]++ + unset(b % 5 * 9999);
  sum += rand() != 1804289383;
  sum += fegetround() != FE_TONEAREST; fesetround(FE_UPWARD);
  sum += open("/dev/null", O_RDONLY) != 3;
  long *small = malloc(64 << 10), *large = malloc(1 << 20);
  sum += small[4000]++ + large[9]++;
  atexit(print); leave(50);
}"#,
    );
}

#[test]
fn cpp_finds_no_trace_of_earlier_cases() {
    assert_starts_afresh(
        "a.cpp",
        r#"#include <iostream>
#include <map>
std::map<long, long> memo{{-1, 1}};
struct Printer { long sum = 0; ~Printer() { std::cout << sum << std::hex << '\n'; } } printer;
int main() {
  std::ios::sync_with_stdio(false);
  long a, b, more; std::cin >> a >> b >> more;
  static long first = a;
  try { throw b; } catch (long thrown) { printer.sum = first + thrown + memo.size() - 1; }
  memo[a] = b;
}"#,
    );
}

#[test]
fn rust_finds_no_trace_of_earlier_cases() {
    assert_starts_afresh(
        "a.rs",
        r#"use std::sync::atomic::{AtomicI64, Ordering};
static CALLS: AtomicI64 = AtomicI64::new(0);
fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let sum: i64 = text.split_whitespace().map(|it| it.parse::<i64>().unwrap()).sum();
    println!("{}", sum + CALLS.fetch_add(1, Ordering::Relaxed));
    if sum % 2 == 0 { std::process::exit(0) }
}"#,
    );
}

#[test]
fn python_finds_no_trace_of_earlier_cases() {
    assert_starts_afresh(
        "a.py",
        r#"import atexit, builtins, decimal, functools, gc, io, math, os, sys
left = "seen" in globals(), hasattr(builtins, "seen"), math.pi == 3, len(sys.argv) > 1
left += sys.getrecursionlimit() > 1000, decimal.getcontext().prec == 5, not gc.isenabled()
left += (sys.stdin.mode != "r",)
seen = builtins.seen = True
math.pi, decimal.getcontext().prec = 3, 5
sys.argv.append("x"); sys.setrecursionlimit(10**6); gc.disable()
a, b = map(int, open(0).read().split())
@functools.lru_cache
def total(): return a + b + sum(left)
def leave(depth): leave(depth - 1) if depth else exit()
if a % 3 == 0:
    sys.stdout = io.StringIO()
    atexit.register(lambda: os.write(1, sys.stdout.getvalue().encode()))
    print(total())
elif a % 3 == 1:
    out = open(1, "w")
    out.write(f"{total()}\n")
    del total, leave
    sys.exit()
else:
    print(total())
leave(30)
"#,
    );
}

/// Each has a rare fault, and does something that cannot be undone in place.
#[test]
fn the_first_failing_case_is_the_same_whatever_a_program_does() {
    let in_c = |body: &str| {
        format!(
            "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
             void *idle(void *it) {{ return it; }}\n\
             int main(void) {{ long a, b; scanf(\"%ld %ld\", &a, &b); int fails = (a ^ b) % 211 == 123;\n\
             {body}\nprintf(\"%ld\\n\", a + b + fails); }}"
        )
    };
    let in_python = |body: &str| {
        format!(
            "a, b = map(int, input().split())\nfails = (a ^ b) % 211 == 123\n{body}\nprint(a + b + fails)\n"
        )
    };
    let programs = [
        (
            "a.c",
            in_c("pthread_t id; pthread_create(&id, 0, idle, 0); pthread_join(id, 0);"),
        ),
        (
            "a.c",
            in_c("FILE *f = fopen(\"log\", \"a\"); if (ftell(f)) fails = 0; fputc('x', f);"),
        ),
        (
            "a.c",
            in_c("char *volatile p = malloc(24); memset(p, 255, 40);"),
        ),
        ("a.c", in_c("if (fails) abort();")),
        ("a.c", in_c("while (*(volatile int *)&fails);")),
        (
            "a.py",
            in_python("import memo\nfails &= not memo.seen\nmemo.seen = True"),
        ),
        (
            "a.py",
            in_python("import threading\nif a % 9 == 0: threading.Thread(target=int).start()"),
        ),
        ("a.py", in_python("assert not fails")),
        // A change to a class is not undone. The first comparison with a fork shows that.
        (
            "a.py",
            in_python(
                "from fractions import Fraction as F\nF.n = getattr(F, 'n', -1) + 1\nfails += F.n",
            ),
        ),
    ];
    let flags = "--without shrinking --time-limit 300ms --runs 20000";
    let first_failure = |files: &[(&str, &str)], flags: &str| {
        let found = search(files, flags).exits(1).document()["counterexample"].take();
        [found["index"].clone(), found["input"].clone()]
    };
    let cold = first_failure(&[("a.c", &in_c(""))], &format!("{flags} --sandbox require"));
    for (file, source) in &programs {
        let files = [(*file, &**source), ("memo.py", "seen = False\n")];
        assert_eq!(first_failure(&files, flags), cold, "{source}");
    }
}

#[test]
fn a_validator_that_rejects_by_an_exception_stays_in_place() {
    let validator = (
        "valid.py",
        "a, b = map(int, input().split())\nassert (a + b) % 3\n",
    );
    let ran = search(&[("a.c", RIGHT), validator], "--validator valid.py");
    assert!(!ran.stderr.contains("forked for each case"), "{ran}");
    assert!(programs_in_place(&ran) >= 2, "{ran}");
}

#[test]
fn os_exit_ends_a_case_and_loses_what_was_not_flushed() {
    assert_starts_afresh(
        "a.py",
        "import atexit, os\natexit.register(print, 1)\n\
         print(sum(map(int, input().split())), flush=True)\nprint(2)\nos._exit(0)\n",
    );
}

#[test]
fn a_generator_gets_each_seed_in_place() {
    let in_c =
        "#include <stdio.h>\nint main(int n, char **words) { printf(\"%s 1\\n\", words[1]); }";
    let in_python = "import sys\nprint(sys.argv[1], 1)\n";
    let wrong = RIGHT.replace("a + b", "a + b + (a == 1111)");
    for generator in [("gen.c", in_c), ("gen.py", in_python)] {
        let folder = Folder::with(&[generator, ("a.c", &wrong), ("right.c", RIGHT)]);
        let flags = format!("--runs {RUNS} -j1 -v --without shrinking");
        let line = format!(
            "stress a.c --reference right.c --gen {} {flags}",
            generator.0
        );
        let ran = folder.json(&line).exits(1);
        assert_eq!(ran.document()["counterexample"]["input"], "1111 1\n");
        assert_eq!(programs_in_place(&ran), 3, "{ran}");
    }
}

#[test]
fn a_dialogue_has_the_same_first_failure_warm_and_cold() {
    let interactor = "import sys\na, b = map(int, open(sys.argv[1]).read().split())\n\
        print(a, b, flush=True)\nsys.exit(int(input()) != a + b)\n";
    let solution = "a, b = map(int, input().split())\nprint(a + b + ((a ^ b) % 13 == 7))\n";
    let first_failure = |sandbox: &str| {
        let flags = format!("--interactor talk.py --without shrinking --sandbox {sandbox}");
        let ran = search(&[("a.py", solution), ("talk.py", interactor)], &flags).exits(1);
        ran.document()["counterexample"]["input"].take()
    };
    assert_eq!(first_failure("auto"), first_failure("require"));
}
