//! Reads from a statement how outputs are to be compared: within a tolerance, in any letter case,
//! in any order, or only in part, since several answers are right.
//!
//! A rule that is too loose hides wrong answers, so each needs a sentence that asks for it.

use super::statement::{Sentence, Statement, StatementPart, Token, is_among};

const PRINT: &str = "print output printed outputs";
const CHOICE: &str = "multiple several many different accepted correct such suitable valid";
const EXTREMES: &str = "minimum minimal maximum maximal smallest largest fewest shortest longest";
const QUANTITIES: &str = "number integer cost length size value sum total time distance amount";

/// How the statement lets an output differ from the answer. The default is not at all.
#[derive(Debug, Default, PartialEq)]
pub struct Leeway {
    /// The name of a built-in checker with a tolerance, such as `float-abs:1e-6`.
    pub tolerance: Option<String>,
    pub any_case: bool,
    /// What may come in any order: `lines` or `tokens`.
    pub any_order: Option<&'static str>,
    /// Set if several answers are right.
    pub several: Option<Common>,
    /// The sentences that say so.
    pub reasons: Vec<String>,
}

/// What all right answers have in common.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Common {
    /// Words such as `NO` or `-1`, which say whether there is a solution.
    pub claims: Vec<String>,
    /// Whether the first number is an optimum.
    pub optimum: bool,
}

/// Reads `statement`. `answers` are those of the samples.
pub fn leeway(statement: &str, answers: &[&str]) -> Leeway {
    let statement = Statement::parse(statement);
    let output = &statement.output;
    let is_story = |it: &&Sentence| it.section != StatementPart::Notes;
    let all = || {
        output
            .iter()
            .chain(statement.sentences.iter().filter(is_story))
    };
    let mut leeway = Leeway::default();
    let mut reasons = Vec::new();
    let stated = all().find_map(|it| Some((it, error(it)?)));
    let stated = stated.or_else(|| output.iter().find_map(|it| Some((it, digits(it)?))));
    if let Some((sentence, tolerance)) = stated {
        leeway.tolerance = Some(tolerance);
        reasons.push(sentence.text.clone());
    } else if !output.iter().any(asks_for_rounding)
        && let Some(real) = long_real(answers)
    {
        leeway.tolerance = Some("float:1e-6".to_owned());
        reasons.push(format!("A sample's answer has the real number {real}."));
    }
    if let Some(sentence) = output.iter().find(|it| allows_any_case(it)) {
        leeway.any_case = true;
        reasons.push(sentence.text.clone());
    }
    let order = output.iter().find(|it| allows_any_order(it));
    // Where the items are the solution's own choice, more than their order may differ. Reals
    // cannot be sorted out within a tolerance.
    let is_open = |it: &&Sentence| it.has("chosen selected") || leeway.tolerance.is_some();
    if let Some(sentence) = all()
        .find(|it| allows_several(it))
        .or(order.filter(is_open))
    {
        let claims = claims(output);
        let optimum = starts_with_optimum(output, &claims);
        leeway.several = Some(Common { claims, optimum });
        reasons.push(sentence.text.clone());
    } else if let Some(sentence) = order {
        // The two ends of an edge may be swapped too, and so may the items of a line of their own.
        let is_of_lines =
            sentence.has("lines them pairs") && output.iter().any(|it| it.has("lines pair"));
        let has_pairs = output.iter().any(|it| it.has("edge edges unordered"));
        leeway.any_order = Some(if is_of_lines && !has_pairs {
            "lines"
        } else {
            "tokens"
        });
        reasons.push(sentence.text.clone());
    }
    reasons.dedup();
    Leeway { reasons, ..leeway }
}

/// Whether one of the words `then` comes at most `gap` tokens after one of the words `first`.
fn follows(sentence: &Sentence, first: &str, gap: usize, then: &str) -> bool {
    let tokens = &sentence.tokens;
    (0..tokens.len()).any(|at| {
        let before = &tokens[at.saturating_sub(gap + 1)..at];
        tokens[at].is_word(then) && before.iter().any(|it| it.is_word(first))
    })
}

