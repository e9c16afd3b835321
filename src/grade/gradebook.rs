//! Fills in Moodle's grading worksheet or Canvas's gradebook, so that the site can import it.

use std::path::Path;

use super::labels::Site;
use super::names::squeezed;
use super::results::GradeResult;
use super::roster::{Roster, is_points_row};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_judging::run::counted;

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// The course site's CSV file, which also serves as the roster, and the column for the totals.
pub struct Gradebook {
    roster: Roster,
    column: usize,
    /// The cell with the column's maximum grade, as the site wrote it.
    maximum: String,
    has_bom: bool,
}

impl Gradebook {
    /// Reads the file and picks the column: the one that `heading` names, or by default Moodle's
    /// "Grade", or in Canvas the only assignment or the one named after the only problem.
    pub fn open(path: &Path, heading: Option<&str>, problems: &[String]) -> Result<Self> {
        let roster = Roster::read(path)?;
        let column =
            Self::find_column(&roster, heading, problems).map_err(|error| error.in_file(path))?;
        let start = Data::read_raw(path)?.head(BOM.len());
        Ok(Self {
            maximum: most_points(&roster, column).unwrap_or_default().to_owned(),
            has_bom: start.is_ok_and(|start| start == BOM),
            roster,
            column,
        })
    }

    fn find_column(roster: &Roster, heading: Option<&str>, problems: &[String]) -> Result<usize> {
        let Some(site @ (Site::Moodle | Site::Canvas)) = roster.site else {
            let message =
                "--gradebook needs Moodle's grading worksheet or Canvas's gradebook as the roster";
            let help = "download it from the site, and keep its rows and headings as they are";
            return Err(Error::new(message).help(help));
        };
        let headings = roster.records[roster.headings].iter().map(str::trim);
        let mut choices = Vec::from_iter(headings.enumerate());
        choices.retain(|&(column, text)| {
            let is_assignment = site == Site::Moodle || assignment_name(text).is_some();
            is_assignment && most_points(roster, column).is_some()
        });
        if choices.is_empty() {
            let message = "no column has a maximum in points, to which the totals could be scaled";
            let help =
                "give the assignment a maximum above 0 on the site, and download this file again";
            return Err(Error::new(message).help(help));
        }
        let wanted = match (heading, site, problems) {
            (Some(heading), ..) => Some(heading),
            (None, Site::Moodle, _) => Some("grade"),
            (None, _, [problem]) => Some(&**problem),
            (None, ..) => None,
        };
        let is_wanted = |(_, text): &&(usize, &str)| {
            let spellings = [*text, assignment_name(text).unwrap_or(text)].map(squeezed);
            wanted.is_some_and(|name| spellings.contains(&squeezed(name)))
        };
        let matching = Vec::from_iter(choices.iter().filter(is_wanted));
        match (&matching[..], &choices[..]) {
            ([(column, _)], _) => Ok(*column),
            (_, [(column, _)]) if heading.is_none() => Ok(*column),
            _ => {
                let choices = Vec::from_iter(choices.iter().map(|(_, text)| *text)).join(", ");
                let error = Error::new("it is not clear which column the grades go into");
                Err(error.help(format!("name it with --column; there is {choices}")))
            }
        }
    }

    /// The site's file with each student's total in it, scaled to the site's maximum.
    pub fn filled(&self, result: &GradeResult) -> Result<Filled> {
        let mut graded = result.students.iter().filter(|it| it.has_solution());
        if !graded.clone().any(|it| it.roster_row.is_some()) {
            let error = Error::new("no solution belongs to anyone in the gradebook");
            return Err(error.help("is it that of this course and this assignment?"));
        }
        // A solution that matches no row may belong to any student who seems to have handed in
        // nothing. In that case those students get no 0.
        let gives_zeros = graded.all(|it| it.roster_row.is_some());
        let best = result.max_total().filter(|best| *best > 0.0);
        let best = best.ok_or(Error::new(
            "the problems have no best score, so the totals cannot be scaled",
        ))?;
        let records = self.roster.records.iter();
        let mut rows: Vec<Vec<String>> = records
            .map(|it| it.iter().map(String::from).collect())
            .collect();
        let mut left_out = Vec::new();
        let mut replaced = 0;
        for student in &result.students {
            let (Some(row), Some(total)) = (student.roster_row, student.total) else {
                left_out.push(&*student.name);
                continue;
            };
            let row = &mut rows[self.roster.students[row].record];
            row.resize(row.len().max(self.column + 1), String::new());
            let old = row[self.column].trim();
            let new = self.on_sites_scale(total / best);
            // Keep a cell with text, which may excuse the student. If there is no solution, keep a
            // number too: the teacher may have graded other work by hand.
            let may_write = match number(old) {
                None => old.is_empty() && (student.has_solution() || gives_zeros),
                Some(_) => student.has_solution(),
            };
            if may_write {
                replaced += usize::from(!old.is_empty() && number(old) != number(&new));
                row[self.column] = new;
            }
        }
        let heading = &self.roster.records[self.roster.headings][self.column];
        let students = counted(left_out.len(), "student");
        let names = left_out.join(", ");
        let lack = format!("the gradebook gets no grade for {students}: {names}");
        let grades = counted(replaced, "earlier grade");
        let change = format!("the gradebook replaces {grades} under `{heading}`");
        Ok(Filled {
            text: self.written(&rows)?,
            lack: (!left_out.is_empty()).then(|| Error::new(lack)),
            change: (replaced > 0).then(|| Error::new(change)),
        })
    }

    fn written(&self, rows: &[Vec<String>]) -> Result<Data> {
        let mut text = Vec::new();
        if self.has_bom {
            text.extend_from_slice(BOM);
        }
        let mut writer = csv::WriterBuilder::new()
            .delimiter(self.roster.separator)
            .flexible(true)
            .from_writer(&mut text);
        for row in rows {
            writer
                .write_record(row)
                .context("cannot write the gradebook")?;
        }
        drop(writer);
        Ok(text.into())
    }

    /// `share` of the maximum grade, with a decimal comma if the site uses one.
    fn on_sites_scale(&self, share: f64) -> String {
        let grade = format!("{:.2}", share * number(&self.maximum).unwrap_or_default());
        if self.maximum.contains(',') {
            grade.replace('.', ",")
        } else {
            grade
        }
    }
}

/// A filled-in gradebook, and what the teacher must know of it.
pub struct Filled {
    pub text: Data,
    /// A message that names the students who got no grade in it, if there are any.
    pub lack: Option<Error>,
    /// A warning that says how many earlier grades it changes, if any.
    pub change: Option<Error>,
}

/// The cell with the most that a grade in `column` may be, if that is a number above 0.
fn most_points(roster: &Roster, column: usize) -> Option<&str> {
    let cell = if roster.site == Some(Site::Moodle) {
        // If the headings are not English, rely on the maximum being the next column.
        let maximum = roster
            .column("maximumgrade")
            .filter(|_| roster.column("grade") == Some(column));
        roster.records[roster.students.first()?.record].get(maximum.unwrap_or(column + 1))
    } else {
        let points = roster.records.iter().find(|it| is_points_row(it))?;
        points.get(column)
    };
    cell.filter(|cell| number(cell).is_some_and(|most| most > 0.0))
}

fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok()
}

/// Canvas heads the column of an assignment with its name and number: `Homework 1 (123)`.
fn assignment_name(heading: &str) -> Option<&str> {
    let (name, number) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    number.parse::<u64>().is_ok().then_some(name)
}
