//! A student is an identity: nobody vanishes, merges or is invented.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::{SMALL_SUM, SUM, columns, course, patched, rows_of, zipped};
use crate::support::Folder;

const GRADE: &str = "grade class -p sum";
const WITH_ROSTER: &str = "grade class -p sum --roster roster.csv";

/// A class whose files are right, but for those whose name ends in `!`, which earn 50.
fn class(files: &[&str]) -> Folder {
    let folder = course();
    for file in files {
        let text = if file.ends_with('!') { SMALL_SUM } else { SUM };
        folder.write(&format!("class/{}", file.trim_end_matches('!')), text);
    }
    folder
}

#[test]
fn canvas_under_anonymous_grading() {
    let folder = class(&[
        "anon_kQ3xZ_501_sum.sh",
        "anon_kQ3xZ_502_notes.txt",
        "LATE_anon_Pw81m_503_sum.sh!",
        "leeann_7_text.html",
    ]);
    let rows = columns(&folder, GRADE, "student id late total");
    assert_eq!(
        rows,
        [
            "anon_kQ3xZ|kQ3xZ||100",
            "anon_Pw81m|Pw81m|late|50",
            "leeann|7||0"
        ]
    );
}

#[test]
fn a_name_on_moodle_may_start_with_anything() {
    let folder = class(&[
        "#include_13_assignsubmission_file/sum.sh",
        ". Wayan_12_assignsubmission_file/sum.sh",
        ".NET_14_assignsubmission_file/sum.sh",
        ".git/sum.sh",
    ]);
    assert_eq!(
        columns(&folder, GRADE, "student total"),
        ["#include|100", ". Wayan|100", ".NET|100"]
    );
}

#[test]
fn gradescope_names_all_who_handed_in_a_folder() {
    let folder = class(&[
        "assignment_7_export/submission_101/sum.sh",
        "assignment_7_export/submission_102/sum.sh!",
    ]);
    let list = "submission_101:\n  :submitters:\n  - :name: Ada\n    :sid: '007'\n  - :name: Cy\n    :sid: 9\n\
        submission_102:\n  :submitters:\n  - :name: Ben\n    :email: ben@example.org\n  :score: 3.0\n";
    folder.write("class/assignment_7_export/submission_metadata.yml", list);
    assert_eq!(
        columns(&folder, GRADE, "student id total"),
        ["Ada|007|100", "Ben|ben@example.org|50", "Cy|9|100"]
    );
}

#[test]
fn blackboards_last_attempt_counts() {
    let folder = class(&[
        "HW_1_ada01_attempt_2026-03-01-10-00-00_sum.sh!",
        "HW_1_ada01_attempt_2026-03-02-09-00-00_sum.sh",
        "HW_1_b_en_attempt_2026-03-01-11-00-00_sum.sh!",
    ]);
    folder.write(
        "class/HW_1_ada01_attempt_2026-03-02-09-00-00.txt",
        "Name: Ada King (ada01)\nAssignment: HW_1\n",
    );
    assert_eq!(
        columns(&folder, GRADE, "student id total"),
        ["Ada King|ada01|100", "b_en|b_en|50"]
    );
}

#[test]
fn a_folder_around_the_class_is_no_student() {
    let folder = class(&["hw1/Ann/sum.sh", "hw1/Ben/summ.sh!", "hw1/Cy/sum.sh"]);
    assert_eq!(
        columns(&folder, GRADE, "student total"),
        ["Ann|100", "Ben|50", "Cy|100"]
    );
    let folder = class(&["Ann/sum/main.sh", "Ann/max/main.sh"]);
    assert_eq!(columns(&folder, "grade class", "student sum"), ["Ann|100"]);
}

#[test]
fn one_loose_name_that_looks_like_canvass_hides_nobody() {
    let folder = class(&["ann_2024_10_sum.sh", "ben_sum.sh", "Max_sum.sh!", "dee.rar"]);
    assert_eq!(
        columns(&folder, "grade class", "student sum"),
        ["ann_2024_10|100", "ben|100", "dee|0", "Max|50"]
    );
}

