//! Keeps little code in the memory of the supervisor, the copy of `judge` that starts programs.
//! Linux starts a child's peak memory at its parent's resident size, and the whole `judge` binary
//! is far larger than a small solution.

use std::fs::File;
use std::io::Write;
use std::ops::Range;

/// The most bytes that one page fault should map.
const WINDOW: usize = 16 << 10;

/// The address ranges of this process's code.
pub struct CodePages(Vec<Range<usize>>);

impl CodePages {
    /// Finds the code, and splits its mappings into small windows. A page fault may map up to 2 MiB
    /// of the page cache at once, but never goes past its own mapping. The kernel splits a mapping
    /// wherever the `madvise` setting changes, so every other window gets a different one.
    pub fn new() -> Self {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let code: Vec<_> = maps.lines().filter_map(code_range).collect();
        for range in &code {
            for window in range.clone().step_by(2 * WINDOW) {
                advise(window..range.end.min(window + WINDOW), libc::MADV_RANDOM);
            }
        }
        Self(code)
    }

    /// Lets go of the code that was needed only for setting up, and resets the peak.
    pub fn unload(&self) {
        for range in &self.0 {
            advise(range.clone(), libc::MADV_DONTNEED);
        }
        // Writing 5 here resets the peak resident size: see proc_pid_clear_refs(5).
        let file = File::options().write(true).open("/proc/self/clear_refs");
        let _ = file.and_then(|mut file| file.write_all(b"5"));
    }
}

fn advise(range: Range<usize>, advice: libc::c_int) {
    let address = std::ptr::without_provenance_mut(range.start);
    // SAFETY: the range is unmodified code from a file, so a dropped page is read in again.
    unsafe { libc::madvise(address, range.len(), advice) };
}

/// The addresses in a line of /proc/self/maps, if it is about code that was mapped from a file.
fn code_range(line: &str) -> Option<Range<usize>> {
    let (range, rest) = line.split_once(' ')?;
    let (start, end) = range.split_once('-')?;
    let address = |hex| usize::from_str_radix(hex, 16).ok();
    (rest.starts_with("r-xp") && rest.contains('/')).then_some(address(start)?..address(end)?)
}
