//! Chooses which of a student's files is the solution to a problem.

use std::fs;
use std::path::{Path, PathBuf};

use super::hand_ins::{HandIn, HandedFile};
use crate::error::{Context, Result};
use crate::program::Languages;

/// No solution is larger, and a file that is would be slow to copy and to build.
const LARGEST_SOURCE: u64 = 1 << 20;
const HEADERS: [&str; 5] = ["h", "hh", "hpp", "hxx", "inc"];
/// The most files that a reason names.
const FILES_NAMED: usize = 5;

/// Matches files with the problems of an assignment.
pub struct Matcher<'a> {
    /// The names of all its problems.
    pub problems: &'a [String],
    pub languages: &'a Languages,
}

/// The file to judge, and a word on why if that is not plain. Or else why there is none.
pub type ChosenFile<'a> = Result<(&'a HandedFile, Option<String>), String>;

/// How well a file's name fits a problem, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Name,
    PartOfName,
    Folder,
    OnlyProblem,
}

impl Matcher<'_> {
    pub fn choose<'f>(&self, hand_in: &'f HandIn, problem: &str) -> ChosenFile<'f> {
        let sources = hand_in.files.iter().filter(|it| self.is_source(&it.name));
        let fitting =
            Vec::from_iter(sources.filter_map(|it| Some((self.fit(&it.name, problem)?, it))));
        let Some(best) = fitting.iter().map(|it| it.0).min() else {
            return Err(self.why_none(hand_in, problem));
        };
        let files = Vec::from_iter(fitting.iter().filter(|it| it.0 == best).map(|it| it.1));
        let (file, why) = match files[..] {
            [only] if best == Fit::PartOfName => (only, Some("by a part of its name")),
            [only] => (only, None),
            _ => among_several(&files, best)?,
        };
        if !is_small(file) {
            return Err(format!(
                "{} is larger than 1 MiB, or is not a regular file",
                file.name
            ));
        }
        Ok((
            file,
            why.map(|why| format!("{} was chosen {why}", file.name)),
        ))
    }

    /// The student that a source lying loose in the export is named after: `alice_sum.py`.
    pub fn student_of(&self, file: &str) -> Option<String> {
        let stem = Some(stem(file)).filter(|_| self.is_source(file))?;
        let splits = stem
            .match_indices(['_', '-', ' ', '.'])
            .map(|(at, _)| (&stem[..at], &stem[at + 1..]));
        let is_problem = |text: &str| self.problems.iter().any(|it| words(it) == words(text));
        let mut names = splits.filter_map(|(before, after)| match () {
            () if is_problem(after) => Some(before),
            () => is_problem(before).then_some(after),
        });
        Some(names.next().unwrap_or(stem).to_owned())
    }

    fn is_source(&self, name: &str) -> bool {
        self.languages.of_file(&self.usable_name(name)).is_some()
    }

    /// With its extension in lower case, unless it means something as it is, as `.C` does.
    fn usable_name(&self, name: &str) -> PathBuf {
        let path = Path::new(name);
        match path
            .extension()
            .filter(|_| self.languages.of_file(path).is_none())
        {
            Some(extension) => path.with_extension(extension.to_ascii_lowercase()),
            None => path.to_owned(),
        }
    }

    fn fit(&self, file: &str, problem: &str) -> Option<Fit> {
        let path = Path::new(file);
        let mut folders = path
            .ancestors()
            .skip(1)
            .filter_map(|it| it.file_name()?.to_str());
        let by_folder = folders.find_map(|it| self.problem_named(it.trim_end_matches(".zip")));
        let by_folder = by_folder.map(|(name, _)| (name, Fit::Folder));
        match self.problem_named(stem(file)).or(by_folder) {
            Some((name, fit)) => (name == problem).then_some(fit),
            None => (self.problems.len() == 1).then_some(Fit::OnlyProblem),
        }
    }

    /// The problem that `text` names. Of `sum` and `max-sum`, `my_max_sum` names the longer.
    fn problem_named(&self, text: &str) -> Option<(&str, Fit)> {
        let named = |text: &str| {
            self.problems
                .iter()
                .find(|it| words(it).concat() == words(text).concat())
        };
        if let Some(problem) = named(text).or_else(|| named(without_copy_number(text))) {
            return Some((problem, Fit::Name));
        }
        let own = words(text);
        let is_test = own.iter().any(|word| word == "test" || word == "tests");
        let is_within = |it: &&String| {
            let wanted = words(it);
            !wanted.is_empty() && own.windows(wanted.len()).any(|part| part == wanted)
        };
        let within = self.problems.iter().filter(is_within).filter(|_| !is_test);
        Some((within.max_by_key(|it| it.len())?, Fit::PartOfName))
    }

    fn why_none(&self, hand_in: &HandIn, problem: &str) -> String {
        let unusable = hand_in
            .files
            .iter()
            .filter(|it| self.fit(&it.name, problem).is_some());
        let unclaimed = (hand_in.files.iter()).filter(|it| {
            self.problems
                .iter()
                .all(|name| self.fit(&it.name, name).is_none())
        });
        match (listed(unusable), listed(unclaimed)) {
            (Some(names), _) => format!("no program in a known language, only {names}"),
            (None, Some(names)) => format!("no file is named after it; there is {names}"),
            (None, None) => "no file".to_owned(),
        }
    }

    /// Copies the student's sources to `folder`, under the names that they import one another by.
    /// Returns the path of `main` there.
    pub fn stage(&self, hand_in: &HandIn, main: &HandedFile, folder: &Path) -> Result<PathBuf> {
        let is_header = |name: &Path| {
            HEADERS
                .iter()
                .any(|it| name.extension().is_some_and(|own| own == *it))
        };
        // The solution comes last, in case two files get the same name.
        for file in hand_in.files.iter().chain([main]) {
            let name = self.usable_name(&file.name);
            if (self.is_source(&file.name) || is_header(&name)) && is_small(file) {
                let copy = folder.join(name);
                let parent = copy.parent().unwrap_or(folder);
                let text = fs::read(&file.path).on_path("read", &file.path)?;
                fs::create_dir_all(parent)
                    .and_then(|()| fs::write(&copy, text))
                    .on_path("write", &copy)?;
            }
        }
        Ok(folder.join(self.usable_name(&main.name)))
    }
}