#[test]
fn names_that_are_not_unicode_stay_apart() {
    let folder = course();
    let zip = zipped(&[
        ("M@ller/sum.sh", SUM.as_bytes()),
        ("M$ller/sum.sh", SMALL_SUM.as_bytes()),
    ]);
    folder.write(
        "class.zip",
        patched(patched(zip, "M@ller", b"M\x94ller"), "M$ller", b"M\x81ller"),
    );
    assert_eq!(
        columns(&folder, "grade class.zip -p sum", "student total"),
        ["Möller|100", "Müller|50"]
    );
    for (name, text) in [(b"M\xF6ller", SUM), (b"M\xFCller", SMALL_SUM)] {
        let student = folder.path("class").join(OsStr::from_bytes(name));
        std::fs::create_dir_all(&student).unwrap();
        std::fs::write(student.join("sum.sh"), text).unwrap();
    }
    assert_eq!(
        columns(&folder, GRADE, "student total"),
        [r"M\xf6ller|100", r"M\xfcller|50"]
    );
}

#[test]
fn moodles_worksheet_matches_by_id() {
    let folder = class(&[
        "Wei Li_11_assignsubmission_file/sum.sh",
        "Wei Li_12_assignsubmission_file/sum.sh!",
    ]);
    folder.write("roster.csv", "Identifier,Full name\nParticipant 12,Wei Li\nParticipant 11,Wei Li\nParticipant 13,Wei Li\n");
    assert_eq!(
        columns(&folder, WITH_ROSTER, "student id total"),
        [
            "Wei Li (11)|11|100",
            "Wei Li (12)|12|50",
            "Wei Li (13)|13|0"
        ]
    );
    let blind = class(&["Teilnehmerin_11_assignsubmission_file/sum.sh"]);
    blind.write(
        "roster.csv",
        "Kennung,Status,Bewertung\nTeilnehmer/in11,Zur Bewertung,\n",
    );
    assert_eq!(
        columns(&blind, WITH_ROSTER, "student total notes"),
        ["Teilnehmer/in11|100|"]
    );
}

#[test]
fn a_teams_work_goes_to_its_members_and_not_to_whoever_has_its_number() {
    let folder = class(&["Blue Team_13_assignsubmission_file/sum.sh"]);
    let roster = "Identifier,Full name,Group\nParticipant 11,Ann,Blue Team\nParticipant 12,Ben,Blue Team\nParticipant 13,Cy,Red\n";
    folder.write("roster.csv", roster);
    assert_eq!(
        columns(&folder, WITH_ROSTER, "student id total"),
        ["Ann|11|100", "Ben|12|100", "Cy|13|0"]
    );
}

#[test]
fn a_rosters_own_numbers_are_not_the_sites() {
    let folder = class(&[
        "Ann Lee_1_assignsubmission_file/sum.sh",
        "Ben Wu_2_assignsubmission_file/sum.sh!",
    ]);
    folder.write("roster.csv", "id,name\n1,Ben Wu\n2,Ann Lee\n");
    assert_eq!(
        columns(&folder, WITH_ROSTER, "student total"),
        ["Ann Lee|100", "Ben Wu|50"]
    );
}

#[test]
fn classrooms_roster_gives_the_teachers_name_for_each_user() {
    let folder = class(&["hw1-ann/sum.sh", "hw1-jin-li/sum.sh!"]);
    let roster = "\"identifier\",\"github_username\",\"github_id\",\"name\"\n\"s1\",\"Ann\",\"11\",\"pixel queen\"\n\
        \"s2\",\"jin-li\",\"12\",\"\"\n\"s3\",\"li\",\"13\",\"\"\n";
    folder.write("roster.csv", roster);
    assert_eq!(
        columns(&folder, WITH_ROSTER, "student id total"),
        ["s1|Ann|100", "s2|jin-li|50", "s3|li|0"]
    );
}

