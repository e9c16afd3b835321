//! Reads a *roster*, the list of a class's students: one name on each line, or a CSV table with
//! headings. The table may be the export of a course *site*: Canvas, Moodle or GitHub Classroom.

use std::path::Path;

use csv::StringRecord;

use super::labels::Site;
use super::names::squeezed;
use judge_exec::data::read_document;
use judge_exec::error::{Context, Error, Result};

// The known headings for each kind of column, in order of preference. They are spelled as
// `squeezed` gives them: in lower case, and without spaces, punctuation or accents.
const NAME: &str = "student fullname studentname name vollstandigername nomcomplet nombrecompleto \
                    nomecompleto 姓名 氏名 фио";
const FIRST: &str = "firstname first givenname forename vorname prenom nombre nome voornaam имя";
const LAST: &str = "lastname last surname familyname nachname familienname nom nomdefamille \
                    apellido apellidos cognome sobrenome achternaam фамилия";
const IDENTIFIER: &str = "identifier rosteridentifier";
const ID: &str = "id studentid sid idnumber studentnumber matrikelnummer sisuserid 学号";
const GITHUB: &str = "githubusername";
const LOGIN: &str = "username login sisloginid";
const EMAIL: &str = "email emailaddress emailadresse";
const TEAM: &str = "group groupname team gruppe";
/// The names of rows that a spreadsheet or Canvas adds, and that are not students.
const NOBODY: &str = "total totals sum average mean median pointspossible studenttest";
/// A title may stand above the headings, in this many rows at most.
const TITLE_ROWS: usize = 5;

/// A roster, with all that is needed to write it back.
pub struct Roster {
    pub students: Vec<Enrolled>,
    /// The site that exported the table, if any. The students' ids are then that site's.
    pub site: Option<Site>,
    pub separator: u8,
    /// All rows of the table. It is empty for a plain list of names.
    pub records: Vec<StringRecord>,
    /// The index of the record with the headings.
    pub headings: usize,
    /// The headings, [`squeezed`] once, since every row looks up dozens of them.
    keys: Vec<String>,
}

/// One student of a roster. What the roster does not tell is empty.
#[derive(Debug, Default)]
pub struct Enrolled {
    pub name: String,
    pub id: String,
    pub github: String,
    /// Other ids, logins and addresses.
    pub aliases: Vec<String>,
    pub team: String,
    /// The index of their record.
    pub record: usize,
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_document(path).map_err(|error| match error.line {
            Some(_) => error.help("save it as UTF-8: in Excel, as the type \"CSV UTF-8\""),
            None => error,
        })?;
        let roster = Self::parse(&text).map_err(|error| error.in_file(path))?;
        if roster.students.is_empty() {
            return Err(Error::new("the roster has no names").in_file(path));
        }
        Ok(roster)
    }

    fn parse(text: &str) -> Result<Self> {
        let mut tables = Vec::new();
        for separator in *b"\t;," {
            let mut reader = csv::ReaderBuilder::new();
            reader
                .delimiter(separator)
                .has_headers(false)
                .flexible(true);
            let records = reader.from_reader(text.as_bytes()).into_records();
            let records: Vec<_> = records.collect::<Result<_, _>>().context("it is not CSV")?;
            tables.extend(row_of_headings(&records).map(|headings| (separator, records, headings)));
        }
        // The right separator is the one that splits the headings into the most columns.
        let widest = tables
            .into_iter()
            .max_by_key(|(_, records, headings)| records[*headings].len());
        let Some((separator, records, headings)) = widest else {
            return Self::of_list(text);
        };
        let mut roster = Self {
            students: Vec::new(),
            site: site_of(&records[headings..]),
            keys: keys_of(&records[headings]),
            separator,
            records,
            headings,
        };
        for record in headings + 1..roster.records.len() {
            let student = roster.enrolled(record)?;
            roster.students.extend(student);
        }
        Ok(roster)
    }

    /// The index of the column that has one of the space-separated `known` headings, earliest
    /// first.
    pub fn column(&self, known: &str) -> Option<usize> {
        column(&self.keys, known)
    }

    /// The student in a record of the table, unless it is blank or is a row such as `Total`.
    fn enrolled(&self, record: usize) -> Result<Option<Enrolled>> {
        let row = &self.records[record];
        let cell =
            |column: Option<usize>| column.and_then(|at| row.get(at)).unwrap_or_default().trim();
        let under = |known: &str| cell(self.column(known));
        let [first, last, whole] = [FIRST, LAST, NAME].map(|known| self.column(known));
        // Next to a column of first names or of surnames, one called `Name` has the other part.
        let plain = self.column("name").filter(|&it| Some(it) == whole);
        let name = match (first, last, plain) {
            (Some(_), Some(_), _) => format!("{} {}", cell(first), cell(last)),
            (Some(_), None, Some(_)) => format!("{} {}", cell(first), cell(plain)),
            (None, Some(_), Some(_)) => format!("{} {}", cell(plain), cell(last)),
            _ => cell(whole.or(first).or(last)).to_owned(),
        };
        let filled = |known: &str| Some(under(known)).filter(|it| !it.is_empty());
        let id = [ID, IDENTIFIER, LOGIN].into_iter().find_map(filled);
        let alias_headings = [ID, IDENTIFIER, LOGIN, EMAIL]
            .into_iter()
            .flat_map(str::split_whitespace);
        let mut student = Enrolled {
            name: name.trim().to_owned(),
            id: id.unwrap_or_default().to_owned(),
            github: under(GITHUB).to_owned(),
            team: under(TEAM).to_owned(),
            aliases: alias_headings
                .filter_map(filled)
                .map(String::from)
                .collect(),
            record,
        };
        match self.site {
            Some(Site::Moodle) => {
                let identifier = cell(self.column(IDENTIFIER).or(Some(0)));
                student.id = participant_number(identifier).unwrap_or("").to_owned();
                student.aliases.push(identifier.to_owned());
            }
            // Classroom's `name` is whatever the student has typed into their GitHub profile.
            Some(Site::Classroom) if !under(IDENTIFIER).is_empty() => {
                student.name = under(IDENTIFIER).to_owned();
                student.id.clone_from(&student.github);
            }
            _ => {}
        }
        if student.name.contains('\n') {
            let line = row.position().map_or(1, |it| it.line() as usize);
            let message = "a name runs over several lines; is a quote not closed?";
            return Err(Error::new(message).at_line(line));
        }
        let is_site_row = matches!(self.site, Some(Site::Moodle | Site::Canvas));
        let is_filler = is_nobody(&student.name) && (student.aliases.is_empty() || is_site_row);
        if is_filler || is_site_row && student.id.is_empty() {
            return Ok(None);
        }
        if student.name.is_empty() {
            let mut others = student.aliases.iter().chain([&student.github]);
            student.name = others.next().cloned().unwrap_or_default();
        }
        Ok((!student.name.is_empty()).then_some(student))
    }

    /// Reads a roster that has one name on each line, perhaps with an id or an email address.
    fn of_list(text: &str) -> Result<Self> {
        let mut students = Vec::new();
        for (index, line) in text.lines().enumerate() {
            let line = line.trim().trim_end_matches([',', ';']);
            let unquoted = line.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
            let name = unquoted.unwrap_or(line);
            // `Doe, Jane` is one name, but a table has no blank after its commas.
            if name.contains([';', '\t']) || name.replace(", ", "").contains(',') {
                let error = Error::new("the roster is a table with no known heading");
                let help = "give it a first row with headings such as `name`, \
                            or `first name` and `surname`";
                return Err(error.at_line(index + 1).help(help));
            }
            let is_alias = |part: &&str| part.contains('@') || part.parse::<u64>().is_ok();
            let (aliases, parts): (Vec<&str>, Vec<&str>) = name.split(", ").partition(is_alias);
            if name.chars().any(char::is_alphanumeric) && !is_nobody(name) {
                students.push(Enrolled {
                    name: if parts.is_empty() {
                        name.to_owned()
                    } else {
                        parts.join(", ")
                    },
                    aliases: aliases.into_iter().map(String::from).collect(),
                    ..Enrolled::default()
                });
            }
        }
        Ok(Self {
            students,
            site: None,
            separator: b',',
            records: Vec::new(),
            headings: 0,
            keys: Vec::new(),
        })
    }
}

