//! The cases that rules draw: their sizes, their repeats and notes, and the families that aim at
//! real hash tables.

use crate::browser::Browser;
use crate::support::Folder;
use crate::support::needs;

/// A problem whose rules are each named after a strategy, and draw `count` cases at `max`.
fn generated(description: &str, strategies: &[&str], count: u32) -> Folder {
    let mut settings =
        "[problems.p]\nspec = \"a.spec\"\nreference = \"first.sh\"\ncases = \"c\"\n".to_owned();
    for strategy in strategies {
        settings += &format!(
            "[[problems.p.generate]]\nname = \"{strategy}\"\nstrategy = \"{strategy}\"\n\
             size = \"max\"\ncount = {count}\n"
        );
    }
    let folder = Folder::with(&[
        ("judge.toml", &settings),
        ("a.spec", description),
        ("first.sh", "head -n 1\n"),
    ]);
    let report = folder.json("gen").exits(0).document();
    assert_eq!(report["warnings"][0], serde_json::Value::Null);
    folder
}

#[test]
fn max_is_reached_where_chance_finds_no_input() {
    let description = "n\na[n]\nwhere\n  2 <= n <= 300\n  1 <= a <= 10^9\n  gcd(a) > 1\n";
    let folder = generated(description, &["uniform"], 3);
    for case in 1..=3 {
        let answer = folder.read(&format!("c/generated/uniform-{case}.ans"));
        assert_eq!(answer, "300\n");
    }
}

const KEYS: &str = "n\na[n]\nwhere\n  1 <= n <= 3000\n  1 <= a <= 10^9\n";

/// Asserts that the work which `command` prints is quadratic for `family`, and else about linear.
#[track_caller]
fn assert_is_quadratic(folder: &Folder, command: &str, family: &str) {
    let work = |strategy: &str| -> u64 {
        let ran = folder.paste(&format!("{command} < c/generated/{strategy}-1.in"));
        ran.exits(0).stdout.trim().parse().unwrap()
    };
    let (usual, attacked) = (work("uniform"), work(family));
    assert!(usual < 3000 * 50, "{usual}");
    assert!(attacked > 3000 * 3000 / 8, "{attacked}");
}

/// Counts the keys in the bucket that each insertion or lookup goes to.
const BUCKET_SIZES: &str = r#"
#include <cstdio>
#include <unordered_map>
int main() {
    std::unordered_map<long long, int> counts;
    long long key, work = 0;
    scanf("%*d");
    while (scanf("%lld", &key) == 1) {
        counts[key]++;
        work += counts.bucket_size(counts.bucket(key));
    }
    printf("%lld\n", work);
}
"#;

#[test]
fn anti_unordered_map_fills_one_bucket_of_the_real_table() {
    needs!("g++");
    let folder = generated(KEYS, &["uniform", "anti-unordered-map"], 1);
    folder.write("work.cpp", BUCKET_SIZES);
    folder.paste("g++ -o work work.cpp").exits(0);
    assert_is_quadratic(&folder, "./work", "anti-unordered-map");
}

/// Counts one step for each value, and the slots that the lookups of the last key pass.
/// A `dict` calls `__eq__` only where the stored hash matches. So the stored hashes are all
/// overwritten with that key's, which moves no entry, and each slot on the way then counts.
const PROBES: &str = r#"
import ctypes, sys

class Key(int):
    calls = 0
    __hash__ = int.__hash__
    def __eq__(self, other):
        Key.calls += 1
        return int(self) == int(other)

values = list(map(int, sys.stdin.read().split()[1:]))
table = {}
for value in values:
    table[Key(value)] = None

word = ctypes.sizeof(ctypes.c_ssize_t)
start = ctypes.c_size_t.from_address(id(table) + dict.__basicsize__ - 2 * word).value
length = (sys.getsizeof(table) - sys.getsizeof({})) // word
memory = (ctypes.c_ssize_t * length).from_address(start)
hashes = {id(key): hash(key) for key in table}
stored = [at for at in range(length - 1) if hashes.get(memory[at + 1]) == memory[at]]
assert len(stored) == len(table)
for at in stored:
    memory[at] = hash(values[-1])

Key.calls = 0
assert Key(values[-1]) in table
print(Key.calls * values.count(values[-1]) + len(values))
"#;

#[test]
fn anti_dict_makes_the_real_dict_probe_far() {
    needs!("python3");
    let folder = generated(KEYS, &["uniform", "anti-dict"], 1);
    folder.write("work.py", PROBES);
    assert_is_quadratic(&folder, "python3 work.py", "anti-dict");
}

/// A problem with these `generate` rules, whose reference repeats the input.
fn with_rules(description: &str, rules: &str) -> Folder {
    let settings = format!(
        "[problems.p]\nspec = 'a.spec'\nreference = 'cat.sh'\ncases = 'c'\ngenerate = [{rules}]\n"
    );
    Folder::with(&[
        ("judge.toml", &settings),
        ("a.spec", description),
        ("cat.sh", "cat\n"),
    ])
}

