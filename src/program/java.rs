//! Java as people write it: any file name, any class name, with a `package` line or without.

use std::path::{Path, PathBuf};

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

/// The top-level public type, after which `javac` insists that the file is named.
pub fn public_type(source: &str) -> Option<String> {
    let outline = top_level(source);
    let words: Vec<&str> = outline
        .split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter))
        .filter(|word| !word.is_empty())
        .collect();
    let rest = &words[words.iter().position(|&word| word == "public")?..];
    let kind = rest
        .iter()
        .position(|word| ["class", "interface", "enum", "record"].contains(word))?;
    rest.get(kind + 1).map(|name| name.to_string())
}

/// The source without its comments, its literals and all that is in braces.
fn top_level(source: &str) -> String {
    let (mut outline, mut depth, mut rest) = (String::new(), 0usize, source);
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

/// The class with a `main` method among the `files` of a build in `folder`. Where several have
/// one, the earliest of the `preferred` names wins.
pub fn main_class(folder: &Path, files: &[PathBuf], preferred: &[&str]) -> Option<String> {
    // Entries of the constant pool: a tag, a length, the text.
    const NAME: &[u8] = b"\x01\x00\x04main";
    const SIGNATURE: &[u8] = b"\x01\x00\x16([Ljava/lang/String;)V";
    let has_main = |file: &&PathBuf| {
        let bytes = std::fs::read(folder.join(file)).unwrap_or_default();
        [NAME, SIGNATURE]
            .iter()
            .all(|entry| memchr::memmem::find(&bytes, entry).is_some())
    };
    let classes = files
        .iter()
        .filter(|file| file.extension().is_some_and(|kind| kind == "class"));
    let names = classes.filter(has_main).map(|file| file.with_extension(""));
    let rank = |class: &String| {
        let simple = class.rsplit('.').next().unwrap_or(class);
        let place = preferred
            .iter()
            .position(|name| *name == class || *name == simple);
        (place.unwrap_or(usize::MAX), class.contains('$'))
    };
    names
        .map(|name| name.to_string_lossy().replace('/', "."))
        .min_by_key(rank)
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
}
