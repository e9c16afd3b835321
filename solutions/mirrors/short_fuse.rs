//! Wrong: calls it a loop after n bounces, though a ray can meet each mirror on both sides.

/// A place, and 1 for `/` or -1 for `\`. The target comes first.
type Thing = (i32, i32, i32);

fn reaches(things: &[Thing], flipped: usize) -> bool {
    let (mut x, mut y, mut dx, mut dy) = (0, 0, 1, 0);
    for _ in things {
        let next = (0..things.len())
            .filter(|&i| ((things[i].0 - x).signum(), (things[i].1 - y).signum()) == (dx, dy))
            .min_by_key(|&i| things[i].0 * dx + things[i].1 * dy);
        let Some(i @ 1..) = next else {
            return next.is_some();
        };
        let turn = things[i].2 * if i == flipped { -1 } else { 1 };
        (x, y, dx, dy) = (things[i].0, things[i].1, turn * dy, turn * dx);
    }
    false
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let number = |token: &str| match token {
        "/" => 1,
        "\\" => -1,
        _ => token.parse().unwrap(),
    };
    let numbers: Vec<i32> = input.split_whitespace().map(number).collect();
    let mut things = vec![(numbers[1], numbers[2], 0)];
    things.extend(numbers[3..].chunks(3).map(|row| (row[0], row[1], row[2])));
    let answer = (0..things.len()).find(|&flipped| reaches(&things, flipped));
    println!("{}", answer.map_or(-1, |number| number as i32));
}
