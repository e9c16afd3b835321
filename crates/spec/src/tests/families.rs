//! For each family, a fault that it and the search expose, and `uniform` does not.
//! A fault is a wrong answer, or a model of a program that takes too many steps.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};

use super::*;
use crate::SearchSize;
use crate::language::number::is_prime;

const SEEDS: u64 = 3;
/// Some forms of a family come only once in three cases, so a rule gets this many to show one.
const MOST_CASES: u64 = 30;
const MOST_RUNS: u64 = 1000;

#[track_caller]
fn assert_exposes(family: &str, description: &str, fails: impl Fn(&[u8]) -> bool) {
    let spec = spec(description);
    let strategy = family.parse().unwrap();
    assert!(
        spec.families().contains(&strategy),
        "{family} does not apply"
    );
    let case_fails = |strategy, seed, index| {
        let draw = Draw {
            seed,
            index,
            strategy: Some(strategy),
            size: Some(Size::Max),
        };
        let bytes = spec.draw(&draw).unwrap();
        assert_valid(&spec, &bytes);
        fails(&bytes)
    };
    for seed in 0..SEEDS {
        let rule_exposes = (0..MOST_CASES).any(|index| case_fails(strategy, seed, index));
        assert!(rule_exposes, "{family} misses it");
        let search_exposes = (0..MOST_RUNS).any(|turn| {
            let drawn = spec.draw_for_search(seed, turn, SearchSize::Full, &|| false);
            fails(&drawn.unwrap().unwrap().bytes)
        });
        assert!(search_exposes, "the search misses what {family} exposes");
    }
    // Chance may expose a fault once.
    let by_chance = (0..MOST_CASES).filter(|&index| case_fails(Strategy::Uniform, 0, index));
    assert!(by_chance.count() <= 1, "{family} is not needed");
}

/// A weighted graph, from `n m` and then `u v w`.
struct Graph(Vec<Vec<(usize, i128)>>);

impl Graph {
    fn read(bytes: &[u8]) -> Graph {
        let values = numbers(bytes);
        let mut edges = vec![Vec::new(); values[0] as usize];
        for edge in values[2..].chunks(3) {
            let [u, v] = [0, 1].map(|end| edge[end] as usize - 1);
            edges[u].push((v, edge[2]));
            edges[v].push((u, edge[2]));
        }
        Graph(edges)
    }

    fn degrees(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(Vec::len)
    }

    /// For each node, its distance from `start` in edges, and how many shortest paths lead to it.
    fn paths(&self, start: usize) -> Vec<(usize, f64)> {
        let mut found = vec![(usize::MAX, 0.0); self.0.len()];
        found[start] = (0, 1.0);
        let mut queue = VecDeque::from([start]);
        while let Some(u) = queue.pop_front() {
            for &(v, _) in &self.0[u] {
                if found[v].0 == usize::MAX {
                    found[v].0 = found[u].0 + 1;
                    queue.push_back(v);
                }
                if found[v].0 == found[u].0 + 1 {
                    found[v].1 += found[u].1;
                }
            }
        }
        found
    }

    fn depth(&self, start: usize) -> usize {
        self.paths(start).iter().map(|it| it.0).max().unwrap()
    }

    fn most_paths(&self) -> f64 {
        self.paths(0).iter().map(|it| it.1).fold(0.0, f64::max)
    }

    fn hub(&self) -> usize {
        (0..self.0.len())
            .max_by_key(|&it| self.0[it].len())
            .unwrap()
    }

    fn spfa_steps(&self) -> usize {
        let (mut distance, mut queued) = (vec![i128::MAX; self.0.len()], vec![false; self.0.len()]);
        let (mut queue, mut steps) = (VecDeque::from([0]), 0);
        distance[0] = 0;
        while let Some(u) = queue.pop_front() {
            (queued[u], steps) = (false, steps + self.0[u].len());
            for &(v, weight) in &self.0[u] {
                if distance[u] + weight < distance[v] {
                    distance[v] = distance[u] + weight;
                    queue.extend((!std::mem::replace(&mut queued[v], true)).then_some(v));
                }
            }
        }
        steps
    }

