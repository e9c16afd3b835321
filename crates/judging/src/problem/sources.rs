//! What can be told about a program from its source files: its language, and the words in it.

use std::path::{Path, PathBuf};

use super::settings::unknown;
use super::tree;
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::program::Languages;

/// How many bytes of a source are searched for words. A "source" may be a huge binary.
const SOURCE_LIMIT: usize = 1 << 20;

/// The Kattis format's language codes, each with its extensions. If a folder has as many files of
/// two languages, the earlier wins. Ambiguous extensions, such as `.d` and `.mod`, are left out.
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

/// The name of the language to build in, for a package's language `code`. It is the name in `table`
/// if that knows the code, and else Kattis's plain code. A code that neither knows is an error.
pub fn known_language(code: &str, table: &Languages) -> Result<String> {
    if let Ok(language) = table.named(code) {
        return Ok(language.name.clone());
    }
    let mut codes = Vec::from_iter(LANGUAGES.iter().map(|(code, _)| *code));
    codes.extend(VARIANTS.map(|(code, _)| code));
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
    let counted = LANGUAGES.iter().map(|(code, own)| (*code, count(own)));
    // Reversed, since `max_by_key` takes the last of equals.
    let (code, files) = counted.rev().max_by_key(|(_, files)| *files)?;
    (files > 0).then_some(code)
}

/// The files of a program that is a file or a folder.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    Vec::from_iter(tree::files(path).into_iter().flatten().map(|it| it.path))
}

/// As much of a source file as is searched for words.
pub fn searched_bytes(path: &Path) -> Result<Vec<u8>> {
    let file = Data::read_raw(path)?;
    file.head(SOURCE_LIMIT).on_path("read", path)
}

/// Whether the bytes of the source at `path` hold `word`. A source may be in any encoding.
pub fn mentions(path: &Path, word: &str) -> bool {
    let holds = |source: Vec<u8>| memchr::memmem::find(&source, word.as_bytes()).is_some();
    let files = files_of(path);
    files.iter().flat_map(|it| searched_bytes(it)).any(holds)
}

/// For each line of a source that holds `tag`, its number and the ASCII text after the tag.
pub fn tagged_lines(path: &Path, tag: &str) -> Result<Vec<(usize, String)>> {
    let source = searched_bytes(path)?;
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
