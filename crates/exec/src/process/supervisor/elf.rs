//! Reads from an executable how much initialised data it has. That data counts as the program's
//! memory even if it is never touched.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// The bytes that a 64-bit executable's writable segments take in its file. Offsets are those of
/// elf(5).
pub fn initialised_data(path: &Path) -> Option<u64> {
    let file = File::open(path).ok()?;
    let number = |offset: u64, len: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..len], offset).ok()?;
        Some(u64::from_le_bytes(bytes))
    };
    // The magic number, then 64-bit and little-endian.
    if number(0, 6)? != u64::from_le_bytes(*b"\x7fELF\x02\x01\0\0") {
        return None;
    }
    let table = number(32, 8)?; // e_phoff
    let entry_size = number(54, 2)?; // e_phentsize
    let entries = number(56, 2)?; // e_phnum
    let mut total = 0u64;
    for index in 0..entries {
        let entry = table.checked_add(index * entry_size)?;
        // A program header has `p_type` at offset 0, `p_flags` at 4 and `p_filesz` at 32.
        if number(entry, 4)? == u64::from(libc::PT_LOAD)
            && number(entry + 4, 4)? as u32 & libc::PF_W != 0
        {
            total = total.checked_add(number(entry + 32, 8)?)?;
        }
    }
    Some(total)
}