    /// It does not skip the entries of its heap that are out of date.
    fn careless_dijkstra_steps(&self) -> usize {
        let mut distance = vec![i128::MAX; self.0.len()];
        let (mut heap, mut steps) = (BinaryHeap::from([Reverse((0, 0))]), 0);
        distance[0] = 0;
        while let Some(Reverse((_, u))) = heap.pop() {
            steps += self.0[u].len();
            for &(v, weight) in &self.0[u] {
                if distance[u] + weight < distance[v] {
                    distance[v] = distance[u] + weight;
                    heap.push(Reverse((distance[v], v)));
                }
            }
        }
        steps
    }
}

#[test]
fn graph_families_expose_their_faults() {
    const GRAPH: &str = "n m / graph n m simple connected: u v w / where / 2 <= n <= 600; m <= 1200; 1 <= w <= 10^9";
    let exposes = |family, fails: &dyn Fn(Graph) -> bool| {
        assert_exposes(family, GRAPH, |bytes| fails(Graph::read(bytes)))
    };
    exposes("anti-spfa", &|graph| graph.spfa_steps() > 60_000);
    exposes("anti-dijkstra", &|graph| {
        graph.careless_dijkstra_steps() > 60_000
    });
    // Counts of shortest paths overflow 32 bits, or 128.
    exposes("grid", &|graph| graph.most_paths() > 1e10);
    exposes("layers", &|graph| graph.most_paths() > 1e39);
    // A recursion runs out of stack, in a program that first strips all leaves.
    let is_too_deep = |graph: Graph| graph.degrees().min() > Some(1) && graph.depth(0) > 150;
    exposes("deep", &is_too_deep);
    // The same, in its branch for graphs whose degrees are at most three.
    exposes("ladder", &|graph| {
        graph.degrees().max() == Some(3) && is_too_deep(graph)
    });
    // A greedy colouring has room for as many colours as the highest degree.
    exposes("complete", &|graph| {
        let mut colours = vec![None; graph.0.len()];
        for (node, edges) in graph.0.iter().enumerate() {
            let is_free = |&colour: &usize| edges.iter().all(|it| colours[it.0] != Some(colour));
            colours[node] = (0..graph.0[graph.hub()].len()).find(is_free);
        }
        colours.contains(&None)
    });
    // The neighbours that two nodes share are counted in a byte.
    exposes("hubs", &|graph| {
        let (hub, mut shared) = (graph.hub(), vec![0; graph.0.len()]);
        let beyond = graph.0[hub].iter().flat_map(|it| &graph.0[it.0]);
        beyond
            .filter(|it| it.0 != hub)
            .for_each(|it| shared[it.0] += 1);
        shared.iter().any(|&count| u8::try_from(count).is_err())
    });
    // Chains are followed from their ends, so one with no end is never counted.
    let sparse = "n m / graph n m simple connected: u v w / where / 2 <= n <= 300; m <= 300; w = 1";
    assert_exposes("cycle", sparse, |bytes| {
        let chain_ends: usize = Graph::read(bytes).degrees().filter(|&it| it != 2).sum();
        chain_ends / 2 == 0
    });
}