/// Whether the sentence has one of these parts of words, which spaces separate.
fn says(sentence: &Sentence, parts: &str) -> bool {
    parts.split(' ').any(|it| sentence.text.contains(it))
}

/// Whether the nearest verb before "any" is about printing, and not about the story.
fn is_about_printing(sentence: &Sentence) -> bool {
    let before = sentence
        .tokens
        .iter()
        .take_while(|it| !it.is_word("any arbitrary"));
    let before = Vec::from_iter(before);
    let mut last = before.iter().rev().take(3);
    let verb = (before.iter()).rfind(|it| it.is_word(PRINT) || it.is_word("if"));
    let is_condition = verb.is_some_and(|it| it.is_word("if"));
    let is_story = is_condition && sentence.has("can could");
    !is_story && !last.any(|it| it.is_word("not"))
}

/// The checker for a sentence such as "an absolute error of 10^-6 is allowed".
fn error(sentence: &Sentence) -> Option<String> {
    let is_about_errors = match sentence.section {
        StatementPart::Output => {
            sentence.has("error errors precision accuracy tolerance differs differ within")
        }
        _ => sentence.has("error") && sentence.has("absolute relative"),
    };
    if !is_about_errors && !says(sentence, "误差 誤差 погрешност") {
        return None;
    }
    let family = match (sentence.has("absolute"), sentence.has("relative")) {
        (true, false) => "float-abs",
        _ => "float",
    };
    // Pasting may have lost the marks of an exponent, so they are all dropped.
    let text = sentence.text.replace([' ', '^', '{', '}', '(', ')'], "");
    let digits = |text: &str| String::from_iter(text.chars().take_while(char::is_ascii_digit));
    let power = ["10-", "e-", "E-"].iter().find_map(|sign| {
        let is_power = |at: usize| *sign == "10-" || text[..at].ends_with(char::is_numeric);
        let (at, _) = text.match_indices(sign).find(|it| is_power(it.0))?;
        let after = &text[at + sign.len()..];
        // A formula that was pasted twice reads `10-610-6`.
        let exponent = digits(after.split("10-").next()?).parse::<u8>().ok()?;
        let before = text[..at].trim_end_matches('*');
        let factor = before
            .rsplit(|it: char| !it.is_ascii_digit() && it != '.')
            .next()?;
        Some(format!("{}e-{exponent}", factor.parse().unwrap_or(1.0)))
    });
    let decimal = || Some(format!("0.0{}", digits(text.split_once("0.0")?.1)));
    let percent = || {
        let before = text.split_once('%')?.0;
        let number = before
            .rsplit(|it: char| !it.is_ascii_digit() && it != '.')
            .next()?;
        Some((number.parse::<f64>().ok()? / 100.0).to_string())
    };
    Some(format!(
        "{family}:{}",
        percent().or(power).or_else(decimal)?
    ))
}

/// The checker for a sentence such as "print at least 6 digits after the point".
fn digits(sentence: &Sentence) -> Option<String> {
    if !sentence.has("decimal decimals point") || asks_for_rounding(sentence) {
        return None;
    }
    let tokens = Vec::from_iter(sentence.tokens.iter().filter(|it| !it.is('$')));
    let is_unit = |it: &&Token| it.is_word("digits decimals places");
    let at = tokens.iter().position(is_unit)?;
    let count = tokens[..at]
        .iter()
        .rev()
        .take(3)
        .find_map(|token| match token {
            Token::Number(number) => number.parse::<usize>().ok(),
            _ => token.numeral(),
        })?;
    // With so few digits, the last one is usually meant to be exact.
    let is_bound = count > 3 || sentence.has("least");
    (is_bound && sentence.has("after places decimals")).then(|| format!("float-abs:1e-{count}"))
}

fn asks_for_rounding(sentence: &Sentence) -> bool {
    sentence.has("exactly round rounded") && sentence.has("decimal decimals digits")
}

