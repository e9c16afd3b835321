//! Reads the *rules* of `judge.toml`, `[[problems.NAME.generate]]`. A rule makes cases, which are
//! either drawn at random from the input's description or printed by a generator program. Each case
//! gets its name, its seed and its generator's arguments here.

use std::collections::HashSet;
use std::str::FromStr;
use std::sync::Arc;

use super::ManifestFile;
use super::schema::RuleTable;
use super::shapes::{At, OneOrMany};
use crate::problem::generator_files::GeneratorFiles;
use crate::problem::{Case, Description, InputSource, Problem, Recipe, Rule};
use judge_exec::error::{Error, Result};
use judge_spec::SpecError;

/// The most cases that a problem's rules may make.
const CASE_LIMIT: u64 = 1_000_000;
/// The most command lines that one `args` may stand for.
const ALTERNATIVE_LIMIT: usize = 10_000;
/// The longest `args`, in bytes.
const ARGS_LIMIT: usize = 16 << 10;

impl ManifestFile {
    pub(super) fn read_rules(&self, problem: &mut Problem, tables: &[RuleTable]) -> Result<()> {
        let written = HashSet::<Arc<str>>::from_iter(problem.cases.iter().map(|c| c.name.clone()));
        let mut names = HashSet::new();
        let mut total = 0u64;
        for table in tables {
            let name = self.parsed(&table.name, rule_name)?;
            if !names.insert(name.to_lowercase()) {
                let error = self.error(&table.name, format!("there are two rules named `{name}`"));
                let help = "rename one: a rule's name gives its cases' names and seeds";
                return Err(error.help(help));
            }
            let recipe = self.recipe(problem.description.as_ref(), table)?;
            let count = table.count.as_deref().copied().unwrap_or(1);
            total = total.saturating_add(count.saturating_mul(recipe.alternatives()));
            if count == 0 || total > CASE_LIMIT {
                let span = table.count.as_ref().map_or(table.name.span(), At::span);
                let message = format!("a rule makes at least 1 case, and all at most {CASE_LIMIT}");
                return Err(self.file.error(span, message));
            }
            let first = problem.cases.len();
            add_rule(problem, Rule { name, recipe }, count);
            let mut made = problem.cases[first..].iter();
            if let Some(clash) = made.find(|case| written.contains(&case.name)) {
                let message = format!("a file already gives the case `{}`", clash.name);
                return Err(self.error(&table.name, message).help("rename one of them"));
            }
        }
        Ok(())
    }

    fn recipe(&self, description: Option<&Description>, table: &RuleTable) -> Result<Recipe> {
        let Some(program) = &table.program else {
            return self.drawn(description, table);
        };
        let for_drawing = [&table.constraints, &table.strategy, &table.size];
        if let Some(value) = for_drawing.into_iter().flatten().next() {
            let message = "`where`, `strategy` and `size` are for rules without a `program`";
            return Err(self.error(value, message));
        }
        let args = match &table.args {
            Some(args) => self.at(args, command_lines(args))?,
            None => vec![Vec::new()],
        };
        let mut program = self.program(program)?;
        let files = GeneratorFiles {
            root: &self.root,
            shared: None,
        };
        files.give_mentioned(&mut program)?;
        files.give_named(&mut program, args.iter().flatten())?;
        Ok(Recipe::Printed { program, args })
    }

    fn drawn(&self, description: Option<&Description>, table: &RuleTable) -> Result<Recipe> {
        if let Some(args) = &table.args {
            return Err(self.error(args, "`args` needs a `program`"));
        }
        let mut description = description.cloned().ok_or_else(|| {
            self.error(&table.name, "there is no description to draw cases from")
                .help("give the problem a `spec`, or the rule a `program`")
        })?;
        if let Some(constraints) = &table.constraints {
            let narrowed = description.spec.narrowed(constraints);
            description.spec = narrowed.map_err(|error| self.within(constraints, error))?;
        }
        Ok(Recipe::Drawn {
            description,
            constraints: table.constraints.as_deref().cloned().unwrap_or_default(),
            strategy: self.optional(&table.strategy, by_name)?,
            size: self.optional(&table.size, by_name)?,
        })
    }

    /// Places an error of the description language inside the TOML string `value`. If the string
    /// has escapes, offsets differ from the file's, and the error points at all of it.
    pub(super) fn within(&self, value: &At<String>, error: SpecError) -> Error {
        let mut span = value.span();
        let written = self.file.text.get(span.clone()).unwrap_or_default();
        if let Some(start) = written.find(value.as_str()).map(|at| span.start + at) {
            span = start + error.span.start..start + error.span.end;
        }
        let located = self.file.error(span, error.message);
        error.help.into_iter().fold(located, Error::help)
    }
}

