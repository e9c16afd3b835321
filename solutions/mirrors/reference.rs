//! Traces the ray from mirror to mirror: as given, and then with each mirror flipped in turn.

use std::error::Error;
use std::io;

type Point = (i32, i32);

struct Mirror {
    at: Point,
    /// `/` rather than `\`.
    rising: bool,
}

/// How far `to` is from `from`, if a ray with that heading would pass it.
fn distance(from: Point, heading: Point, to: Point) -> Option<u32> {
    let (x, y) = (to.0 - from.0, to.1 - from.1);
    ((x.signum(), y.signum()) == heading).then_some(x.unsigned_abs().max(y.unsigned_abs()))
}

fn reaches(mirrors: &[Mirror], target: Point) -> bool {
    let (mut at, mut heading) = ((0, 0), (1, 0));
    let mut seen = Vec::new();
    // A mirror can be met on both sides, so only the same heading from the same place is a loop.
    while !seen.contains(&(at, heading)) {
        seen.push((at, heading));
        let places = mirrors.iter().map(|mirror| (mirror.at, Some(mirror)));
        let nearest = places
            .chain([(target, None)])
            .filter_map(|(place, mirror)| Some((distance(at, heading, place)?, mirror)))
            .min_by_key(|&(distance, _)| distance);
        let Some((_, Some(mirror))) = nearest else {
            return nearest.is_some();
        };
        let (x, y) = heading;
        heading = if mirror.rising { (y, x) } else { (-y, -x) };
        at = mirror.at;
    }
    false
}

/// 0 if the ray reaches the target, else the first mirror whose flip makes it do so, else -1.
pub fn answer(input: &str) -> Result<i32, Box<dyn Error>> {
    let mut tokens = input.split_whitespace();
    let mut next = || tokens.next().ok_or("the input ends early");
    let count = next()?.parse()?;
    let target = (next()?.parse()?, next()?.parse()?);
    let mut mirrors = Vec::new();
    for _ in 0..count {
        let at = (next()?.parse()?, next()?.parse()?);
        let rising = next()? == "/";
        mirrors.push(Mirror { at, rising });
    }

    if reaches(&mirrors, target) {
        return Ok(0);
    }
    for index in 0..count {
        mirrors[index].rising ^= true;
        if reaches(&mirrors, target) {
            return Ok(index as i32 + 1);
        }
        mirrors[index].rising ^= true;
    }
    Ok(-1)
}

pub fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", answer(&io::read_to_string(io::stdin())?)?);
    Ok(())
}
