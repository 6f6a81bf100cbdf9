//! Remote modules, which `tofu init` installs and Yuba only reads.

use std::process::Command;

use crate::project::{Project, assert_has};

/// A source as written, and as OpenTofu 1.11.5 records it.
const SPELLINGS: &[(&str, &str)] = &[
    ("acme/Net/aws", "registry.opentofu.org/acme/Net/aws"),
    ("acme/net/aws//modules/a/", "registry.opentofu.org/acme/net/aws//modules/a"),
    ("Example.com/acme/net/aws", "example.com/acme/net/aws"),
    ("github.com/acme/net", "git::https://github.com/acme/net.git"),
    ("github.com/acme/net.git/a//b?ref=v1.0", "git::https://github.com/acme/net.git//a/b?ref=v1.0"),
    ("github.com/acme/net//a?ref=x/y&depth=1", "git::https://github.com/acme/net.git//a?ref=x/y&depth=1"),
    ("git@example.com:acme/net.git//a?ref=x/y&depth=1", "git::ssh://git@example.com/acme/net.git//a?depth=1&ref=x%2Fy"),
    ("git::git@example.com:acme/net.git", "git::ssh://git@example.com/acme/net.git"),
    ("git::github.com/acme/net", "git::https://github.com/acme/net.git"),
    ("git::https://example.com/net.git//a/../b?ref=v1", "git::https://example.com/net.git//b?ref=v1"),
    ("/opt/my net", "file:///opt/my net"),
    ("b.s3.amazonaws.com/net.zip", "s3::https://s3.amazonaws.com/b/net.zip"),
    ("b.s3.eu-west-1.amazonaws.com/net.zip", "s3::https://s3.eu-west-1.amazonaws.com/b/net.zip"),
    ("s3-eu-west-1.amazonaws.com/b/net.zip", "s3::https://s3-eu-west-1.amazonaws.com/b/net.zip"),
    ("www.googleapis.com/storage/v1/b/net.zip", "gcs::https://www.googleapis.com/storage/v1/b/net.zip"),
    ("oci://example.com/net?tag=1", "oci://example.com/net?tag=1"),
    ("https://example.com/net.zip//*", "https://example.com/net.zip//*"),
];

/// As `tofu init` leaves it.
fn installed(source: &str, version: Option<&str>) -> Project {
    let project = Project::empty();
    let module = serde_json::json!({ "Key": "m", "Source": source, "Version": version, "Dir": ".terraform/modules/m" });
    project.write(".terraform/modules/modules.json", serde_json::json!({ "Modules": [module] }).to_string());
    project.write(".terraform/modules/m/main.tf", "");
    project
}

fn call(project: &Project, source: &str, more: &str) {
    project.write("main.tf", format!("module \"m\" {{\n  source = \"{source}\"\n  {more}\n}}\n"));
}

#[test]
fn a_source_matches_the_way_that_tofu_records_it() {
    for (written, recorded) in SPELLINGS {
        let project = installed(recorded, None);
        call(&project, written, "");
        assert_has(&project.ok("init"), "Module module.m: .terraform/modules/m");
    }
}

#[test]
fn a_changed_source_is_noticed() {
    for (recorded, written) in [
        ("git::https://example.com/net.git?ref=v1.10", "git::https://example.com/net.git?ref=v11.0"),
        ("git::https://example.com/net.git?ref=a@b", "git::https://example.com/other.git?ref=a@b"),
        ("git::https://example.com/net.git//a", "git::https://example.com/net.git"),
        ("git::https://github.com/acme/net.git", "github.com/acme/ne-t"),
        ("registry.opentofu.org/big-acme/net/aws", "acme/net/aws"),
        ("example.com/acme/net/aws", "acme/net/aws"),
    ] {
        let project = installed(recorded, None);
        call(&project, written, "");
        project.fails("plan", "Module source has changed");
    }
}

#[test]
fn a_changed_version_or_a_lost_folder_is_noticed() {
    let project = installed("registry.opentofu.org/acme/net/aws", Some("1.2.3"));
    call(&project, "acme/net/aws", "version = \"~> 1.2\"");
    project.ok("plan");
    call(&project, "acme/net/aws", "version = \"~> 1.3\"");
    project.fails("plan", "is version 1.2.3, but `~> 1.3` is needed");
    call(&project, "acme/net/aws", "");
    std::fs::remove_dir_all(project.path(".terraform/modules/m")).unwrap();
    project.fails("init", "Run `tofu init` or `tofu get` first");
}

#[test]
fn a_module_that_tofu_cloned_is_applied() {
    let project = Project::empty();
    let run = |line: &str| {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(project.path("")).env_clear().env("PATH", std::env::var("PATH").unwrap());
        let output = command.env("HOME", project.path("")).output();
        assert!(output.as_ref().is_ok_and(|output| output.status.success()), "use ./dev test. {line}: {output:?}");
    };
    project.write("repo/inner/main.tf", "output \"o\" { value = \"cloned\" }");
    project.write("repo/outer/main.tf", "module \"i\" { source = \"../inner\" }\noutput \"o\" { value = module.i.o }");
    for step in ["init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first", "tag v1.10"] {
        run(&format!("git -C repo {step}"));
    }
    let source = format!("git::file://{}//outer?ref=v1.10", project.path("repo").display());
    call(&project, &source, "");
    project.write("outputs.tf", "output \"o\" { value = module.m.o }");
    project.fails("init", "Module not installed");
    run("tofu init");
    project.ok("plan -out=saved");
    project.ok("apply saved");
    assert_eq!(project.ok("output -raw o"), "cloned");
    call(&project, &source.replace("v1.10", "v11.0"), "");
    project.fails("plan", "Module source has changed");
}
