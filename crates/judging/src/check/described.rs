//! Checks a solution's output against the *description* of outputs: their format and constraints. A
//! problem may add a *scoring program*, which prints a value for each test, such as a path's
//! length. It is run on both the output and the jury's answer, and the values are compared.
//!
//! A description may allow a *claim* in place of a solution, such as `-1` for "there is none". A
//! claim cannot be checked by itself, so it is right only where the answer makes it too.
//!
//! Exported checkers hold this file, so it needs only `std` and keeps to Rust 1.63.

use crate::compare::objective::{Objective, Rank, Value};
use judge_spec::{Choice, Invalid, Output, OutputModel, quote};

/// Part of the message for an output that beats the answer.
pub const BEATS_ANSWER: &str = "so the answer is wrong, or the checker lets a wrong output pass";

/// These runtimes report an uncaught error with an exit status that checkers use for a rejection.
pub const CRASH_SIGNS: [&str; 4] = [
    "Traceback (most recent call last):",
    "Exception in thread \"",
    "\ngoroutine 1 [",
    "\nNode.js v",
];

/// Whether a program that wrote this to stderr died of an uncaught error.
pub fn shows_crash(stderr: &str) -> bool {
    CRASH_SIGNS.iter().any(|sign| stderr.contains(sign))
}

/// Why an output is not accepted.
#[derive(Debug)]
pub enum Rejection {
    /// The solution is at fault: a wrong answer (WA).
    Wrong(String),
    /// The problem is at fault: a judge error (JE).
    Fault(String),
}

use Rejection::{Fault, Wrong};

/// What a scoring program printed, or its reason to reject a solution.
pub type Scored = Result<String, Rejection>;

/// Interprets how a scoring program ended: exit status 0 gives its values, and 1 rejects the
/// solution. `ending` completes the sentence "the checker ...".
pub fn scored(exit_code: Option<i32>, ending: &str, stdout: String, stderr: &str) -> Scored {
    let crashed = shows_crash(stderr);
    let stderr = stderr.trim();
    let ending = if crashed { "crashed" } else { ending };
    match exit_code {
        Some(0) => Ok(stdout),
        Some(1) if stderr.is_empty() => Err(Wrong("the checker gave no reason".into())),
        Some(1) if !crashed => Err(Wrong(stderr.into())),
        _ => Err(Fault(format!("the checker {ending}\n{stderr}"))),
    }
}

/// The texts that a checker is shown.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub input: &'a [u8],
    pub output: &'a [u8],
    pub answer: &'a [u8],
}

/// The verdict where the description is the whole checker. The answer may be empty if the
/// description has no use for one.
pub fn check_alone(model: &OutputModel, texts: Texts) -> Result<(), Rejection> {
    if texts.answer.is_empty() && !model.needs_answer() {
        let input = model.read_input(texts.input).map_err(fault_of("input"))?;
        return model
            .read_answer(&input, texts.output)
            .map(drop)
            .map_err(malformed);
    }
    let solutions = Solutions::read(model, texts)?;
    solutions.check_claims()?;
    match solutions.disproved_claim() {
        None => Ok(()),
        // Constraints that refer to the answer are skipped where it is only a claim. So the output
        // was not fully checked, and does not prove the answer wrong.
        Some(difference) if model.uses_answer() => Err(Wrong(difference)),
        Some(difference) => Err(Fault(format!("{difference}, {BEATS_ANSWER}"))),
    }
}

fn fault_of(text: &str) -> impl Fn(Invalid) -> Rejection + '_ {
    move |invalid| Fault(format!("the {text} is not as described: {invalid}"))
}

fn malformed(invalid: Invalid) -> Rejection {
    if invalid.is_undecided {
        Fault(format!("the output cannot be judged: {}", invalid.message))
    } else {
        Wrong(invalid.to_string())
    }
}

/// An output and the answer, both parsed by the description.
pub struct Solutions<'m> {
    output: Output<'m>,
    answer: Output<'m>,
}

impl<'m> Solutions<'m> {
    pub fn read(model: &'m OutputModel, texts: Texts) -> Result<Self, Rejection> {
        let input = model.read_input(texts.input).map_err(fault_of("input"))?;
        let answer = model
            .read_answer(&input, texts.answer)
            .map_err(fault_of("answer"))?;
        let output = model
            .read_output(&input, &answer, texts.output)
            .map_err(malformed)?;
        Ok(Solutions { output, answer })
    }

