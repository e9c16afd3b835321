//! Tells by their names which of a student's files belong to which problem.

use std::path::Path;

use super::names::{squeezed, words_and_numbers};
use judge_exec::program::Languages;

const HEADERS: [&str; 8] = ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tpp"];
/// The most file names that [`listed`] spells out.
const FILES_NAMED: usize = 5;

/// Matches files with the problems of an assignment.
pub struct Matcher<'a> {
    /// The names of all its problems.
    pub problems: &'a [String],
    /// The problem that is being graded, if there is only one.
    pub only: Option<&'a str>,
    pub languages: &'a Languages,
}

/// How well a file's name fits a problem, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The problem's grader (the teacher's program that calls the student's code) imports it.
    NamedByGrader,
    Name,
    PartOfName,
    /// Only the name of a folder that it lies in fits.
    Folder,
    /// No name fits, but just one problem is being graded.
    OnlyProblem,
}

impl Matcher<'_> {
    pub fn is_problem(&self, name: &str) -> bool {
        self.problem_called(name).is_some()
    }

    /// The student and the problem that a file lying loose in the export is named after, as in
    /// `alice_sum.py` or `sum-alice.py`.
    pub fn split_student<'f>(&self, file: &'f str) -> Option<(&'f str, &'f str)> {
        let stem = stem(file);
        let separators = stem.match_indices(['_', '-', ' ', '.']);
        let splits = Vec::from_iter(separators.map(|(at, _)| (&stem[..at], &stem[at + 1..])));
        // The problem may come first, but not before a space: `Max Weber.py` is not for `max`.
        let unspaced = splits
            .iter()
            .rev()
            .filter(|(before, _)| !stem[before.len()..].starts_with(' '));
        let reversed = unspaced.map(|&(before, after)| (after, before));
        let mut splits = splits.iter().copied().chain(reversed);
        let (student, problem) =
            splits.find(|(student, problem)| self.is_problem(problem) && !student.is_empty())?;
        (!self.is_problem(stem)).then_some((student.trim_matches([' ', '_', '-']), problem))
    }

    pub fn is_source(&self, name: &str) -> bool {
        self.languages
            .of_file(self.usable_name(name).as_ref())
            .is_some()
    }

    /// Whether it is a source or a header.
    pub fn is_code(&self, name: &str) -> bool {
        let usable = self.usable_name(name);
        let extension = Path::new(&usable).extension().unwrap_or_default();
        self.is_source(name) || HEADERS.iter().any(|header| extension == *header)
    }

    /// `name` with its extension in lower case, unless a language claims it as it is, like `.C`.
    pub fn usable_name(&self, name: &str) -> String {
        match name.rsplit_once('.') {
            Some((stem, extension))
                if !extension.contains('/') && self.languages.of_file(name.as_ref()).is_none() =>
            {
                format!("{stem}.{}", extension.to_ascii_lowercase())
            }
            _ => name.to_owned(),
        }
    }

    /// The problem that `file` is for, if anything tells.
    pub fn problem_of(&self, file: &str) -> Option<(&str, Fit)> {
        let mut folders = file.rsplit('/').skip(1);
        let by_folder = folders.find_map(|it| self.problem_named(it.trim_end_matches(".zip")));
        let by_folder = by_folder.map(|(name, _)| (name, Fit::Folder));
        let only = self.only.map(|only| (only, Fit::OnlyProblem));
        self.problem_named(stem(file)).or(by_folder).or(only)
    }

    /// The problem whose name is all of `text`, apart from case, accents and separators.
    fn problem_called(&self, text: &str) -> Option<&str> {
        let letters = squeezed(text);
        let parts = words_and_numbers(text);
        let mut problems = self.problems.iter().map(|it| &**it);
        let alike = problems.clone().find(|it| squeezed(it) == letters);
        alike.or_else(|| problems.find(|it| words_and_numbers(it) == parts))
    }

    /// The problem whose name is `text` or a part of it. The longest name wins: `my_max_sum` is
    /// for `max-sum`, and not for `sum`.
    fn problem_named(&self, text: &str) -> Option<(&str, Fit)> {
        let exact = self.problem_called(text);
        if let Some(problem) = exact.or_else(|| self.problem_called(without_copy_number(text))) {
            return Some((problem, Fit::Name));
        }
        let own = words_and_numbers(text);
        // A file such as `test_sum.py` tests the solution, and is not one.
        if own.iter().any(|word| word == "test" || word == "tests") {
            return None;
        }
        let is_within = |problem: &&String| {
            let wanted = words_and_numbers(problem);
            !wanted.is_empty() && own.windows(wanted.len()).any(|part| part == wanted)
        };
        let contained = self.problems.iter().filter(is_within);
        let longest = contained.max_by_key(|it| it.len())?;
        Some((longest, Fit::PartOfName))
    }
}

/// The first few `names` and a count of the rest, as in `a, b, 3 more`. `None` if there are none.
pub fn listed<'f>(names: impl Iterator<Item = &'f str>) -> Option<String> {
    let mut names = Vec::from_iter(names.map(String::from));
    let more = names.split_off(names.len().min(FILES_NAMED)).len();
    names.extend((more > 0).then(|| format!("{more} more")));
    (!names.is_empty()).then(|| names.join(", "))
}

pub fn stem(file: &str) -> &str {
    Path::new(file)
        .file_stem()
        .and_then(|it| it.to_str())
        .unwrap_or(file)
}

/// Without the ` (1)` that a browser adds to a second download, or the `-1` of Canvas.
pub fn without_copy_number(stem: &str) -> &str {
    let text = stem.strip_suffix(')').unwrap_or(stem);
    let rest = text.trim_end_matches(|it: char| it.is_ascii_digit());
    match rest.strip_suffix(['(', '-']) {
        Some(base) if rest.len() < text.len() => base.trim_end(),
        _ => stem,
    }
}
