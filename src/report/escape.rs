//! Keeps users' text from being taken as a command by a terminal or a CI service.

use judge_judging::diff::visible::push_visible;

/// Escapes control characters, invisible characters and CI commands. Newlines and tabs are kept.
pub fn for_terminal(text: &str) -> String {
    escape(text, &['\n', '\t'])
}

/// Like [`for_terminal`], but escapes newlines and tabs too, for a name or a table cell.
pub fn one_line(text: &str) -> String {
    escape(text, &[])
}

/// Escapes only control and invisible characters, since a web page runs no CI commands.
pub fn for_page(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\n' | '\t' => safe.push(letter),
            _ => push_visible(&mut safe, letter),
        }
    }
    safe
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut line_is_blank = true;
    for (at, letter) in text.char_indices() {
        // GitHub Actions obeys a line that starts with `::`.
        if (line_is_blank && text[at..].starts_with("::")) || opens_command(text, at) {
            safe.push('\\');
        }
        if kept.contains(&letter) {
            safe.push(letter);
        } else {
            push_visible(&mut safe, letter);
        }
        line_is_blank = letter == '\n' || (line_is_blank && letter.is_whitespace());
    }
    safe
}

/// Whether `text[at]` is the bracket of a log command such as `##[error]`. GitHub, Azure and
/// TeamCity obey those anywhere in a line.
pub(super) fn opens_command(text: &str, at: usize) -> bool {
    const STARTS: [&str; 3] = ["##", "##vso", "##teamcity"];
    text.as_bytes()[at] == b'[' && STARTS.iter().any(|start| text[..at].ends_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_defused_and_plain_text_is_kept() {
        assert_eq!(
            for_terminal("\x1b[2J\n  ::error::x\nstd::sort\ta[1] ##[group]\r"),
            "\\x1b[2J\n  \\::error::x\nstd::sort\ta[1] ##\\[group]\\r"
        );
        assert_eq!(one_line("a\nb"), r"a\nb");
    }

    #[test]
    fn escaping_twice_changes_nothing_more() {
        let once = for_terminal("::a ##[b \0");
        assert_eq!(for_terminal(&once), once);
    }
}
