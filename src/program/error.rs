//! Why a program could not be built.

use std::sync::Arc;

use super::Runnable;
use crate::fault::Fault;

#[derive(Debug, Clone)]
pub enum BuildError {
    /// The source is at fault, in the compiler's words.
    Refused(String),
    /// This machine cannot build it.
    NoToolchain(Fault),
    Fault(Fault),
}

impl From<Fault> for BuildError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl BuildError {
    /// For a program that must work; `who` is the sentence's subject.
    pub fn into_fault(self, who: &str) -> Fault {
        match self {
            Self::Refused(words) if words.contains("testlib.h: No such file") => {
                let remedy = "put testlib.h beside it, or in a folder that CPATH lists; \
                  the repository MikeMirzayanov/testlib has it";
                Fault::new(format!("{who} needs testlib.h, which is missing")).help(remedy)
            }
            Self::Refused(words) => Fault::new(format!("{who} does not compile")).detail(words),
            Self::NoToolchain(fault) | Self::Fault(fault) => {
                fault.during(format!("cannot build {who}"))
            }
        }
    }
}

pub type Built<T = Arc<Runnable>> = Result<T, BuildError>;
