use std::collections::VecDeque;

use generators::Rng;
use generators::fridge::{Board, CELLS};
use rand::SeedableRng;

use crate::fridge_reference::presses;
use crate::support::{RUBBISH, captions, run_on};

const SAMPLE: &[u8] = b"-+--\n----\n----\n-+--\n";
const ANSWER: &[u8] = b"6\n1 1\n1 3\n1 4\n4 1\n4 3\n4 4\n";
const PADDED: &[u8] = b"8\n1 1\n1 3\n1 4\n4 1\n4 3\n4 4\n2 2\n2 2\n";

fn check(output: &[u8], answer: &[u8]) -> (i32, String) {
    let run = run_on(
        env!("CARGO_BIN_EXE_fridge-checker"),
        [SAMPLE, output, answer],
    );
    let message = String::from_utf8(run.stderr).unwrap();
    (run.status.code().unwrap(), message.trim_end().to_owned())
}

#[test]
fn the_reference_equals_a_breadth_first_search_on_every_board() {
    let mut distance = vec![None; 1 << CELLS];
    let mut queue = VecDeque::from([(Board(0), 0)]);
    while let Some((board, steps)) = queue.pop_front() {
        if distance[usize::from(board.0)].is_none() {
            distance[usize::from(board.0)] = Some(steps);
            queue.extend((0..CELLS).map(|cell| (board.pressed(cell), steps + 1)));
        }
    }
    for board in (0..=u16::MAX).map(Board) {
        let presses = presses(&board.to_string());
        assert_eq!(Some(presses.len()), distance[usize::from(board.0)]);
        let cells = presses.iter().map(|(row, column)| 4 * row + column - 5);
        assert_eq!(cells.fold(board, Board::pressed), Board(0), "{board}");
    }
}

#[test]
fn a_generated_board_needs_the_presses_asked_for() {
    let mut rng = Rng::seed_from_u64(1);
    for count in 1..=CELLS {
        let presses = presses(&Board::needing(count, Some(15), &mut rng).to_string());
        assert_eq!((presses.len(), presses.last()), (count, Some(&(4, 4))));
    }
}

#[test]
fn the_checker_accepts_any_order_and_spacing() {
    assert_eq!(check(ANSWER, ANSWER).0, 0);
    assert_eq!(check(b" 6\r\n4 4\t4 3\n\n4 1 1 4 1 3 1 1", ANSWER).0, 0);
}

#[test]
fn the_checker_says_which_demand_failed() {
    let faults: [(&[u8], &str); 4] = [
        (
            b"17\n",
            "the count is 17, but the list has 0; board left: -+-- / ---- / ---- / -+--",
        ),
        (
            b"1\n1 2\n",
            "the presses leave 5 of 16 closed; board left: +-++ / -+-- / -+-- / ----",
        ),
        (b"1\n5 1\n", "press 1, (5, 1), is outside the board"),
        (
            PADDED,
            "not minimal: the board opens, but with 8 presses where 6 will do",
        ),
    ];
    for (output, why) in faults {
        assert_eq!(check(output, ANSWER), (1, format!("wrong answer {why}")));
    }
}

#[test]
fn the_checker_blames_an_answer_that_is_beaten_or_wrong() {
    assert_eq!(check(ANSWER, PADDED).0, 3);
    assert_eq!(check(ANSWER, b"1\n1 1\n").0, 3);
}

#[test]
fn the_checker_rejects_rubbish_without_crashing() {
    for output in RUBBISH {
        let (status, message) = check(output, ANSWER);
        assert!(matches!(status, 1 | 2), "{status}: {message}");
    }
}

#[test]
fn the_picture_tells_what_the_presses_leave() {
    let shows = |output, caption: &str| {
        let visualizer = env!("CARGO_BIN_EXE_fridge-visualizer");
        let captions = captions(visualizer, [SAMPLE, output, ANSWER]);
        captions.iter().any(|text| text.contains(caption))
    };
    assert!(shows(ANSWER, "all open"));
    assert!(shows(b"1\n1 2\n", "5 still closed"));
    assert!(RUBBISH.iter().all(|output| shows(output, "malformed")));
}
