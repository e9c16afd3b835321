//! A *description* states the format and constraints of an input or an output, and `Spec` is an
//! input's parsed form. These types keep the file's path and text too, so that errors can quote it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_exec::data::{Data, read_document};
use judge_exec::error::{Context, Error, Result};
use judge_spec::{
    OutputModel, Spacing, Spec, SpecError, insist_on_a_check, insist_on_exact_reading, parse_output,
};

/// An input description with its file.
#[derive(Clone)]
pub struct Description {
    pub path: PathBuf,
    pub text: String,
    pub spec: Spec,
}

impl Description {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_document(path)?;
        let spec = Spec::parse(&text).map_err(|error| located(error, path, &text))?;
        let path = path.to_owned();
        Ok(Self { path, text, spec })
    }

    /// Why `input` is not as described, if it is not.
    pub fn objection(&self, input: &Data, spacing: Spacing) -> Result<Option<Error>> {
        let bytes = input.to_vec().context("cannot read an input")?;
        let invalid = self.spec.validate(&bytes, spacing).err();
        Ok(invalid.map(|invalid| Error::new(invalid.message).at_line(invalid.line)))
    }

    /// An error of its `spec`, pointing at the line that it is about.
    pub fn error(&self, error: SpecError) -> Error {
        located(error, &self.path, &self.text)
    }
}

/// An output description with its file.
#[derive(Debug, Clone)]
pub struct OutputDescription {
    pub path: PathBuf,
    pub text: String,
    pub model: Arc<OutputModel>,
    /// The text of the input description whose names it uses, which may be a guess.
    pub input_text: Option<String>,
}

impl OutputDescription {
    pub fn read(path: &Path, input: Option<&Description>) -> Result<Self> {
        let text = read_document(path)?;
        let model = parse_output(input.map(|it| &it.spec), &text);
        let model = model.map_err(|error| located(error, path, &text))?.into();
        let path = path.to_owned();
        let input_text = input.map(|it| it.text.clone());
        Ok(Self {
            path,
            text,
            model,
            input_text,
        })
    }

    /// Fails unless it can tell a right output from a wrong one with no checker behind it.
    pub fn insist_on_a_check(&self) -> Result<()> {
        insist_on_a_check(&self.model).map_err(|error| located(error, &self.path, &self.text))
    }

    /// Fails if reading an output could hide a mistake: if a claim such as `NO` would not be
    /// compared with the answer, or if a real would be rounded too coarsely for its tolerance.
    pub fn insist_on_exact_reading(&self) -> Result<()> {
        insist_on_exact_reading(&self.model).map_err(|error| located(error, &self.path, &self.text))
    }
}

/// Turns an error of the description language into one that points into the description's file.
fn located(error: SpecError, path: &Path, text: &str) -> Error {
    let mut located = Error::new(error.message);
    located = error.help.into_iter().fold(located, Error::help);
    if error.in_narrowing {
        return located.during("the rule's `where`");
    }
    located.in_file(path).at_span(text, error.span)
}

impl std::fmt::Debug for Description {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}
