//! Compares cases with the SHA-256 digests in a Library Checker package's `hash.json`.

use std::io::{self, BufRead};

use sha2::{Digest, Sha256};

use crate::problem::Problem;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};

/// Fails if the package lists a digest for the file `CASE.EXTENSION`, and `data` has another.
pub fn verify(problem: &Problem, case: &str, extension: &str, data: &Data) -> Result<()> {
    let name = format!("{case}.{extension}");
    if let Some(promised) = problem.digests.as_ref().and_then(|it| it.get(&name))
        && !promised.eq_ignore_ascii_case(&sha256(data).context("cannot read a case")?)
    {
        return Err(Error::new(format!("{name} does not match hash.json"))
            .help("its program has changed, or prints something else with this compiler"));
    }
    Ok(())
}

fn sha256(data: &Data) -> io::Result<String> {
    let (mut hasher, mut reader) = (Sha256::new(), data.reader()?);
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let len = chunk.len();
        reader.consume(len);
    }
    let digest = hasher.finalize();
    Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}
