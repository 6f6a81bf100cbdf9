//! moto, which stands in for AWS.

use std::fs::File;
use std::process::{Child, Command, Stdio};

use crate::mirror::eventually;
use crate::project::Project;

/// A stand-in for AWS on a loopback port.
pub struct Moto {
    server: Child,
    pub address: String,
}

impl Moto {
    pub fn start(project: &Project) -> Moto {
        let mut command = Command::new("moto_server");
        command.args(["-H", "127.0.0.1", "-p", "0"]).stdout(Stdio::null());
        let server = command.stderr(File::create(project.path("moto.log")).unwrap()).spawn();
        let server = server.expect("`moto_server` is not on PATH. Run these tests with `./dev test`");
        let mut moto = Moto { server, address: String::new() };
        let announcement = regex_lite::Regex::new(r"http://(127\.0\.0\.1:\d+)\s").unwrap();
        let address = eventually(|| Some(announcement.captures(&project.read("moto.log"))?[1].to_owned()));
        moto.address = address.unwrap_or_else(|| panic!("moto did not start:\n{}", project.read("moto.log")));
        moto
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
