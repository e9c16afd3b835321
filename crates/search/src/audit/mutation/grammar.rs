//! What differs between the languages in which `judge audit` can make mutants, which are solutions
//! with one small fault put in.

/// A language that can be mutated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    C,
    Cpp,
    Java,
    Python,
    Rust,
}

/// Calls and streams that serve speed or debugging. No test could catch a mutant that drops one.
const OUTPUT_NEUTRAL: [&str; 17] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "cerr",
    "clog",
    "close",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "eprint",
    "eprintln",
    "fclose",
    "free",
    "reserve",
    "setvbuf",
    "sync_with_stdio",
    "tie",
];

impl Grammar {
    pub fn for_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "c" => Self::C,
            "C" | "c++" | "cc" | "cpp" | "cxx" => Self::Cpp,
            "java" => Self::Java,
            "py" | "py3" => Self::Python,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    pub(super) fn language(self) -> tree_sitter::Language {
        match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        }
        .into()
    }

    /// Whether the compiler refuses to mix integers of different widths.
    pub(super) fn checks_widths(self) -> bool {
        matches!(self, Self::Java | Self::Rust)
    }

    pub(super) fn truth(self, value: bool) -> &'static str {
        let [no, yes] = match self {
            Self::C => ["0", "1"],
            Self::Python => ["False", "True"],
            Self::Cpp | Self::Java | Self::Rust => ["false", "true"],
        };
        if value { yes } else { no }
    }

    pub(super) fn empty_statement(self) -> &'static str {
        if self == Self::Python { "pass" } else { ";" }
    }

    /// The type that people write by mistake for `wide`. Nobody writes `short` for `int`.
    pub(super) fn narrower(self, wide: &str) -> Option<&'static str> {
        let words: Vec<_> = wide.split_whitespace().collect();
        Some(match (self, words.join(" ").as_str()) {
            (Self::Python, _) => return None,
            (Self::Rust, "i128") => "i64",
            (Self::Rust, "u128") => "u64",
            (Self::Rust, "i64") => "i32",
            (Self::Rust, "u64") => "u32",
            (Self::Rust, "f64") => "f32",
            (Self::Rust, _) => return None,
            (_, "long" | "long int" | "long long" | "long long int") => "int",
            (_, "unsigned long" | "unsigned long long" | "unsigned long long int") => "unsigned",
            (_, "__int128" | "__int128_t") => "long long",
            (_, "int64_t") => "int32_t",
            (_, "uint64_t") => "uint32_t",
            (_, "double" | "long double") => "float",
            _ => return None,
        })
    }
}

/// Whether a statement starts with a call or a stream that has no bearing on the output.
pub(super) fn is_output_neutral(statement: &str) -> bool {
    let (head, rest) = statement.split_at(statement.find(['(', '<', '=']).unwrap_or(0));
    let mut words = head.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    let name = words.find(|word| !word.is_empty());
    // `tie(a, b) = pair` assigns, unlike `cin.tie(0)`.
    let assigns = rest.starts_with('=') || (name == Some("tie") && rest.contains('='));
    !assigns && name.is_some_and(|name| OUTPUT_NEUTRAL.contains(&name))
}
