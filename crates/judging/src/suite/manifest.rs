//! `generated/manifest.json`, which lists the files that `judge gen` wrote. For each *drawn* case,
//! one made at random from the input's description, it also records how the case was made.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use judge_exec::data::{Data, read_document};
use judge_exec::error::{Context, Error, Result};

pub const MANIFEST: &str = "manifest.json";
const VERSION: u32 = 2;
/// How many hex digits of a hash the manifest holds.
const DIGITS: usize = 16;

/// The manifest. A file that it does not list is the user's, and is never replaced or deleted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// The [`digest_of`] each file, by its name.
    pub files: BTreeMap<String, String>,
    /// The drawn cases, by their names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub drawn: BTreeMap<String, Pin>,
}

/// How a drawn case was made. It pins the case: a later release, which may draw otherwise, keeps
/// it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// A hash of what it was drawn from. The case is drawn again only if that changes.
    pub recipe: String,
    /// The release of `judge` that drew it.
    pub release: String,
    /// The strategy of drawing. It and `size` are `None` for a case from a manifest of version 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    /// How many draws came before it that gave the input of another case.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub repeats: u64,
    /// How it falls short of the `min` or `max` that its rule asks for, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<String>,
}

impl Pin {
    /// What drew the case, for a reader: `circle, max`.
    pub fn drawn_by(&self) -> Option<String> {
        Some(format!(
            "{}, {}",
            self.strategy.as_ref()?,
            self.size.as_ref()?
        ))
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            version: VERSION,
            files: BTreeMap::new(),
            drawn: BTreeMap::new(),
        }
    }
}

impl Manifest {
    /// The manifest in `folder`, or an empty one if there is none.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        if !path.exists() {
            return Ok(Self::default());
        }
        let remedy = "restore it, or delete its folder and run `judge gen`";
        let refuse = |message: String| Error::new(message).in_file(&path).help(remedy);
        let manifest: Self = serde_json::from_str(&read_document(&path)?).map_err(|cause| {
            refuse(format!("the manifest is damaged: {cause}")).at_line(cause.line())
        })?;
        if manifest.version > VERSION {
            return Err(Error::new("a later release of `judge` wrote this manifest").in_file(&path));
        }
        let leaves_folder = |name: &&String| name.contains('/') || name.starts_with('.');
        match manifest.files.keys().find(leaves_folder) {
            Some(name) => Err(refuse(format!(
                "the manifest lists `{name}`, which is not a case's file"
            ))),
            None => Ok(manifest),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        if Self::read(folder).is_ok_and(|found| found == *self) {
            return Ok(());
        }
        let text = serde_json::to_string_pretty(self).context("cannot write the manifest")? + "\n";
        Data::from(text.as_str()).save(&folder.join(MANIFEST))
    }

    /// Whether it records how cases were drawn. Version 1 lists only the files.
    pub fn has_recipes(&self) -> bool {
        self.version > 1
    }

    /// The digest that is listed for the input of a case.
    pub fn input_digest(&self, case: &str) -> Option<&String> {
        self.files.get(&format!("{case}.in"))
    }
}

/// A short hash of the text with its line ends normalised, since a checkout may have changed them.
pub fn digest_of(data: &Data) -> Result<String> {
    let digest = data.mended().and_then(|text| text.digest());
    Ok(shortened(digest.context("cannot read a case")?))
}

pub fn shortened(hash: blake3::Hash) -> String {
    hash.to_hex()[..DIGITS].to_owned()
}