#[test]
fn tree_families_expose_their_faults() {
    const TREE: &str = "n 0 / tree n: u v w / where / 2 <= n <= 400; w = 1";
    let exposes = |family, fails: &dyn Fn(Graph) -> bool| {
        assert_exposes(family, TREE, |bytes| fails(Graph::read(bytes)))
    };
    // Lists of depths are merged pair by pair, with a shortcut for those of under ten entries.
    exposes("legs", &|tree| {
        let from_hub = tree.paths(tree.hub());
        let long_lists = tree.0[tree.hub()].iter().map(|&(child, _)| {
            let from_child = tree.paths(child).into_iter().zip(&from_hub);
            let below = from_child.filter(|(own, hub)| own.0 < hub.0);
            below.map(|it| it.1.0).max().filter(|&depth| depth >= 10)
        });
        let lengths = Vec::from_iter(long_lists.flatten());
        lengths.iter().sum::<usize>() * lengths.len() > 4000
    });
    // Work that is quadratic in each node's degree, with a special case for one hub.
    exposes("shallow", &|tree| {
        let steps: usize = tree.degrees().map(|it| it * it).sum();
        steps - tree.0[tree.hub()].len().pow(2) > 5000
    });
    // A shortcut for trees whose inner nodes nearly all have one degree takes them for binary.
    exposes("k-ary", &|tree| {
        let inner = Vec::from_iter(tree.degrees().filter(|&it| it > 1));
        let most = tree.0[tree.hub()].len();
        most > 3 && inner.len() > 10 && inner.iter().filter(|&&it| it != most).count() <= 2
    });
    // Each leaf climbs to the root.
    let parents = "n / p[n-1] / where / 2 <= n <= 400; 1 <= p <= index(p)";
    assert_exposes("broom", parents, |bytes| {
        let mut depths = vec![0];
        numbers(bytes)[1..]
            .iter()
            .for_each(|&p| depths.push(depths[p as usize - 1] + 1));
        let inner = HashSet::<_>::from_iter(numbers(bytes).split_off(1));
        let leaves = (1..).zip(depths).filter(|it| !inner.contains(&it.0));
        leaves.map(|it| it.1).sum::<usize>() > 30_000
    });
    // The list of a walk's nodes has room for all but one.
    let successors = "n / a[n] / where / 2 <= n <= 400; 1 <= a <= n; a != index(a)";
    assert_exposes("cycle", successors, |bytes| {
        let next = numbers(bytes);
        std::iter::successors(Some(1), |&at| Some(next[at as usize]))
            .take(400)
            .collect::<HashSet<_>>()
            .len()
            == 400
    });
}

#[test]
fn queries_aim_at_what_came_before() {
    const QUERIES: &str =
        "n 0 / tree n: u v w / repeat 300: x / where / 2 <= n <= 300; w = 1; 1 <= x <= n";
    let cost = |bytes: &[u8], each: &dyn Fn(&Graph, usize) -> usize| {
        let lines = Vec::from_iter(text(bytes).lines());
        let tree = Graph::read(lines[..300].join("\n").as_bytes());
        let queries = Vec::from_iter(
            lines[300..]
                .iter()
                .map(|it| it.parse::<usize>().unwrap() - 1),
        );
        // The program remembers its last answer.
        queries
            .chunk_by(|a, b| a == b)
            .map(|it| each(&tree, it[0]))
            .sum::<usize>()
    };
    assert_exposes("deep", QUERIES, |bytes| {
        cost(bytes, &|tree, node| {
            usize::from(tree.paths(0)[node].0 + 3 >= tree.depth(0) && tree.depth(0) > 30)
        }) > 150
    });

    const RANGES: &str = "n / repeat 300: l r / where / 1 <= n <= 10^5; 1 <= l <= r <= n";
    let ranges = |bytes: &[u8]| {
        HashSet::<_>::from_iter(numbers(bytes)[1..].chunks(2).map(|it| (it[0], it[1])))
    };
    // The table of answers for ranges that cover nearly everything has 50 places.
    assert_exposes("long-ranges", RANGES, |bytes| {
        ranges(bytes).iter().filter(|(l, r)| r - l > 99_000).count() > 50
    });
    // A range that holds no whole block is answered in quadratic time.
    assert_exposes("short-ranges", RANGES, |bytes| {
        let lengths = ranges(bytes).into_iter().map(|(l, r)| r - l + 1);
        lengths
            .filter(|&it| it < 2 * 316)
            .map(|it| it * it)
            .sum::<i128>()
            > 20_000_000
    });
    // A range of two positions goes wrong, unless it lies near an end.
    assert_exposes("short-ranges", RANGES, |bytes| {
        let is_wrong = |(l, r): &(i128, i128)| r - l == 1 && (1000..90_000).contains(l);
        ranges(bytes).into_iter().filter(is_wrong).count() > 20
    });

    // A proof whose lines each rest on earlier ones goes wrong only near its end.
    let proof = r#"n / repeat n: line / where / 1 <= n <= 300; line in ([A-Z]{1,5} " "){0,5} "-> " [A-Z]{1,5}"#;
    assert_exposes("repeats", proof, |bytes| {
        let mut known = HashSet::new();
        let first_error = text(bytes).lines().skip(1).position(|line| {
            let (assumptions, conclusion) = line.split_once("-> ").unwrap();
            let is_wrong = !assumptions.split_whitespace().all(|it| known.contains(it));
            known.insert(conclusion);
            is_wrong
        });
        first_error > Some(250)
    });
}

