//! Matches the hand-ins of a course site's export to the *roster*, which is the teacher's list of
//! students. A [`Student`] is the author of a hand-in, and a *line* or *row* is one of the roster.
//!
//! The ways to match are tried from the surest: ids, then whole names. A pair is made only where a
//! key belongs to one hand-in and to one line, so that nobody gets another's points.

use std::collections::{BTreeSet, HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::labels::Site;
use super::names::{accented_words, squeezed, words};
use super::roster::{Enrolled, Roster};
use super::student::Student;

/// One way to match. A student and a line of the roster match if they have a key in common, and
/// `agree` holds for them.
struct Way {
    of_student: fn(&Student) -> Vec<String>,
    of_line: fn(&Enrolled) -> Vec<String>,
    agree: fn(&Student, &Enrolled, &Roster) -> bool,
}

const WAYS: [Way; 7] = [
    // The same id, if the roster comes from the same site as the export.
    Way {
        of_student: |student| vec![student.id.to_lowercase()],
        of_line: |line| vec![line.id.to_lowercase()],
        agree: |student, _, roster| roster.site.is_some() && roster.site == student.site,
    },
    // The same id or address in any other roster. A number may match by chance, so check the name.
    Way {
        of_student: |student| {
            let emails = student.aliases.iter().filter(|it| it.contains('@'));
            lowered(emails.chain([&student.id]))
        },
        of_line: logins,
        agree: |student, line, _| !is_number(&student.id) || may_be_called(student, &line.name),
    },
    // Exactly the same name.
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
    // A GitHub user name, taken from the name of a repository.
    Way {
        of_student: |student| lowered(student.aliases.iter()),
        of_line: |line| vec![line.github.to_lowercase()],
        agree: |_, _, _| true,
    },
    // The same words, in any order and case.
    Way {
        of_student: |student| vec![in_any_order(accented_words(&student.name))],
        of_line: |line| spellings(accented_words(&line.name)),
        agree: |_, _, _| true,
    },
    // The same words without accents, if one side has none. Different accents make different names.
    Way {
        of_student: |student| vec![in_any_order(words(&student.name))],
        of_line: |line| spellings(words(&line.name)),
        agree: |student, line, _| has_no_accents(&student.name) || has_no_accents(&line.name),
    },
];

/// Gives the students their names on the roster, and adds those who handed in nothing.
pub fn apply(roster: &Roster, class: &mut Vec<Student>) {
    let teams = take_teams(roster, class);
    let mut enrolment = Enrolment {
        roster,
        is_taken: vec![false; roster.students.len()],
        rivals: HashMap::new(),
        by_name: lines_by_key(roster, |line| spellings(words(&line.name))),
    };
    for way in &WAYS {
        enrolment.match_by(way, class);
    }
    let mut may_be = enrolment.note_the_unmatched(class);
    // Canvas exports a group's work under the group's name, with the id of one member.
    let is_group = |student: &Student| {
        let line = student.roster_row.map(|row| &roster.students[row]);
        student.site == Some(Site::Canvas)
            && line.is_some_and(|it| !may_be_called(student, &it.name))
    };
    let group = class.iter().find(|it| is_group(it));
    let group = group.map(|it| it.name.clone());
    for student in class.iter_mut() {
        if let Some(row) = student.roster_row {
            if is_group(student) {
                student.note(format!("handed in as {}", student.name));
            }
            enrol(student, roster, row);
        }
    }
    enrolment.share(teams, class);
    for row in (0..roster.students.len()).filter(|&row| !enrolment.is_taken[row]) {
        let doubt = match (may_be.remove(&row), &group) {
            (Some(name), _) => Some(format!("may be the one who handed in as {name}")),
            (None, Some(name)) => Some(format!(
                "handed in nothing, unless with a group such as {name}"
            )),
            (None, None) => None,
        };
        let mut student = Student::default();
        enrol(&mut student, roster, row);
        student.is_in_doubt = doubt.is_some();
        student.note(doubt.unwrap_or("handed in nothing".to_owned()));
        class.push(student);
    }
}

/// How far the matching has come. Students keep their own names until it is over.
struct Enrolment<'a> {
    roster: &'a Roster,
    /// For each line of the roster, whether it has its student.
    is_taken: Vec<bool>,
    /// For a student whose match is ambiguous, by index, the lines that could be theirs.
    rivals: HashMap<usize, Vec<usize>>,
    /// The lines for each spelling of a name.
    by_name: HashMap<String, Vec<usize>>,
}

