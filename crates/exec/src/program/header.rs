//! Precompiles `bits/stdc++.h`, since parsing it takes most of the time of a usual C++ build.

use std::path::PathBuf;

use super::builder::{BuildStep, Builder};
use super::compilation::Compilation;
use super::staged::Staged;
use super::template::{Values, mentions};
use crate::data::Data;

const HEADER: &str = "bits/stdc++.h";

impl Builder {
    /// A folder with the precompiled header, to put first on the include path, if `job` can use
    /// one. The folder also has a plain header of that name, which includes the real one. GCC reads
    /// that for a second `#include`, or if it rejects the precompiled one.
    pub(super) fn precompiled_header(&self, job: &Compilation) -> Option<PathBuf> {
        let line = &job.language.compile;
        let applies = line.first()?.contains("g++") && mentions(line, "flags");
        // A header of the user's own by that name must be the one that is read.
        let has_own = job.staged.files.keys().any(|file| file.ends_with(HEADER));
        if !applies || has_own || !opens_with_header(&job.staged.text(&job.staged.main)) {
            return None;
        }
        let directive = |name| Data::from(format!("#{name} <{HEADER}>\n").as_str());
        // The build's files: the plain header, and `all.h`, from which the `.gch` is compiled.
        let mut staged = Staged::single(HEADER, directive("include_next"));
        staged.files.insert("all.h".into(), directive("include"));
        let values = Values::default()
            .one("binary", format!("{HEADER}.gch"))
            .list("sources", ["-xc++-header", "all.h"]);
        // Relative include folders lie in the program's own build folder, which this build lacks.
        let in_place = job.staged.search_dirs.iter();
        let in_place = in_place.filter(|dir| dir.path.is_absolute());
        let step = BuildStep {
            argv: job.compiler_line(values, &[], in_place),
            tools: &job.tools,
            ..BuildStep::new(&staged)
        };
        self.perform(&step).ok()
    }
}

/// Whether the header is the first thing in `source`, but for comments. After a macro or a pragma
/// it could mean something else.
fn opens_with_header(source: &str) -> bool {
    let mut rest = source.trim_start();
    let comments = [("//", "\n"), ("/*", "*/")];
    while let Some((_, end)) = comments.iter().find(|(open, _)| rest.starts_with(open)) {
        let (_, after) = rest[2..].split_once(end).unwrap_or_default();
        rest = after.trim_start();
    }
    let first_line = String::from_iter(rest.lines().take(1).flat_map(str::split_whitespace));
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