#[test]
fn a_lattice_exposes_faults_with_points_and_with_ranges() {
    let pairs =
        |bytes: &[u8]| Vec::from_iter(numbers(bytes)[1..].chunks(2).map(|it| (it[0], it[1])));
    const POINTS: &str =
        "n / repeat n: x y / where / 1 <= n <= 400; -10^6 <= x, y <= 10^6; distinct (x, y)";
    // The points that have all eight neighbours are counted in a byte.
    assert_exposes("lattice", POINTS, |bytes| {
        let points = HashSet::<_>::from_iter(pairs(bytes));
        let is_inner = |&&(x, y): &&(i128, i128)| {
            (0..9).all(|at| points.contains(&(x + at / 3 - 1, y + at % 3 - 1)))
        };
        u8::try_from(points.iter().filter(is_inner).count()).is_err()
    });
    // What is left once overlapping ranges are merged is counted in a byte.
    const RANGES: &str = "n / repeat 300: l r / where / 1 <= n <= 10^5; 1 <= l < r <= n";
    assert_exposes("lattice", RANGES, |bytes| {
        let mut ranges = pairs(bytes);
        ranges.sort_unstable();
        let (mut reach, mut pieces) = (0, 0);
        for (l, r) in ranges {
            (reach, pieces) = (reach.max(r), pieces + usize::from(l > reach));
        }
        u8::try_from(pieces).is_err()
    });
}

#[test]
fn string_families_expose_their_faults() {
    let one = |family, fails: &dyn Fn(&[u8]) -> bool| {
        assert_exposes(family, "s / where / s in [a-z]{1,1023}", |bytes| {
            fails(bytes.trim_ascii())
        })
    };
    let letters = |s: &[u8]| HashSet::<_>::from_iter(s).len();
    let ends_match = |s: &[u8], letters| {
        s.iter()
            .zip(s.iter().rev())
            .take(letters)
            .all(|(a, b)| a == b)
    };
    // The table of letters in a palindrome is too small.
    one("palindrome", &|s| ends_match(s, s.len()) && letters(s) > 20);
    // Only the first and the last hundred letters are compared.
    one("near-palindrome", &|s| {
        ends_match(s, 100) != ends_match(s, s.len())
    });
    // Of a letter's long runs, the last is kept instead of the longest.
    one("runs", &|s| {
        let long = || s.chunk_by(|a, b| a == b).filter(|it| it.len() > 20);
        let last = HashMap::<_, _>::from_iter(long().map(|it| (it[0], it.len())));
        long().any(|it| it.len() > last[&it[0]])
    });
    // Borders that each are much shorter than the last defeat the shortcuts for periodic strings.
    let sparse_borders = |s: &[u8]| {
        let borders = Vec::from_iter((1..s.len()).filter(|&it| s[..it] == s[s.len() - it..]));
        borders
            .windows(2)
            .filter(|it| 2 * it[1] > 3 * it[0])
            .count()
    };
    one("abacaba", &|s| sparse_borders(s) >= 8);
    one("fibonacci", &|s| sparse_borders(s) >= 4 && letters(s) == 2);

    const TWO: &str = "s / t / where / s, t in [a-z]{1,2100}";
    let two = |family, fails: &dyn Fn(&[u8], &[u8]) -> bool| {
        assert_exposes(family, TWO, |bytes| {
            let (s, t) = text(bytes).trim().split_once('\n').unwrap();
            s != t && fails(s.as_bytes(), t.as_bytes())
        });
    };
    let hash = |s: &[u8]| {
        s.iter().fold(0u64, |hash, &it| {
            hash.wrapping_mul(131).wrapping_add(it.into())
        })
    };
    two("thue-morse", &|s, t| hash(s) == hash(t));
    let naive_matching = |s: &[u8], t: &[u8]| {
        s.windows(t.len())
            .map(|it| it.iter().zip(t).take_while(|(a, b)| a == b).count())
            .sum::<usize>()
    };
    two("near-copy", &|s, t| naive_matching(s, t) > 1_000_000);
    let sorted = |s: &[u8]| {
        s.iter().fold([0; 256], |mut counts, &it| {
            counts[usize::from(it)] += 1;
            counts
        })
    };
    two("shuffle", &|s, t| sorted(s) == sorted(t) && letters(s) > 20);
}