    /// The verdict by a scoring program, which `score` runs on an output or an answer given as
    /// JSON.
    pub fn check_scores(
        &self,
        objective: Option<Objective>,
        score: &mut dyn FnMut(String) -> Scored,
    ) -> Result<(), Rejection> {
        let mut printed_for = |text: &Output| {
            let choices = text.choices();
            let only_claims = !choices.is_empty() && choices.iter().all(|it| it.claim.is_some());
            if only_claims && !text.has_values() {
                return Ok(String::new());
            }
            let printed = score(text.json())?;
            if printed.trim().is_empty() && objective.is_some() && !only_claims {
                let help = "it must print a number, or `none` for an output that has no solution";
                return Err(Fault(format!("the checker printed no value: {help}")));
            }
            Ok(printed)
        };
        let expected = printed_for(&self.answer).map_err(|rejection| match rejection {
            Wrong(why) => Fault(format!("the checker rejects the answer: {why}")),
            Fault(why) => Fault(format!("on the answer, {why}")),
        })?;
        let expected = values(&expected)?;
        check_value_count(&self.answer, expected.len())?;
        self.check_claims()?;
        let found = printed_for(&self.output)?;
        match self.disproved_claim() {
            None => compare(objective.unwrap_or_default(), &values(&found)?, &expected),
            Some(difference) => Err(Fault(format!("{difference}, {BEATS_ANSWER}"))),
        }
    }

    /// Rejects an output that makes a claim such as `-1` which the answer does not make. It also
    /// rejects one that takes another alternative (*form*) of the description than the answer, if
    /// constraints need to compare the values of the two.
    fn check_claims(&self) -> Result<(), Rejection> {
        if let Some(difference) = self.first_difference(|output| output.claim.is_some()) {
            return Err(Wrong(difference));
        }
        for (output, answer) in self.output.choices().iter().zip(self.answer.choices()) {
            let is_comparable = output.compared_form == answer.compared_form;
            if output.compared_form.is_some() && !is_comparable && answer.claim.is_none() {
                let test = in_test(output.test);
                return Err(Wrong(format!(
                    "{test}the answer has another form than the output"
                )));
            }
        }
        Ok(())
    }

    /// Describes the first test where the output has a solution and the answer claims there is
    /// none.
    fn disproved_claim(&self) -> Option<String> {
        self.first_difference(|output| output.claim.is_none())
    }

    /// Describes the first test in which the output and the answer differ in their claims, among
    /// those where `counts` holds for the output's choice of form.
    fn first_difference(&self, counts: fn(&Choice) -> bool) -> Option<String> {
        let mut pairs = self.output.choices().into_iter().zip(self.answer.choices());
        let (output, answer) = pairs.find(|(a, b)| a.claim != b.claim && counts(a))?;
        let says = |choice: &Choice| match &choice.claim {
            Some(claim) => format!("says `{claim}`"),
            None => "has a solution".to_owned(),
        };
        let (test, output, answer) = (in_test(output.test), says(&output), says(&answer));
        Some(format!(
            "{test}the output {output}, but the answer {answer}"
        ))
    }
}

/// Fails unless the scoring program printed a value for each test, or none at all. Too few would
/// leave tests unjudged. It may skip the tests whose answer is a claim.
fn check_value_count(answer: &Output, printed: usize) -> Result<(), Rejection> {
    let tests = match answer.test_count() {
        Some(tests) => tests,
        None => return Ok(()),
    };
    let choices = answer.choices();
    let claims = choices.iter().filter(|it| it.claim.is_some()).count();
    if printed == 0 || (tests.saturating_sub(claims)..=tests).contains(&printed) {
        return Ok(());
    }
    Err(Fault(format!(
        "the checker must print one value for each of the {tests} tests, but printed {printed}"
    )))
}

fn in_test(test: Option<usize>) -> String {
    test.map_or(String::new(), |test| format!("test {test}: "))
}

fn values(printed: &str) -> Result<Vec<Value<'_>>, Rejection> {
    let no_number = |word: &str| {
        let word = quote(word.as_bytes());
        Fault(format!("the checker printed {word} where a number is due"))
    };
    let words = printed.split_whitespace();
    Result::from_iter(words.map(|word| Value::parse(word).ok_or_else(|| no_number(word))))
}

/// Compares the output's values with the answer's. A value that beats the answer is reported first,
/// since it shows a fault of the problem whatever the other tests say.
fn compare(objective: Objective, found: &[Value], expected: &[Value]) -> Result<(), Rejection> {
    if found.len() != expected.len() {
        let (found, expected) = (found.len(), expected.len());
        return Err(Fault(format!(
            "the checker must print as many values for the output as for the answer, \
             but printed {found} and {expected}"
        )));
    }
    let first = |rank: Rank| {
        let at = (0..found.len()).find(|&at| objective.rank(found[at], expected[at]) == rank)?;
        let test = in_test((found.len() > 1).then_some(at + 1));
        let (found, expected) = (found[at], expected[at]);
        Some(format!(
            "{test}the output's value is {found}, and the answer's {expected}"
        ))
    };
    if let Some(values) = first(Rank::Better) {
        return Err(Fault(format!("{values}, {BEATS_ANSWER}")));
    }
    if let Some(values) = first(Rank::Worse) {
        return Err(Wrong(values));
    }
    match first(Rank::Unsure) {
        Some(values) => Err(Fault(format!(
            "{values}; say whether that is close enough, with `objective` as in \
             `{objective}:1e-6` or `{objective}:0`"
        ))),
        None => Ok(()),
    }
}
