//! Compares cases with the digests that their package promises.

use std::io::{self, BufRead};

use sha2::{Digest, Sha256};

use super::ReadyCase;
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::problem::Problem;

pub fn verify(problem: &Problem, case: &ReadyCase, with_answer: bool) -> Result<()> {
    let Some(digests) = &problem.digests else {
        return Ok(());
    };
    let files = [("in", &case.input), ("out", &case.answer)];
    for (extension, data) in files.into_iter().take(1 + usize::from(with_answer)) {
        let name = format!("{}.{extension}", case.name);
        let actual = sha256(data).context("cannot read a case")?;
        if digests
            .get(&name)
            .is_some_and(|promised| !promised.eq_ignore_ascii_case(&actual))
        {
            return Err(Error::new(format!("{name} does not match hash.json"))
                .help("its program has changed, or prints something else with this compiler"));
        }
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
    Ok(hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}