/// Chooses among files that fit equally well, where there is a reason to prefer one.
fn among_several<'f>(
    files: &[&'f HandedFile],
    fit: Fit,
) -> Result<(&'f HandedFile, Option<&'static str>), String> {
    let first = files[0];
    let text = |file: &HandedFile| is_small(file).then(|| fs::read(&file.path).ok())?;
    if files
        .iter()
        .all(|it| text(it).is_some() && text(it) == text(first))
    {
        return Ok((first, None));
    }
    let base = |file: &HandedFile| {
        (
            without_copy_number(stem(&file.name)).to_owned(),
            Path::new(&file.name).extension().map(ToOwned::to_owned),
        )
    };
    if let Some(latest) = files.iter().max_by_key(|it| it.upload)
        && files
            .iter()
            .all(|it| it.upload.is_some() && base(it) == base(first))
        && files.iter().filter(|it| it.upload == latest.upload).count() == 1
    {
        return Ok((latest, Some("as the latest upload")));
    }
    let mains = Vec::from_iter(
        files
            .iter()
            .filter(|it| stem(&it.name).eq_ignore_ascii_case("main")),
    );
    match mains[..] {
        [main] if fit >= Fit::Folder => Ok((main, Some("as the main file"))),
        _ => Err(format!(
            "ambiguous: it could be {}",
            listed(files.iter().copied()).unwrap_or_default()
        )),
    }
}

fn is_small(file: &HandedFile) -> bool {
    (file.path.metadata()).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_SOURCE)
}

fn listed<'f>(files: impl Iterator<Item = &'f HandedFile>) -> Option<String> {
    let mut names = Vec::from_iter(files.map(|it| it.name.clone()));
    let more = names.split_off(names.len().min(FILES_NAMED)).len();
    names.extend((more > 0).then(|| format!("{more} more")));
    (!names.is_empty()).then(|| names.join(", "))
}

fn stem(file: &str) -> &str {
    Path::new(file)
        .file_stem()
        .and_then(|it| it.to_str())
        .unwrap_or(file)
}

/// Without the ` (1)` that a browser adds to a second download, or the `-1` of Canvas.
fn without_copy_number(stem: &str) -> &str {
    let text = stem.strip_suffix(')').unwrap_or(stem);
    let rest = text.trim_end_matches(|it: char| it.is_ascii_digit());
    let base = rest
        .strip_suffix(['(', '-'])
        .filter(|_| rest.len() < text.len());
    base.map_or(stem, str::trim_end)
}

/// The runs of letters and digits, in lower case and without accents. Sites and file systems
/// disagree on how to write those.
pub fn words(text: &str) -> Vec<String> {
    const ACCENTED: [(char, &str); 15] = [
        ('a', "àáâãäåāăą"),
        ('c', "çćč"),
        ('d', "ďđ"),
        ('e', "èéêëēėęě"),
        ('g', "ğ"),
        ('i', "ìíîïīı"),
        ('l', "ł"),
        ('n', "ñńň"),
        ('o', "òóôõöøōő"),
        ('r', "ř"),
        ('s', "śşšș"),
        ('t', "ţťț"),
        ('u', "ùúûüūůű"),
        ('y', "ýÿ"),
        ('z', "źżž"),
    ];
    let plain = |letter: char| {
        ACCENTED
            .iter()
            .find(|it| it.1.contains(letter))
            .map_or(letter, |it| it.0)
    };
    let is_accent = |letter: &char| ('\u{300}'..='\u{36f}').contains(letter);
    let text = String::from_iter(
        text.to_lowercase()
            .chars()
            .filter(|it| !is_accent(it))
            .map(plain),
    );
    let words = text.split(|it: char| !it.is_alphanumeric());
    words
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}
