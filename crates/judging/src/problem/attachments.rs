//! Graders and included files: what a problem lays over every solution before the build.

use std::path::{Path, PathBuf};

use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::program::{ExtraFile, Languages, Origin, Program};
use judge_exec::verdict::show_size;

use super::package::extra;
use super::settings::unknown;
use super::tree;

/// How much of a source is searched for words, in bytes.
pub const SOURCE_LIMIT: usize = 1 << 20;

/// What a problem adds to each solution.
#[derive(Debug, Clone, Default)]
pub struct Attachments {
    /// The files for any language come first, and those for a solution's own replace them.
    pub bundles: Vec<Bundle>,
    /// Patterns to replace in the sources.
    pub replacements: Vec<(String, String)>,
    /// Compiler flags, each for one language.
    pub flags: &'static [(&'static str, &'static str)],
    /// Whether a solution's files that are not code lie in its working folder when it runs.
    pub provides_data_files: bool,
    /// The only languages that solutions may be in. Empty allows all.
    pub languages: Vec<String>,
    /// The most bytes that a solution's own files may have.
    pub code_limit: Option<u64>,
}

/// The files that solutions in one language get.
#[derive(Debug, Clone)]
pub struct Bundle {
    /// A language code of the Kattis format. `None` is for any language.
    pub language: Option<String>,
    pub files: Vec<ExtraFile>,
    /// The name under which the grader imports a solution, where that is fixed.
    pub module: Option<String>,
}

/// The Kattis format's language codes with their extensions, the likelier in a tie first. An
/// extension that other files have too, such as `.d` or `.mod`, tells no language.
#[rustfmt::skip]
const LANGUAGES: &[(&str, &[&str])] = &[
    ("cpp", &["cpp", "cc", "cxx", "c++", "C", "CPP"]), ("c", &["c"]), ("python2", &["py2"]),
    ("python3", &["py", "py3"]), ("java", &["java"]), ("rust", &["rs"]), ("kotlin", &["kt"]),
    ("go", &["go"]), ("javascript", &["js", "mjs", "cjs"]), ("csharp", &["cs"]),
    ("haskell", &["hs"]), ("ruby", &["rb"]), ("php", &["php"]), ("ocaml", &["ml"]),
    ("scala", &["scala"]), ("pascal", &["pas", "pp"]), ("lisp", &["lisp", "cl"]),
    ("prolog", &["pl"]), ("bash", &["sh", "bash"]), ("ada", &["adb"]), ("algol68", &["a68"]),
    ("apl", &["apl"]), ("cobol", &["cob"]), ("crystal", &["cr"]), ("d", &[]), ("dart", &["dart"]),
    ("elixir", &["ex"]), ("erlang", &["erl"]), ("forth", &["fth", "4th", "forth", "frt"]),
    ("fortran", &["f90"]), ("fsharp", &["fs"]), ("gerbil", &["ss"]), ("julia", &["jl"]),
    ("lua", &["lua"]), ("modula2", &[]), ("nim", &["nim"]), ("objectivec", &[]), ("octave", &[]),
    ("odin", &["odin"]), ("perl", &["pm"]), ("racket", &["rkt"]), ("simula", &[]),
    ("smalltalk", &[]), ("snobol", &["sno"]), ("swift", &["swift"]), ("typescript", &["ts"]),
    ("visualbasic", &["vb"]), ("zig", &["zig"]),
];

/// The codes for a language with a library or on another runtime, each with the plain language's.
const VARIANTS: [(&str, &str); 5] = [
    ("cgmp", "c"),
    ("cppgmp", "cpp"),
    ("javaalgs4", "java"),
    ("python3numpy", "python3"),
    ("pypy3", "python3"),
];

/// The code of the plain language, as `c` for `cgmp`.
pub fn plain_language(code: &str) -> &str {
    let variant = VARIANTS.iter().find(|(own, _)| *own == code);
    variant.map_or(code, |(_, plain)| plain)
}

/// The name to build a program under: that of the language of `table` which `code` stands for, or
/// else that of the plain language in the Kattis format.
pub fn known_language(code: &str, table: &Languages) -> Result<String> {
    if let Ok(language) = table.named(code) {
        return Ok(language.name.clone());
    }
    let codes = LANGUAGES
        .iter()
        .map(|it| it.0)
        .chain(VARIANTS.map(|it| it.0));
    let codes = Vec::from_iter(codes);
    if !codes.contains(&code) {
        return Err(unknown("language", code, &codes));
    }
    Ok(plain_language(code).to_owned())
}

/// The language code of a source file, or that of most files in a folder.
pub fn language_of(path: &Path) -> Option<&'static str> {
    let paths = files_of(path);
    let extensions = Vec::from_iter(paths.iter().filter_map(|path| path.extension()?.to_str()));
    let count = |own: &[&str]| extensions.iter().filter(|it| own.contains(it)).count();
    let counted = LANGUAGES
        .iter()
        .rev()
        .map(|(code, own)| (*code, count(own)));
    let (code, files) = counted.max_by_key(|(_, files)| *files)?;
    (files > 0).then_some(code)
}

