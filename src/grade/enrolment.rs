//! Finds each student of an export on the roster: by id, and else by a whole name.
//!
//! The ways to match are tried from the surest. A pair is made only where a key belongs to one
//! hand-in and to one line, so that nobody gets another's points.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::labels::Site;
use super::names::{accented_words, squeezed, words};
use super::roster::{Enrolled, Roster};
use super::student::Student;

/// One way to match: the keys of a hand-in, those of a line, and what else a pair must meet.
struct Way {
    of_student: fn(&Student) -> Vec<String>,
    of_line: fn(&Enrolled) -> Vec<String>,
    agree: fn(&Student, &Enrolled, &Roster) -> bool,
}

const WAYS: [Way; 7] = [
    // The site's id, in the site's own file.
    Way {
        of_student: |student| vec![student.id.to_lowercase()],
        of_line: |line| vec![line.id.to_lowercase()],
        agree: |student, _, roster| roster.site.is_some() && roster.site == student.site,
    },
    // The same in any other file, where equal numbers may be chance.
    Way {
        of_student: |student| {
            lowered(
                [&student.id]
                    .into_iter()
                    .chain(student.aliases.iter().filter(|it| it.contains('@'))),
            )
        },
        of_line: logins,
        agree: |student, line, _| !is_number(&student.id) || may_be_called(student, &line.name),
    },
    Way {
        of_student: |student| vec![student.name.nfc().collect()],
        of_line: |line| vec![line.name.nfc().collect()],
        agree: |_, _, _| true,
    },
    // A folder that is named after an id or a login.
    Way {
        of_student: |student| vec![student.name.to_lowercase()],
        of_line: logins,
        agree: |_, _, _| true,
    },
    // A repository's name, less the assignment's.
    Way {
        of_student: |student| lowered(student.aliases.iter()),
        of_line: |line| vec![line.github.to_lowercase()],
        agree: |_, _, _| true,
    },
    Way {
        of_student: |student| vec![in_any_order(accented_words(&student.name))],
        of_line: |line| spellings(accented_words(&line.name)),
        agree: |_, _, _| true,
    },
    // One side may have lost its accents, but two different accents make two names.
    Way {
        of_student: |student| vec![in_any_order(words(&student.name))],
        of_line: |line| spellings(words(&line.name)),
        agree: |student, line, _| is_plain(&student.name) || is_plain(&line.name),
    },
];

/// Gives the students their names on the roster, and adds those who handed in nothing.
pub fn apply(roster: &Roster, class: &mut Vec<Student>) {
    let mut is_taken = vec![false; roster.students.len()];
    share_teams_work(roster, class, &mut is_taken);
    // The lines that each student could be, where nothing decides among them.
    let mut rivals: HashMap<usize, Vec<usize>> = HashMap::new();
    for way in &WAYS {
        let mut lines_by_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (row, line) in roster
            .students
            .iter()
            .enumerate()
            .filter(|(row, _)| !is_taken[*row])
        {
            for key in (way.of_line)(line)
                .into_iter()
                .filter(|key| !key.is_empty())
            {
                lines_by_key.entry(key).or_default().push(row);
            }
        }
        let mut candidates = Vec::new();
        let mut claims: HashMap<usize, usize> = HashMap::new();
        for (index, student) in class.iter().enumerate() {
            if student.roster_row.is_some() || rivals.contains_key(&index) {
                continue;
            }
            let keys = (way.of_student)(student);
            let mut rows = Vec::from_iter(
                keys.iter()
                    .filter_map(|key| lines_by_key.get(key))
                    .flatten()
                    .copied(),
            );
            rows.retain(|&row| {
                let line = &roster.students[row];
                (way.agree)(student, line, roster) && !has_another_id(student, line, roster)
            });
            rows.sort_unstable();
            rows.dedup();
            rows.iter()
                .for_each(|&row| *claims.entry(row).or_default() += 1);
            candidates.push((index, rows));
        }
        for (index, rows) in candidates {
            match rows[..] {
                [] => {}
                [row] if claims[&row] == 1 => {
                    is_taken[row] = true;
                    enrol(&mut class[index], roster, row);
                }
                _ => drop(rivals.insert(index, rows)),
            }
        }
        // A less sure way must not give these lines to someone else.
        rivals
            .values()
            .flatten()
            .for_each(|&row| is_taken[row] = true);
    }

    let mut may_be: HashMap<usize, String> = HashMap::new();
    for (index, student) in class
        .iter_mut()
        .enumerate()
        .filter(|(_, it)| it.roster_row.is_none())
    {
        match rivals.get(&index) {
            Some(rows) => {
                may_be.extend(rows.iter().map(|&row| (row, student.name.clone())));
                student.note("cannot be told from a namesake on the roster".to_owned());
            }
            None => student.note("is not on the roster".to_owned()),
        }
    }
    for row in (0..is_taken.len()).filter(|row| !is_taken[*row] || may_be.contains_key(row)) {
        let mut student = Student::default();
        enrol(&mut student, roster, row);
        student.is_in_doubt = may_be.contains_key(&row);
        student.note(match may_be.get(&row) {
            Some(name) => format!("may be the one who handed in as {name}"),
            None => "handed in nothing".to_owned(),
        });
        class.push(student);
    }
}