fn is_nobody(name: &str) -> bool {
    let name = squeezed(name);
    NOBODY.split(' ').any(|word| word == name)
}

fn keys_of(headings: &StringRecord) -> Vec<String> {
    headings.iter().map(squeezed).collect()
}

fn column(keys: &[String], known: &str) -> Option<usize> {
    let position = |word: &str| keys.iter().position(|key| key == word);
    known.split(' ').find_map(position)
}

/// The index of the first record that looks like headings.
fn row_of_headings(records: &[StringRecord]) -> Option<usize> {
    (0..records.len().min(TITLE_ROWS + 1)).find(|&at| {
        let keys = keys_of(&records[at]);
        let kinds = [NAME, FIRST, LAST, IDENTIFIER, GITHUB, LOGIN, EMAIL, ID];
        let found = kinds.iter().filter_map(|it| column(&keys, it)).count();
        // Below the first row, a single known word may be a part of someone's name.
        let one_is_enough = at == 0 || column(&keys, NAME).is_some();
        found > 1 || found == 1 && one_is_enough || site_of(&records[at..]) == Some(Site::Moodle)
    })
}

/// The site that wrote a table, if any did. `records` start with the headings.
fn site_of(records: &[StringRecord]) -> Option<Site> {
    let (headings, rows) = records.split_first()?;
    let keys = keys_of(headings);
    let at = column(&keys, IDENTIFIER).unwrap_or(0);
    let identifiers = rows.iter().filter_map(|row| row.get(at));
    let is_someone = |cell: &&str| !squeezed(cell).is_empty() && !is_nobody(cell);
    let mut identifiers = identifiers.filter(is_someone).peekable();
    let is_worksheet = headings.len() > 1
        && participant_number(&headings[0]).is_none()
        && identifiers.peek().is_some()
        && identifiers.all(|it| participant_number(it).is_some());
    if column(&keys, GITHUB).is_some() {
        Some(Site::Classroom)
    } else if keys.iter().take(2).eq(["student", "id"])
        && (column(&keys, "section sisloginid sisuserid").is_some()
            || rows.iter().any(is_points_row))
    {
        Some(Site::Canvas)
    } else {
        is_worksheet.then_some(Site::Moodle)
    }
}

/// Whether this is Canvas's row `Points Possible`, which has each assignment's maximum.
pub fn is_points_row(row: &StringRecord) -> bool {
    row.get(0)
        .is_some_and(|cell| squeezed(cell) == "pointspossible")
}

/// The number in Moodle's `Participant 11`, whose word is in the site's language.
fn participant_number(cell: &str) -> Option<&str> {
    // Ids such as `student01` have a shorter word.
    const SHORTEST_WORD: usize = 8;
    let cell = cell.trim();
    let word = cell.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let has_digit = word.contains(|letter: char| letter.is_ascii_digit());
    (word.trim().len() >= SHORTEST_WORD && !has_digit && word.len() < cell.len())
        .then(|| &cell[word.len()..])
}
