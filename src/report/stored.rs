//! Reads back JSON reports that `judge` wrote: those of shards (parts of one command's work), to be
//! merged, and *baselines*, the earlier results that a new run is compared with.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Document, VERSION};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_judging::run::{RunResult, baseline};

/// The largest report that is read back, in bytes.
const REPORT_LIMIT: u64 = 4 << 30;

/// Calls `work` to fill in `document`, and adds what has changed since the report at `baseline`, if
/// there is one. `work` is given that earlier result too.
pub fn against_baseline(
    baseline: Option<&Path>,
    document: &mut Document<RunResult>,
    work: impl FnOnce(&mut Document<RunResult>, Option<&RunResult>) -> Result<()>,
) -> Result<()> {
    let before = baseline.map(|path| StoredReport::read(path)?.parse(&document.kind));
    let before = before.transpose()?.map(|it| it.body);
    work(document, before.as_ref())?;
    document.body.baseline = before.map(|before| baseline::changes(&before, &document.body));
    Ok(())
}

/// The fields that tell whether the rest of a report can be read.
#[derive(Deserialize)]
struct Heading {
    version: u32,
    kind: String,
}

/// A report's file, read once, since it may be a pipe.
pub struct StoredReport<'a> {
    pub path: &'a Path,
    text: Data,
}

impl<'a> StoredReport<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let raw = Data::read_raw(path)?;
        if raw.len() > REPORT_LIMIT {
            let message = format!("the file is larger than {} GiB", REPORT_LIMIT >> 30);
            return Err(Error::new(message).in_file(path));
        }
        // This normalises the encoding and the line ends.
        let text = raw.mended().on_path("read", path)?;
        Ok(Self { path, text })
    }

    pub fn is_of(&self, kind: &str) -> bool {
        let bytes = self.text.to_vec().unwrap_or_default();
        serde_json::from_slice::<Heading>(&bytes).is_ok_and(|heading| heading.kind == kind)
    }

    /// Parses the report, which must be of the kind `wanted`, such as `run`, and of this version.
    pub fn parse<T: DeserializeOwned>(&self, wanted: &str) -> Result<Document<T>> {
        let refuse = |message: String| Error::new(message).in_file(self.path);
        let bytes = self.text.to_vec().on_path("read", self.path)?;
        let malformed = |cause: serde_json::Error| {
            refuse(format!("this is not a JSON report of judge: {cause}"))
                .help(format!("`judge {wanted} --json FILE` writes one"))
        };
        let Heading { version, kind } =
            serde_json::from_slice::<Heading>(&bytes).map_err(malformed)?;
        if version != VERSION {
            let message =
                format!("the report has version {version}, and this judge reads {VERSION}");
            return Err(refuse(message));
        }
        if kind != wanted {
            let message = format!("the report is of kind `{kind}`, not `{wanted}`");
            return Err(refuse(message));
        }
        serde_json::from_slice(&bytes).map_err(malformed)
    }
}
