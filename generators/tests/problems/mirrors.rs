use std::collections::{HashMap, HashSet};
use std::process::Command;

use generators::Rng;
use generators::mirrors::circuit::{Circuit, Twist};
use generators::mirrors::ray::Fate;
use generators::mirrors::trap::Trap;
use generators::mirrors::{Layout, MAX_COORDINATE, MAX_MIRRORS};
use rand::SeedableRng;

use crate::mirrors_reference;
use crate::support::{RUBBISH, captions};

fn reference(layout: &Layout) -> i32 {
    mirrors_reference::answer(&layout.to_string()).unwrap()
}

/// Moves the ray one unit at a time. `flipped` counts from 1, so 0 flips nothing.
fn walk(layout: &Layout, flipped: usize) -> Fate {
    let numbered = layout.mirrors.iter().zip(1..);
    let rising: HashMap<_, _> = numbered
        .map(|(mirror, number)| (mirror.at, mirror.rising != (number == flipped)))
        .collect();
    let extents = layout.points().map(|(x, y)| x.abs().max(y.abs()));
    let edge = extents.max().unwrap();
    let (mut x, mut y, mut dx, mut dy) = (0, 0, 1, 0);
    let mut seen = HashSet::new();
    while seen.insert((x, y, dx, dy)) {
        (x, y) = (x + dx, y + dy);
        match rising.get(&(x, y)) {
            Some(true) => (dx, dy) = (dy, dx),
            Some(false) => (dx, dy) = (-dy, -dx),
            None if (x, y) == layout.target => return Fate::Arrives,
            None if x.abs().max(y.abs()) > edge => return Fate::Escapes,
            None => {}
        }
    }
    Fate::Loops
}

fn assert_valid(layout: &Layout) {
    let points: HashSet<_> = layout.points().collect();
    assert_eq!(points.len(), layout.mirrors.len() + 2, "{layout}");
    assert!(layout.mirrors.len() <= MAX_MIRRORS);
    let in_range = |&(x, y): &(i32, i32)| x.abs().max(y.abs()) <= MAX_COORDINATE;
    assert!(points.iter().all(in_range), "{layout}");
}

#[test]
fn the_reference_equals_a_step_by_step_simulation() {
    let mut rng = Rng::seed_from_u64(2);
    let (mut signs, mut loops) = (HashSet::new(), 0);
    for count in (1..=40).cycle().take(1200) {
        let layout = Layout::crowded(count, &mut rng);
        let simulated = (0..=count).find(|&flipped| walk(&layout, flipped) == Fate::Arrives);
        let expected = simulated.map_or(-1, |flipped| flipped as i32);
        assert_eq!(reference(&layout), expected, "{layout}");
        signs.insert(expected.signum());
        loops += usize::from(walk(&layout, 0) == Fate::Loops);
    }
    assert!(signs.len() == 3 && loops > 0, "the layouts are too tame");
}

#[test]
fn circuits_loop_and_each_twist_does_what_it_says() {
    let mut rng = Rng::seed_from_u64(3);
    for (name, twist) in Twist::NAMED {
        let polygons = [2, 2, 3, 5, 25].map(|pairs| Circuit::polygon(pairs, &mut rng));
        let mazes = [1, 2, 4].map(|side| Circuit::maze(side, &mut rng));
        for circuit in polygons.into_iter().chain(mazes) {
            let layout = circuit.layout(twist, &mut rng);
            assert_valid(&layout);
            let last = layout.mirrors.len() as i32;
            let (flipped, fate, answers) = match twist {
                Twist::Sealed => (0, Fate::Loops, -1..=-1),
                Twist::Exit => (0, Fate::Loops, 1..=last),
                Twist::Lap => (0, Fate::Arrives, 0..=0),
                Twist::MendFirst => (0, Fate::Escapes, 1..=1),
                Twist::MendLast => (last as usize, Fate::Arrives, 1..=last),
                Twist::FlipSeals => (1, Fate::Loops, -1..=-1),
                Twist::FlipSealsThenExit => (1, Fate::Loops, 2..=last),
            };
            assert_eq!(walk(&layout, flipped), fate, "{name}\n{layout}");
            assert!(answers.contains(&reference(&layout)), "{name}\n{layout}");
        }
    }
}

#[test]
fn the_largest_maze_takes_360_bounces() {
    let mut rng = Rng::seed_from_u64(4);
    let layout = Circuit::maze(9, &mut rng).layout(Twist::Lap, &mut rng);
    assert_eq!(layout.mirrors.len(), 199);
    assert_eq!(layout.ray().bounces().count(), 360);
    assert_eq!(walk(&layout, 0), Fate::Arrives);
}

#[test]
fn stretching_and_padding_keep_the_mirror_that_works() {
    let mut rng = Rng::seed_from_u64(5);
    for (name, trap) in Trap::NAMED {
        let mut layout = trap.set(12, None, &mut rng).expect(name);
        let working = |layout: &Layout| {
            let number = usize::try_from(reference(layout)).unwrap();
            number.checked_sub(1).map(|index| layout.mirrors[index])
        };
        let tight = reference(&layout);
        layout.stretch(&mut rng);
        assert_eq!(reference(&layout), tight, "{name}");
        let before = working(&layout);
        layout.pad(MAX_MIRRORS, &mut rng);
        assert_valid(&layout);
        assert_eq!(working(&layout), before, "{name}");
    }
}

#[test]
fn a_generator_names_the_option_that_it_cannot_use() {
    for (args, mistake) in [
        ("--mirrors 3", "--mirrors takes a number from 4 to 200"),
        ("--maze 2 --twist odd", "--twist takes one of sealed, exit"),
        ("--maze 2 --colour red", "--colour has no meaning"),
    ] {
        let mut generator = Command::new(env!("CARGO_BIN_EXE_mirror-loop"));
        let run = generator.args(args.split(' ')).output().unwrap();
        assert_eq!((run.status.code(), run.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&run.stderr).contains(mistake));
    }
}

#[test]
fn the_picture_tells_what_becomes_of_the_ray() {
    let shows = |output, caption: &str| {
        let input = b"4 2 -2\n2 0 /\n2 2 \\\n-2 2 /\n-2 0 \\\n";
        let visualizer = env!("CARGO_BIN_EXE_mirrors-visualizer");
        let captions = captions(visualizer, [input, output, b"1\n"]);
        captions.iter().any(|text| text == caption)
    };
    assert!(shows(b"0", "As given, the ray loops for ever"));
    assert!(shows(b"2", "With mirror 2 flipped, the ray escapes"));
    assert!(shows(
        b"2",
        "With mirror 1 flipped, the ray reaches the target"
    ));
    assert!(RUBBISH.iter().all(|text| shows(text, "Output: malformed")));
}
