//! A case's input, output and diff, packed for an HTML page. Each distinct text is stored once in a
//! list, and is referred to by its index.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::report::escape::{for_page, one_line};
use judge_judging::diff::Diff;
use judge_judging::run::{Evidence, Excerpt};

/// What the page shows of one case (its `Evidence`), with each text as an index into the list.
#[derive(Serialize)]
pub struct Shown<'a> {
    input: PageText,
    /// The title and the lines of the one test that failed.
    test: Option<(String, PageText)>,
    output: PageText,
    answer: PageText,
    stderr: PageText,
    transcript: Option<PageText>,
    diff: Option<&'a Diff>,
    replay: String,
    picture: Option<usize>,
}

/// A stream: the index of its text, its full size in bytes, and 1 if the text is cut.
#[derive(Serialize)]
struct PageText(usize, u64, u8);

/// The page's list of texts. Each is stored once, since submissions share inputs and most outputs.
#[derive(Default)]
pub struct Texts {
    indices: HashMap<String, usize>,
    /// Roughly how many bytes the texts and the evidence so far add to the page.
    pub spent: usize,
}

impl Texts {
    /// Returns the index of `text`, which is added if it is new.
    pub fn add(&mut self, text: &str) -> usize {
        if let Some(place) = self.indices.get(text) {
            return *place;
        }
        self.spent += text.len();
        self.indices.insert(text.to_owned(), self.indices.len());
        self.indices.len() - 1
    }

    /// Packs `evidence`, with at most `limit` bytes of each of the input, output and answer.
    pub fn show<'a>(&mut self, evidence: &'a Evidence, limit: usize) -> Shown<'a> {
        // Estimates, in bytes of JSON, of the fixed fields and of one row of a diff.
        const OVERHEAD: usize = 100;
        const ROW: usize = 250;
        let rows = evidence.diff.as_ref().map_or(0, |diff| diff.rows.len());
        self.spent += OVERHEAD + evidence.replay.len() + rows * ROW;
        let mut stream = |excerpt: &Excerpt, limit: usize| {
            let text = &excerpt.text[..excerpt.text.floor_char_boundary(limit)];
            let cut = excerpt.truncated || text.len() < excerpt.text.len();
            PageText(self.add(text), excerpt.bytes, cut.into())
        };
        Shown {
            input: stream(&evidence.input, limit),
            test: (evidence.test.as_ref()).map(|it| (it.title(), stream(&it.input, limit))),
            output: stream(&evidence.output, limit),
            answer: stream(&evidence.answer, limit),
            stderr: stream(&evidence.stderr, usize::MAX),
            transcript: (evidence.transcript.as_ref()).map(|it| stream(it, usize::MAX)),
            diff: evidence.diff.as_ref(),
            replay: one_line(&evidence.replay),
            picture: (evidence.picture.as_ref())
                .map(|svg| self.add(&BASE64_STANDARD.encode(&**svg))),
        }
    }

    pub fn into_list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.indices.len()];
        for (text, place) in self.indices {
            list[place] = for_page(&text);
        }
        list
    }
}
