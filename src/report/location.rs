//! Where a finding lies, as a CI service wants it: a path from the top of the repository, and a line.

use std::path::{Path, PathBuf};

/// The variables in which GitHub and GitLab name the folder that they check out into.
const WORKSPACES: [&str; 2] = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"];
/// What compilers print between a file's name and a line's number.
const BEFORE_LINE: [&str; 6] = [":", "(", "\", line ", ": line ", " on line ", " line "];

/// The path of `file` from the top of its repository, or else from the current folder. It is sought
/// from the current folder, and then from `root`.
pub fn in_repository(file: &Path, root: &Path) -> Option<String> {
    let in_root = |_| root.join(file).canonicalize();
    let file = file.canonicalize().or_else(in_root).ok()?;
    let mut checkouts = file.ancestors().filter(|it| it.join(".git").exists());
    let workspaces = WORKSPACES.into_iter().filter_map(std::env::var_os);
    let mut workspaces = workspaces.flat_map(|it| PathBuf::from(it).canonicalize());
    let workspace = workspaces.find(|it| file.starts_with(it));
    let here = std::env::current_dir().ok()?;
    let top = match &workspace {
        // The repository may be checked out below it, and may have submodules.
        Some(top) => (checkouts.take_while(|it| it.starts_with(top)).last()).unwrap_or(top),
        None => checkouts.next().unwrap_or(&here),
    };
    Some(file.strip_prefix(top).ok()?.to_string_lossy().into_owned())
}

/// The line of `file` at which a compiler's `message` puts its first error.
pub fn line_of_error(message: &str, file: &Path) -> Option<usize> {
    // javac is given the source under the name of its class.
    let name = file.file_name()?.to_str()?;
    let name = if name.ends_with(".java") {
        "java"
    } else {
        name
    };
    let number_in = |line: &str| {
        let mut places = line
            .match_indices(name)
            .filter(|(at, _)| !line[..*at].ends_with(|it: char| it.is_alphanumeric() || it == '_'));
        places.find_map(|(at, _)| {
            let after = &line[at + name.len()..];
            BEFORE_LINE.iter().find_map(|lead| {
                let rest = after.strip_prefix(lead)?;
                rest.split(|it: char| !it.is_ascii_digit())
                    .next()?
                    .parse()
                    .ok()
            })
        })
    };
    // Warnings may come first. Some compilers give the place on a line before the word `error`.
    let lines = Vec::from_iter(message.lines());
    let is_error = |line: &&str| line.to_lowercase().replace(name, "").contains("error");
    let (before, after) = lines.split_at(lines.iter().position(is_error).unwrap_or(0));
    let mut lines = after.iter().chain(before.iter().rev());
    lines.find_map(|line| number_in(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_that_of_the_first_error() {
        for (file, message) in [
            (
                "a.cpp",
                "a.cpp:1:5: warning: x\ndata.cpp:2:1: error: y\na.cpp:3:1: error: z",
            ),
            (
                "a.cpp",
                "a.cpp:3:9:   required from here\nvector:70:1: error: x",
            ),
            (
                "a.rs",
                "warning: x\n --> a.rs:1:1\nerror[E0308]: y\n --> a.rs:3:5",
            ),
            (
                "a.py",
                "  File \"a.py\", line 3\n    x = (\nSyntaxError: never closed",
            ),
            ("a.cs", "a.cs(3,14): error CS1002: ; expected"),
            ("a.sh", "a.sh: line 3: syntax error"),
            ("a.php", "PHP Parse error:  x in a.php on line 3"),
            ("a.pl", "syntax error at a.pl line 3, near x"),
            ("a.java", "Foo.java:3: error: ';' expected"),
            ("a.go", "./a.go:3:2: undefined: x"),
        ] {
            assert_eq!(line_of_error(message, file.as_ref()), Some(3), "{message}");
        }
        assert_eq!(line_of_error("ld: no main", "a.c".as_ref()), None);
    }
}
