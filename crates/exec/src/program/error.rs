//! Why a program could not be built.

use std::sync::Arc;

use super::Runnable;
use crate::error::Error;

/// The reason why a build gave no program.
#[derive(Debug, Clone)]
pub enum BuildError {
    /// The source does not compile. Holds the compiler's message.
    Compile(String),
    /// A folder holds several programs, which start at `mains`.
    Ambiguous {
        mains: Vec<String>,
        error: Error,
    },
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
    /// Makes it a fatal error, for a program that must build. `who` names it, as in "the checker".
    pub fn into_error(self, who: &str) -> Error {
        match self {
            Self::Compile(message) if message.contains("testlib.h: No such file") => {
                let remedy = "put testlib.h beside it, or in a folder that CPATH lists; \
                  the repository MikeMirzayanov/testlib has it";
                Error::new(format!("{who} needs testlib.h, which is missing")).help(remedy)
            }
            Self::Compile(message) => Error::new(format!("{who} does not compile")).detail(message),
            Self::Ambiguous { error, .. } | Self::NoToolchain(error) | Self::Error(error) => {
                error.during(format!("cannot build {who}"))
            }
        }
    }
}

/// The result of a build.
pub type Built<T = Arc<Runnable>> = Result<T, BuildError>;