/// The numbers in the cases that `gen` wrote, in ascending order.
fn written(folder: &Folder) -> Vec<u64> {
    let all = folder.paste("sort -n c/generated/*.in").exits(0).stdout;
    all.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn no_drawn_case_repeats_another() {
    let folder = with_rules(
        "n\nwhere\n  0 <= n <= 10^12\n",
        "{ name = 'a', count = 30 }",
    );
    folder.judge("gen").exits(0);
    assert!(written(&folder).is_sorted_by(|a, b| a < b));

    // A file, a generator and two rules share out all the inputs that there are.
    let rules = "{ name = 'a', count = 5 }, { name = 'b', count = 5 }, \
        { name = 'c', program = 'seven.sh' }";
    let folder = with_rules("n\nwhere\n  1 <= n <= 12\n", rules);
    folder
        .write("c/own.in", "1\r\n")
        .write("seven.sh", "echo 7");
    let report = folder.json("gen").exits(0).document();
    assert_eq!(report["warnings"][0], serde_json::Value::Null);
    assert_eq!(written(&folder), Vec::from_iter(2..=12));
}

#[test]
fn a_case_that_was_drawn_again_is_the_same_alone_and_once_it_is_lost() {
    let rules = "{ name = 'a', count = 4 }, { name = 'b' }";
    let folder = with_rules("n\nwhere\n  1 <= n <= 99\n", rules);
    folder.write("wrong.sh", "echo no");
    let alone = || {
        let ran = folder.json("run wrong.sh --case b-1").exits(1);
        ran.deciding_case("WA")["evidence"]["input"]["text"].clone()
    };
    let unpinned = alone();
    folder.judge("gen -j1").exits(0);
    assert_ne!(unpinned, folder.read("c/generated/a-1.in"));
    assert_eq!(unpinned, folder.read("c/generated/b-1.in"));
    std::fs::remove_file(folder.path("c/generated/b-1.in")).unwrap();
    assert_eq!(alone(), unpinned);
}

#[test]
fn a_rule_with_too_few_inputs_says_so() {
    let folder = with_rules("n\nwhere\n  1 <= n <= 3\n", "{ name = 'a', count = 4 }");
    for command in ["gen", "gen --check"] {
        let ran = folder.judge(command).exits(0);
        ran.complains("rule `a` gives too few different inputs: a-4 = a-");
    }
    let mut inputs = written(&folder);
    inputs.dedup();
    assert_eq!(inputs, [1, 2, 3]);
}

#[test]
fn a_report_says_what_drew_each_case_and_shows_its_groups() {
    let folder = with_rules("n\nwhere\n  1 <= n <= 99\n", "{ name = 'a', count = 2 }");
    let groups = "groups = [{ name = '<i>low', where = 'n <= 9', points = 1 }, \
        { name = 'all', where = 'n >= 1', points = 2 }]\n";
    folder.write("judge.toml", folder.read("judge.toml") + groups);
    let report = folder.json("run cat.sh --html r.html").exits(0).document();
    let notes = serde_json::json!([
        {"name": "a-1", "drawn_by": "smallest, min", "groups": ["<i>low", "all"]},
        {"name": "a-2", "drawn_by": "largest, max", "groups": ["all"]},
    ]);
    assert_eq!(report["problems"][0]["case_notes"], notes);

    needs!("chromium");
    let mut page = Browser::open(&folder.path("r.html"));
    assert_eq!(page.texts(".case-groups"), ["<i>low, all", "all"]);
    page.click(".cell:last-child");
    assert!(page.texts("#drawer dd").contains(&"largest, max".into()));
    assert!(page.complaints.is_empty());
}

#[test]
fn a_note_names_the_try_that_a_validator_accepted() {
    let description = "n\na[n]\nwhere\n  1 <= n <= 500\n  1 <= a <= 9\n";
    let folder = with_rules(description, "{ name = 'a', count = 2 }");
    folder.write("short.sh", "read n; [ $n -le 100 ]");
    // The second run finds the accepted input in the cache.
    for _ in 0..2 {
        let report = folder.json("run cat.sh --validator short.sh").document();
        let note = &report["problems"][0]["case_notes"][1]["drawn_by"];
        assert!(note.as_str().unwrap().ends_with(", medium"), "{note}");
    }
}

#[test]
fn a_family_with_nothing_to_work_on_is_named() {
    let rule = "[problems.p]\nspec = \"a.spec\"\nreference = \"first.sh\"\n\
        [[problems.p.generate]]\nname = \"hub\"\nstrategy = \"star\"\n";
    let folder = Folder::with(&[
        ("judge.toml", rule),
        ("a.spec", KEYS),
        ("first.sh", "head -n 1\n"),
    ]);
    folder
        .judge("gen")
        .exits(0)
        .complains("the strategy `star` of case hub-1 finds nothing");
}
