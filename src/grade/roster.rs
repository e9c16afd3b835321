//! The list of a class, which adds those who handed in nothing.

use std::path::Path;

use super::hand_ins::HandIn;
use super::matching::words;
use crate::data::read_document;
use crate::error::{Error, Result};
use crate::problem::natural_key;

/// Headings, as [`words`] joined: of a whole name, of its two parts, and of other names for it.
const NAME: [&str; 6] = [
    "student",
    "name",
    "fullname",
    "studentname",
    "identifier",
    "rosteridentifier",
];
const FIRST: [&str; 2] = ["firstname", "givenname"];
const LAST: [&str; 3] = ["lastname", "surname", "familyname"];
const ALIAS: [&str; 4] = ["githubusername", "username", "login", "sisloginid"];

/// One student of a roster.
#[derive(Debug, PartialEq)]
struct Enrolled {
    name: String,
    aliases: Vec<String>,
}

/// Gives the students their names on the roster at `path`, and adds the missing ones.
pub fn apply(path: &Path, class: &mut Vec<HandIn>) -> Result<()> {
    let roster = parse(&read_document(path)?).map_err(|error| error.in_file(path))?;
    let mut matches = vec![None; roster.len()];
    let exact = |it: &Enrolled, name: &str| it.name == name;
    for is_same in [
        &exact as &dyn Fn(&Enrolled, &str) -> bool,
        &Enrolled::goes_by,
    ] {
        for (index, hand_in) in class.iter().enumerate() {
            let free = (0..roster.len()).filter(|&row| matches[row].is_none());
            let rows = Vec::from_iter(free.filter(|&row| is_same(&roster[row], &hand_in.name)));
            if let Some(&row) = rows.first().filter(|_| !matches.contains(&Some(index)))
                && rows.iter().all(|&other| roster[other] == roster[row])
            {
                matches[row] = Some(index);
            }
        }
    }
    for (index, hand_in) in class.iter_mut().enumerate() {
        match matches.iter().position(|it| *it == Some(index)) {
            // Namesakes keep the numbers that tell them apart.
            Some(row) if !hand_in.name.ends_with(')') => hand_in.name.clone_from(&roster[row].name),
            Some(_) => {}
            None => hand_in
                .notes
                .push("is not on the roster, or fits several of its lines".to_owned()),
        }
    }
    let missing = roster.into_iter().zip(matches).filter(|it| it.1.is_none());
    class.extend(missing.map(|(it, _)| HandIn::empty(it.name)));
    class.sort_by_cached_key(|it| natural_key(&it.name.to_lowercase()));
    Ok(())
}

impl Enrolled {
    /// Sites reorder the parts of a name, run them together, and put the assignment in front.
    fn goes_by(&self, name: &str) -> bool {
        let name = name.rsplit_once(" (").map_or(name, |it| it.0);
        let joined = words(name).concat();
        [&self.name].into_iter().chain(&self.aliases).any(|own| {
            let parts = words(own);
            let rotated = |at| [&parts[at..], &parts[..at]].concat().concat();
            (0..parts.len()).any(|at| rotated(at) == joined) || name.ends_with(&format!("-{own}"))
        })
    }
}

/// A table with a row of headings, or else one name on each line.
fn parse(text: &str) -> Result<Vec<Enrolled>> {
    // A quoted cell may hold line ends, unless a stray quote is never closed.
    let is_balanced = text.matches('"').count().is_multiple_of(2);
    let lines = match is_balanced {
        true => split_outside_quotes(text, '\n'),
        false => text.lines().collect(),
    };
    let lines = Vec::from_iter(
        lines
            .into_iter()
            .filter(|it| it.chars().any(char::is_alphanumeric)),
    );
    let is_heading = |cell: &str, known: &[&str]| known.contains(&&*words(cell).concat());
    let names_column = |cell: &String| {
        [&NAME[..], &LAST, &ALIAS]
            .iter()
            .any(|it| is_heading(cell, it))
    };
    let table = lines.iter().enumerate().find_map(|(at, line)| {
        let is_header = |&separator: &char| cells(line, separator).iter().any(names_column);
        Some((
            at,
            ['\t', ';', ',']
                .into_iter()
                .filter(is_header)
                .max_by_key(|&it| cells(line, it).len())?,
        ))
    });
    let mut roster = Vec::new();
    let Some((start, separator)) = table else {
        for line in lines {
            // `Doe, Jane` is one name, but an address or a number after a name is another column.
            let parts = line
                .split([',', ';', '\t'])
                .map(|it| it.trim().trim_matches('"'));
            let is_name =
                |it: &&str| !it.is_empty() && !it.contains('@') && it.parse::<u64>().is_err();
            let names = Vec::from_iter(parts.filter(is_name));
            let name = if names.is_empty() {
                line.trim().to_owned()
            } else {
                names.join(", ")
            };
            roster.push(Enrolled {
                name,
                aliases: Vec::new(),
            });
        }
        return Some(roster)
            .filter(|it| !it.is_empty())
            .ok_or(Error::new("the roster has no names"));
    };
    let headings = cells(lines[start], separator);
    for line in &lines[start + 1..] {
        let row = cells(line, separator);
        let under = |known: &[&str]| {
            let own = |word: &&str| {
                headings
                    .iter()
                    .zip(&row)
                    .find(|(it, cell)| is_heading(it, &[*word]) && !cell.is_empty())
            };
            Vec::from_iter(known.iter().filter_map(own).map(|it| it.1.clone()))
        };
        let in_parts =
            Some([under(&FIRST), under(&LAST)].concat().join(" ")).filter(|it| !it.is_empty());
        let mut aliases = Vec::from_iter(
            in_parts
                .into_iter()
                .chain(under(&NAME))
                .chain(under(&ALIAS)),
        );
        // Canvas's gradebook has such a row below its headings.
        if aliases
            .first()
            .is_some_and(|name| name != "Points Possible")
        {
            roster.push(Enrolled {
                name: aliases.remove(0),
                aliases,
            });
        }
    }
    Some(roster)
        .filter(|it| !it.is_empty())
        .ok_or(Error::new("the roster has no names"))
}

/// The cells of one line of CSV.
fn cells(line: &str, separator: char) -> Vec<String> {
    let parts = split_outside_quotes(line, separator).into_iter();
    let unquoted = |cell: &str| match cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(inner) => inner.trim().replace("\"\"", "\""),
        None => cell.to_owned(),
    };
    parts.map(|cell| unquoted(cell.trim())).collect()
}

fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_part = |letter| {
        is_quoted ^= letter == '"';
        letter == separator && !is_quoted
    };
    text.split(ends_part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_the_sites_tables_give_the_same_student() {
        for (text, folder) in [
            ("Zoë Doe\n\n", "doezoe"),
            ("Name,Notes\nZoë Doe,\"two\nlines\"\n", "doezoe"),
            ("Doe, Zoë, zoe@example.org\n", "Zoe\u{308} Doe"),
            (
                "Class 7b\nFirst name;Surname;Email\nZoë;Doe;z@example.org\n;;\n",
                "Zoë Doe",
            ),
            (
                "Student,ID\n    Points Possible,\n\"Doe, Zoë\",7\n",
                "doezoe",
            ),
            (
                "\"identifier\",\"github_username\"\n\"Zoë Doe\",\"zd\"\n",
                "hw1-zd",
            ),
        ] {
            let roster = parse(text).unwrap();
            assert_eq!(roster.len(), 1, "{text}");
            assert!(
                roster[0].goes_by(folder) && !roster[0].goes_by("Zoë"),
                "{roster:?}"
            );
        }
    }
}
