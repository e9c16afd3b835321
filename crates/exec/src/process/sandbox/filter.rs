//! Describes seccomp filters as tables of rules, and compiles those to BPF.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use libc::c_long;
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    TargetArch,
};

/// The system calls that a filter catches. Each has a list of alternatives, and is caught if all
/// the conditions of one alternative hold. A call with an empty list is always caught.
pub type Rules = BTreeMap<c_long, Vec<Vec<Condition>>>;
/// An argument's index, and how it compares with a value.
pub type Condition = (u8, SeccompCmpOp, u64);

/// A secret that lets the supervisor's own `setpgid`, `kill` and `memfd_create` past the filters
/// that it shares with its guests, the programs that it runs. These calls take two arguments, so
/// the secret goes in an unused third. A guest cannot learn it: `execve` replaces all its memory.
pub static PASSWORD: LazyLock<u64> = LazyLock::new(|| rand::random::<u64>() | 1 << 63);

pub fn lacks_password() -> Condition {
    (2, SeccompCmpOp::Ne, *PASSWORD)
}

/// Catches every use of `calls`.
pub fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

/// Catches every use of the calls in the first column of `table`.
pub fn all_of<T>(table: &[(c_long, T)]) -> Rules {
    table.iter().map(|row| (row.0, Vec::new())).collect()
}

/// A filter that takes the action `caught` on the calls that `rules` catch, and allows all others.
pub fn compile(rules: Rules, caught: SeccompAction) -> io::Result<BpfProgram> {
    compile_both(rules, caught, SeccompAction::Allow)
}

/// The same, with another action for the calls that are not caught.
pub fn compile_both(
    rules: Rules,
    caught: SeccompAction,
    others: SeccompAction,
) -> io::Result<BpfProgram> {
    try_compile(rules, caught, others).map_err(io::Error::other)
}

fn try_compile(
    rules: Rules,
    caught: SeccompAction,
    others: SeccompAction,
) -> Result<BpfProgram, seccompiler::BackendError> {
    let condition = |(index, comparison, value): Condition| {
        // A value that fits 32 bits is taken for an `int` argument. The kernel ignores the upper
        // half of such a register, so the filter must as well.
        let width = u32::try_from(value).map_or(Qword, |_| Dword);
        SeccompCondition::new(index, width, comparison, value)
    };
    let rule = |all: Vec<Condition>| {
        SeccompRule::new(all.into_iter().map(condition).collect::<Result<_, _>>()?)
    };
    let mut compiled = BTreeMap::new();
    for (call, alternatives) in rules {
        let alternatives: Result<_, _> = alternatives.into_iter().map(rule).collect();
        compiled.insert(call, alternatives?);
    }
    SeccompFilter::new(compiled, others, caught, architecture()?)?.try_into()
}

pub fn architecture() -> Result<TargetArch, seccompiler::BackendError> {
    std::env::consts::ARCH.try_into()
}
