//! A small problem in each format, whose settings files use the format's keys in full.

/// A problem in which every solution prints its input.
pub struct Example {
    /// Each settings file, its text, and the keys in it that may be misspelt: names that the author
    /// chooses, and keys that lie within a harmless one.
    pub settings: &'static [(&'static str, &'static str, &'static str)],
    pub others: &'static [(&'static str, &'static str)],
}

const SAME: &str = r#"cmp -s "$2" "$3""#;

pub const JUDGE_TOML: Example = Example {
    settings: &[(
        "judge.toml",
        r#"version = 1
[languages.dash]
extensions = ["dash"]
run = ["sh", "{main}"]
[problems.p]
title = "Echo"
author = "A"
license = "cc0"
statement = "a.sh"
samples = "1"
time-limit = "2s"
memory-limit = "256MiB"
output-limit = "1MiB"
spec = "p.spec"
validators = ["a.sh"]
validator-protocol = "testlib"
reference = { path = "a.sh", language = "bash", flags = [], include = [] }
skip-answer = "-1"
complete = { command = ["cat"] }
checker = "check.sh"
checker-protocol = "oj"
checker-args = ["x"]
passes = 1
graders = []
cases = "c"
files = { input = "in", output = "out", only = false }
draw-version = 2
waive = { finding = "known" }
generate = [
  { name = "r", count = 1, group = "g", where = "n < 5", strategy = "uniform", size = "small" },
  { name = "s", program = "print.sh", args = "3" },
]
groups = [
  { name = "g", cases = "1", where = "n < 9", points = 5, scoring = "sum", validator-args = [] },
  { name = "s", requires = ["g"] },
]
[problems.p.submissions]
"a.sh" = { expect = "AC", permitted = "AC", required = "AC", score = 5, groups = { g = "AC" } }
"#,
        "finding",
    )],
    others: &[
        ("a.sh", "cat"),
        ("print.sh", "echo $1"),
        ("check.sh", SAME),
        ("p.spec", "n\nwhere\n  1 <= n <= 9\n"),
        ("c/1.in", "1\n"),
    ],
};

const KATTIS_FILES: &[(&str, &str)] = &[
    ("data/sample/1.in", "1\n"),
    ("data/sample/1.ans", "1\n"),
    ("data/secret/a/1.in", "2\n"),
    ("data/secret/a/1.ans", "2\n"),
    ("input_validators/v.sh", "exit 42"),
    ("submissions/accepted/a.sh", "cat"),
];

pub const LEGACY_KATTIS: Example = Example {
    settings: &[
        (
            "problem.yaml",
            "problem_format_version: legacy
type: scoring
name: Echo
uuid: u
author: A
source: S
source_url: U
license: cc0
rights_owner: R
keywords: easy
validation: default
validator_flags: case_sensitive
grading: {objective: max, show_test_data_groups: true}
limits: {time_multiplier: 3, time_safety_margin: 2, memory: 256, output: 1, code: 64,
  compilation_time: 60, compilation_memory: 512, validation_time: 9, validation_memory: 512,
  validation_output: 1}",
            "",
        ),
        (
            "data/secret/testdata.yaml",
            "on_reject: continue
grading: default
grader_flags: min
input_validator_flags: {name: v, flags: small}
output_validator_flags: space_change_sensitive
accept_score: 10
reject_score: 0
range: 0 10",
            "",
        ),
        (
            "domjudge-problem.ini",
            "name = 'Echo'\ntimelimit='2'\nshort-name = A\nexternalid = e\npoints = 1\ncolor = #fff
allow_submit = 1\nallow_judge = 1\nspecial_run = ''\nspecial_compare = ''",
            "",
        ),
    ],
    others: KATTIS_FILES,
};

