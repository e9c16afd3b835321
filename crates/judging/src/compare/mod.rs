//! The built-in checkers, which compare an output with the answer and need no program. They stream
//! both texts, so an output of any size costs no memory. The module `names` lists them.

mod message;
mod names;
mod numbers;
#[clippy::msrv = "1.63"]
pub mod objective;
mod partial;
mod prompts;
mod script;
#[cfg(test)]
mod tests;
mod unordered;

use std::io;

use crate::diff::scan::{Blanks, Scanner, Token, TokenSpacing};
use crate::diff::{Diff, Focus, Pair};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_spec::guess::output::Common;
use numbers::{TokenType, Tolerance};

const BOM: &[u8] = b"\xEF\xBB\xBF";
const UNREADABLE: &str = "cannot read an output or its answer";

/// The longest output for which another checker is suggested, since some would read all of it.
const NEAR_MISS_BYTES: u64 = 1 << 20;
/// The checkers that are suggested if they would accept a rejected output, the strictest first.
const USUAL_CHECKERS: [&str; 11] = [
    "tokens",
    "tokens:ignore-case",
    "float:0",
    "float:1e-6",
    "float:1e-4",
    "float:1e-6,ignore-case",
    "tokens:ignore-prompts",
    "tokens:ignore-prompts,ignore-case",
    "float:1e-6,ignore-prompts",
    "lines:unordered",
    "tokens:unordered",
];

/// A built-in checker. It is parsed from its name, such as `tokens` or `float:1e-6`.
#[derive(Debug, Clone)]
pub struct Comparer {
    /// It spells out all the options, so it also serves as a cache key.
    pub name: String,
    kind: OptionSource,
    /// Set if several answers are right, and only what they have in common is compared.
    common: Option<Common>,
}

#[derive(Debug, Clone)]
enum OptionSource {
    Fixed(CompareOptions),
    /// Kattis's default validator, with the flags that precede each case's own.
    Kattis(Vec<String>),
}

#[derive(Debug, Clone, Copy)]
struct CompareOptions {
    method: Method,
    spacing: TokenSpacing,
    ignore_case: bool,
    ignore_prompts: bool,
    tolerance: Option<Tolerance>,
    /// The type that each token of the answer must have, or the verdict is JE (judge error).
    answer_type: Option<TokenType>,
    /// Whether the output may start with a byte order mark.
    allow_bom: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Method {
    Bytes,
    /// Byte for byte, but ignoring CRs and blank lines at the end.
    WholeLines,
    Tokens,
    /// The output must be a single token, which matches the answer's first.
    OneToken,
    /// Tokens, or lines of tokens if the spacing has lines, in any order.
    Unordered,
}

enum Mismatch {
    /// The offsets of the first tokens or bytes that do not match.
    At(Pair<u64>),
    /// The message for a difference that has no single position.
    Overall(String),
}

impl Comparer {
    /// Returns `None` to accept the output, or a message to reject it. An error means that the
    /// answer or the flags in `args` are at fault.
    pub fn compare(&self, output: &Data, answer: &Data, args: &[String]) -> Result<Option<String>> {
        let options = self.options(args)?;
        let output = &options.as_compared(output, answer)?;
        let texts = Pair { answer, output };
        options.check_answer(answer)?;
        if let Some(common) = &self.common {
            return partial::compare(texts, common, &options).context(UNREADABLE);
        }
        match options.mismatch(texts).context(UNREADABLE)? {
            None => Ok(None),
            Some(Mismatch::Overall(message)) => Ok(Some(message)),
            Some(Mismatch::At(offsets)) => message::describe(texts, offsets, &options)
                .map(Some)
                .context(UNREADABLE),
        }
    }

    /// This checker, for only what all right answers have in `common`.
    pub fn only(self, common: Common) -> Self {
        let mut parts = common.claims.clone();
        parts.extend(common.optimum.then(|| "optimum".to_owned()));
        Self {
            name: format!("{} of only [{}]", self.name, parts.join(" ")),
            kind: self.kind,
            common: Some(common),
        }
    }

