//! Random classes: each student has one row, with the score that `judge run` gives their own files.

use std::collections::BTreeMap;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{rows_of, zipped};
use crate::support::Folder;

const CLASSES: u64 = 42;
/// Among them are names that differ in one accent, and names that end others.
const FIRST_NAMES: [&str; 12] = [
    "Ann",
    "Mary-Ann",
    "Zoë",
    "Zoé",
    "Lê",
    "Lệ",
    "Иван",
    "Ивана",
    "明",
    "محمد",
    "D'Arcy",
    "अनु",
];
const LAST_NAMES: [&str; 8] = [
    "Lee",
    "Möller",
    "Müller",
    "van der Lee",
    "Петров",
    "李",
    "Nguyễn",
    "O'Neil",
];
/// What a solution does to its sum. The cases are such that each earns another score.
const MODULI: [u32; 4] = [2, 10, 100, 100_000];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Site {
    Folders,
    Moodle,
    BlindMoodle,
    Canvas,
    Classroom,
    Gradescope,
    Blackboard,
}

const SITES: [Site; 7] = [
    Site::Folders,
    Site::Moodle,
    Site::BlindMoodle,
    Site::Canvas,
    Site::Classroom,
    Site::Gradescope,
    Site::Blackboard,
];

type Files = Vec<(String, Vec<u8>)>;

struct Student {
    first: &'static str,
    last: &'static str,
    id: String,
    /// Empty if they handed in nothing.
    files: Files,
}

impl Student {
    fn name(&self) -> String {
        format!("{} {}", self.first, self.last)
    }
}

fn random_program(rng: &mut ChaCha8Rng) -> Files {
    let modulus = MODULI.choose(rng).unwrap();
    let shell = format!("read a b; echo $(((a + b) % {modulus}))");
    let python = "import util\nprint(util.add(input()))".to_owned();
    let module = format!("def add(line): return sum(map(int, line.split())) % {modulus}");
    let c = "#include <stdio.h>\nint add(int, int);\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", add(a, b)); }";
    let function = format!("int add(int a, int b) {{ return (a + b) % {modulus}; }}");
    let files = match rng.random_range(0..5) {
        0 => vec![("sum.sh", shell)],
        1 => vec![("homework.sh", shell), ("notes.txt", String::new())],
        2 => vec![("sum.py", python), ("util.py", module)],
        3 => vec![("app.py", python), ("util.py", module)],
        _ => vec![("app.c", c.to_owned()), ("calc.c", function)],
    };
    files
        .into_iter()
        .map(|(name, text)| (name.to_owned(), text.into_bytes()))
        .collect()
}

fn zip_of(files: &Files) -> Vec<u8> {
    zipped(&Vec::from_iter(
        files.iter().map(|(name, bytes)| (&**name, &**bytes)),
    ))
}

/// The files as they are, in a folder, or in a zip.
fn packed(files: &Files, site: Site, rng: &mut ChaCha8Rng) -> Files {
    let takes_folders = !matches!(site, Site::Canvas | Site::Blackboard);
    let in_folder = Vec::from_iter(
        files
            .iter()
            .map(|(name, bytes)| (format!("my work/{name}"), bytes.clone())),
    );
    match rng.random_range(0..4) {
        0 => vec![("work.zip".to_owned(), zip_of(files))],
        1 => vec![("work.zip".to_owned(), zip_of(&in_folder))],
        2 if takes_folders => in_folder,
        _ => files.clone(),
    }
}

fn export(class: &[Student], site: Site, rng: &mut ChaCha8Rng) -> Files {
    let (mut export, mut list) = (Files::new(), String::new());
    for student in class.iter().filter(|it| !it.files.is_empty()) {
        let (name, id) = (student.name(), &student.id);
        let sortable = format!("{}{}", student.last, student.first).to_lowercase();
        let sortable = sortable.replace([' ', '-', '\''], "");
        let late = if rng.random_bool(0.3) { "_LATE" } else { "" };
        list +=
            &format!("submission_{id}:\n  :submitters:\n  - :name: \"{name}\"\n    :sid: '{id}'\n");
        for (upload, (file, bytes)) in packed(&student.files, site, rng).into_iter().enumerate() {
            let path = match site {
                Site::Folders => format!("{name}/{file}"),
                Site::Moodle => format!("{name}_{id}_assignsubmission_file/{file}"),
                Site::BlindMoodle => format!("Participant_{id}_assignsubmission_file/{file}"),
                Site::Canvas if late.is_empty() => format!("{sortable}_{id}_{upload}_{file}"),
                Site::Canvas => format!(
                    "{sortable}{late}_{id}_{upload}_{}",
                    file.replace('.', "-1.")
                ),
                Site::Classroom => format!("hw-1-submissions/hw-1-{id}/{file}"),
                Site::Gradescope => format!("export/submission_{id}/{file}"),
                Site::Blackboard => format!("HW 1_{id}_attempt_2026-03-01-10-00-00_{file}"),
            };
            export.push((path, bytes));
        }
    }
    if site == Site::Gradescope {
        export.push((
            "export/submission_metadata.yml".to_owned(),
            list.into_bytes(),
        ));
    }
    export
}

