//! The lines that `judge batch` reads and writes. Fields may be added, but never renamed or removed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use judge_exec::error::Result;
use judge_judging::run::SubmissionResult;

/// A request's id as it was written, so that no digit of a long number is lost.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Id(#[schemars(with = "Value")] Box<RawValue>);

/// A source to judge, on either `cases` or a `problem`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// Any value. The reply repeats it.
    #[serde(default)]
    pub id: Id,
    /// A name from the table of languages, such as `python` or `cpp`.
    pub language: String,
    pub source: String,
    pub cases: Option<Vec<RequestCase>>,
    /// The name of a problem under `-C`.
    pub problem: Option<String>,
    /// CPU time for each case, such as `"500ms"`. A bare number is seconds.
    pub time_limit: Option<Amount>,
    /// Peak memory, such as `"256MiB"`. A bare number is MiB.
    pub memory_limit: Option<Amount>,
    /// A built-in checker, such as `tokens` or `float:1e-6`.
    pub checker: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequestCase {
    pub input: String,
    pub answer: String,
}

/// A number, with its unit or without.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a limit must be a string or a number")]
pub enum Amount {
    Text(String),
    Number(f64),
}

impl Amount {
    pub fn text(&self) -> String {
        match self {
            Amount::Text(text) => text.clone(),
            Amount::Number(number) => number.to_string(),
        }
    }
}

/// The answer to one request.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Reply {
    Judged {
        id: Id,
        #[serde(flatten)]
        result: SubmissionResult,
    },
    /// The request could not be judged. `id` is null if it could not be read.
    Failed { id: Id, error: String },
}

impl Reply {
    pub fn new(id: Id, result: Result<SubmissionResult>) -> Self {
        match result {
            Ok(result) => Reply::Judged { id, result },
            Err(error) => {
                let mut lines = vec![error.to_string()];
                lines.extend(error.detail.iter().chain(&error.help).cloned());
                let error = lines.join("\n");
                Reply::Failed { id, error }
            }
        }
    }
}
