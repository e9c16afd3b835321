//! Installing `judge`: from a wheel, from a git URL and with the action, and on a machine with no home.

mod action;
mod no_home;
mod publishing;
mod wheel;

use std::env::consts::ARCH;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::Folder;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The name of a release's archive for this machine, without `.tar.gz`, and of the folder in it.
fn archive_name(version: &str) -> String {
    format!("judge-{version}-{ARCH}-linux")
}

fn write_script(folder: &Folder, name: &str, body: &str) {
    folder.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}
