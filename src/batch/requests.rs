//! Reads requests from stdin, a line at a time and never more than a line's limit.

use std::io::{self, BufRead, Read};

use serde::Deserialize;

use super::Request;
use super::messages::Id;
use judge_exec::error::{Context, Error, Result};
use judge_exec::verdict::show_size;
use judge_judging::run::Shard;

const LONGEST_LINE: u64 = 64 << 20;

/// The requests on stdin that belong to one shard.
pub struct Requests {
    shard: Shard,
    /// How many lines have been read, and how many of them were not blank.
    lines: u64,
    requests: u64,
    /// How many more may be handed out for now.
    allowed: usize,
    has_ended: bool,
}

/// A line that is not blank.
pub struct Line {
    /// Counted from 1.
    number: u64,
    /// Only the start of a line that is too long.
    bytes: Vec<u8>,
    is_too_long: bool,
}

impl Requests {
    pub fn new(shard: Shard) -> Self {
        Self {
            shard,
            lines: 0,
            requests: 0,
            allowed: 0,
            has_ended: false,
        }
    }

    pub fn allow(&mut self, count: usize) {
        self.allowed = count;
    }

    pub fn end(&mut self) {
        self.has_ended = true;
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Waits for the next request. `None` at the end, and once all that were allowed are out.
    pub fn next_line(&mut self) -> Result<Option<Line>> {
        while self.allowed > 0 && !self.has_ended {
            let line = self.read_line().inspect_err(|_| self.end());
            let line = line.context("cannot read a request")?;
            self.has_ended = line.bytes.is_empty();
            if line.bytes.trim_ascii().is_empty() && !line.is_too_long {
                continue;
            }
            self.requests += 1;
            if self.shard.holds(self.requests - 1) {
                self.allowed -= 1;
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn read_line(&mut self) -> io::Result<Line> {
        let mut stdin = io::stdin().lock();
        let mut bytes = Vec::new();
        let length = (&mut stdin)
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut bytes)?;
        let is_too_long = length as u64 == LONGEST_LINE && !bytes.ends_with(b"\n");
        if is_too_long {
            stdin.skip_until(b'\n')?;
        }
        self.lines += 1;
        Ok(Line {
            number: self.lines,
            bytes,
            is_too_long,
        })
    }
}

impl Line {
    /// The request, or else its id and what is wrong with it.
    pub fn parse(self) -> Result<Request, (Id, Error)> {
        let json = (self.bytes.strip_prefix("\u{feff}".as_bytes())).unwrap_or(&self.bytes);
        let cause = if self.is_too_long {
            format!("it is longer than {}", show_size(LONGEST_LINE))
        } else if !json.trim_ascii_start().starts_with(b"{") {
            "it is no JSON object".to_owned()
        } else {
            match serde_json::from_slice(json) {
                Ok(request) => return Ok(request),
                Err(cause) => cause.to_string().replace(" at line 1 column", " at column"),
            }
        };
        let error = Error::new(format!("line {}: {cause}", self.number));
        Err((id_in(json), error))
    }
}

/// The id of a line that is no request, if it comes before the place where the JSON breaks.
fn id_in(json: &[u8]) -> Id {
    use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

    #[derive(Deserialize)]
    #[serde(field_identifier, rename_all = "lowercase")]
    enum Field {
        Id,
        #[serde(other)]
        Other,
    }

    struct Finder<'a>(&'a mut Id);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<(), Map::Error> {
            while let Some(field) = map.next_key()? {
                match field {
                    Field::Id => *self.0 = map.next_value()?,
                    Field::Other => drop(map.next_value::<IgnoredAny>()?),
                }
            }
            Ok(())
        }
    }

    let mut id = Id::default();
    // The line is known to be faulty.
    let _ = serde_json::Deserializer::from_slice(json).deserialize_map(Finder(&mut id));
    id
}