/// A number with more decimals than a price or a version has.
fn long_real<'a>(answers: &[&'a str]) -> Option<&'a str> {
    let mut words = answers.iter().flat_map(|it| it.split_whitespace());
    words.find(|word| {
        word.parse::<f64>().is_ok() && word.split_once('.').is_some_and(|it| it.1.len() > 3)
    })
}

fn allows_any_case(sentence: &Sentence) -> bool {
    let is_free = follows(sentence, "any arbitrary either", 1, "case register");
    let is_idiom =
        sentence.text.starts_with("In any case") || sentence.text.contains("either case,");
    is_free && !is_idiom && !sentence.has("test") && is_about_printing(sentence)
        || sentence.has("insensitive")
        || says(sentence, "регистре")
}

fn allows_any_order(sentence: &Sentence) -> bool {
    follows(sentence, "any arbitrary", 0, "order") && is_about_printing(sentence)
        || follows(sentence, "order", 8, "matter") && sentence.has("not doesn")
}

fn allows_several(sentence: &Sentence) -> bool {
    let tokens = &sentence.tokens;
    let in_output = sentence.section == StatementPart::Output;
    let is_choice = in_output && sentence.has(CHOICE);
    let offers_any = |at: usize| {
        let has = |near: &[Token], words: &str| near.iter().any(|it| it.is_word(words));
        let before = |count: usize| &tokens[at.saturating_sub(count)..at];
        let after = &tokens[at..tokens.len().min(at + 3)];
        let is_asked = has(before(2), PRINT) || has(before(2), "find construct accept");
        let is_offered = is_choice && (at == 0 || has(after, "of one such suitable valid"));
        (is_asked || is_offered)
            && !has(before(1), "for in at of on between")
            && !has(before(4), "not cannot t never without if")
            && !has(after, "case order register extra leading trailing spaces")
            && (is_asked || !sentence.has("shown proved proven guaranteed"))
    };
    (0..tokens.len()).any(|at| tokens[at].is_word("any arbitrary whichever") && offers_any(at))
        || follows(sentence, "not t", 3, "minimize minimise")
        || in_output && sentence.text.contains("rint one such")
        || in_output && says(sentence, "任意一组 任意一种 输出任意 どれを いずれを")
        || in_output && sentence.has("несколько") && says(sentence, "любо")
}

/// The words that say whether there is a solution, as the statement spells them.
fn claims(output: &[Sentence]) -> Vec<String> {
    let mut claims = Vec::new();
    let mut has_other_negatives = false;
    // What is printed for "the i-th" item is part of a solution.
    let is_overall = |it: &&Sentence| !it.has("th") || follows(it, "is", 0, "no impossible");
    for sentence in output.iter().filter(is_overall) {
        let text = sentence.text.replace("- 1", "-1");
        let words = text.split(|it: char| it.is_whitespace() || ",.:;()[]".contains(it));
        let mut previous = "";
        for quoted in words.filter(|it| !it.is_empty()) {
            let word = quoted.trim_matches(['"', '`', '\'']);
            let is_printed = is_among(&previous.to_lowercase(), PRINT);
            let is_literal = is_printed || word != quoted || word == word.to_uppercase();
            let is_claim = match &*word.to_lowercase() {
                "yes" | "no" | "possible" | "impossible" => is_literal,
                "-1" => !previous.ends_with(['≤', '<']) && sentence.has("if otherwise case"),
                "0" => is_printed && follows(sentence, "no", 1, "such"),
                _ => false,
            };
            has_other_negatives |= !is_claim && word.starts_with("-1");
            if is_claim && !claims.iter().any(|it| it == word) {
                claims.push(word.to_owned());
            }
            previous = word;
        }
    }
    // A solution may then have a line that only looks like the claim.
    claims.retain(|it| it != "-1" || !has_other_negatives);
    claims
}