impl Enrolment<'_> {
    fn match_by(&mut self, way: &Way, class: &mut [Student]) {
        let lines = lines_by_key(self.roster, way.of_line);
        // Lines that a surer way found ambiguous. This way must not give them to someone else.
        let disputed = HashSet::<usize>::from_iter(self.rivals.values().flatten().copied());
        let mut candidates = Vec::new();
        let mut claims: HashMap<usize, usize> = HashMap::new();
        for (index, student) in class.iter().enumerate() {
            if student.roster_row.is_some() || self.rivals.contains_key(&index) {
                continue;
            }
            let keys = (way.of_student)(student);
            let rows = keys.iter().filter_map(|key| lines.get(key)).flatten();
            let mut rows = Vec::from_iter(BTreeSet::from_iter(rows.copied()));
            rows.retain(|row| {
                let line = &self.roster.students[*row];
                let is_free = !self.is_taken[*row] && !disputed.contains(row);
                is_free
                    && (way.agree)(student, line, self.roster)
                    && !self.contradicts(student, line)
            });
            for &row in &rows {
                *claims.entry(row).or_default() += 1;
            }
            candidates.push((index, rows));
        }
        for (index, rows) in candidates {
            match rows[..] {
                [] => {}
                [row] if claims[&row] == 1 => {
                    self.is_taken[row] = true;
                    class[index].roster_row = Some(row);
                }
                _ => {
                    self.rivals.insert(index, rows);
                }
            }
        }
    }

    /// Whether the site's id and the name point to different people.
    fn contradicts(&self, student: &Student, line: &Enrolled) -> bool {
        let has_numbers = matches!(self.roster.site, Some(Site::Moodle | Site::Canvas));
        if !has_numbers || self.roster.site != student.site || student.id.is_empty() {
            return false;
        }
        student.id != line.id
            || !may_be_called(student, &line.name) && !self.namesakes(student).is_empty()
    }

    /// The lines with the student's name, in any order of words and with any accents.
    fn namesakes(&self, student: &Student) -> &[usize] {
        let rows = self.by_name.get(&in_any_order(words(&student.name)));
        rows.map_or(&[], |rows| rows)
    }

    /// Gives each unmatched student a note. Returns the free lines that may be theirs after all,
    /// each with that student's name.
    fn note_the_unmatched(&self, class: &mut [Student]) -> HashMap<usize, String> {
        let mut may_be = HashMap::new();
        for (index, student) in class.iter_mut().enumerate() {
            if student.roster_row.is_some() {
                continue;
            }
            let mut rows = self.rivals.get(&index).cloned().unwrap_or_default();
            rows.extend(self.namesakes(student));
            rows.retain(|&row| !self.is_taken[row]);
            may_be.extend(rows.iter().map(|&row| (row, student.name.clone())));
            student.note(match rows[..] {
                [] => "is not on the roster".to_owned(),
                _ => "has a namesake on the roster, but cannot be matched for sure".to_owned(),
            });
        }
        may_be
    }

    /// Gives each team's hand-in to those of its members who have none of their own.
    fn share(&mut self, teams: Vec<(Student, Vec<usize>)>, class: &mut Vec<Student>) {
        for (mut team, mut rows) in teams {
            rows.retain(|&row| !self.is_taken[row]);
            if rows.is_empty() {
                team.note("is a team whose members all have hand-ins of their own".to_owned());
                class.push(team);
                continue;
            }
            team.id.clear();
            team.note(format!("handed in with the team {}", team.name));
            for row in rows {
                let mut member = team.clone();
                enrol(&mut member, self.roster, row);
                self.is_taken[row] = true;
                class.push(member);
            }
        }
    }
}

fn lines_by_key(
    roster: &Roster,
    keys: fn(&Enrolled) -> Vec<String>,
) -> HashMap<String, Vec<usize>> {
    let mut lines: HashMap<String, Vec<usize>> = HashMap::new();
    for (row, line) in roster.students.iter().enumerate() {
        for key in keys(line).into_iter().filter(|key| !key.is_empty()) {
            lines.entry(key).or_default().push(row);
        }
    }
    lines
}

fn enrol(student: &mut Student, roster: &Roster, row: usize) {
    let line = &roster.students[row];
    student.roster_row = Some(row);
    student.name.clone_from(&line.name);
    if student.id.is_empty() {
        student.id.clone_from(&line.id);
    }
}

/// Takes out of `class` the hand-ins that have the name of a team, each with its members' lines.
/// They must not be matched by id, since a team's id may equal some student's.
fn take_teams(roster: &Roster, class: &mut Vec<Student>) -> Vec<(Student, Vec<usize>)> {
    let key = |name: &str| accented_words(name).join(" ");
    let mut members = lines_by_key(roster, |line| vec![accented_words(&line.team).join(" ")]);
    // A team that is named after one of its members may be that student alone.
    for line in &roster.students {
        members.remove(&key(&line.name));
    }
    let teams = class.extract_if(.., |it| members.contains_key(&key(&it.name)));
    let with_members = |team: Student| {
        let rows = members[&key(&team.name)].clone();
        (team, rows)
    };
    teams.map(with_members).collect()
}

/// Whether `name` could be the student's: it shares a word with theirs, or is only a number.
fn may_be_called(student: &Student, name: &str) -> bool {
    let own = squeezed(&student.name);
    is_number(name) || words(name).iter().any(|word| own.contains(word.as_str()))
}

/// A line's ids, logins and addresses in lower case, and each address's part before the `@`.
fn logins(line: &Enrolled) -> Vec<String> {
    let mut logins = lowered([&line.id, &line.github].into_iter().chain(&line.aliases));
    let emails = logins.iter().filter_map(|it| it.split_once('@'));
    let users = Vec::from_iter(emails.map(|(user, _)| user.to_owned()));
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

/// The keys under which a name may appear: its words sorted, and each rotation of them with no
/// spaces. Sites put the surname first or last, and Canvas runs the words together.
fn spellings(words: Vec<String>) -> Vec<String> {
    let rotated = |at: usize| [&words[at..], &words[..at]].concat().concat();
    let mut spellings = Vec::from_iter((0..words.len()).map(rotated));
    spellings.push(in_any_order(words));
    spellings
}

fn has_no_accents(name: &str) -> bool {
    accented_words(name) == words(name)
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
