//! A problem's checker and interactor, made to give the same verdicts and credit in another protocol.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::scripts::{self, shell_word};
use super::staging::OutputFolder;
use super::{Export, Format};
use crate::check::described::CRASH_SIGNS;
use crate::compare::Comparer;
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::problem::{
    CheckerConfig, CheckerProtocol, Group, Interactor, InteractorProtocol, Member,
};
use crate::program::Portable;

impl Export<'_> {
    /// Whether a program may give a case other than all or none of its points.
    pub(super) fn gives_credit(&self) -> bool {
        let checker = &self.problem.checker;
        let can = !checker.is_empty()
            && matches!(checker, CheckerConfig::Programs(_, it) if !matches!(it, CheckerProtocol::Oj | CheckerProtocol::Score));
        self.problem.scoring.is_some() && (can || self.problem.interactor.is_some())
    }

    /// The arguments that the checker written by [`Self::write_checker`] needs for a case.
    pub(super) fn checker_args(&self, case: usize) -> Result<Vec<String>> {
        let args = &self.suite.cases[case].options.checker_args;
        match &self.problem.checker {
            CheckerConfig::Builtin(it) if self.problem.has_checker() => it.script_args(args),
            _ => Ok(args.clone()),
        }
    }

    /// Writes the checker as a program in the protocol `to`, even if it is a built-in one.
    pub(super) fn write_checker(&self, folder: &OutputFolder, to: CheckerProtocol) -> Result<()> {
        let (program, from) = match &self.problem.checker {
            CheckerConfig::Builtin(_) => (Some(comparing_script()), CheckerProtocol::Testlib),
            CheckerConfig::Programs(programs, protocol) if programs.len() <= 1 => {
                let program = programs.first().map(|it| self.required("checker", it));
                (program.transpose()?, *protocol)
            }
            _ => {
                return Err(Error::new(
                    "a problem with several checkers cannot be exported",
                ));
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
        scripts::wrap(folder, &program, &self.adapter("checker", from, to)?)
    }

    /// If `folder` has a Kattis validator in its subfolder `checker`, that has the last word.
    pub(super) fn write_interactor(
        &self,
        folder: &OutputFolder,
        interactor: &Interactor,
        to: InteractorProtocol,
    ) -> Result<()> {
        let [from, to] = [interactor.protocol, to].map(|protocol| match protocol {
            InteractorProtocol::Testlib => CheckerProtocol::Testlib,
            InteractorProtocol::Kattis => CheckerProtocol::Kattis,
        });
        let program = self.required("interactor", &interactor.program)?;
        scripts::wrap(folder, &program, &self.adapter("interactor", from, to)?)
    }

    pub(super) fn adapter(
        &self,
        role: &str,
        from: CheckerProtocol,
        to: CheckerProtocol,
    ) -> Result<String> {
        let (settings, gives_credit) = (self.settings_of_cases(to)?, self.gives_credit());
        let takes_worth = self.format == Format::Kattis && gives_credit;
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

    /// Shell commands that set what the format cannot tell a checker about a case. Where cases
    /// differ, they are known by the digests of their inputs.
    fn settings_of_cases(&self, to: CheckerProtocol) -> Result<String> {
        let worths = self
            .problem
            .scoring
            .iter()
            .flat_map(|root| [vec![root], root.subgroups()].concat());
        let worths = BTreeMap::from_iter(worths.flat_map(points_of_cases).rev());
        let mut by_digest = BTreeMap::new();
        for (index, case) in self.suite.cases.iter().enumerate() {
            let mut commands =
                Vec::from_iter(case.options.full_points.map(|it| format!("full={it}")));
            if to == CheckerProtocol::Cms && self.gives_credit() {
                commands.extend(worths.get(&*case.name).map(|it| format!("worth={it}")));
            }
            let args = Vec::from_iter(self.checker_args(index)?.iter().map(|it| shell_word(it)));
            if !self.passes_checker_args() && !args.is_empty() {
                commands.push(format!("set -- {}", args.join(" ")));
            }
            match by_digest.entry(sha256(&case.input).context("cannot read an input")?) {
                Entry::Vacant(entry) => drop(entry.insert(commands.join("; "))),
                Entry::Occupied(first) if *first.get() == commands.join("; ") => {}
                Entry::Occupied(_) => self.warn(&format!(
                    "the checker takes case {} for an earlier one with the same input",
                    case.name
                )),
            }
        }
        // One of them serves for an input that is not in the suite.
        let Some((_, usual)) = by_digest.pop_first() else {
            return Ok(String::new());
        };
        by_digest.retain(|_, commands| *commands != usual);
        let arms = String::from_iter(
            by_digest
                .iter()
                .map(|(digest, it)| format!("  {digest}*) {it} ;;\n")),
        );
        Ok(match (arms.is_empty(), usual.is_empty()) {
            (true, true) => String::new(),
            (true, false) => format!("  {usual}\n"),
            _ => format!("  case $(sha256sum <\"$input\") in\n{arms}  *) {usual} ;;\n  esac\n"),
        })
    }

    /// Whether the package's own settings give the checker its arguments. A later pass has another
    /// input, so its case cannot be known by that.
    pub(super) fn passes_checker_args(&self) -> bool {
        self.format == Format::Kattis || self.problem.passes > 1
    }
}

fn points_of_cases(group: &Group) -> Vec<(&str, f64)> {
    let cases = group.members.iter().filter_map(|member| match member {
        Member::Case { name, points } if points.is_finite() => Some((&**name, *points)),
        _ => None,
    });
    cases.collect()
}

fn sha256(data: &Data) -> io::Result<String> {
    let digest = Sha256::digest(data.to_vec()?);
    Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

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
