//! `judge schema`: prints the JSON Schema of `judge.toml` or of a report.

use std::io::{self, Write};

use clap::builder::PossibleValuesParser;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::session::{Exit, Report};
use super::{cache, check, completions, describe, doctor, export, init, receive};
use crate::batch::{Reply, Request};
use crate::grade::GradeResult;
use crate::report::{Document, VERSION};
use judge_judging::problem::Manifest;
use judge_judging::run::RunResult;
use judge_judging::run::comparison::Comparison;
use judge_judging::suite::{GenResult, ValidateResult};
use judge_search::StressResult;
use judge_search::audit::{AuditResult, HardenResult};

type Entry = (&'static str, fn() -> Schema);

const SCHEMAS: &[Entry] = &[
    ("judge-toml", || schemars::schema_for!(Manifest)),
    report::<RunResult>(),
    report::<GenResult>(),
    report::<check::CheckResult>(),
    report::<ValidateResult>(),
    report::<Comparison>(),
    report::<StressResult>(),
    report::<AuditResult>(),
    report::<HardenResult>(),
    report::<GradeResult>(),
    ("batch-request", || schemars::schema_for!(Request)),
    ("batch-reply", || written::<Reply>()),
    report::<export::ExportResult>(),
    report::<init::Scaffold>(),
    report::<receive::Receipts>(),
    report::<describe::Described>(),
    report::<doctor::DoctorResult>(),
    report::<cache::CacheResult>(),
    report::<completions::Completions>(),
];

/// Print the JSON Schema of judge.toml, or of one kind of report
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge schema judge-toml > judge.schema.json
  judge schema run")]
pub struct Args {
    /// Without one, the names are listed
    #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| *name)))]
    name: Option<String>,
}

/// Prints the schema, or the list of names. Both are JSON already, so `--format` is ignored.
pub fn execute(args: &Args) -> Exit {
    let chosen = SCHEMAS
        .iter()
        .find(|(name, _)| args.name.as_deref() == Some(name));
    let value = match chosen {
        Some((_, schema)) => schema().to_value(),
        None => SCHEMAS.iter().map(|(name, _)| *name).collect(),
    };
    match writeln!(io::stdout(), "{value:#}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Exit::Error,
        _ => Exit::AsExpected,
    }
}

/// The name and the schema of the report whose body is `T`.
const fn report<T: Report + JsonSchema>() -> Entry {
    (T::KIND, || {
        let mut schema = written::<Document<T>>();
        schema.insert("title".into(), format!("judge {}", T::KIND).into());
        if let Some(fields) = schema.get_mut("properties") {
            fields["kind"]["const"] = T::KIND.into();
            fields["version"]["const"] = VERSION.into();
        }
        schema
    })
}

/// The schema of a type that `judge` only writes.
fn written<T: JsonSchema>() -> Schema {
    let generator = SchemaSettings::default().for_serialize().into_generator();
    generator.into_root_schema_for::<T>()
}