#[test]
fn only_a_whole_name_matches() {
    let folder = class(&[
        "Mary-Ann/sum.sh",
        "jin-li/sum.sh",
        "Rène Roy/sum.sh",
        "nguyenvanan/sum.sh",
        "Zoe\u{308} Doe/sum.sh",
    ]);
    folder.write(
        "roster.csv",
        "identifier,github_username\nAnn,\nWei Li,li\nRené Roy,\nVăn An Nguyễn,\n\"Doe, Zoë\",\n",
    );
    let rows = columns(&folder, WITH_ROSTER, "student total");
    let expected = [
        "Ann|0",
        "Doe, Zoë|100",
        "jin-li|100",
        "Mary-Ann|100",
        "René Roy|",
        "Rène Roy|100",
        "Văn An Nguyễn|100",
        "Wei Li|0",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_hand_in_that_could_be_either_namesakes_gives_neither_a_grade() {
    let folder = class(&["Le Anh/sum.sh"]);
    folder.write("roster.csv", "Lê Anh\nLệ Anh\n");
    assert_eq!(
        columns(&folder, WITH_ROSTER, "student total"),
        ["Le Anh|100", "Lê Anh|", "Lệ Anh|"]
    );
}

#[test]
fn ordinary_rosters_are_read_and_others_are_named() {
    let folder = class(&["Ann Lee/sum.sh", "Zoë Müller/sum.sh"]);
    for roster in [
        "First,Last,Email\nZoë,Müller,z@example.org\nAnn,Lee,a@example.org\nTotal,,\n",
        "Vorname,Nachname,Gruppen\nZoë,Müller,A\nAnn,Lee,B\n",
        "\u{feff}Class 7b\r\n\r\nName;Surname;Notes\r\nZoë;Müller;\"two\r\nlines\"\r\nAnn;Lee;\r\n;;\r\n",
        "Name\tVorname\nMüller\tZoë\nLee\tAnn\n",
        "Zoë Müller, z@example.org\n\n\"Ann Lee\"\n",
    ] {
        folder.write("roster.csv", roster);
        assert_eq!(
            columns(&folder, WITH_ROSTER, "student total notes"),
            ["Ann Lee|100|", "Zoë Müller|100|"],
            "{roster}"
        );
    }
    for (roster, complaint) in [
        (&b"Name\nZo\xEB M\xFCller\n"[..], "CSV UTF-8"),
        (b"Wer,Woher\nAnn Lee,Ulm\n", "no known heading"),
        (b"Name,Notes\n\"Ann Lee,\nBen,\n", "is a quote not closed"),
    ] {
        folder
            .write("roster.csv", roster)
            .judge(WITH_ROSTER)
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn moodles_worksheet_is_filled_in_on_its_own_scale() {
    let folder = class(&[
        "Ann_11_assignsubmission_file/sum.sh",
        "Ben_12_assignsubmission_file/sum.sh!",
    ]);
    let worksheet = |grades: [&str; 4]| {
        let names = ["11,Ann", "12,\"Ben, jr\"", "13,=Cy", "14,Dee"];
        let rows = (0..4).map(|at| format!("Participant {},{},20.00,-\n", names[at], grades[at]));
        format!(
            "\u{feff}Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n{}",
            String::from_iter(rows)
        )
    };
    folder.write("roster.csv", worksheet(["", "3.00", "", "17.00"]));
    folder
        .judge(&format!("{WITH_ROSTER} --gradebook upload.csv"))
        .exits(0);
    assert_eq!(
        folder.read("upload.csv"),
        worksheet(["20.00", "10.00", "0.00", "17.00"])
    );
}

#[test]
fn canvass_gradebook_is_filled_in_where_it_is_told() {
    let folder = class(&["leeann_7_1_sum.sh", "wuben_LATE_8_2_sum.sh!"]);
    let gradebook = "Student,ID,SIS User ID,Section,HW 1 (101),HW 2 (102),Current Score\n\
        ,,,,Manual Posting,,\n    Points Possible,,,,5.00,10.00,(read only)\n\
        \"Wu, Ben\",8,7,A,4.00,,80\n\"Smith, Ann\",7,8,A,EX,,\n\"Student, Test\",9,,A,,,\n";
    folder.write("roster.csv", gradebook);
    let line = format!("{WITH_ROSTER} --gradebook upload.csv");
    folder
        .judge(&line)
        .exits(2)
        .complains("--column; there is HW 1 (101), HW 2 (102)");
    assert_eq!(
        columns(&folder, &format!("{line} --column 'HW 2'"), "student total"),
        ["Smith, Ann|100", "Wu, Ben|50"]
    );
    let filled = gradebook
        .replace("4.00,,80", "4.00,5.00,80")
        .replace("EX,,", "EX,10.00,");
    assert_eq!(folder.read("upload.csv"), filled);

    folder.write("class/new_10_3_sum.sh", SUM);
    folder
        .judge(&format!("{line} --column 'HW 2' --csv grades.csv"))
        .exits(2)
        .complains("no grade for 1 student: new");
    assert_eq!(rows_of(&folder, "grades.csv").len(), 3);
}

#[test]
fn loose_files_that_only_look_like_a_sites_stay_apart() {
    for files in [
        ["ann_2026_01_sum.sh", "bob_2026_01_sum.sh!"],
        ["cs_101_2001_sum.sh", "cs_101_2002_sum.sh!"],
        ["Max Weber_sum.sh", "Weber_sum.sh!"],
    ] {
        assert_eq!(
            columns(&class(&files), "grade class", "sum"),
            ["100", "50"],
            "{files:?}"
        );
    }
    assert_eq!(
        columns(
            &class(&["Max Weber.sh", "Weber.sh"]),
            "grade class",
            "student"
        ),
        ["Max Weber", "Weber"]
    );
}

#[test]
fn no_students_file_name_changes_the_site() {
    let folder = class(&[
        "ann_1_10_sum.sh",
        "bob_2_20_sum.sh",
        "zed_3_30_F_1_assignsubmission_file_sum.sh!",
    ]);
    assert_eq!(
        columns(&folder, GRADE, "student id total"),
        ["ann|1|100", "bob|2|100", "zed|3|50"]
    );
}

#[test]
fn the_exports_of_several_sections_are_one_class() {
    let folder = class(&[
        "all/A/Ann_1_assignsubmission_file/sum.sh",
        "all/B/Ben_2_assignsubmission_file/sum.sh!",
    ]);
    let zip = zipped(&[("Cy_3_assignsubmission_file/sum.sh", SUM.as_bytes())]);
    folder
        .write("class/all/C.zip", zip)
        .write("class/README.txt", "");
    assert_eq!(
        columns(&folder, "grade class/all -p sum", "student total"),
        ["Ann|100", "Ben|50", "Cy|100"]
    );
    let folder = class(&["hw/Ann/sum.sh", "hw/Ben/sum.sh!", "README.txt"]);
    assert_eq!(
        columns(&folder, GRADE, "student total"),
        ["Ann|100", "Ben|50"]
    );
}

#[test]
fn a_worksheet_whose_ids_are_other_peoples_gives_nobody_a_grade() {
    let folder = class(&[
        "Ann Lee_12_assignsubmission_file/sum.sh",
        "Bob Ray_11_assignsubmission_file/sum.sh!",
    ]);
    folder.write("roster.csv", "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Ann Lee,,10\nParticipant 12,Bob Ray,,10\n");
    let rows = columns(&folder, WITH_ROSTER, "student total");
    assert_eq!(
        rows,
        [
            "Ann Lee (11)|",
            "Ann Lee (12)|100",
            "Bob Ray (11)|50",
            "Bob Ray (12)|"
        ]
    );
    let ran = folder
        .write("upload.csv", "old")
        .judge(&format!("{WITH_ROSTER} --gradebook upload.csv"));
    ran.exits(2).complains("no solution belongs to anyone");
    assert_eq!(folder.read("upload.csv"), "old");
}

#[test]
fn a_group_on_canvas_costs_its_other_members_no_zero_and_an_excuse_stays() {
    let folder = class(&["teamred_7_1_sum.sh", "wucy_9_2_sum.sh"]);
    let gradebook = "Student,ID,Section,HW (1)\nPoints Possible,,,10\n\"Lee, Ann\",7,A,2\n\"Ray, Bob\",8,A,\n\"Wu, Cy\",9,A,EX\n";
    let line = format!("{WITH_ROSTER} --gradebook upload.csv");
    let ran = folder.write("roster.csv", gradebook).judge(&line).exits(2);
    ran.prints("unless with a group such as teamred")
        .complains("replaces 1 earlier grade under `HW (1)`");
    assert_eq!(
        folder.read("upload.csv"),
        gradebook.replace("A,2", "A,10.00")
    );
    folder
        .judge(&format!("{line} --column ID"))
        .exits(2)
        .complains("there is HW (1)");
    folder
        .write("roster.csv", gradebook.replace(",10\n", ",n/a\n"))
        .judge(&line)
        .exits(2)
        .complains("no column has a maximum");
}
