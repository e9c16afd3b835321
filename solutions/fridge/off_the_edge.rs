//! Wrong: counts rows and columns from 1 in arrays of four, and panics in the last of either.

fn main() {
    let (mut in_row, mut in_column) = ([0; 4], [0; 4]);
    let mut closed = Vec::new();
    for (line, row) in std::io::stdin().lines().zip(1..) {
        for (_, column) in line.unwrap().chars().zip(1..).filter(|pair| pair.0 == '+') {
            in_row[row] += 1;
            in_column[column] += 1;
            closed.push((row, column));
        }
    }
    let presses: Vec<_> = (1..=4)
        .flat_map(|row| (1..=4).map(move |column| (row, column)))
        .filter(|cell| (in_row[cell.0] + in_column[cell.1] + closed.contains(cell) as u8) % 2 == 1)
        .collect();
    println!("{}", presses.len());
    for (row, column) in presses {
        println!("{row} {column}");
    }
}
