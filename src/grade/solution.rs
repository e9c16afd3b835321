//! Makes a program of a student's files for one problem.
//!
//! Names say which files belong to the problem, and perhaps where the program starts. The rest is
//! left to the builder, which treats the copy as it does any folder or source.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::hand_in::HandedFile;
use super::matching::{Fit, Matcher, listed, stem};
use judge_exec::error::{Context, Result};
use judge_exec::program::{Owner, Program};
use judge_judging::problem::Problem;

/// A student's solution to one problem.
pub struct Solution {
    /// What the sheet calls it.
    pub name: String,
    /// Why this file was taken, if that is not plain.
    pub why: Option<String>,
    /// What may explain a low score: files that were passed over, or a grader that is lacking.
    pub doubt: Option<String>,
    pub program: Program,
    /// Its main file alone, for a folder that does not build because of some other file.
    pub fallback: Option<Program>,
}

/// Chooses among the files of one hand-in, for one problem.
pub struct Chooser<'a> {
    matcher: &'a Matcher<'a>,
    problem: &'a Problem,
    /// The file names of the problem's graders.
    graders: HashSet<&'a str>,
    /// The words by which they may name the student's module, header or class.
    graders_words: HashSet<&'a [u8]>,
}

impl<'a> Chooser<'a> {
    pub fn new(matcher: &'a Matcher<'a>, problem: &'a Problem) -> Self {
        let files = problem.attachments.bundles.iter().flat_map(|it| &it.files);
        let words = files
            .clone()
            .flat_map(|file| names_used(&file.contents, &file.path));
        Self {
            matcher,
            problem,
            graders: files.filter_map(|file| file.path.to_str()).collect(),
            graders_words: words
                .filter(|word| !word.eq_ignore_ascii_case(b"main"))
                .collect(),
        }
    }

    /// Copies what the solution needs to `folder`. `None` if no source fits the problem.
    pub fn solution(&self, files: &[HandedFile], folder: &Path) -> Result<Option<Solution>> {
        let mut code = Vec::from_iter(files.iter().filter(|file| file.text.is_some()));
        // Students often hand the grader back in. But one may have called their only file so.
        let is_grader = |file: &&HandedFile| self.graders.contains(file_name(file));
        if code
            .iter()
            .any(|file| self.fit(file).is_some() && !is_grader(file))
        {
            code.retain(|file| !is_grader(file));
        }
        let Some(best) = code.iter().filter_map(|file| self.fit(file)).min() else {
            return self.of_header(&code, folder);
        };
        let fitting = Vec::from_iter(
            code.iter()
                .copied()
                .filter(|file| self.fit(file) == Some(best)),
        );
        let Some(main) = self.main_among(&fitting, best, &code) else {
            let is_own = |file: &&HandedFile| match best {
                Fit::Folder | Fit::OnlyProblem => !self.is_for_another(file),
                _ => self.fit(file) == Some(best) || !self.matcher.is_source(&file.path),
            };
            let own = without_copies(code.iter().copied().filter(is_own).collect(), fitting[0]);
            // With one problem, all the files are its own, headers too.
            let root = common_folder(if best == Fit::Folder { &fitting } else { &own });
            return Ok(Some(Solution {
                name: listed(fitting.iter().map(|file| &*file.name)).unwrap_or_default(),
                why: None,
                doubt: None,
                program: self.staged(&own, folder, root, None)?,
                fallback: None,
            }));
        };
        let why = if main.is_latest {
            Some("as the latest upload")
        } else {
            (best == Fit::PartOfName).then_some("by a part of its name")
        };
        let mut solution = Solution {
            name: main.name.clone(),
            why: why.map(|why| format!("{} was chosen {why}", main.name)),
            doubt: self.passed_over(main, &code),
            program: self.staged(&code, &folder.join("alone"), main.path.as_ref(), None)?,
            fallback: None,
        };
        if solution.program.extras.is_empty() && !self.graders.is_empty() {
            let lack = format!(
                "there is no grader for {}, so it ran as a whole program",
                main.name
            );
            solution.why = Some(lack);
        }
        if let Some(linked) = self.linked_with(main, &code) {
            let root = common_folder(&linked);
            let entry = Path::new(&main.path).strip_prefix(root).ok();
            let whole = self.staged(&linked, &folder.join("whole"), root, entry)?;
            solution.fallback = Some(std::mem::replace(&mut solution.program, whole));
        }
        Ok(Some(solution))
    }

