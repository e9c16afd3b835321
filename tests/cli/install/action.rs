//! The shell steps of action.yml, run as GitHub would run them, on local files.

use std::fs;

use yaml_rust2::{Yaml, YamlLoader};

use super::{VERSION, archive_name, write_script};
use crate::support::{Folder, Ran, checkout, needs};

fn read_yaml(name: &str) -> Yaml {
    let text = fs::read_to_string(checkout().join(name)).unwrap();
    YamlLoader::load_from_str(&text).unwrap().remove(0)
}

/// A job of a workflow in a repository `owner/judge`, on a server that is a local folder.
pub struct Job {
    workspace: Folder,
    /// The runner's own files, and the server's.
    runner: Folder,
}

impl Job {
    pub fn new() -> Self {
        Self {
            workspace: Folder::new(),
            runner: Folder::new(),
        }
    }

    /// Runs the action's shell steps until one fails, and gives the last that ran.
    pub fn run(&self, inputs: &[(&str, &str)]) -> Ran {
        let action = read_yaml("action.yml");
        let evaluate = |expression: &Yaml| {
            let name = expression.as_str().unwrap();
            let name = name.trim_matches(['$', '{', '}', ' ']);
            if name == "github.action_repository" {
                return "owner/judge";
            }
            let name = name.strip_prefix("inputs.").unwrap();
            let declared = &action["inputs"][name];
            assert!(!declared.is_badvalue(), "action.yml has no input {name}");
            let given = inputs.iter().find(|input| input.0 == name);
            let value = given.map(|input| input.1).or(declared["default"].as_str());
            value.unwrap_or_default()
        };
        let runner = &self.runner;
        runner
            .write("path", "")
            .write("env", "")
            .write("output", "");
        let server = format!("file://{}", runner.root().display());
        let mut last = None;
        for step in action["runs"]["steps"].as_vec().unwrap() {
            let Some(line) = step["run"].as_str() else {
                continue;
            };
            let mut shell = self.workspace.program("bash");
            let path = runner.read("path").replace('\n', ":") + "/usr/bin:/bin";
            shell
                .args(["-e", "-c", line])
                .env_remove("JUDGE_CACHE_DIR")
                .env("PATH", path)
                .env("RUNNER_TEMP", runner.root())
                .env("GITHUB_SERVER_URL", &server)
                .env("GITHUB_ACTION_PATH", checkout())
                .env("GITHUB_PATH", runner.path("path"))
                .env("GITHUB_ENV", runner.path("env"))
                .env("GITHUB_OUTPUT", runner.path("output"));
            let exported = runner.read("env");
            shell.envs(exported.lines().filter_map(|line| line.split_once('=')));
            for (name, value) in step["env"].as_hash().unwrap() {
                shell.env(name.as_str().unwrap(), evaluate(value));
            }
            if !step["working-directory"].is_badvalue() {
                shell.current_dir(self.workspace.path(evaluate(&step["working-directory"])));
            }
            if last.insert(Ran::of(&mut shell)).status != 0 {
                break;
            }
        }
        last.unwrap()
    }

    /// Puts a release on the server, whose `judge` is the shell script `body`. Gives its archive's
    /// path in the runner's folder.
    fn release(&self, version: &str, body: &str) -> String {
        let folder = format!("owner/judge/releases/download/v{version}");
        let name = archive_name(version);
        write_script(&self.runner, &format!("{folder}/{name}/judge"), body);
        let pack = format!(
            "cd {folder} && tar -czf {name}.tar.gz {name} && sha256sum {name}.tar.gz >{name}.tar.gz.sha256"
        );
        self.runner.paste(&pack).exits(0);
        format!("{folder}/{name}.tar.gz")
    }
}

#[test]
fn it_installs_its_own_version_unless_another_is_named() {
    needs!("curl");
    let job = Job::new();
    job.release(VERSION, r#"echo "own $* in $JUDGE_CACHE_DIR""#);
    job.release("9.8.7", "echo other");
    let cache = job
        .runner
        .root()
        .canonicalize()
        .unwrap()
        .join("judge-cache");
    let cache = cache.display();
    job.run(&[])
        .exits(0)
        .prints(&format!("own run --strict in {cache}"));
    let outputs = format!("version={VERSION}\ncache={cache}\n");
    assert_eq!(job.runner.read("output"), outputs);

    job.run(&[("version", "v9.8.7")]).exits(0).prints("other");
    job.run(&[("version", "9.9.9")])
        .exits(1)
        .complains("cannot download");
    for version in ["latest", "1.2", "../9.8.7", "9.8.7\ncache=/"] {
        job.run(&[("version", version)])
            .exits(1)
            .complains("an exact version");
    }
}

#[test]
fn an_archive_must_match_its_checksum() {
    needs!("curl");
    let job = Job::new();
    let archive = job.release(VERSION, "echo genuine");
    let published = job.runner.read(&format!("{archive}.sha256"));
    let pinned = [("sha256", &published[..64])];
    job.run(&pinned).exits(0).prints("genuine");

    // A pinned checksum notices even an archive that was replaced together with its checksum file.
    job.release(VERSION, "touch started");
    job.run(&pinned).exits(1).complains("does not match");
    for checksum in [published.as_str(), ""] {
        job.runner.write(&format!("{archive}.sha256"), checksum);
        job.run(&[]).exits(1).complains("does not match");
    }
    assert!(!job.workspace.path("started").exists());
    assert_eq!(job.runner.read("path"), "");
}

#[test]
fn arguments_stay_text_and_the_exit_status_is_kept() {
    needs!("curl");
    let job = Job::new();
    let body = r#"[ "$1" = --version ] && exit; printf '[%s]' "${PWD##*/}" "$@"; exit 1"#;
    job.release(VERSION, body);
    job.workspace.write("a folder/a.py", "");
    let arguments = "run 'a b.py' *.py\n$HOME \"$(touch started)\" ; `id`";
    let inputs = [("arguments", arguments), ("working-directory", "a folder")];
    assert_eq!(
        job.run(&inputs).exits(1).stdout,
        "[a folder][run][a b.py][*.py][$HOME][$(touch started)][;][`id`]"
    );

    let unbalanced = job.run(&[("arguments", "run 'a.py")]);
    assert_eq!(unbalanced.exits(2).complains("cannot split").stdout, "");
}

#[test]
fn no_shell_line_holds_a_template() {
    let action = read_yaml("action.yml");
    let workflow = read_yaml(".github/workflows/release.yml");
    let jobs = workflow["jobs"].as_hash().unwrap().values();
    for job in jobs.chain([&action["runs"]]) {
        let steps = job["steps"].as_vec().unwrap().iter();
        let lines = Vec::from_iter(steps.filter_map(|step| step["run"].as_str()));
        assert!(!lines.is_empty());
        assert!(!lines.concat().contains("${{"), "{lines:?}");
    }
}
