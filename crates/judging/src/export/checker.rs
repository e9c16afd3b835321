//! Exports a problem's checker and interactor. A *protocol* is the way in which a judge system
//! passes files to such a program and reads its verdict. Where the target format has another
//! protocol, the program is wrapped in `adapter.sh`, which translates between the two.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::Export;
use super::scripts::{self, shell_word};
use super::wrapped::Wrapped;
use crate::check::described::CRASH_SIGNS;
use crate::compare::Comparer;
use crate::problem::{
    CheckerConfig, CheckerProtocol, Group, Interactor, InteractorProtocol, Member, language_of,
    mentions,
};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::program::{Origin, Portable, Program};

/// A testlib checker that gives partial credit has one of these in its source. Likewise for Kattis.
const TESTLIB_CREDIT: &[&str] = &[
    "quitp",
    "_pc",
    "points",
    "partially",
    "exit 7",
    "exit(7",
    "return 7",
    "Exit(7",
];
const KATTIS_CREDIT: &[&str] = &["score", "Score"];

impl Export<'_> {
    /// Whether the protocols allow a program to give a case other than all or none of its points.
    pub(super) fn gives_credit(&self) -> bool {
        let checker_can = match &self.problem.checker {
            CheckerConfig::Builtin(_) => false,
            CheckerConfig::Programs(_, CheckerProtocol::Oj | CheckerProtocol::Score) => false,
            CheckerConfig::Programs(programs, _) => !programs.is_empty(),
        };
        self.problem.scoring.is_some() && (checker_can || self.problem.interactor.is_some())
    }

    /// As [`Self::gives_credit`], but false too where the programs' sources have none of the words
    /// by which their protocol gives partial credit.
    pub(super) fn may_give_partial_credit(&self) -> bool {
        let by_interactor = |it: &Interactor| may_give_credit(&it.program, as_checker(it.protocol));
        let by_checker = || match &self.problem.checker {
            CheckerConfig::Builtin(_) => false,
            CheckerConfig::Programs(programs, protocol) => {
                programs.iter().any(|it| may_give_credit(it, *protocol))
            }
        };
        self.gives_credit() && (self.problem.interactor.iter().any(by_interactor) || by_checker())
    }

    /// The arguments that [`Self::wrapped_checker`] needs for a case.
    pub(super) fn checker_args(&self, case: usize) -> Result<Vec<String>> {
        let args = &self.suite.cases[case].options.checker_args;
        match &self.problem.checker {
            CheckerConfig::Builtin(it) if self.problem.has_checker() => it.script_args(args),
            _ => Ok(args.clone()),
        }
    }

    /// The checker as a program in the protocol `to`, even if it is a built-in one.
    pub(super) fn wrapped_checker(&self, to: CheckerProtocol) -> Result<Wrapped> {
        let (program, from) = match &self.problem.checker {
            CheckerConfig::Builtin(_) => (Some(comparing_script()), CheckerProtocol::Testlib),
            CheckerConfig::Programs(programs, protocol) if programs.len() <= 1 => {
                let program = programs.first().map(|it| self.required("checker", it));
                (program.transpose()?, *protocol)
            }
            _ => {
                let message = "a problem with several checkers cannot be exported";
                return Err(Error::new(message));
            }
        };
        let (program, from) = match (&self.problem.output, program) {
            (Some(output), own) => (
                self.described_checker(output, own, from)?,
                CheckerProtocol::Testlib,
            ),
            (None, Some(program)) => (program, from),
            (None, None) => unreachable!("only a description can stand in for a checker"),
        };
        Ok(Wrapped::new(&program, &self.adapter("checker", from, to)?))
    }

    /// The interactor as a program in the protocol `to`.
    pub(super) fn wrapped_interactor(
        &self,
        interactor: &Interactor,
        to: InteractorProtocol,
    ) -> Result<Wrapped> {
        let [from, to] = [interactor.protocol, to].map(as_checker);
        let program = self.required("interactor", &interactor.program)?;
        Ok(Wrapped::new(
            &program,
            &self.adapter("interactor", from, to)?,
        ))
    }

    /// The body of a `run` script that makes a program in the protocol `from` speak `to`.
    pub(super) fn adapter(
        &self,
        role: &str,
        from: CheckerProtocol,
        to: CheckerProtocol,
    ) -> Result<String> {
        let settings = self.settings_of_cases(to)?;
        let gives_credit = self.gives_credit();
        let takes_worth = self.format.is_kattis() && gives_credit;
        if from == to && settings.is_empty() && !takes_worth {
            return Ok(scripts::AS_IT_IS.to_owned());
        }
        let [from, to] = [from, to].map(|it| format!("{it:?}").to_lowercase());
        let scored = if gives_credit { "yes" } else { "no" };
        let signs = shell_word(&CRASH_SIGNS.map(str::trim_start).join("\n"));
        Ok(format!(
            "role={role} from={from} to={to} scored={scored}\ncrash_signs={signs}\n\
             settings_of_case() {{\n  call=$1\n  shift\n{settings}  \"$call\" \"$@\"\n}}\n\n{}",
            include_str!("adapter.sh")
        ))
    }

    /// The body of the adapter's shell function `settings_of_case`. It sets what the target format
    /// cannot pass to a checker: its arguments, the checker's score that means full credit
    /// (`full`), and the case's points (`worth`). If cases differ in these, it tells them apart by
    /// the SHA-256 of the input.
    fn settings_of_cases(&self, to: CheckerProtocol) -> Result<String> {
        let root = self.problem.scoring.iter();
        let groups = root.flat_map(|root| [vec![root], root.subgroups()].concat());
        // Reversed, so that a case in several groups has the points of the first.
        let worths = BTreeMap::from_iter(groups.flat_map(points_of_cases).rev());
        // CMS wants a share of a case's worth. A checker that gives points needs that worth to
        // work out the share.
        let gives_points = !matches!(
            self.problem.checker,
            CheckerConfig::Programs(_, CheckerProtocol::Cms)
        );
        let needs_worth =
            to == CheckerProtocol::Cms && gives_points && self.may_give_partial_credit();
        let mut by_input = BTreeMap::new();
        for (index, case) in self.suite.cases.iter().enumerate() {
            let mut commands =
                Vec::from_iter(case.options.full_points.map(|it| format!("full={it}")));
            let worth = worths.get(&*case.name).copied();
            let worth = worth.filter(|it| needs_worth && *it > 0.0);
            let args = Vec::from_iter(self.checker_args(index)?.iter().map(|it| shell_word(it)));
            if !self.passes_checker_args() && !args.is_empty() {
                commands.push(format!("set -- {}", args.join(" ")));
            }
            let digest = sha256(&case.input).context("cannot read an input")?;
            let first = by_input.entry(digest).or_insert((commands.clone(), worth));
            // Cases with equal inputs must agree, except that one with no `worth` fits any other.
            first.1 = first.1.or(worth);
            if first.0 != commands || worth.is_some() && first.1 != worth {
                return Err(self.refusal(&format!(
                    "case {} has the input of an earlier one, and the checker could not tell \
                     their settings apart",
                    case.name
                )));
            }
        }
        let mut by_digest = BTreeMap::new();
        for (digest, (mut commands, worth)) in by_input {
            commands.extend(worth.map(|it| format!("worth={it}")));
            by_digest.insert(digest, commands.join("; "));
        }
        // The first input's commands become the default, which also serves for unknown inputs.
        let Some((_, usual)) = by_digest.pop_first() else {
            return Ok(String::new());
        };
        by_digest.retain(|_, commands| *commands != usual);
        let mut arms = String::new();
        for (digest, commands) in &by_digest {
            arms += &format!("  {digest}*) {commands} ;;\n");
        }
        Ok(match (arms.is_empty(), usual.is_empty()) {
            (true, true) => String::new(),
            (true, false) => format!("  {usual}\n"),
            _ => format!("  case $(sha256sum <\"$input\") in\n{arms}  *) {usual} ;;\n  esac\n"),
        })
    }

    /// Whether the checker's arguments go in the package's settings, and not in the adapter. They
    /// must with several passes: a later pass has a new input, whose digest identifies no case.
    pub(super) fn passes_checker_args(&self) -> bool {
        self.format.is_kattis() || self.problem.passes > 1
    }
}

