//! A fault that uniform values never meet, and that deleting lines cannot shrink far.

use super::*;

const DESCRIPTION: &str = "n a b / repeat n: x y kind / where / 1 <= n <= 200 / -10^6 <= a, b, x, y <= 10^6 / \
    kind in [/\\\\] / distinct (x, y) / (x, y) != (0, 0) / (x, y) != (a, b) / (a, b) != (0, 0)";

type Point = (i128, i128);

/// A ray that `sees_through` takes the target for reached once it lies ahead after a bounce.
fn reaches(mirrors: &[(Point, bool)], target: Point, flipped: usize, sees_through: bool) -> bool {
    let (mut at, mut way): (Point, Point) = ((0, 0), (1, 0));
    for bounces in 0..=2 * mirrors.len() {
        let distance = |(x, y): Point| {
            let (dx, dy) = (x - at.0, y - at.1);
            Some(dx * way.0 + dy * way.1).filter(|&ahead| ahead > 0 && dx * way.1 == dy * way.0)
        };
        let next = mirrors
            .iter()
            .zip(1..)
            .filter_map(|(&(place, slash), number)| {
                Some((distance(place)?, place, slash != (number == flipped)))
            })
            .min();
        if distance(target).is_some_and(|far| {
            (sees_through && bounces > 0) || next.is_none_or(|(near, ..)| far < near)
        }) {
            return true;
        }
        let Some((_, place, slash)) = next else { break };
        (at, way) = (
            place,
            if slash {
                (way.1, way.0)
            } else {
                (-way.1, -way.0)
            },
        );
    }
    false
}

fn fails(bytes: &[u8]) -> bool {
    let (values, kinds) = (
        numbers(bytes),
        bytes.iter().filter(|byte| b"/\\".contains(byte)),
    );
    let mirrors: Vec<_> = values[3..]
        .chunks(2)
        .zip(kinds)
        .map(|(place, &kind)| ((place[0], place[1]), kind == b'/'))
        .collect();
    let answer = |sees_through| {
        (0..=mirrors.len())
            .find(|&flipped| reaches(&mirrors, (values[1], values[2]), flipped, sees_through))
    };
    answer(false) != answer(true)
}

#[test]
fn the_search_ends_at_two_mirrors_near_the_origin() {
    let spec = spec(DESCRIPTION);
    let is_minimal = |&seed: &u64| {
        let values = numbers(stressed(&spec, seed, fails).as_bytes());
        values[0] == 2 && values.iter().all(|value| value.abs() <= 3)
    };
    assert!((0..20).filter(is_minimal).count() >= 19);
}

#[test]
fn layouts_of_two_hundred_shrink_to_three_or_fewer() {
    let spec = spec(DESCRIPTION);
    let crowded = spec.narrowed("n = 200; -12 <= x, y, a, b <= 12").unwrap();
    let layouts = (0..)
        .map(|index| drawn(&crowded, index, Some(Strategy::Uniform), Size::Max))
        .filter(|bytes| fails(bytes));
    let mut sizes: Vec<i128> = layouts
        .take(20)
        .map(|bytes| numbers(shrunk(&spec, &bytes, fails).as_bytes())[0])
        .collect();
    sizes.sort_unstable();
    assert!(sizes[10] <= 3, "{sizes:?}");
}
