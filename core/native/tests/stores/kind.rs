//! Each kind of store, ready for projects to share.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::mirror::isolated;
use crate::project::{Project, Ran, answer};
use crate::servers::{HttpServer, Moto, Postgres};

pub const BUCKET: &str = "states";

/// An apply that has printed this holds the lock, and waits.
pub const PROMPT: &str = "Enter a value: ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Local,
    Http,
    S3,
    Pg,
    Example,
}

/// A store with no state in it yet. Its server stops when it is dropped.
pub struct Store {
    /// A whole `terraform` block, which means the same state from any folder.
    pub block: String,
    pub environment: Vec<(String, String)>,
    pub server: Server,
}

pub enum Server {
    None,
    Http(HttpServer),
    Moto(Moto),
    Postgres(Postgres),
}

pub fn backend_block(name: &str, arguments: &str) -> String {
    format!("terraform {{\nbackend {name:?} {{\n{arguments}\n}}\n}}\n")
}

/// Cargo builds another package's programs only when asked to.
#[track_caller]
pub fn require_plugin(name: &str) {
    let program = Path::new(env!("CARGO_BIN_EXE_yuba")).with_file_name(format!("yuba-store-{name}"));
    assert!(program.is_file(), "{} is missing. Run `cargo build --workspace --bins` first", program.display());
}

/// Makes the AWS libraries of both tools use the server at `address`, and nothing else.
pub fn aws_environment(address: &str) -> Vec<(String, String)> {
    let endpoint = format!("http://{address}");
    let mut pairs = vec![
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AWS_ACCESS_KEY_ID", "test-key-id"),
        ("AWS_SECRET_ACCESS_KEY", "test-secret-key"),
    ];
    let services = ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL_IAM"];
    pairs.extend(services.map(|name| (name, endpoint.as_str())));
    pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}

impl Kind {
    /// The store's files and logs go in `home`, which must outlive it.
    pub fn set_up(self, home: &Project) -> Store {
        let mut environment = Vec::new();
        let (block, server) = match self {
            Kind::Local => {
                let (path, workspaces) = (home.path("states/default.tfstate"), home.path("states/workspaces"));
                (backend_block("local", &format!("path = {path:?}\nworkspace_dir = {workspaces:?}")), Server::None)
            }
            Kind::Http => {
                let server = HttpServer::start(home);
                (server.block("/state"), Server::Http(server))
            }
            Kind::S3 => {
                require_plugin("s3");
                let moto = Moto::start(home);
                let direct = ureq::Agent::config_builder().proxy(None).build().new_agent();
                direct.put(format!("http://{}/{BUCKET}", moto.address)).send_empty().unwrap();
                environment = aws_environment(&moto.address);
                let arguments = format!(
                    r#"bucket = "{BUCKET}"
                    key = "project/state"
                    region = "us-east-1"
                    use_lockfile = true
                    use_path_style = true
                    skip_credentials_validation = true
                    skip_requesting_account_id = true
                    skip_metadata_api_check = true
                    endpoints = {{ s3 = "http://{0}", sts = "http://{0}", iam = "http://{0}" }}"#,
                    moto.address
                );
                (backend_block("s3", &arguments), Server::Moto(moto))
            }
            Kind::Pg => {
                require_plugin("pg");
                let postgres = Postgres::start(home);
                (backend_block("pg", &format!("conn_str = {:?}", postgres.url())), Server::Postgres(postgres))
            }
            Kind::Example => {
                require_plugin("folder");
                (backend_block("folder", &format!("path = {:?}", home.path("folder-store"))), Server::None)
            }
        };
        Store { block, environment, server }
    }
}

impl Store {
    /// The server's `127.0.0.1:PORT`.
    pub fn address(&self) -> String {
        match &self.server {
            Server::None => panic!("this store has no server"),
            Server::Http(server) => server.address.clone(),
            Server::Moto(moto) => moto.address.clone(),
            Server::Postgres(postgres) => format!("127.0.0.1:{}", postgres.port()),
        }
    }

    /// Projects made from now on find the server at `relay`.
    pub fn reach_through(&mut self, relay: &str) {
        let direct = self.address();
        for text in self.environment.iter_mut().map(|(_, value)| value).chain([&mut self.block]) {
            *text = text.replace(&direct, relay);
        }
    }

    /// A new folder with `main.tf` and `backend.tf`, which has not seen `init`.
    pub fn project(&self, main: &str) -> Project {
        let project = isolated(main);
        project.write("backend.tf", &self.block);
        self.environment.iter().fold(project, |project, (name, value)| project.with(name, value))
    }

    pub fn initialised(&self, main: &str) -> Project {
        let project = self.project(main);
        project.ok("init");
        project
    }
}

/// `tofu`, in the project's folder and environment.
pub fn tofu_command(project: &Project, line: &str) -> Command {
    let yuba = project.command(line);
    let mut command = Command::new("tofu");
    command.args(yuba.get_args()).current_dir(project.path("")).env_clear();
    command.envs(yuba.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("HOME", project.path("")).env("CHECKPOINT_DISABLE", "1").env("TF_CLI_ARGS", "-no-color");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn tofu(project: &Project, line: &str) -> Ran {
    answer(tofu_command(project, line).spawn().expect("`tofu` is not on PATH. Run these tests with `./dev test`"), "")
}
