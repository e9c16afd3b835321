//! Why a program could not be built.

use std::sync::Arc;

use super::Runnable;
use crate::error::Error;

#[derive(Debug, Clone)]
pub enum BuildError {
    /// The source is at fault, in the compiler's words.
    Refused(String),
    /// This machine cannot build it.
    NoToolchain(Error),
    Error(Error),
}

impl From<Error> for BuildError {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl BuildError {
    /// For a program that must work; `who` is the sentence's subject.
    pub fn into_error(self, who: &str) -> Error {
        match self {
            Self::Refused(words) if words.contains("testlib.h: No such file") => {
                let remedy = "put testlib.h beside it, or in a folder that CPATH lists; \
                  the repository MikeMirzayanov/testlib has it";
                Error::new(format!("{who} needs testlib.h, which is missing")).help(remedy)
            }
            Self::Refused(words) => Error::new(format!("{who} does not compile")).detail(words),
            Self::NoToolchain(error) | Self::Error(error) => {
                error.during(format!("cannot build {who}"))
            }
        }
    }
}

pub type Built<T = Arc<Runnable>> = Result<T, BuildError>;
