//! The sizes of a rule's cases, and the families that aim at real hash tables.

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
