//! Whether the answers of a search depend on its inputs.
//!
//! Two programs that both miss their input, as when they open a file that is not there, agree on
//! every input. That shows nothing about either.

use parking_lot::Mutex;

use crate::tally::{FEWEST_INPUTS, Tally};
use judge_exec::data::Data;
use judge_exec::error::Error;
use judge_exec::program::Runnable;
use judge_judging::trial::{Harness, is_blank};

/// The inputs and the answers of the runs that passed.
#[derive(Default)]
pub struct Variety {
    inputs: Tally,
    answers: Mutex<Answers>,
}

#[derive(Default)]
enum Answers {
    #[default]
    None,
    AllAre(Data),
    Differ,
}

impl Variety {
    pub fn note(&self, input: &Data, answer: Option<&Data>) {
        let Some(answer) = answer else { return };
        let mut answers = self.answers.lock();
        match &*answers {
            Answers::Differ => return,
            Answers::None => *answers = Answers::AllAre(answer.clone()),
            Answers::AllAre(first) if first.digest().ok() == answer.digest().ok() => {}
            Answers::AllAre(_) => *answers = Answers::Differ,
        }
        self.inputs.note(input);
    }

    /// The error of a search in which every answer was empty.
    pub fn all_empty(&self, harness: &Harness, reference: &Runnable) -> Option<Error> {
        let is_empty = matches!(&*self.answers.lock(), Answers::AllAre(it) if is_blank(it));
        let who = format!("the reference {}", reference.name);
        is_empty.then(|| harness.silence_of(&who, reference))
    }

    /// The shortfall of a search in which many inputs all had one answer.
    pub fn all_alike(&self, harness: &Harness, reference: &Runnable) -> Option<Error> {
        let Answers::AllAre(answer) = &*self.answers.lock() else {
            return None;
        };
        if (self.inputs.different() as u64) < FEWEST_INPUTS {
            return None;
        }
        let error = Error::new("every input had the same answer").detail(answer.tail_text(200));
        let usual = "does the reference read its input? If so, add a case with another answer, \
                     or make inputs that have one";
        let advice = harness.named_files_advice(reference);
        Some(error.help(advice.unwrap_or_else(|| usual.to_owned())))
    }
}