pub const MODERN_KATTIS: Example = Example {
    settings: &[
        (
            "problem.yaml",
            "problem_format_version: 2025-09
type: [scoring]
name: {en: Echo}
version: 1
credits: {authors: A}
embargo_until: 2001-01-01
languages: [bash]
allow_file_writing: true
ans_is_output: true
constants: {most: 9}
limits:
  time_limit: 2
  time_resolution: 1
  time_multipliers: {ac_to_time_limit: 2, time_limit_to_tle: 1.5}",
            "en authors most",
        ),
        (
            "data/secret/a/test_group.yaml",
            "max_score: 100
score_aggregation: min
require_pass: sample
args: []
input_validator_args: {v.sh: [small]}
answer_validator_args: []
output_validator_args: [case_sensitive]
input_visualizer_args: []
output_visualizer_args: []
full_feedback: true",
            "",
        ),
        (
            "data/secret/a/1.yaml",
            "args: []\ninput_validator_args: [a]\noutput_validator_args: []\nfull_feedback: false
hint: H\ndescription: D",
            "",
        ),
        (
            "submissions/submissions.yaml",
            "accepted/a.sh:
  language: bash
  entrypoint: a.sh
  authors: {name: A}
  model_solution: true
  permitted: [AC]
  required: [AC]
  score: 100
  message: ''
  use_for_time_limit: lower
  secret/a: {permitted: [AC], required: [AC], score: 100, message: '', use_for_time_limit: false}",
            "name",
        ),
    ],
    others: KATTIS_FILES,
};

pub const BAPCTOOLS: Example = Example {
    settings: &[(
        "generators/generators.yaml",
        "version: 2025-09
solution: /submissions/accepted/a.sh
random_salt: salt
generators: {printer: [print.sh]}
data:
  sample:
    data:
      shown: {in: '1', ans: '1', out: '1', in.statement: '1', match: {ans: '1'}}
  secret:
    test_group.yaml: {output_validator_args: [case_sensitive]}
    include: [shown]
    data:
      - copied: {copy: hand, yaml: {hint: H}}
      - made: {generate: 'printer {count}', count: 2, retries: 2, random_salt: other}",
        "ans copied made",
    )],
    others: &[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nlimits: {time_limit: 2}",
        ),
        ("generators/print.sh", "echo $1"),
        ("generators/hand.in", "7\n"),
        ("submissions/accepted/a.sh", "cat"),
    ],
};

pub const POLYGON: Example = Example {
    settings: &[(
        "problem.xml",
        r#"<problem revision="1" short-name="echo" url="u">
<names><name language="english" value="Echo"/></names>
<judging cpu-name="c" cpu-speed="1" input-file="" output-file="" run-count="1"
    treat-points-from-checker-as-percent="true">
  <testset name="tests">
    <time-limit>2000</time-limit><memory-limit>268435456</memory-limit><test-count>2</test-count>
    <input-path-pattern>tests/%d</input-path-pattern>
    <answer-path-pattern>tests/%d.a</answer-path-pattern>
    <tests>
      <test method="manual" sample="true" group="a" points="0" description="D"/>
      <test method="generated" cmd="print 2" from-file="2" group="b" points="9"/>
    </tests>
    <groups>
      <group name="a" points-policy="each-test" feedback-policy="complete"/>
      <group name="b" points="9" points-policy="complete-group">
        <dependencies><dependency group="a"/></dependencies>
      </group>
    </groups>
  </testset>
</judging>
<files>
  <resources>
    <file path="files/g.h" type="h.g++" for-types="cpp.*">
      <stages></stages><assets><asset name="solution"/></assets>
    </file>
  </resources>
  <executables><executable><source path="files/print.sh"/></executable></executables>
</files>
<assets>
  <checker name="own" type="testlib"><source path="check.sh"/><binary/><copy/></checker>
  <validators><validator>
    <source path="a.sh" type="sh"/>
    <testset>
      <test-count>1</test-count><input-path-pattern>tests/%d</input-path-pattern>
      <tests><test verdict="valid" testset="tests" group="a"/></tests>
    </testset>
  </validator></validators>
  <solutions><solution tag="main" note="N">
    <source path="a.sh"/><extra-tags><extra-tag group="a" tag="accepted"/></extra-tags>
  </solution></solutions>
</assets>
<properties></properties><stresses></stresses><tags></tags><statements></statements>
</problem>"#,
        "problem name language value",
    )],
    others: &[
        ("tests/1", "1\n"),
        ("files/print.sh", "echo $1 >2"),
        ("files/g.h", ""),
        ("check.sh", SAME),
        ("a.sh", "cat"),
    ],
};

