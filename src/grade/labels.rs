//! Parses the names that course sites give to the files of an export, the archive of all students'
//! work. Such a name, a *label*, tells whose file it is and what the student called it.

/// A course site.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Site {
    Moodle,
    Canvas,
    Blackboard,
    Gradescope,
    Classroom,
}

/// What the name of an entry at the top of an export says.
#[derive(Debug, PartialEq)]
pub struct Label<'a> {
    pub site: Site,
    pub student: &'a str,
    /// The site's id for the student. Blackboard's has the assignment's name in front.
    pub id: &'a str,
    pub is_late: bool,
    /// Canvas's number for the upload, or Blackboard's time of the attempt. Both grow with time.
    pub time: u64,
    /// What follows the site's label: the name that the student gave the file.
    pub rest: &'a str,
}

impl<'a> Label<'a> {
    /// The sites that put a label on each entry, the one with the strictest pattern first.
    pub const SITES: [Site; 3] = [Site::Moodle, Site::Blackboard, Site::Canvas];

    /// What `entry` says if `site` has named it.
    pub fn of(site: Site, entry: &'a str) -> Option<Self> {
        match site {
            Site::Moodle => Self::moodle(entry),
            Site::Blackboard => Self::blackboard(entry),
            Site::Canvas => Self::canvas(entry),
            Site::Gradescope | Site::Classroom => None,
        }
    }

    /// `NAME_ID_assignsubmission_file_REST`
    fn moodle(entry: &'a str) -> Option<Self> {
        let (who, what) = entry.split_once("_assignsubmission_")?;
        // The id may be missing: Moodle puts students who have no team in a default team, which has
        // no id.
        let (student, id) = who
            .rsplit_once('_')
            .filter(|it| is_number(it.1))
            .unwrap_or((who, ""));
        Some(Self {
            site: Site::Moodle,
            student,
            id,
            is_late: false,
            time: 0,
            rest: what.split_once('_').map_or("", |it| it.1),
        })
    }

    /// `ASSIGNMENT_USER_attempt_2026-03-01-10-00-00_REST`. Blackboard also adds a receipt to each
    /// attempt: a text file with `.txt` straight after the time. Its `rest` is `.txt`.
    fn blackboard(entry: &'a str) -> Option<Self> {
        const TIME: &str = "2026-03-01-10-00-00";
        entry.match_indices("_attempt_").find_map(|(at, word)| {
            let (time, rest) = entry[at + word.len()..].split_at_checked(TIME.len())?;
            let parts = time.split('-');
            let lengths = parts.clone().map(str::len);
            if !lengths.eq(TIME.split('-').map(str::len)) {
                return None;
            }
            Some(Self {
                site: Site::Blackboard,
                student: &entry[..at],
                id: &entry[..at],
                is_late: false,
                time: String::from_iter(parts).parse().ok()?,
                rest: rest.strip_prefix('_').unwrap_or(rest),
            })
        })
    }

    /// `NAME_ID_UPLOAD_REST`, with `LATE` after the name if it was late. Under anonymous grading
    /// there is no name, and the id is `anon_` and some letters.
    fn canvas(entry: &'a str) -> Option<Self> {
        let unmarked = entry.strip_prefix("LATE_").unwrap_or(entry);
        if let Some(after) = unmarked.strip_prefix("anon_")
            && let Some((id, after)) = after.split_once('_')
            && let Some((time, rest)) = Self::canvas_upload(after)
        {
            return Some(Self {
                site: Site::Canvas,
                student: &unmarked[.."anon_".len() + id.len()],
                id,
                is_late: entry.starts_with("LATE_"),
                time,
                rest,
            });
        }
        entry.match_indices('_').find_map(|(at, _)| {
            let (id, after) = entry[at + 1..]
                .split_once('_')
                .filter(|it| is_number(it.0))?;
            let (time, rest) = Self::canvas_upload(after)?;
            let student = &entry[..at];
            let before_mark = student
                .strip_suffix("_LATE")
                .or(student.strip_suffix("_late"));
            Some(Self {
                site: Site::Canvas,
                student: before_mark.unwrap_or(student),
                id,
                is_late: before_mark.is_some(),
                time,
                rest,
            })
        })
    }

    /// Splits `UPLOAD_REST` into the upload's number and the rest. What was typed into the site,
    /// and not uploaded, has no number and gets 0.
    fn canvas_upload(text: &str) -> Option<(u64, &str)> {
        if ["text.html", "link.html"].contains(&text) {
            return Some((0, text));
        }
        let (upload, rest) = text.split_once('_')?;
        Some((upload.parse().ok()?, rest))
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_gives_the_student_and_the_files_own_name() {
        for (entry, expected) in [
            (
                "Zoë van_Dam_71_assignsubmission_file_my_sum.py",
                ("Zoë van_Dam", "71", false, "my_sum.py"),
            ),
            (
                "o_neilpat_LATE_12_345_sum_1_2_3.py",
                ("o_neilpat", "12", true, "sum_1_2_3.py"),
            ),
            ("leeann_7_text.html", ("leeann", "7", false, "text.html")),
            (
                "LATE_anon_Pw81m_503_sum.py",
                ("anon_Pw81m", "Pw81m", true, "sum.py"),
            ),
            (
                "HW 1_ada_attempt_2026-03-01-10-00-00_a_1_2_b.c",
                ("HW 1_ada", "HW 1_ada", false, "a_1_2_b.c"),
            ),
        ] {
            let mut sites = Label::SITES.into_iter();
            let label = sites.find_map(|site| Label::of(site, entry)).unwrap();
            assert_eq!(
                (label.student, label.id, label.is_late, label.rest),
                expected
            );
        }
        assert_eq!(Label::of(Site::Canvas, "alice_2_sum.py"), None);
    }
}
