//! Reads Java sources and class files, to find the file name that `javac` demands and the class to
//! start. So a solution may have any file name, class name and `package` line.

use std::path::{Path, PathBuf};

use crate::store::files_below;

/// What `{jvm}` stands for. The heap may take the whole memory limit, most of it in one array, and
/// so may the stack. The JVM's own warnings would go to stdout, into the answer.
pub const JVM_FLAGS: [&str; 11] = [
    "-Xlog:disable",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:NewRatio=7",
    "-Xmx{memory}m",
    "-Xss{stack}m",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Djava.io.tmpdir=.",
    "-DONLINE_JUDGE=true",
];

/// The name that `javac` wants for a `source` that is saved as `file`.
pub fn file_name(source: &str, file: &Path) -> String {
    // Since Java 25, a source with no class is a class named after its file.
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let is_name = stem.chars().all(is_name_letter) && !stem.starts_with(char::is_numeric);
    let own = if is_name { &stem } else { "Unnamed" };
    public_type(source).unwrap_or_else(|| own.to_owned()) + ".java"
}

/// The name in the `package` line of `source`.
pub fn package(source: &str) -> Option<String> {
    let outline = top_level(source);
    let first = outline.split(';').next()?;
    let first = first.trim_start_matches('\u{feff}').trim();
    Some(first.strip_prefix("package ")?.trim().to_owned())
}

/// Whether `source` declares `class`, or the top-level class that it is nested in.
pub fn declares(source: &str, class: &str) -> bool {
    let name = class.rsplit('.').next().and_then(|it| it.split('$').next());
    let outline = top_level(source);
    let words = Vec::from_iter(words_of(&outline));
    words
        .windows(2)
        .any(|pair| pair[0] == "class" && Some(pair[1]) == name)
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_name_letter(letter))
        .filter(|word| !word.is_empty())
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "_$".contains(letter)
}

/// The top-level public type, after which `javac` insists that the file is named.
fn public_type(source: &str) -> Option<String> {
    let outline = top_level(source);
    // A declaration ends with a semicolon or with its body.
    outline.split([';', '}']).find_map(|declaration| {
        let mut rest = words_of(declaration).skip_while(|&word| word != "public");
        rest.find(|word| ["class", "interface", "enum", "record"].contains(word))?;
        rest.next().map(str::to_owned)
    })
}

/// The source without its comments, its literals and all that is in braces.
fn top_level(source: &str) -> String {
    let mut outline = String::new();
    let mut depth = 0usize;
    let mut rest = source;
    while let Some(letter) = rest.chars().next() {
        let delimiters = [
            ("//", "\n"),
            ("/*", "*/"),
            ("\"\"\"", "\"\"\""),
            ("\"", "\""),
            ("'", "'"),
        ];
        if let Some((open, close)) = delimiters.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = after(&rest[open.len()..], close, letter != '/');
            outline.push(' ');
            continue;
        }
        match letter {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        outline.push(if depth == 0 { letter } else { ' ' });
        rest = &rest[letter.len_utf8()..];
    }
    outline
}

/// What follows the first `close` in `text`. With `has_escapes`, one after a backslash is skipped.
fn after<'a>(text: &'a str, close: &str, has_escapes: bool) -> &'a str {
    let mut letters = text.chars();
    loop {
        if let Some(rest) = letters.as_str().strip_prefix(close) {
            return rest;
        }
        match letters.next() {
            None => return "",
            Some('\\') if has_escapes => drop(letters.next()),
            Some(_) => {}
        }
    }
}

/// The classes with a `main` method in the build in `folder`, nested ones last.
pub fn main_classes(folder: &Path) -> Vec<String> {
    let mut files = files_below(folder);
    files.retain(|file| {
        let class = || std::fs::read(folder.join(file)).unwrap_or_default();
        file.extension().is_some_and(|it| it == "class") && has_main(&class()) == Some(true)
    });
    let name = |file: &PathBuf| file.with_extension("").to_string_lossy().replace('/', ".");
    let mut classes = Vec::from_iter(files.iter().map(name));
    classes.sort_by_key(|class| class.contains('$'));
    classes
}