    /// The solution of a student who has only written the header that a grader in C or C++ includes.
    fn of_header(&self, code: &[&HandedFile], folder: &Path) -> Result<Option<Solution>> {
        let is_included = |file: &&&HandedFile| {
            let is_named = self.graders_words.contains(stem(&file.path).as_bytes());
            is_named
                && !self.matcher.is_source(&file.path)
                && !self.graders.contains(file_name(file))
        };
        let languages = ["cpp", "c"].into_iter();
        let mut languages = languages.filter(|it| {
            self.graders
                .iter()
                .any(|name| name.ends_with(&format!(".{it}")))
        });
        let (Some(header), Some(extension)) = (code.iter().find(is_included), languages.next())
        else {
            return Ok(None);
        };
        let empty = HandedFile {
            path: format!("{}.{extension}", header.path),
            text: Some(Vec::new()),
            ..HandedFile::default()
        };
        let files = [code, &[&empty]].concat();
        Ok(Some(Solution {
            name: header.name.clone(),
            why: None,
            doubt: None,
            program: self.staged(&files, folder, empty.path.as_ref(), None)?,
            fallback: None,
        }))
    }

    /// Names the other sources for this problem that nothing seems to use.
    fn passed_over(&self, main: &HandedFile, code: &[&HandedFile]) -> Option<String> {
        let used = HashSet::<&[u8]>::from_iter(code.iter().flat_map(|file| names_in(file)));
        let is_idle = |file: &&&HandedFile| {
            self.fit(file).is_some()
                && file.text != main.text
                && !used.contains(stem(&file.path).as_bytes())
        };
        let others = listed(code.iter().filter(is_idle).map(|file| &*file.name))?;
        Some(format!(
            "{} was taken for the solution, and not {others}",
            main.name
        ))
    }

    /// `None` unless it is a source for this problem. One that is blank is the starter's.
    fn fit(&self, file: &HandedFile) -> Option<Fit> {
        let is_blank = file
            .text
            .as_deref()
            .unwrap_or_default()
            .trim_ascii()
            .is_empty();
        if is_blank || !self.matcher.is_source(&file.path) || self.is_for_another(file) {
            return None;
        }
        let by_name = self.matcher.problem_of(&file.path).map(|(_, fit)| fit);
        let is_named = self.graders_words.contains(stem(&file.path).as_bytes());
        let is_named = is_named && !self.graders.contains(file_name(file));
        by_name
            .into_iter()
            .chain(is_named.then_some(Fit::NamedByGrader))
            .min()
    }

    fn is_for_another(&self, file: &HandedFile) -> bool {
        self.matcher
            .problem_of(&file.path)
            .is_some_and(|(name, _)| name != self.problem.name)
    }

    /// The file at which the program starts, if names alone settle that.
    fn main_among<'f>(
        &self,
        fitting: &[&'f HandedFile],
        fit: Fit,
        code: &[&'f HandedFile],
    ) -> Option<&'f HandedFile> {
        let is_main = |file: &&HandedFile| {
            stem(&file.path).eq_ignore_ascii_case("main") && self.fit(file).is_some()
        };
        let mains = Vec::from_iter(code.iter().copied().filter(is_main));
        let first = fitting[0];
        let has_grader = !self.graders.is_empty();
        if fitting.iter().all(|file| file.text == first.text) {
            // The file with the problem's name may be only a module of `main.py`.
            let uses_it = |main| names_in(main).contains(&stem(&first.path).as_bytes());
            return match mains[..] {
                [main] if !has_grader && uses_it(main) => Some(main),
                _ => Some(first),
            };
        }
        // Under a grader, `main` is where the student has tried the solution out.
        let candidates = fitting
            .iter()
            .copied()
            .filter(|file| is_main(file) != has_grader);
        match Vec::from_iter(candidates)[..] {
            [only] if fit >= Fit::Folder => Some(only),
            _ => None,
        }
    }