fn enrol(student: &mut Student, roster: &Roster, row: usize) {
    let line = &roster.students[row];
    student.roster_row = Some(row);
    student.name.clone_from(&line.name);
    if student.id.is_empty() {
        student.id.clone_from(&line.id);
    }
}

/// A hand-in with the name of a team becomes one for each member. Its id is the team's, which may
/// well be some student's too.
fn share_teams_work(roster: &Roster, class: &mut Vec<Student>, is_taken: &mut [bool]) {
    let mut teams: HashMap<Vec<String>, Vec<usize>> = HashMap::new();
    for (row, line) in roster
        .students
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.team.is_empty())
    {
        teams
            .entry(accented_words(&line.team))
            .or_default()
            .push(row);
    }
    // A team that is named after one of its members may be that student alone.
    for line in &roster.students {
        teams.remove(&accented_words(&line.name));
    }
    for team in std::mem::take(class) {
        let Some(rows) = teams.remove(&accented_words(&team.name)) else {
            class.push(team);
            continue;
        };
        for row in rows {
            let mut member = Student {
                id: String::new(),
                ..team.clone()
            };
            member.note(format!("handed in with the team {}", team.name));
            enrol(&mut member, roster, row);
            is_taken[row] = true;
            class.push(member);
        }
    }
}

/// Whether the site itself says that these are two people.
fn has_another_id(student: &Student, line: &Enrolled, roster: &Roster) -> bool {
    let has_numbers = matches!(roster.site, Some(Site::Moodle | Site::Canvas));
    has_numbers && roster.site == student.site && !student.id.is_empty() && student.id != line.id
}

/// Whether `name` is only a number, or shares a word with the student's name.
fn may_be_called(student: &Student, name: &str) -> bool {
    let own = squeezed(&student.name);
    is_number(name) || words(name).iter().any(|word| own.contains(word.as_str()))
}

fn logins(line: &Enrolled) -> Vec<String> {
    let mut logins = lowered([&line.id, &line.github].into_iter().chain(&line.aliases));
    let users = Vec::from_iter(
        logins
            .iter()
            .filter_map(|it| Some(it.split_once('@')?.0.to_owned())),
    );
    logins.extend(users);
    logins
}

fn lowered<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
    texts.map(|text| text.to_lowercase()).collect()
}

fn in_any_order(mut words: Vec<String>) -> String {
    words.sort();
    words.join(" ")
}

/// Sites put the surname first or last, and Canvas runs the words together.
fn spellings(words: Vec<String>) -> Vec<String> {
    let rotated = |at: usize| [&words[at..], &words[..at]].concat().concat();
    let mut spellings = Vec::from_iter((0..words.len()).map(rotated));
    spellings.push(in_any_order(words));
    spellings
}

fn is_plain(name: &str) -> bool {
    accented_words(name) == words(name)
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
