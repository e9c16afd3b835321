//! Instrumented builds, which report the branches that they take and the values that they compare.
//! That guides a search for failing inputs. Verdicts never come from such a build. C, C++ and Rust
//! are linked with the hooks in `tracer.c`, and a Python script is rewritten by `tracer.py`.

mod trace;

use std::ffi::OsString;

pub use trace::Trace;

use super::builder::{BuildStep, Builder};
use super::compilation::Compilation;
use super::language::Family;
use super::staged::Staged;
use super::{BuildError, Built};
use crate::data::Data;
use crate::error::Error;

const OBJECT: &str = "judge-tracer.o";
const REWRITER: &str = "judge-tracer.py";
const REWRITTEN: &str = "instrumented.py";

const C_FLAGS: [&str; 2] = ["-fsanitize-coverage=trace-pc,trace-cmp", OBJECT];
/// These flags are not a stable interface of rustc. Where it refuses them, a search goes on without
/// a trace. `getrandom` is replaced so that hash maps behave the same in every run.
const RUST_FLAGS: [&str; 6] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-trace-pc",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    "-Clink-arg=judge-tracer.o",
    "-Clink-arg=-Wl,--wrap=getrandom",
];

impl Builder {
    /// Instruments the build's copy of the sources, and returns the flags to add for the compiler.
    pub(super) fn instrument(&self, job: &mut Compilation) -> Built<&'static [&'static str]> {
        let flags = match job.language.family {
            Family::C => &C_FLAGS[..],
            Family::Rust => &RUST_FLAGS,
            Family::Python => return self.rewrite_python(job).map(|()| &[][..]),
            _ => {
                let error = Error::new("this language cannot be instrumented");
                return Err(BuildError::NoToolchain(error));
            }
        };
        let object = self.c_object(include_str!("tracer.c"), OBJECT)?;
        let object = Data::read_raw(&object)?;
        job.staged.files.insert(OBJECT.into(), object);
        Ok(flags)
    }

    fn rewrite_python(&self, job: &mut Compilation) -> Built<()> {
        let mut staged = Staged::single(REWRITER, include_str!("tracer.py").into());
        let script = job.staged.files.get(&job.staged.main).cloned();
        let script = script.unwrap_or_default();
        staged.files.insert("script".into(), script);
        let interpreter = job.tools.first().map(|tool| tool.path.clone().into());
        let args = ["-I", "-S", REWRITER, "script"].map(OsString::from);
        let entry = self.perform(&BuildStep {
            argv: interpreter.into_iter().chain(args).collect(),
            tools: &job.tools,
            product: Some(REWRITTEN),
            ..BuildStep::new(&staged)
        })?;
        let rewritten = Data::read_raw(&entry.join(REWRITTEN))?;
        job.staged.files.insert(job.staged.main.clone(), rewritten);
        Ok(())
    }
}
