//! Takes prompts such as `Enter n: ` out of a solution's output, before it is compared with the
//! answer. That is the checker option `ignore-prompts`.
//!
//! A *label* looks like a prompt but occurs in the answer too, as `Case 1:` may. It is not removed.
//! The output is never searched for the answer, so printing many candidates gains a program
//! nothing.

use std::collections::HashSet;
use std::io::{self, BufRead};
use std::ops::Range;

use judge_exec::data::Data;

/// What a prompt ends with.
const ENDS: [&str; 7] = [":", "?", ">", "=", "：", "？", "؟"];

/// The output with a blank in place of each prompt.
pub fn without_prompts(output: &Data, answer: &Data) -> io::Result<Data> {
    let mut labels = HashSet::new();
    for line in answer.reader()?.split(b'\n') {
        let line = line?;
        labels.extend(prompts(&line).into_iter().map(|at| spelling(&line[at])));
    }
    Data::spool(|sink| {
        // Between a label and its value nothing is removed. Otherwise an output could print several
        // labels in a row, and have the wrong ones taken for prompts.
        let mut awaits_value = false;
        for line in output.reader()?.split(b'\n') {
            let mut line = line?;
            let mut checked = 0;
            for prompt in prompts(&line) {
                awaits_value &= is_blank(&line[checked..prompt.start]);
                checked = prompt.end;
                awaits_value |= labels.contains(&spelling(&line[prompt.clone()]));
                if !awaits_value {
                    line[prompt].fill(b' ');
                }
            }
            awaits_value &= is_blank(&line[checked..]);
            line.push(b'\n');
            sink.write_all(&line)?;
        }
        Ok(())
    })
}

/// Finds the prompts in a line. Each starts at a word that is not a number, and runs to the next of
/// the `ENDS`.
fn prompts(line: &[u8]) -> Vec<Range<usize>> {
    let (mut prompts, mut from) = (Vec::new(), 0);
    for at in 0..line.len() {
        let Some(mark) = ENDS.iter().find(|it| line[at..].starts_with(it.as_bytes())) else {
            continue;
        };
        let mut start = from;
        for word in line[from..at].split(u8::is_ascii_whitespace) {
            let is_last = start + word.len() == at;
            if !is_number(word) && (is_last || !word.is_empty()) {
                prompts.push(start..at + mark.len());
                break;
            }
            start += word.len() + 1;
        }
        from = at + mark.len();
    }
    prompts
}

/// Whether it has a digit and no letter, as `-1.5` has.
fn is_number(word: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    word.iter().any(u8::is_ascii_digit) && !word.iter().any(is_letter)
}

fn is_blank(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_whitespace)
}

/// A label in lower case and without blanks, for comparing.
fn spelling(label: &[u8]) -> Vec<u8> {
    let letters = label.iter().filter(|byte| !byte.is_ascii_whitespace());
    letters.map(u8::to_ascii_lowercase).collect()
}
