//! Builds that report their branches and comparisons, to guide a search. They give no verdicts.

mod trace;

use std::ffi::OsString;

pub use trace::Trace;

use super::builder::{BuildStep, Builder};
use super::compile::Compilation;
use super::language::Family;
use super::staged::Staged;
use super::{BuildError, Built};
use crate::data::Data;
use crate::error::Error;

const OBJECT: &str = "judge-tracer.o";
const REWRITER: &str = "judge-tracer.py";
const REWRITTEN: &str = "instrumented.py";

const C_FLAGS: [&str; 2] = ["-fsanitize-coverage=trace-pc,trace-cmp", OBJECT];
/// rustc makes no promise about these. Where it refuses them, a search goes on without.
const RUST_FLAGS: [&str; 6] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-trace-pc",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    "-Clink-arg=judge-tracer.o",
    "-Clink-arg=-Wl,--wrap=getrandom",
];

impl Builder {
    /// Changes the staged files, and returns the flags to add to the compiler's command line.
    pub(super) fn instrument(&self, job: &mut Compilation) -> Built<&'static [&'static str]> {
        let flags = match job.language.family {
            Family::C => &C_FLAGS[..],
            Family::Rust => &RUST_FLAGS,
            Family::Python => return self.rewrite_python(job).map(|()| &[][..]),
            _ => {
                return Err(BuildError::NoToolchain(Error::new(
                    "this language cannot be instrumented",
                )));
            }
        };
        let object = self.c_object(include_str!("tracer.c"), OBJECT)?;
        job.staged
            .files
            .insert(OBJECT.into(), Data::read_raw(&object)?);
        Ok(flags)
    }

    fn rewrite_python(&self, job: &mut Compilation) -> Built<()> {
        let mut staged = Staged::single(REWRITER, include_str!("tracer.py").into());
        let script = job.staged.files.get(&job.staged.main).cloned();
        staged
            .files
            .insert("script".into(), script.unwrap_or_default());
        let interpreter = job.tools.first().map(|tool| tool.path.clone().into());
        let args = ["-I", "-S", REWRITER, "script"].map(OsString::from);
        let entry = self.perform(&BuildStep {
            argv: interpreter.into_iter().chain(args).collect(),
            tools: &job.tools,
            product: Some(REWRITTEN),
            ..BuildStep::copying(&staged)
        })?;
        let rewritten = Data::read_raw(&entry.join(REWRITTEN))?;
        job.staged.files.insert(job.staged.main.clone(), rewritten);
        Ok(())
    }
}