/// The files of a program that is a file or a folder.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    match path.is_dir() {
        true => Vec::from_iter(tree::files(path).into_iter().flatten().map(|it| it.path)),
        false => vec![path.to_owned()],
    }
}

/// Whether the bytes of the source at `path` hold `word`. A source may be in any encoding.
pub fn mentions(path: &Path, word: &str) -> bool {
    let holds = |file: &PathBuf| {
        let source = Data::read_raw(file)
            .ok()
            .and_then(|it| it.head(SOURCE_LIMIT).ok());
        source.is_some_and(|it| memchr::memmem::find(&it, word.as_bytes()).is_some())
    };
    files_of(path).iter().any(holds)
}

/// For each line of a source that holds `tag`, its number and the ASCII text after the tag.
pub fn tagged_lines(path: &Path, tag: &str) -> Result<Vec<(usize, String)>> {
    let source = Data::read_raw(path)?
        .head(SOURCE_LIMIT)
        .on_path("read", path)?;
    let lines = source.split(|&byte| byte == b'\n').zip(1..);
    let tagged = lines.filter_map(|(line, number)| {
        let rest = &line[memchr::memmem::find(line, tag.as_bytes())? + tag.len()..];
        let text = rest.iter().take_while(|byte| byte.is_ascii());
        Some((number, text.map(|&byte| char::from(byte)).collect()))
    });
    Ok(tagged.collect())
}

pub fn is_header(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["h", "hpp", "hh"].iter().any(|header| extension == *header)
}

/// The files of a program that is a folder. A link is left out, since it could lead to an answer.
pub fn folder_files(path: &Path) -> Vec<ExtraFile> {
    let entries = tree::files(path).into_iter().flatten();
    let inside = path.canonicalize().unwrap_or_default();
    let own = entries.filter(|it| {
        it.path
            .canonicalize()
            .is_ok_and(|real| real.starts_with(&inside))
    });
    own.flat_map(|it| extra(&it.name, &it.path)).collect()
}

impl Attachments {
    /// Adds `file` to what solutions in `language` get.
    pub(super) fn add(&mut self, language: Option<&str>, file: ExtraFile) {
        let mut bundles = self.bundles.iter_mut();
        match bundles.find(|bundle| bundle.language.as_deref() == language) {
            Some(bundle) => bundle.files.push(file),
            None => self.bundles.push(Bundle {
                language: language.map(String::from),
                files: vec![file],
                module: None,
            }),
        }
        self.bundles.sort_by_key(|bundle| bundle.language.is_some());
    }

    /// Adds a grader for the language of its extension, or a header for C and C++.
    pub(super) fn add_by_extension(&mut self, file: ExtraFile) {
        if is_header(&file.path) {
            self.add(Some("c"), file.clone());
            self.add(Some("cpp"), file);
        } else if let Some(language) = language_of(&file.path) {
            self.add(Some(language), file);
        }
    }

    pub fn attach(&self, mut program: Program) -> Program {
        let Origin::Path(path) = &program.origin else {
            return program;
        };
        let language = language_of(path)
            .map(String::from)
            .or(program.language.clone());
        let language = language.as_deref();
        let fits = |it: &&Bundle| it.language.is_none() || it.language.as_deref() == language;
        let mut files: Vec<ExtraFile> = Vec::new();
        for bundle in self.bundles.iter().filter(fits) {
            files.retain(|file| bundle.files.iter().all(|own| own.path != file.path));
            files.extend_from_slice(&bundle.files);
            program.module.clone_from(&bundle.module);
        }
        if self.provides_data_files {
            let all = folder_files(path).into_iter().chain(files.clone());
            let is_data = |it: &ExtraFile| !is_header(&it.path) && language_of(&it.path).is_none();
            program.working_files.extend(all.filter(is_data));
        }
        let flags = self.flags.iter().filter(|(own, _)| Some(*own) == language);
        program.flags.extend(flags.map(|it| it.1.to_owned()));
        program.extras.extend(files);
        program.replacements.extend_from_slice(&self.replacements);
        program
    }

    /// Why the problem does not take this solution, if it does not.
    pub fn refusal(&self, program: &Program) -> Option<String> {
        let Origin::Path(path) = &program.origin else {
            return None;
        };
        let extension = path.extension().and_then(|it| it.to_str());
        // A language that `[languages]` adds is usually named as its extension is.
        let language = program
            .language
            .as_deref()
            .or(language_of(path))
            .or(extension);
        let is_own = |code: &String| Some(plain_language(code)) == language.map(plain_language);
        if !self.languages.is_empty() && !self.languages.iter().any(is_own) {
            return Some(format!(
                "the problem allows only {}",
                self.languages.join(", ")
            ));
        }
        let limit = self.code_limit?;
        let sizes = files_of(path).into_iter().flat_map(|file| file.metadata());
        let size: u64 = sizes.map(|it| it.len()).sum();
        (size > limit).then(|| {
            format!(
                "its {size} bytes are over the code limit of {}",
                show_size(limit)
            )
        })
    }
}
