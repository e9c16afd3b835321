//! Shows the samples of an interactive or multi-pass problem as dialogues. An interactor's input is
//! hidden from solutions, so an exported package must not show it as a sample.

use super::Version;
use crate::export::dialogues::{EXTENSION, said_by};
use crate::export::{Export, plain_file_name};
use judge_exec::error::Result;

impl Export<'_> {
    /// Writes the samples' dialogues, and returns the cases whose input and answer may go in
    /// `data/sample`. The others are judged as secret cases.
    pub(super) fn write_dialogues(&self, version: Version) -> Result<Vec<usize>> {
        let folder = self.root.join("data/sample");
        let is_interactive = self.problem.interactor.is_some();
        let mut public = Vec::new();
        for case in self.samples() {
            let dialogue = match self.written_dialogue(case)? {
                Some(written) => Ok(written),
                None if is_interactive => self.recorded_dialogue(case)?,
                None => {
                    public.push(case);
                    continue;
                }
            };
            let dialogue = match dialogue {
                Ok(dialogue) => dialogue,
                Err(why) => {
                    let name = &self.suite.cases[case].name;
                    self.warn(&format!(
                        "the sample {name} becomes a secret case: {why}, and it has no \
                         .{EXTENSION} file"
                    ));
                    continue;
                }
            };
            let name = self.case_name(case);
            folder.write_text(format!("{name}.{EXTENSION}"), &dialogue)?;
            // 2025-09 needs the case beside its dialogue, and offers these files in its place. The
            // legacy format has no such files, so there the dialogue stands alone.
            if version == Version::V2025 {
                folder.write_text(format!("{name}.in.download"), &said_by('<', &dialogue))?;
                folder.write_text(format!("{name}.ans.download"), &said_by('>', &dialogue))?;
                public.push(case);
            }
        }
        let without_case = match version {
            Version::Legacy => folder,
            Version::V2025 => self.root.join("attachments"),
        };
        for path in self.dialogues_without_case() {
            let own = plain_file_name(&path);
            let mut name = own.clone();
            let mut number = 1;
            while without_case.holds(&name) {
                number += 1;
                name = format!("{number}-{own}");
            }
            without_case.write_text(name, &self.read_dialogue(&path)?)?;
        }
        Ok(public)
    }
}
