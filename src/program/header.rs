//! A precompiled `bits/stdc++.h`, whose parsing is most of the time of a usual C++ build.

use std::path::PathBuf;

use super::builder::{Builder, Step};
use super::compile::Compilation;
use super::staged::Staged;
use super::template::{Values, mentions};

const HEADER: &str = "bits/stdc++.h";

impl Builder {
    /// A folder to put first on the include path. Where GCC finds the precompiled header there
    /// unfit, or for a second `#include`, the stand-in beside it passes on to the real one.
    pub(super) fn precompiled_header(&self, job: &Compilation) -> Option<PathBuf> {
        let language = job.language;
        let is_gcc = language
            .compile
            .first()
            .is_some_and(|tool| tool.contains("g++"));
        let applies = is_gcc && mentions(&language.compile, "flags");
        if !applies || !opens_with_header(&job.staged.text(&job.staged.main)) {
            return None;
        }
        let mut staged = Staged::single(
            HEADER,
            format!("#include_next <{HEADER}>\n").as_str().into(),
        );
        staged.files.insert(
            "all.h".into(),
            format!("#include <{HEADER}>\n").as_str().into(),
        );
        let values = Values::default()
            .one("binary", format!("{HEADER}.gch"))
            .list("sources", ["-xc++-header", "all.h"])
            .list("flags", &job.flags);
        let step = Step {
            argv: job.compiler_line(&values),
            tools: &job.tools,
            ..Step::copying(&staged)
        };
        self.perform(&step).ok()
    }
}

/// After a macro or a pragma the header could mean something else, and is parsed as usual.
fn opens_with_header(source: &str) -> bool {
    let mut rest = source.trim_start();
    while let Some(end) = [("//", "\n"), ("/*", "*/")]
        .into_iter()
        .find_map(|(open, close)| rest.starts_with(open).then_some(close))
    {
        rest = rest[2..]
            .split_once(end)
            .map_or("", |(_, after)| after)
            .trim_start();
    }
    let first_line: String = rest
        .lines()
        .take(1)
        .flat_map(str::split_whitespace)
        .collect();
    let target = first_line
        .strip_prefix("#include")
        .and_then(|rest| rest.strip_prefix(['<', '"']));
    target.is_some_and(|target| target.starts_with(HEADER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_may_come_before_the_header() {
        assert!(opens_with_header(
            "// a\n/* b\n */\n#include<bits/stdc++.h>\n"
        ));
        assert!(!opens_with_header(
            "#define _GLIBCXX_DEBUG\n#include <bits/stdc++.h>\n"
        ));
    }
}