/// Whether a class file has a `main` method that the JVM would start. `None` if it is malformed.
/// Chapter 4 of the JVM's specification gives the layout.
fn has_main(class: &[u8]) -> Option<bool> {
    const JAVA_25: usize = 69;
    const PRIVATE: usize = 2;
    const STATIC: usize = 8;
    let mut reader = ClassReader(class.get(4..)?);
    let (minor, major) = (reader.number(2)?, reader.number(2)?);
    // Java 25 and previews (`minor != 0`) also start a non-static or parameterless `main`.
    let is_lenient = major >= JAVA_25 || minor != 0;
    let texts = reader.constant_pool()?;
    reader.take(6)?; // The access flags, the class and its superclass.
    let interfaces = reader.number(2)?;
    reader.take(2 * interfaces)?;
    // The fields, and then the methods. No field has a method's descriptor.
    for _ in 0..2 {
        for _ in 0..reader.number(2)? {
            let access = reader.number(2)?;
            let name = texts.get(reader.number(2)?)?;
            let descriptor = texts.get(reader.number(2)?)?;
            let fits = match *descriptor {
                b"([Ljava/lang/String;)V" => is_lenient || access & STATIC != 0,
                other => is_lenient && other == b"()V",
            };
            if fits && *name == b"main" && access & PRIVATE == 0 {
                return Some(true);
            }
            // Skip its attributes.
            for _ in 0..reader.number(2)? {
                reader.take(2)?;
                let length = reader.number(4)?;
                reader.take(length)?;
            }
        }
    }
    Some(false)
}

/// The part of a class file that is still to be read.
struct ClassReader<'a>(&'a [u8]);

impl<'a> ClassReader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn number(&mut self, length: usize) -> Option<usize> {
        let bytes = self.take(length)?.iter();
        Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// The bytes of each constant, by its index.
    fn constant_pool(&mut self) -> Option<Vec<&'a [u8]>> {
        let count = self.number(2)?;
        // Indices start at 1.
        let mut constants = vec![&[][..]];
        while constants.len() < count {
            let tag = self.number(1)?;
            let length = match tag {
                1 => self.number(2)?,      // Text, after its length.
                7 | 8 | 16 | 19 | 20 => 2, // One index.
                15 => 3,                   // A method handle.
                5 | 6 => 8,                // A long or a double.
                _ => 4,
            };
            constants.push(self.take(length)?);
            // A long or a double takes two indices.
            if matches!(tag, 5 | 6) {
                constants.push(&[][..]);
            }
        }
        Some(constants)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_top_level_public_type_counts() {
        let source = "// public class A\n/* public class B */ class C { char q = '\\'', b = '{'; \
                      public class D {} String s = \"}\"; }\npublic final class E {}";
        assert_eq!(public_type(source).as_deref(), Some("E"));
        assert_eq!(public_type("class Main { public static class X {} }"), None);
    }

    #[test]
    fn a_source_with_no_class_gets_a_name_that_a_class_can_have() {
        let source = "public void main() {} record Point(int x) {}";
        assert_eq!(file_name(source, Path::new("A.txt")), "A.java");
        assert_eq!(file_name(source, Path::new("d-1.java")), "Unnamed.java");
    }

    #[test]
    fn an_instance_main_with_no_parameters_counts_from_java_25() {
        let class = |major: u8| {
            let pool = b"\0\x03\x01\0\x04main\x01\0\x03()V";
            let one_method = [0, 1, 0, 0, 0, 1, 0, 2, 0, 0];
            [&[0; 7][..], &[major], pool, &[0; 10], &one_method].concat()
        };
        assert_eq!(has_main(&class(69)), Some(true));
        assert_eq!(has_main(&class(65)), Some(false));
    }
}