/// An interactor gives its verdict as a checker of the same protocol does.
fn as_checker(protocol: InteractorProtocol) -> CheckerProtocol {
    match protocol {
        InteractorProtocol::Testlib => CheckerProtocol::Testlib,
        InteractorProtocol::Kattis => CheckerProtocol::Kattis,
    }
}

/// Whether `program` may give partial credit. With no source to search, the answer is yes.
fn may_give_credit(program: &Program, protocol: CheckerProtocol) -> bool {
    let words = match protocol {
        CheckerProtocol::Testlib => TESTLIB_CREDIT,
        CheckerProtocol::Kattis => KATTIS_CREDIT,
        CheckerProtocol::Cms => return true,
        CheckerProtocol::Oj | CheckerProtocol::Score => return false,
    };
    match &program.origin {
        Origin::Path(path) if language_of(path).is_some() => {
            words.iter().any(|it| mentions(path, it))
        }
        _ => true,
    }
}

fn points_of_cases(group: &Group) -> Vec<(&str, f64)> {
    let cases = group.members.iter().filter_map(|member| match member {
        Member::Case { name, points } if points.is_finite() => Some((&**name, *points)),
        _ => None,
    });
    cases.collect()
}

pub fn sha256(data: &Data) -> io::Result<String> {
    let digest = Sha256::digest(data.to_vec()?);
    Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The built-in checkers as one Python script.
fn comparing_script() -> Portable {
    let main = Path::new("compare.py");
    Portable {
        files: [(main.into(), Comparer::SCRIPT.into())].into(),
        main: main.into(),
        include_dirs: Vec::new(),
        build: Vec::new(),
        run: vec![
            "python3".into(),
            Path::new(Portable::FOLDER).join(main).into(),
        ],
    }
}