    /// The name of the strictest usual checker that accepts `output`, if one does.
    pub fn nearest_accepting(output: &Data, answer: &Data) -> Option<String> {
        if output.len() > NEAR_MISS_BYTES {
            return None;
        }
        let accepts = |name: &&str| {
            let comparer = name.parse::<Self>();
            comparer.is_ok_and(|it| it.compare(output, answer, &[]) == Ok(None))
        };
        USUAL_CHECKERS.into_iter().find(accepts).map(String::from)
    }

    /// Whether an output can be wrong for its spaces alone.
    pub fn minds_spacing(&self, args: &[String]) -> bool {
        self.options(args)
            .is_ok_and(|options| options.spacing == TokenSpacing::STRICT)
    }

    /// Whether it compares bytes, so that an answer file must be taken as it is.
    pub fn is_exact(&self) -> bool {
        matches!(&self.kind, OptionSource::Fixed(options) if options.method == Method::Bytes)
    }

    /// A diff of `texts` that starts at what [`compare`](Self::compare) rejects, and skips the
    /// differences that it allows. `None` if the texts are equal, or if right outputs differ too.
    pub fn diff(&self, texts: Pair<&Data>, args: &[String], rows: usize) -> Result<Option<Diff>> {
        if self.common.is_some() {
            return Ok(None);
        }
        let options = self.options(args)?;
        let output = &options.as_compared(texts.output, texts.answer)?;
        let texts = Pair { output, ..texts };
        let Some(mut focus) = Focus::first(texts).context(UNREADABLE)? else {
            return Ok(None);
        };
        if let Some(Mismatch::At(offsets)) = options.mismatch(texts).context(UNREADABLE)? {
            let is_tolerated =
                options.method == Method::Tokens && offsets.output > focus.offsets.output;
            if focus.spacing_only || is_tolerated {
                focus.offsets = offsets;
            }
        }
        focus.ignore_case = options.ignore_case;
        let diff = Diff::around(texts, focus, rows);
        diff.map(Some).context(UNREADABLE)
    }

    fn options(&self, args: &[String]) -> Result<CompareOptions> {
        match &self.kind {
            OptionSource::Fixed(options) => Ok(*options),
            OptionSource::Kattis(flags) => {
                names::kattis(flags.iter().chain(args)).map_err(Error::new)
            }
        }
    }
}

impl CompareOptions {
    /// The output without its prompts, if those are ignored.
    fn as_compared(&self, output: &Data, answer: &Data) -> Result<Data> {
        if self.ignore_prompts {
            prompts::without_prompts(output, answer).context(UNREADABLE)
        } else {
            Ok(output.clone())
        }
    }

    /// Fails if a token of the answer is not of `answer_type`, as testlib's typed checkers do.
    fn check_answer(&self, answer: &Data) -> Result<()> {
        let Some(form) = self.answer_type else {
            return Ok(());
        };
        let mut scanner = Scanner::new(answer).context(UNREADABLE)?;
        let just_one = self.method == Method::OneToken;
        loop {
            let token = scanner.next_token(self.spacing).context(UNREADABLE)?;
            if token.is_end() && !just_one {
                return Ok(());
            }
            if !form.admits(token) {
                let found = message::name(token.head(), 0);
                let message = format!("the checker needs {form} in the answer, but found {found}");
                return Err(Error::new(message));
            }
            if just_one {
                return Ok(());
            }
        }
    }