impl Recipe {
    /// How many command lines its `args` stand for. A rule makes `count` cases for each.
    fn alternatives(&self) -> u64 {
        match self {
            Self::Drawn { .. } => 1,
            Self::Printed { args, .. } => args.len() as u64,
        }
    }
}

fn by_name<T: FromStr<Err: ToString>>(name: &str) -> Result<T, String> {
    name.parse().map_err(|error: T::Err| error.to_string())
}

/// Checks a rule's name, which becomes part of file names.
fn rule_name(name: &str) -> Result<String, String> {
    let fits = |letter: char| letter.is_alphanumeric() || "-_.+=,".contains(letter);
    if name.len() > 200 || !name.starts_with(char::is_alphanumeric) || !name.chars().all(fits) {
        return Err(format!(
            "`{name}` cannot name a rule: use up to 200 letters, digits, `-` and `_`"
        ));
    }
    Ok(name.to_owned())
}

fn add_rule(problem: &mut Problem, added: Rule, count: u64) {
    let rule = problem.rules.len();
    let options = Arc::default();
    for index in 0..count * added.recipe.alternatives() {
        let seed = seed(&problem.name, &added.name, index + 1);
        let input = match &added.recipe {
            Recipe::Drawn { .. } => InputSource::Drawn { rule, index, seed },
            Recipe::Printed { args, .. } => {
                let words = args[(index / count) as usize].iter();
                let args = words.map(|word| word.replace("{seed}", &seed.to_string()));
                InputSource::printed(rule, args.collect())
            }
        };
        let name = format!("{}-{}", added.name, index + 1);
        problem.cases.push(Case::new(&name, input, &options));
    }
    problem.rules.push(added);
}

/// A case's seed, below 2^31 so that it fits a generator's `int`. It must never change, or
/// generators would no longer print the cases that users have committed.
fn seed(problem: &str, rule: &str, number: u64) -> u64 {
    let digest = blake3::hash(format!("{problem}\0{rule}\0{number}").as_bytes());
    let [a, b, c, d, ..] = *digest.as_bytes();
    u64::from(u32::from_le_bytes([a, b, c, d]) >> 1)
}

/// The words of each command line that `args` stands for, one for each choice within its braces.
fn command_lines(args: &OneOrMany<String>) -> Result<Vec<Vec<String>>> {
    // No argument can hold a NUL, so it can stand between the words of a list.
    let text = args.all().join("\0");
    if text.len() > ARGS_LIMIT {
        let message = format!("`args` is longer than {ARGS_LIMIT} bytes");
        return Err(Error::new(message));
    }
    let split = |line: String| match args {
        OneOrMany::Many(words) if words.is_empty() => Ok(Vec::new()),
        OneOrMany::Many(_) => Ok(line.split('\0').map(String::from).collect()),
        OneOrMany::One(_) => shlex::split(&line).ok_or(Error::new("`args` has an unclosed quote")),
    };
    expand(&text)?.into_iter().map(split).collect()
}

/// Every way to choose within each `{a,b}`, the last choice varying fastest.
fn expand(text: &str) -> Result<Vec<String>> {
    let mut lines = vec![String::new()];
    let mut rest = text;
    while let Some((before, inside, after)) = next_choice(rest) {
        if lines.len() * inside.split(',').count() > ALTERNATIVE_LIMIT {
            let message = format!("`args` has more than {ALTERNATIVE_LIMIT} alternatives");
            return Err(Error::new(message));
        }
        let choices = || inside.split(',');
        let choose = |line: String| choices().map(move |it| [&line, before, it].concat());
        lines = lines.into_iter().flat_map(choose).collect();
        rest = after;
    }
    Ok(lines.into_iter().map(|line| line + rest).collect())
}

/// Splits at the first pair of braces with a comma between them.
fn next_choice(text: &str) -> Option<(&str, &str, &str)> {
    let mut open = Vec::new();
    for (at, letter) in text.char_indices() {
        if letter == '{' {
            open.push(at);
        } else if letter == '}'
            && let Some(start) = open.pop()
            && text[start..at].contains(',')
        {
            return Some((&text[..start], &text[start + 1..at], &text[at + 1..]));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_never_change() {
        let seeds = [("a", "b", 1), ("a", "b", 2), ("ab", "", 1)].map(|(p, r, n)| seed(p, r, n));
        assert_eq!(seeds, [839_176_886, 7_387_157, 2_111_658_452]);
    }

    #[test]
    fn alternatives_multiply() {
        let lines = command_lines(&OneOrMany::One("{-a 1,'b c'} x{2,{seed}}".into())).unwrap();
        let lines = Vec::from_iter(lines.iter().map(|words| words.join("|")));
        assert_eq!(lines, ["-a|1|x2", "-a|1|x{seed}", "b c|x2", "b c|x{seed}"]);
    }

    #[test]
    fn too_many_alternatives_are_refused() {
        assert!(expand(&"{1,2}".repeat(64)).is_err());
    }
}
