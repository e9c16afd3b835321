//! Fills in Moodle's grading worksheet or Canvas's gradebook, so that the site can import it.

use std::path::Path;

use super::GradeResult;
use super::labels::Site;
use super::names::squeezed;
use super::roster::{Roster, is_points_row};
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::judging::counted;

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// A site's file, and the column that the totals go into.
pub struct Gradebook {
    roster: Roster,
    column: usize,
    has_bom: bool,
}

impl Gradebook {
    /// `heading` names the column. Without it, Canvas's is the only assignment, or the one that has
    /// the name of a problem.
    pub fn open(path: &Path, heading: Option<&str>, problems: &[String]) -> Result<Self> {
        let roster = Roster::read(path)?;
        let column =
            Self::find_column(&roster, heading, problems).map_err(|error| error.in_file(path))?;
        let has_bom = Data::read_raw(path)?
            .head(BOM.len())
            .is_ok_and(|start| start == BOM);
        Ok(Self {
            roster,
            column,
            has_bom,
        })
    }

    fn find_column(roster: &Roster, heading: Option<&str>, problems: &[String]) -> Result<usize> {
        let Some(site @ (Site::Moodle | Site::Canvas)) = roster.site else {
            let error = Error::new(
                "--gradebook needs Moodle's grading worksheet or Canvas's gradebook as the roster",
            );
            return Err(error.help("download it from the site, and keep its headings as they are"));
        };
        let headings = Vec::from_iter(roster.records[roster.headings].iter().enumerate());
        let mut choices = headings.clone();
        if site == Site::Canvas {
            choices.retain(|(_, text)| assignment_name(text).is_some());
        }
        let called = |names: &[&str]| {
            let is_called = |text: &str| {
                let own = [
                    squeezed(text),
                    squeezed(assignment_name(text).unwrap_or(text)),
                ];
                names.iter().any(|name| own.contains(&squeezed(name)))
            };
            Vec::from_iter(headings.iter().copied().filter(|(_, text)| is_called(text)))
        };
        let found = match (heading, site) {
            (Some(heading), _) => called(&[heading]),
            (None, Site::Moodle) => called(&["grade"]),
            (None, _) if choices.len() == 1 => choices.clone(),
            (None, _) => match problems {
                [problem] => called(&[problem]),
                _ => Vec::new(),
            },
        };
        if let [(column, _)] = found[..] {
            return Ok(column);
        }
        let choices = Vec::from_iter(choices.iter().map(|(_, text)| *text)).join(", ");
        Err(
            Error::new("it is not clear which column the grades go into")
                .help(format!("name it with --column; there is {choices}")),
        )
    }

    /// The filled-in file, and what the teacher must know of it.
    pub fn filled(&self, result: &GradeResult) -> Result<(Data, Vec<Error>)> {
        let mut rows: Vec<Vec<String>> = self
            .roster
            .records
            .iter()
            .map(|it| it.iter().map(String::from).collect())
            .collect();
        let mut left_out = Vec::new();
        for student in &result.students {
            let (Some(row), Some(total)) = (student.roster_row, student.total) else {
                left_out.push(&*student.name);
                continue;
            };
            let record = self.roster.students[row].record;
            let grade = self.on_sites_scale(total, result.max_total(), record)?;
            let row = &mut rows[record];
            row.resize(row.len().max(self.column + 1), String::new());
            // The teacher may have graded other work of theirs by hand, or have excused them.
            let has_work = student.grades.iter().any(|grade| grade.file.is_some());
            if has_work || row[self.column].trim().is_empty() {
                row[self.column] = grade;
            }
        }
        let mut text = if self.has_bom {
            BOM.to_vec()
        } else {
            Vec::new()
        };
        let mut builder = csv::WriterBuilder::new();
        let mut writer = builder
            .delimiter(self.roster.separator)
            .flexible(true)
            .from_writer(&mut text);
        rows.iter()
            .try_for_each(|row| writer.write_record(row))
            .context("cannot write the gradebook")?;
        drop(writer);
        let lack = (!left_out.is_empty()).then(|| {
            let count = counted(left_out.len(), "student");
            Error::new(format!(
                "the gradebook gets no grade for {count}: {}",
                left_out.join(", ")
            ))
        });
        Ok((text.into(), Vec::from_iter(lack)))
    }

    /// The same share of the most that the site allows, written as the site writes that.
    fn on_sites_scale(&self, total: f64, max_total: Option<f64>, record: usize) -> Result<String> {
        let records = &self.roster.records;
        let most = match self.roster.site {
            // In any language, the column after the grade has the maximum, or else the scale.
            Some(Site::Moodle) => records[record].get(self.column + 1),
            _ => records
                .iter()
                .find(|it| is_points_row(it))
                .and_then(|it| it.get(self.column)),
        };
        let most = most.unwrap_or_default().trim();
        if self.roster.site == Some(Site::Moodle) && self.roster.column("scale").is_some() {
            return Err(Error::new(
                "the assignment is graded on a scale of words, so it takes no points",
            ));
        }
        let number = most
            .replace(',', ".")
            .parse::<f64>()
            .ok()
            .filter(|it| *it > 0.0);
        let grade = match (number, max_total.filter(|it| *it > 0.0)) {
            (Some(most), Some(best)) => total * most / best,
            _ => total,
        };
        let grade = format!("{grade:.2}");
        Ok(if most.contains(',') {
            grade.replace('.', ",")
        } else {
            grade
        })
    }
}

/// Canvas heads the column of an assignment with its name and number: `Homework 1 (123)`.
fn assignment_name(heading: &str) -> Option<&str> {
    let (name, number) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    number.parse::<u64>().is_ok().then_some(name)
}