pub const LIBRARY_CHECKER: Example = Example {
    settings: &[(
        "info.toml",
        r#"title = "Echo"
timelimit = 2.0
forum = "F"
checker = "check.sh"
verifier = "sol/a.sh"
[[tests]]
name = "print.sh"
number = 1
[[solutions]]
name = "a.sh"
expect = "AC"
allow_wa = true
allow_re = true
allow_tle = true
function = false
[params]
MOST = 9
"#,
        "MOST",
    )],
    others: &[
        (
            "sol/correct.cpp",
            "#include <cstdio>\nint main() { std::putchar(std::getchar()); std::puts(\"\"); }",
        ),
        ("sol/a.sh", "cat"),
        ("gen/print.sh", "echo $1"),
        ("check.sh", SAME),
    ],
};

const CMS_FILES: &[(&str, &str)] = &[
    ("gen/generator.sh", "echo $1"),
    ("gen/validator.sh", "true"),
    ("sol/solution.sh", "cat"),
    ("first0.txt", "1\n"),
];

pub const CMS: Example = Example {
    settings: &[
        (
            "task.yaml",
            "name: echo
title: Echo
version: v
primary_language: en
time_limit: 2
timeout: 2
memory_limit: 256
memlimit: 256
infile: ''
outfile: ''
n_input: 2
score_type: GroupMin
score_type_parameters: [[40, 1], {max_score: 60, testcases: 1}]
score_precision: 2
total_value: 100
score_mode: max_subtask
output_only: false
output_only_testcases: ''
public_testcases: all
feedback_level: full
token_mode: disabled
max_submission_number: 9",
            "",
        ),
        (
            "gen/GEN",
            "#ST: 40\n#STNAME: a\n#COPY: first0.txt\n#ST: 60\n#STDEP: a\n2\n",
            "",
        ),
    ],
    others: CMS_FILES,
};

pub const TASK_MAKER: Example = Example {
    settings: &[
        (
            "task.toml",
            "title = 'Echo'\ntime_limit = 2\nmemory_limit = 256\nscore_type = 'min'
score_precision = 1\ninfile = ''\noutfile = ''\ndifficulty = 1\nsyllabuslevel = 1",
            "",
        ),
        (
            "gen/gen.toml",
            "generator = 'generator'
validator = 'validator'
validator_args = '$FILENAME# $MOST'
MOST = 9
SPARE = 1
samples = { num = 1, pattern = 'first$#.txt', group_name = 'shown' }
[group.tiny]
repeat = 2
copy = ['first0.txt']
testcases = [{ args = '2', generator = 'generator', repeat = 1, group_name = 'two' }]
[subtask.all]
score = 100
always_show_testcases = true
include = ['shown', 'tiny']
validator_args = '$MOST'
",
            "SPARE",
        ),
    ],
    others: CMS_FILES,
};

pub const CPH: Example = Example {
    settings: &[(
        ".cph/.a.sh_01.prob",
        r#"{"name": "Echo", "group": "G", "url": "U", "interactive": false, "timeLimit": 2000,
"memoryLimit": 256, "srcPath": "a.sh", "local": true, "customCheckerPath": "check.sh",
"tests": [{"id": 1, "input": "1", "output": "1"}], "testType": "single",
"input": {"type": "file", "fileName": "in"}, "output": {"type": "stdout"},
"languages": {"java": {}}, "batch": {"id": "b", "size": 1}}"#,
        "java",
    )],
    others: &[("a.sh", "cat"), ("check.sh", SAME)],
};