    fn mismatch(&self, texts: Pair<&Data>) -> io::Result<Option<Mismatch>> {
        // Most right outputs equal the answer byte for byte, which is the fastest thing to check.
        let may_be_equal = texts.answer.len() == texts.output.len();
        if may_be_equal
            && self.method != Method::OneToken
            && !texts.try_map(Scanner::new)?.find_unequal_bytes()?
        {
            return Ok(None);
        }
        let mut scanners = self.open(texts)?;
        let offsets = match self.method {
            Method::Bytes => scanners.find_unequal_bytes()?.then(|| scanners.offsets()),
            Method::WholeLines => whole_lines(&mut scanners, texts.answer)?,
            Method::OneToken => self.one_token(&mut scanners, texts.answer)?,
            Method::Tokens | Method::Unordered => self.tokens(&mut scanners)?,
        };
        if offsets.is_some() && self.method == Method::Unordered {
            return Ok(unordered::compare(texts, self)?.map(Mismatch::Overall));
        }
        Ok(offsets.map(Mismatch::At))
    }

    fn open<'a>(&self, texts: Pair<&'a Data>) -> io::Result<Pair<Scanner<'a>>> {
        let mut scanners = (texts.try_map(Scanner::new)?).map(|s| s.folding_case(self.ignore_case));
        if self.allow_bom && scanners.output.chunk()?.starts_with(BOM) {
            scanners.output.advance(BOM.len());
        }
        Ok(scanners)
    }

    /// Compares token by token, and returns the offsets of the first mismatch.
    fn tokens(&self, scanners: &mut Pair<Scanner>) -> io::Result<Option<Pair<u64>>> {
        while scanners.find_unequal_tokens(self.spacing)? {
            if !self.tolerates(&scanners.answer.token, &scanners.output.token) {
                let offsets = scanners.token_starts();
                let both_done = self.spacing == TokenSpacing::BY_LINE
                    && only_blanks_left(&mut scanners.answer)?
                    && only_blanks_left(&mut scanners.output)?;
                return Ok((!both_done).then_some(offsets));
            }
        }
        Ok(None)
    }

    fn one_token(
        &self,
        scanners: &mut Pair<Scanner>,
        answer: &Data,
    ) -> io::Result<Option<Pair<u64>>> {
        let expected = scanners.answer.next_token(self.spacing)?;
        let found = scanners.output.next_token(self.spacing)?;
        if expected != found && !self.tolerates(expected, found) {
            return Ok(Some(scanners.token_starts()));
        }
        let extra = scanners.output.next_token(self.spacing)?;
        Ok((!extra.is_end()).then_some(Pair {
            answer: answer.len(),
            output: extra.start,
        }))
    }

    fn tolerates(&self, expected: &Token, found: &Token) -> bool {
        match (self.tolerance, expected.whole(), found.whole()) {
            (Some(tolerance), Some(expected), Some(found)) => tolerance.accepts(expected, found),
            _ => false,
        }
    }
}

/// Whether the last token read, and all after it, is blank.
fn only_blanks_left(scanner: &mut Scanner) -> io::Result<bool> {
    let is_blank = matches!(scanner.token.head(), [] | [b'\n']);
    Ok(is_blank && scanner.skip(Blanks::ALL)?.is_none())
}

/// Compares as testlib's `fcmp` does, and returns where the texts first differ.
fn whole_lines(scanners: &mut Pair<Scanner>, answer: &Data) -> io::Result<Option<Pair<u64>>> {
    const CR: Blanks = Blanks::of(b"\r");
    while scanners.find_unequal_bytes()? {
        let offsets = scanners.offsets();
        let both_done = match (scanners.answer.skip(CR)?, scanners.output.skip(CR)?) {
            (expected, found) if expected == found => continue,
            (None, found) => {
                let line_ended =
                    found == Some(b'\n') || matches!(answer.tail(1)?[..], [] | [b'\n']);
                line_ended && scanners.output.skip(Blanks::ALL)?.is_none()
            }
            (_, None) => scanners.answer.skip(Blanks::of(b"\r\n"))?.is_none(),
            _ => false,
        };
        return Ok((!both_done).then_some(offsets));
    }
    Ok(None)
}
