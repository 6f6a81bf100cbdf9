//! A scratch folder to run the command in.

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;

/// One resource, with a variable going in and an output coming out.
pub const GREETING: &str = r#"
variable "word" { default = "hello" }
resource "terraform_data" "a" { input = var.word }
output "word" { value = terraform_data.a.output }
"#;

pub struct Project {
    folder: tempfile::TempDir,
    environment: Vec<(String, String)>,
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn empty() -> Project {
        Project { folder: tempfile::tempdir().unwrap(), environment: Vec::new() }
    }

    pub fn new(main: &str) -> Project {
        let project = Project::empty();
        project.write("main.tf", main);
        project
    }

    pub fn applied(main: &str) -> Project {
        let project = Project::new(main);
        project.ok("apply -auto-approve");
        project
    }

    pub fn with(mut self, name: &str, value: &str) -> Project {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap()).into()
    }

    /// The sorted names in a folder.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_yuba"));
        command.args(shlex::split(line).unwrap()).current_dir(self.path("")).env_clear().envs(self.environment.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.answering(line, "")
    }

    pub fn answering(&self, line: &str, input: &str) -> Ran {
        answer(self.command(line).spawn().unwrap(), input)
    }

    /// Starts the command, and returns once it has printed `cue`.
    pub fn start_until(&self, line: &str, cue: &str) -> Child {
        let mut child = self.command(line).spawn().unwrap();
        let (mut seen, mut byte) = (Vec::new(), [0]);
        while !seen.ends_with(cue.as_bytes()) {
            let count = child.stdout.as_mut().unwrap().read(&mut byte).unwrap();
            assert_eq!(count, 1, "ended before {cue:?}: {}", String::from_utf8_lossy(&seen));
            seen.extend(byte);
        }
        child
    }

    /// Standard output, of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).exits(0).stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).unwrap()
    }

    /// The command must exit with 1 and give `cause` on standard error.
    #[track_caller]
    pub fn fails(&self, line: &str, cause: &str) {
        assert_has(&self.run(line).exits(1).stderr, cause);
    }

    /// The plan JSON of `plan FLAGS`.
    #[track_caller]
    pub fn plan(&self, flags: &str) -> Value {
        self.ok(&format!("plan -out=test.plan {flags}"));
        self.json("show -json test.plan")
    }
}

pub fn answer(mut child: Child, input: &str) -> Ran {
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    child.wait_with_output().unwrap().into()
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }
}

/// However the text is wrapped.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    let flat = |text: &str| text.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
    assert!(flat(text).contains(&flat(part)), "no {part:?} in:\n{text}");
}

/// `ADDRESS ACTIONS` for each change in a plan JSON that is not a no-op.
pub fn actions(plan: &Value) -> Vec<String> {
    let describe = |change: &Value| {
        let actions: Vec<String> = serde_json::from_value(change["change"]["actions"].clone()).unwrap();
        format!("{} {}", change["address"].as_str().unwrap(), actions.join(","))
    };
    let changes = plan["resource_changes"].as_array().into_iter().flatten();
    changes.map(describe).filter(|line| !line.ends_with("no-op")).collect()
}
