//! `judge cache`: shows how much the cache on disk holds, or empties it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Report, Session};
use crate::report::blocks::Table;
use crate::report::escape::one_line;
use judge_exec::error::Result;
use judge_exec::store::{Section, Store, Usage};
use judge_exec::verdict::show_size;

/// Show the size of the cache, or clean it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge cache
  judge cache clean
  JUDGE_CACHE_DIR=.cache judge cache    a cache in another folder")]
pub struct Args {
    /// What to do with the cache
    #[arg(value_enum, default_value_t)]
    action: Action,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Action {
    /// Show what it holds
    #[default]
    Show,
    /// Remove all that it holds, once no other `judge` is using it
    Clean,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct CacheResult {
    path: String,
    bytes: u64,
    limit_bytes: u64,
    /// After `clean`, how much was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    freed_bytes: Option<u64>,
    contents: BTreeMap<&'static str, Usage>,
}

pub fn execute(args: &Args, session: &Session, result: &mut CacheResult) -> Result<()> {
    let (store, limit) = (Store::open()?, session.global.cache_limit);
    if let Some(warning) = store.warning() {
        session.warn(warning);
    }
    *result = measure(&store, limit);
    if args.action == Action::Clean {
        let before = result.bytes;
        store.clear()?;
        *result = measure(&store, limit);
        result.freed_bytes = Some(before.saturating_sub(result.bytes));
    }
    Ok(())
}

fn measure(store: &Store, limit_bytes: u64) -> CacheResult {
    let contents = BTreeMap::from(Section::ALL.map(|(section, name)| (name, store.usage(section))));
    CacheResult {
        path: store.root().display().to_string(),
        bytes: contents.values().map(|usage| usage.bytes).sum(),
        limit_bytes,
        freed_bytes: None,
        contents,
    }
}

impl Report for CacheResult {
    const KIND: &str = "cache";

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let path = one_line(&self.path);
        let (size, limit) = (show_size(self.bytes), show_size(self.limit_bytes));
        match self.freed_bytes {
            // The cache could not be opened, so there is only an error to show.
            _ if path.is_empty() => return Ok(()),
            Some(freed) => return writeln!(out, "removed {} from {path}", show_size(freed)),
            None => writeln!(out, "{path}: {size} of at most {limit}")?,
        }
        let mut table = Table::new(&["  kind", ">entries", ">size"]);
        for (kind, usage) in &self.contents {
            let (entries, size) = (usage.entries.to_string(), show_size(usage.bytes));
            table.row([format!("  {kind}"), entries, size]);
        }
        table.write(out, &[])
    }
}