/// Whether the first value that is asked for is an optimum, as in "print the least number of
/// moves".
fn starts_with_optimum(output: &[Sentence], claims: &[String]) -> bool {
    let asks_for_values = |sentence: &&Sentence| {
        let after_claims = claims
            .iter()
            .filter_map(|it| sentence.text.rsplit_once(it.as_str()));
        let rest = after_claims.map(|it| it.1).min_by_key(|it| it.len());
        let is_claim_only =
            rest.is_some_and(|it| !it.contains(" and ") && !it.contains("therwise"));
        !is_claim_only
            && (sentence.has(QUANTITIES)
                || sentence.tokens.iter().any(|it| it.name().is_some())
                || sentence.has("integers numbers string"))
    };
    let Some(first) = output.iter().find(asks_for_values) else {
        return false;
    };
    let mut tokens = Vec::from_iter(&first.tokens);
    tokens.retain(|it| !it.is('$') && !it.is_word("the a"));
    let Some(at) = tokens.iter().position(|it| it.is_word(EXTREMES)) else {
        return false;
    };
    // In "a path with the least cost", it is the path that is printed.
    let is_asked = match tokens[..at] {
        [.., measure, of] if of.is_word("of") => measure.is_word("length size cost"),
        [.., last] => {
            last.is_word("print output contain denoting") || "—-,:".chars().any(|it| last.is(it))
        }
        [] => false,
    };
    let is_list = |pair: &[&Token]| pair[0].name().is_some() && pair[1].is_word("integers numbers");
    is_asked && first.has(QUANTITIES) && !tokens[..at].windows(2).any(is_list)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(output: &str) -> Leeway {
        leeway(&format!("Input\nOne integer n.\n\nOutput\n{output}\n"), &[])
    }

    #[test]
    fn a_tolerance_is_read_however_it_was_pasted() {
        for (text, checker) in [
            (
                "The absolute or relative error must be at most $10^{-6}$.",
                "float:1e-6",
            ),
            ("The error may be 10−9.", "float:1e-9"),
            ("The error may be 1%.", "float:0.01"),
            ("Выведите ответ с погрешностью до 10^-9.", "float:1e-9"),
            ("The error may be 10−610−6.", "float:1e-6"),
            ("The error may be 10⁻⁴.", "float:1e-4"),
            ("An absolute error of 1e-4 is allowed.", "float-abs:1e-4"),
            ("An error of $5 \\cdot 10^{-7}$ is allowed.", "float:5e-7"),
            ("An error of 0.001 is allowed.", "float:0.001"),
            ("Print 6 digits after the point.", "float-abs:1e-6"),
        ] {
            assert_eq!(of(text).tolerance.as_deref(), Some(checker), "{text}");
        }
    }

    #[test]
    fn sentences_that_only_look_like_leeway_give_none() {
        for text in [
            "Print the mean, rounded to exactly 6 digits after the point.",
            "Print YES if you can win by any number of moves.",
            "If there are several answers, print the smallest.",
            "Do not print any spaces.",
            "Print the fewest moves to reach any cell j such that j is odd.",
            "In any case, print the sum.",
            "Print YES if Bob can win in any case.",
            "Print the best score, if the cards can be taken in any order.",
            "Print the sums in increasing order, not in any order.",
            "It can be shown that any valid answer fits in 64 bits.",
            "Print the sums in the order of the input.",
        ] {
            assert_eq!(of(text), Leeway::default(), "{text}");
        }
    }

    #[test]
    fn only_what_all_answers_share_is_common() {
        for (text, claims, optimum) in [
            (
                "If there is none, print -1. Otherwise print the minimum cost, and then a path.",
                "-1",
                true,
            ),
            (
                "Print \"NO\" if it is impossible. Otherwise print YES and a path.",
                "NO YES",
                false,
            ),
            ("Print n integers that give the maximum sum.", "", false),
            (
                "Print the number of a vertex with the largest degree.",
                "",
                false,
            ),
            (
                "If there is none, print -1. Otherwise print x (-100 ≤ x ≤ 100).",
                "",
                false,
            ),
        ] {
            let common = of(&format!("{text} If there are several, print any."))
                .several
                .unwrap();
            assert_eq!(
                (&*common.claims.join(" "), common.optimum),
                (claims, optimum),
                "{text}"
            );
        }
    }
}
