//! The commands of the README and the guides do what those pages say.
//!
//! A fenced block with `title=NAME` is saved as that file. In `sh`, `console` and `yaml` blocks, each
//! `judge` command is run. A `console` block shows lines that it must print. It must exit with 1 if
//! one of them starts with `✗`, and else with 0.

use std::fs;
use std::path::Path;

use crate::support::{Folder, Ran, checkout};

struct Block<'a> {
    info: &'a str,
    body: &'a str,
}

fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.split_once('\n'))
        .map(|(info, body)| Block { info, body })
}

impl Block<'_> {
    /// Each command, with the lines shown after it.
    fn commands(&self) -> Vec<(String, Vec<&str>)> {
        let mut commands: Vec<(&str, Vec<&str>)> = Vec::new();
        for line in self.body.lines() {
            let command = match self.info {
                "sh" => Some(line),
                "console" => line.strip_prefix("$ "),
                "yaml" => {
                    (line.trim().strip_prefix("- ")).map(|step| step.trim_start_matches("run: "))
                }
                _ => None,
            };
            match (command, commands.last_mut()) {
                (Some(command), _) => commands.push((command, Vec::new())),
                (None, Some((_, shown))) if self.info == "console" && line != "…" => {
                    shown.push(line)
                }
                _ => {}
            }
        }
        let as_installed = |line: &str| line.replace("cargo run --release --", "judge");
        let commands = commands
            .into_iter()
            .map(|(line, shown)| (as_installed(line), shown));
        commands
            .filter(|(line, _)| line.starts_with("judge "))
            .collect()
    }

    /// Gives the number of commands run.
    fn follow(&self, folder: &Folder, place: &Path) -> usize {
        if let Some((_, name)) = self.info.split_once(" title=") {
            folder.write(name, format!("{}\n", self.body));
        }
        let commands = self.commands();
        for (line, shown) in &commands {
            let ran = Ran::of(folder.program("bash").args(["-c", line]).current_dir(place));
            let fails = shown.iter().any(|line| line.starts_with('✗'));
            assert_eq!(ran.status, i32::from(fails), "{line}\n{ran}");
            let mut printed = ran.stdout.lines();
            for wanted in shown {
                assert!(
                    printed.any(|line| line == *wanted),
                    "{line}: no `{wanted}`\n{ran}"
                );
            }
        }
        commands.len()
    }
}

/// The name and the text of each block of a page that has a title.
pub fn files_of(page: &str) -> Vec<(String, String)> {
    let page = fs::read_to_string(checkout().join(page)).unwrap();
    let file = |block: Block| {
        let (_, name) = block.info.split_once(" title=")?;
        Some((name.to_owned(), format!("{}\n", block.body)))
    };
    blocks(&page).filter_map(file).collect()
}

fn follow_guide(name: &str) {
    let (page, folder) = (
        fs::read_to_string(checkout().join(name)).unwrap(),
        Folder::new(),
    );
    assert!(
        blocks(&page)
            .map(|block| block.follow(&folder, folder.root()))
            .sum::<usize>()
            >= 2
    );
}

#[test]
fn the_contestants_guide() {
    follow_guide("docs/guide-contestant.md");
}

#[test]
fn the_setters_guide() {
    follow_guide("docs/guide-setter.md");
}

#[test]
fn the_teachers_guide() {
    follow_guide("docs/guide-teacher.md");
}

#[test]
fn the_guide_for_ci() {
    follow_guide("docs/guide-ci.md");
}

#[test]
fn golden_files() {
    follow_guide("docs/golden.md");
}

/// Its blocks stand alone: each starts in the checkout, or with `judge init` in an empty folder.
#[test]
fn the_readme() {
    let page = fs::read_to_string(checkout().join("README.md")).unwrap();
    let follow = |block: Block| {
        let folder = Folder::new();
        let place = match block.body.contains("judge init") {
            true => folder.root(),
            false => checkout(),
        };
        block.follow(&folder, place)
    };
    assert!(blocks(&page).map(follow).sum::<usize>() >= 2);
}

#[test]
fn every_link_leads_somewhere() {
    let docs = fs::read_dir(checkout().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut broken = Vec::new();
    for path in pages.chain([checkout().join("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        let prose = String::from_iter(
            page.split("\n```")
                .step_by(2)
                .flat_map(|it| it.split('`').step_by(2)),
        );
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        let local = links.filter(|link| !link.is_empty() && !link.contains("://"));
        let missing = local.filter(|link| !path.with_file_name(link).exists());
        broken.extend(missing.map(|link| format!("{}: {link}", path.display())));
    }
    assert_eq!(broken, Vec::<String>::new());
}
