//! `judge schema`

use std::fs;

use crate::support::{Folder, checkout};

#[test]
fn the_committed_schemas_are_current() {
    let (folder, committed) = (Folder::new(), checkout().join("docs/schemas"));
    let names: Vec<String> = serde_json::from_value(folder.judge("schema").document()).unwrap();
    let is_stale = |name: &&String| {
        let printed = folder.judge(&format!("schema {name}")).exits(0).stdout;
        fs::read_to_string(committed.join(format!("{name}.json"))).ok() != Some(printed)
    };
    let stale = Vec::from_iter(names.iter().filter(is_stale));
    assert!(stale.is_empty(), "run scripts/update-schemas for {stale:?}");
    assert_eq!(fs::read_dir(committed).unwrap().count(), names.len());
}
