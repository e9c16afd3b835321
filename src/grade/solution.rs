//! Chooses the files of a student's hand-in that solve one problem, and copies them to be built.
//!
//! File names say which files belong to the problem, and perhaps where the program starts. The rest
//! is left to the builder, which treats the copy as it does any folder or source.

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
    /// The name of its file or files, as the sheet of grades shows it.
    pub name: String,
    /// Why this file was taken, if that is not plain.
    pub why: Option<String>,
    /// What may explain a low score: files that were passed over, or a grader that is lacking.
    pub doubt: Option<String>,
    pub program: Program,
    /// Its main file alone, for a folder that does not build because of some other file.
    pub fallback: Option<Program>,
}

impl Solution {
    fn new(name: String, program: Program) -> Self {
        Self {
            name,
            why: None,
            doubt: None,
            program,
            fallback: None,
        }
    }
}

/// Chooses among the files of one hand-in, for one problem.
pub struct Chooser<'a> {
    matcher: &'a Matcher<'a>,
    problem: &'a Problem,
    /// The file names of the problem's graders: the teacher's programs that call a student's code.
    graders: HashSet<&'a str>,
    /// The words by which the graders may name the student's module, header or class.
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
        // Students often hand the grader back in, so a file with its name is dropped. It stays if
        // no other source fits, since a student may have given their solution that name.
        let is_own_source = |file: &&HandedFile| self.fit(file).is_some() && !self.is_grader(file);
        if code.iter().any(is_own_source) {
            code.retain(|file| !self.is_grader(file));
        }
        let Some(best) = code.iter().filter_map(|file| self.fit(file)).min() else {
            return self.of_header(&code, folder);
        };
        let mut fitting = code.clone();
        fitting.retain(|file| self.fit(file) == Some(best));
        let Some(main) = self.main_among(&fitting, best, &code) else {
            // The names do not tell where the program starts, so the builder gets a whole folder.
            let is_own = |file: &&HandedFile| match best {
                Fit::Folder | Fit::OnlyProblem => !self.is_for_another(file),
                _ => self.fit(file) == Some(best) || !self.matcher.is_source(&file.path),
            };
            let own = without_copies(code.iter().copied().filter(is_own).collect(), fitting[0]);
            // With one problem, all the files are its own, headers too.
            let root = common_folder(if best == Fit::Folder { &fitting } else { &own });
            let name = listed(fitting.iter().map(|file| &*file.name)).unwrap_or_default();
            let program = self.staged(&own, folder, root, None)?;
            return Ok(Some(Solution::new(name, program)));
        };
        let name = &main.name;
        let alone = self.staged(&code, &folder.join("alone"), main.path.as_ref(), None)?;
        let mut solution = Solution::new(name.clone(), alone);
        solution.doubt = self.passed_over(main, &code);
        if solution.program.extras.is_empty() && !self.graders.is_empty() {
            let lack = format!("there is no grader for {name}, so it ran as a whole program");
            solution.why = Some(lack);
        } else if main.is_latest {
            solution.why = Some(format!("{name} was chosen as the latest upload"));
        } else if best == Fit::PartOfName {
            solution.why = Some(format!("{name} was chosen by a part of its name"));
        }
        if let Some(linked) = self.linked_with(main, &code) {
            let root = common_folder(&linked);
            let entry = Path::new(&main.path).strip_prefix(root).ok();
            let whole = self.staged(&linked, &folder.join("whole"), root, entry)?;
            solution.fallback = Some(std::mem::replace(&mut solution.program, whole));
        }
        Ok(Some(solution))
    }

    /// Why none of `files` is a solution to the problem.
    pub fn why_none(&self, files: &[HandedFile]) -> String {
        let named = |wanted: Option<&str>| {
            let is_wanted =
                |file: &&HandedFile| self.matcher.problem_of(&file.path).map(|it| it.0) == wanted;
            listed(files.iter().filter(is_wanted).map(|file| &*file.name))
        };
        match (named(Some(self.problem.name.as_str())), named(None)) {
            (Some(names), _) => format!("no program in a known language, only {names}"),
            (None, Some(names)) => format!("no file is named after it; there is {names}"),
            (None, None) => "no file".to_owned(),
        }
    }

    /// The solution of a student who has written only the header that a C or C++ grader includes.
    /// An empty source is added, by which the builder tells the language.
    fn of_header(&self, code: &[&HandedFile], folder: &Path) -> Result<Option<Solution>> {
        let is_included = |file: &&&HandedFile| {
            self.is_named_by_grader(file) && !self.matcher.is_source(&file.path)
        };
        let has_grader = |suffix: &&str| self.graders.iter().any(|name| name.ends_with(*suffix));
        let suffix = [".cpp", ".c"].into_iter().find(has_grader);
        let (Some(header), Some(suffix)) = (code.iter().find(is_included), suffix) else {
            return Ok(None);
        };
        let empty = HandedFile {
            path: format!("{}{suffix}", header.path),
            text: Some(Vec::new()),
            ..HandedFile::default()
        };
        let files = [code, &[&empty]].concat();
        let program = self.staged(&files, folder, empty.path.as_ref(), None)?;
        Ok(Some(Solution::new(header.name.clone(), program)))
    }

    /// A note for the teacher that names the other sources for this problem which differ from
    /// `main` and which no file imports. `None` if there are none.
    fn passed_over(&self, main: &HandedFile, code: &[&HandedFile]) -> Option<String> {
        let used = HashSet::<&[u8]>::from_iter(code.iter().flat_map(|file| names_in(file)));
        let is_idle = |file: &&&HandedFile| {
            self.fit(file).is_some()
                && file.text != main.text
                && !used.contains(stem(&file.path).as_bytes())
        };
        let others = listed(code.iter().filter(is_idle).map(|file| &*file.name))?;
        let name = &main.name;
        Some(format!(
            "{name} was taken for the solution, and not {others}"
        ))
    }

    /// How well the file's name fits this problem. `None` unless it is a source for it. A blank
    /// source does not count, since it is a starter file that the student left untouched.
    fn fit(&self, file: &HandedFile) -> Option<Fit> {
        let is_blank = file.bytes().trim_ascii().is_empty();
        if is_blank || !self.matcher.is_source(&file.path) || self.is_for_another(file) {
            return None;
        }
        if self.is_named_by_grader(file) {
            return Some(Fit::NamedByGrader);
        }
        self.matcher.problem_of(&file.path).map(|(_, fit)| fit)
    }

    fn is_grader(&self, file: &HandedFile) -> bool {
        self.graders.contains(file.file_name())
    }

    fn is_named_by_grader(&self, file: &HandedFile) -> bool {
        self.graders_words.contains(stem(&file.path).as_bytes()) && !self.is_grader(file)
    }

    fn is_for_another(&self, file: &HandedFile) -> bool {
        self.matcher
            .problem_of(&file.path)
            .is_some_and(|(name, _)| name != self.problem.name)
    }

    /// The file at which the program starts, if names alone settle that. `code` is all the
    /// student's code, and `fitting` the sources whose names fit best, namely as `fit` says.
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
        // Without a grader the program starts at `main`. With one, `main` is only the student's
        // own test driver, and the solution is the other file.
        let candidates = fitting
            .iter()
            .copied()
            .filter(|file| is_main(file) != has_grader);
        match Vec::from_iter(candidates)[..] {
            // `Fit` sorts from the best, so these are the fits that no file's own name gave.
            [only] if fit >= Fit::Folder => Some(only),
            _ => None,
        }
    }

    /// The files to build `main` with, if there are several sources and the compiler needs all.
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

    /// Writes `files` into the folder `copy`, and returns the program at `path` in there. It can
    /// import nothing else. `entry` is the file at which it starts, if `path` is a folder.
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
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(&target, file.bytes()))
                .on_path("copy", file.name.as_ref())?;
            let mut parents = folder.ancestors().take_while(|it| *it != copy);
            if let Some(include) = parents.find(|it| it.ends_with("include"))
                && !include_dirs.iter().any(|known| known == include)
            {
                include_dirs.push(include.to_owned());
            }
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
    names_used(file.bytes(), file.path.as_ref())
}

/// Of files with the same name and text, keeps the one whose path is nearest to `centre`. Such
/// copies arise when a project is handed in both as it is and in a zip.
fn without_copies<'f>(mut files: Vec<&'f HandedFile>, centre: &HandedFile) -> Vec<&'f HandedFile> {
    let nearness = |file: &HandedFile| {
        let parts = file.path.split('/').zip(centre.path.split('/'));
        parts.take_while(|(a, b)| a == b).count()
    };
    files.sort_by_key(|file| std::cmp::Reverse(nearness(file)));
    let mut seen = HashSet::new();
    files.retain(|file| {
        file.file_name() == "__init__.py" || seen.insert((file.file_name(), &file.text))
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