#[test]
fn number_families_expose_their_faults() {
    let one = |family, most: &str, fails: &dyn Fn(i128) -> bool| {
        let description = format!("repeat 1: x / where / 2 <= x <= {most}");
        assert_exposes(family, &description, |bytes| fails(numbers(bytes)[0]));
    };
    let least_factor = |x: i128| (2..=x.isqrt()).find(|it| x % it == 0);
    one("primes", "10^18", &|x| {
        x > 10i128.pow(18) / 100 * 99 && is_prime(x)
    });
    one("semiprimes", "10^10", &|x| {
        least_factor(x).is_some_and(|it| it > 80_000 && it * it != x)
    });
    one("prime-powers", "10^10", &|x| {
        x > 10i128.pow(6) && least_factor(x).is_some_and(|it| it * it == x)
    });
    one("squares", "10^18 - 10^9", &|x| {
        (x as f64).sqrt() as i128 != x.isqrt()
    });
    one("highly-composite", "10^6", &|x| {
        (1..=1000).filter(|it| x % it == 0).count() >= 120
    });
    let passes_fermat = |x: i128| {
        (0..64)
            .rev()
            .fold(1, |it, bit| (it * it % x) << ((x - 1) >> bit & 1))
            % x
            == 1
    };
    one("pseudoprimes", "10^18", &|x| {
        passes_fermat(x) && !is_prime(x)
    });
    assert_exposes("fibonacci", "a b / where / 1 <= a, b <= 10^18", |bytes| {
        let start = (numbers(bytes)[0], numbers(bytes)[1]);
        std::iter::successors(Some(start), |&(a, b)| (b > 0).then(|| (b, a % b))).count() > 80
    });
}

/// How many elements quicksort goes over.
fn quicksort_steps(values: Vec<i128>, pivot: fn(&[i128]) -> i128) -> usize {
    let (mut parts, mut steps) = (vec![values], 0);
    while let Some(part) = parts.pop() {
        if part.len() > 1 {
            let pivot = pivot(&part);
            steps += part.len();
            parts.push(part.iter().copied().filter(|&it| it < pivot).collect());
            parts.push(part.iter().copied().filter(|&it| it > pivot).collect());
        }
    }
    steps
}

#[test]
fn array_families_expose_their_faults() {
    let exposes = |family, fails: &dyn Fn(Vec<i128>) -> bool| {
        assert_exposes(
            family,
            "n / a[n] / where / 1 <= n <= 1000; 1 <= a <= 10^9",
            |bytes| fails(numbers(bytes).split_off(1)),
        );
    };
    // The length of the longest stretch that rises or falls evenly is kept in a byte.
    exposes("progression", &|a| {
        let steps = Vec::from_iter(a.windows(2).map(|it| it[1] - it[0]));
        let mut stretches = steps.chunk_by(|a, b| a == b).filter(|it| it[0] != 0);
        stretches.any(|it| u8::try_from(it.len()).is_err())
    });
    exposes("anti-quicksort", &|a| {
        quicksort_steps(a, |part| part[part.len() / 2]) > 400_000
    });
}

#[test]
fn only_the_families_that_apply_are_offered() {
    let names = |description| {
        Vec::from_iter(spec(description).families().iter().map(ToString::to_string)).join(" ")
    };
    assert_eq!(names("a b / where / 1 <= a, b <= 9"), "");
    assert_eq!(
        names("n / tree n: u v / where / 1 <= n <= 99"),
        "extremes path hubs deep star broom legs caterpillar balanced k-ary shallow"
    );
}