fn roster(class: &[Student], site: Site, rng: &mut ChaCha8Rng) -> String {
    let headings = match site {
        Site::Folders => "Surname,First name,Student ID",
        Site::Moodle => "Identifier,Full name,Grade",
        Site::BlindMoodle => "Identifier,Status,Grade",
        Site::Canvas => "Student,ID,Section",
        Site::Classroom => "identifier,github_username,name",
        Site::Gradescope => "Full Name,SID,Section",
        Site::Blackboard => "Last Name,First Name,Username",
    };
    let mut rows = Vec::from_iter(class.iter().map(|student| {
        let (
            Student {
                first, last, id, ..
            },
            name,
        ) = (student, student.name());
        match site {
            Site::Folders | Site::Blackboard => format!("{last},{first},{id}"),
            Site::Moodle => format!("Participant {id},{name},"),
            Site::BlindMoodle => format!("Participant {id},Submitted,"),
            Site::Canvas => format!("\"{last}, {first}\",{id},A"),
            Site::Classroom => format!("{name},{id},pixel"),
            Site::Gradescope => format!("{name},{id},A"),
        }
    }));
    rows.shuffle(rng);
    format!("{headings}\r\n{}\r\n", rows.join("\r\n"))
}

fn random_class(site: Site, rng: &mut ChaCha8Rng) -> Vec<Student> {
    let mut class: Vec<Student> = Vec::new();
    let letter = if matches!(site, Site::Classroom | Site::Blackboard) {
        "u"
    } else {
        ""
    };
    for number in 0..rng.random_range(4..9) {
        let mut student = Student {
            first: FIRST_NAMES.choose(rng).unwrap(),
            last: LAST_NAMES.choose(rng).unwrap(),
            id: format!("{letter}{}", 7 + number * 10),
            files: if number > 1 && rng.random_bool(0.2) {
                Files::new()
            } else {
                random_program(rng)
            },
        };
        if let Some(namesake) = class.last().filter(|_| rng.random_bool(0.3)) {
            (student.first, student.last) = (namesake.first, namesake.last);
        }
        // Folders cannot tell namesakes apart.
        if site != Site::Folders || class.iter().all(|other| other.name() != student.name()) {
            class.push(student);
        }
    }
    class
}

#[test]
fn each_student_has_one_row_with_the_score_of_their_own_files() {
    for seed in 0..CLASSES {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let site = SITES[seed as usize % SITES.len()];
        let groups = "groups = [{ name = '1', points = 1 }, { name = '2', points = 2 }, { name = '3', points = 4 }]";
        let folder = Folder::with(&[("judge.toml", &format!("[problems.sum]\n{groups}"))]);
        for (case, sum) in [(1, 7), (2, 70), (3, 700)] {
            folder.write(&format!("cases/sum/{case}.in"), format!("1 {}\n", sum - 1));
            folder.write(&format!("cases/sum/{case}.ans"), format!("{sum}\n"));
        }
        let class = random_class(site, rng);
        let files = export(&class, site, rng);
        let mut line = "grade class --csv grades.csv".to_owned();
        if rng.random_bool(0.5) {
            folder.write("class.zip", zip_of(&files));
            line = line.replace("class", "class.zip");
        } else {
            for (name, bytes) in &files {
                folder.write(&format!("class/{name}"), bytes);
            }
        }
        let has_roster = rng.random_bool(0.6);
        if has_roster {
            folder.write("roster.csv", roster(&class, site, rng));
            line += " --roster roster.csv";
        }
        folder.judge(&line).exits(0);

        let by_name = site == Site::Folders && !has_roster;
        let key = |student: &Student| {
            if by_name {
                student.name()
            } else {
                student.id.clone()
            }
        };
        let (present, absent): (Vec<_>, Vec<_>) = class.iter().partition(|it| !it.files.is_empty());
        let mut run = "run".to_owned();
        for student in &present {
            for (name, bytes) in &student.files {
                folder.write(&format!("own/{}/{name}", student.id), bytes);
            }
            run += &format!(" own/{}", student.id);
        }
        let scores = folder
            .json(&run)
            .submissions()
            .into_iter()
            .map(|it| it["score"].as_f64().unwrap());
        let mut expected = BTreeMap::from_iter(present.iter().map(|it| key(it)).zip(scores));
        expected.extend(
            absent
                .iter()
                .filter(|_| has_roster)
                .map(|it| (key(it), 0.0)),
        );
        let rows = rows_of(&folder, "grades.csv");
        let column = if by_name { "student" } else { "id" };
        let found = rows
            .iter()
            .map(|row| (row[column].clone(), row["total"].parse().unwrap()));
        let context = format!("seed {seed}, {site:?}\n{}", folder.read("grades.csv"));
        assert_eq!(BTreeMap::from_iter(found), expected, "{context}");
        assert_eq!(rows.len(), expected.len(), "{context}");
    }
}
