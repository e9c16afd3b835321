//! Reads a Kattis package's *self-tests*: the folders of `data/` with examples that its validators
//! must reject or accept. Submissions are not run on them.

use std::path::Path;

use super::case_settings::CaseSettings;
use super::settings::KattisPackage;
use crate::problem::{CaseOptions, Problem, SelfTest, SelfTestKind, tree};
use judge_exec::error::{Error, Result, shown};

/// What the files of a folder are examples of.
#[derive(Clone, Copy, PartialEq)]
enum Tried {
    InvalidInput,
    InvalidAnswer,
    InvalidOutput,
    ValidOutput,
}

/// Each folder, under its name and under the older names of the setters' tool BAPCtools.
const FOLDERS: [(&str, Tried); 9] = [
    ("invalid_input", Tried::InvalidInput),
    ("invalid_inputs", Tried::InvalidInput),
    ("bad", Tried::InvalidInput),
    ("invalid_answer", Tried::InvalidAnswer),
    ("invalid_answers", Tried::InvalidAnswer),
    ("invalid_output", Tried::InvalidOutput),
    ("invalid_outputs", Tried::InvalidOutput),
    ("valid_output", Tried::ValidOutput),
    ("valid_outputs", Tried::ValidOutput),
];

/// Whether submissions are not run on this folder of `data/`, though it holds inputs. Beside the
/// self-tests, BAPCtools has two folders for its own tools.
pub fn is_unjudged_folder(name: &str) -> bool {
    is_folder(name) || ["testing_tool_test", "fuzz"].contains(&name)
}

/// Whether the folder `data/NAME` holds self-tests.
pub fn is_folder(name: &str) -> bool {
    FOLDERS.iter().any(|(own, _)| *own == name)
}

/// Adds the self-tests below `data` to `problem`. `above` has the options that `data/` itself sets.
pub fn read(
    kattis: &KattisPackage,
    settings: &CaseSettings,
    data: &Path,
    above: &CaseOptions,
    problem: &mut Problem,
) -> Result<()> {
    for (name, tried) in FOLDERS {
        let folder = data.join(name);
        if !folder.is_dir() {
            continue;
        }
        for file in tree::input_files(&folder)? {
            let mut options = CaseOptions {
                group: Some(name.to_owned()),
                ..above.clone()
            };
            let within = file.path.ancestors().skip(1).take_while(|it| *it != data);
            for folder in Vec::from_iter(within).into_iter().rev() {
                options = settings.apply(&options, kattis.group_settings(folder)?.as_ref())?;
            }
            let [output, answer] = ["out", "ans"].map(|it| file.path.with_extension(it));
            let (kind, needed) = match tried {
                // In `bad`, an input that has an answer beside it is valid, and the answer is not.
                Tried::InvalidInput if name != "bad" || !answer.exists() => {
                    (SelfTestKind::Input, vec![])
                }
                Tried::InvalidInput | Tried::InvalidAnswer => {
                    (SelfTestKind::Answer(answer.clone()), vec![answer])
                }
                _ => {
                    let needed = vec![output.clone(), answer.clone()];
                    (SelfTestKind::Output { output, answer }, needed)
                }
            };
            options = settings.apply(&options, kattis.case_settings(&file.path)?.as_ref())?;
            if let Some(missing) = needed.iter().find(|it| !it.exists()) {
                let missing = shown(missing);
                let message = format!("a test of the validators is skipped: {missing} is missing");
                problem.unchecked.push(Error::new(message));
                continue;
            }
            problem.self_tests.push(SelfTest {
                input: file.path,
                kind,
                passes: tried == Tried::ValidOutput,
                options,
            });
        }
    }
    Ok(())
}