    /// The files to build `main` with, if its compiler must be given them all and there are several.
    fn linked_with<'f>(
        &self,
        main: &'f HandedFile,
        code: &[&'f HandedFile],
    ) -> Option<Vec<&'f HandedFile>> {
        let language_of = |file: &HandedFile| self.matcher.languages.of_file(file.path.as_ref());
        let language = language_of(main).filter(|it| it.compiles_all_sources())?;
        let is_linked = |file: &&HandedFile| match language_of(file) {
            Some(own) => own.name == language.name && !self.is_for_another(file),
            None => true,
        };
        let linked = without_copies(code.iter().copied().filter(is_linked).collect(), main);
        let sources = linked.iter().filter(|file| language_of(file).is_some());
        (sources.count() > 1).then_some(linked)
    }

    /// The program at `path` in a copy of `files`, which is all that it can import.
    fn staged(
        &self,
        files: &[&HandedFile],
        copy: &Path,
        path: &Path,
        entry: Option<&Path>,
    ) -> Result<Program> {
        let mut include_dirs: Vec<PathBuf> = Vec::new();
        for file in files.iter().rev() {
            let target = copy.join(&file.path);
            let folder = target.parent().unwrap_or(copy);
            let text = file.text.as_deref().unwrap_or_default();
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(&target, text))
                .on_path("copy", file.name.as_ref())?;
            let include = folder
                .ancestors()
                .take_while(|it| *it != copy)
                .find(|it| it.ends_with("include"));
            include_dirs.extend(
                include
                    .filter(|it| !include_dirs.iter().any(|known| known == it))
                    .map(Path::to_owned),
            );
        }
        let program = Program {
            entry: entry.map(|it| it.display().to_string()),
            include_dirs,
            ..Program::at(copy.join(path).components().as_path())
        };
        Ok(Program {
            owner: Owner::Student(copy.to_owned()),
            ..self.problem.attachments.attach(program)
        })
    }
}

fn file_name(file: &HandedFile) -> &str {
    file.path.rsplit('/').next().unwrap_or_default()
}

fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    words.filter(|word| !word.is_empty())
}

/// The words by which a source may name other files: those of its imports, and in Java any.
fn names_used<'t>(text: &'t [u8], path: &Path) -> Vec<&'t [u8]> {
    const KEYWORDS: [&[u8]; 5] = [b"import", b"include", b"mod", b"require", b"source"];
    let is_java = path.extension().is_some_and(|it| it == "java");
    let lines = text.split(|&byte| byte == b'\n');
    let lines = lines.filter(|line| is_java || words_of(line).any(|word| KEYWORDS.contains(&word)));
    let own = path.file_stem().unwrap_or_default().as_encoded_bytes();
    lines
        .flat_map(words_of)
        .filter(|word| !is_java || *word != own)
        .collect()
}

fn names_in(file: &HandedFile) -> Vec<&[u8]> {
    names_used(file.text.as_deref().unwrap_or_default(), file.path.as_ref())
}

/// Leaves out each file that has a twin nearer to `centre`, as when a project comes both as it is
/// and in a zip.
fn without_copies<'f>(mut files: Vec<&'f HandedFile>, centre: &HandedFile) -> Vec<&'f HandedFile> {
    let nearness = |file: &HandedFile| {
        let parts = file.path.split('/').zip(centre.path.split('/'));
        parts.take_while(|(a, b)| a == b).count()
    };
    files.sort_by_key(|file| std::cmp::Reverse(nearness(file)));
    let mut seen = HashSet::new();
    files.retain(|file| {
        file_name(file) == "__init__.py" || seen.insert((file_name(file), &file.text))
    });
    files
}

fn common_folder<'f>(files: &[&'f HandedFile]) -> &'f Path {
    let holds_all = |folder: &&Path| {
        files
            .iter()
            .all(|file| Path::new(&file.path).starts_with(folder))
    };
    let mut folders = Path::new(&files[0].path).ancestors().skip(1);
    folders.find(holds_all).unwrap_or(Path::new(""))
}
