//! Which provider `init` chooses, among folders of programs that are never run.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::project::{Project, assert_has};

const LOCK_FILE: &str = ".terraform.lock.hcl";
/// What `tofu init` records for version 1.0.0 as `install` writes it.
const HASH: &str = "h1:dbUOvb3VSevTNIn8V0PVjWaDUwEoBvR+TzS31/IL2Tk=";
const OTHER_HASH: &str = "h1:i6oZOXatQdMCqCJMYVQ/OZSPiiJ7vCYB9PF/BIEeXK8=";
const ZIP_HASH: &str = "zh:0000000000000000000000000000000000000000000000000000000000000000";

/// With a home of its own, so that nobody's CLI configuration takes part.
fn needing(versions: &str) -> Project {
    let required = format!("toy = {{ source = \"acme/toy\", version = \"{versions}\" }}");
    let project = Project::new(&format!("terraform {{\n  required_providers {{\n    {required}\n  }}\n}}\n"));
    let home = project.path("home");
    project.with("HOME", home.to_str().unwrap())
}

fn platform() -> String {
    let architecture = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    format!("{}_{architecture}", std::env::consts::OS.replace("macos", "darwin"))
}

/// Gives the program's path.
fn install(project: &Project, mirror: &str, version: &str) -> String {
    let package = format!("{mirror}/registry.opentofu.org/acme/toy/{version}/{}", platform());
    project.write(&format!("{package}/docs/index.md"), "docs");
    project.write(&format!("{package}/docs.txt"), "sorts before the folder");
    let program = format!("{package}/terraform-provider-toy_v{version}");
    write_program(project, &program, version);
    program
}

fn write_program(project: &Project, path: &str, content: &str) {
    project.write(path, content);
    fs::set_permissions(project.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

fn lock(project: &Project, version: &str, hashes: &[&str]) {
    let body = format!("  version = \"{version}\"\n  constraints = \">= 1.0.0\"\n  hashes = {hashes:?}");
    project.write(LOCK_FILE, format!("# A comment {{\nprovider \"registry.opentofu.org/acme/toy\" {{\n{body}\n}}\n"));
}

#[test]
fn the_newest_allowed_version_is_chosen_and_the_folders_are_remembered() {
    let project = needing("~> 1.2");
    let [_, newest, ..] = [("a", "1.9.0"), ("b", "1.10.0"), ("a", "2.0.0"), ("a", "1.11.0-rc1")]
        .map(|(mirror, version)| install(&project, mirror, version));
    project.write("a/registry.opentofu.org/acme/toy/1.12.0/plan9_mips/terraform-provider-toy", "");
    assert_has(&project.ok("init -plugin-dir=a -plugin-dir=b"), &format!("acme/toy 1.10.0: {newest}"));
    project.fails("init -plugin-dir=typo", "No such folder");
    assert_has(&project.ok("init"), &newest);
    assert!(!project.path(LOCK_FILE).exists());
    project.fails("init -plugin-dir=", "Provider not installed");
}

#[test]
fn a_missing_provider_says_where_it_was_sought_and_how_to_get_it() {
    let project = needing(">= 2");
    install(&project, "mirror", "1.0.0");
    for part in ["mirror, typo (no such folder)", "Other versions are there: 1.0.0.", "Run `tofu init`"] {
        project.fails("init -plugin-dir=mirror -plugin-dir=typo", part);
    }
}

#[test]
fn what_tofu_installed_is_used_in_the_data_folder() {
    let project = needing("1.0.0");
    let program = install(&project, ".terraform/providers", "1.0.0");
    assert_has(&project.ok("init"), &program);
    let project = project.with("TF_DATA_DIR", "data");
    project.fails("init", "Provider not installed");
    let program = install(&project, "data/providers", "1.0.0");
    assert_has(&project.ok("init"), &program);
}

#[test]
fn mirrors_of_the_cli_configuration_serve_what_their_patterns_allow() {
    let project = needing(">= 1").with("TF_CLI_CONFIG_FILE", "rc");
    let [one, two] = [("one", "1.0.0"), ("two", "2.0.0")].map(|(mirror, version)| install(&project, mirror, version));
    let configure = |rule: &str| {
        let second = format!("filesystem_mirror {{\r\n path = \"two\"\r\n {rule}\r\n}}");
        let methods = format!("filesystem_mirror {{ path = \"one\" }}\r\n{second}\r\ndirect {{}}");
        project.write("rc", format!("\u{feff}provider_installation {{\r\n{methods}\r\n}}\r\n"));
    };
    for (rule, chosen) in [
        ("", &two),
        (r#"include = ["Acme/*"]"#, &two),
        (r#"include = ["*/*/*"]"#, &two),
        (r#"include = ["example.com/*/*", "acme/other"]"#, &one),
        (r#"exclude = ["registry.opentofu.org/acme/toy"]"#, &one),
    ] {
        configure(rule);
        assert_has(&project.ok("init"), chosen);
    }
    configure(r#"include = ["*/toy"]"#);
    project.fails("init", "`*/toy` is not of the form");
    assert_has(&project.ok("init -plugin-dir=one"), &one);
}

#[test]
fn the_cli_configuration_is_found_at_home() {
    let hcl = r#"provider_installation { filesystem_mirror { path = "mirror" } }"#;
    let json = r#"{"provider_installation": [{"filesystem_mirror": {"path": "mirror"}}]}"#;
    for (file, content) in [
        ("home/.tofurc", hcl),
        ("home/.terraformrc", hcl),
        ("home/.terraform.d/mirrors.tfrc.json", json),
        ("xdg/opentofu/tofurc", hcl),
    ] {
        let project = needing(">= 1").with("XDG_CONFIG_HOME", "xdg");
        let program = install(&project, "mirror", "1.0.0");
        install(&project, "terraform.d/plugins", "2.0.0");
        project.write(file, content);
        assert_has(&project.ok("init"), &program);
    }
}

#[test]
fn without_a_cli_configuration_some_mirrors_are_implied() {
    for mirror in ["terraform.d/plugins", "home/.terraform.d/plugins"] {
        let project = needing(">= 1");
        let program = install(&project, mirror, "1.0.0");
        project.write("below/main.tf", project.read("main.tf"));
        assert_has(&project.ok("-chdir=below init"), &program);
    }
}

#[test]
fn a_broken_cli_configuration_is_placed_but_not_quoted() {
    let project = needing(">= 1");
    project.write("home/.tofurc", "a { b { c = 1 } }\ncredentials \"x\" {\n  token = = \"hunter2\"\n}\n");
    project.fails("init", ".tofurc has a syntax error at line 3");
    assert!(!project.run("init").stderr.contains("hunter2"));
    project.write("home/.tofurc", format!("a = {}", "[".repeat(100_000)));
    project.fails("init", "nests too deeply");
}

#[test]
fn a_development_override_passes_by_versions_and_the_lock_file() {
    let project = needing(">= 1");
    lock(&project, "1.0.0", &[OTHER_HASH]);
    write_program(&project, "build/terraform-provider-toy", "");
    project.write("home/.tofurc", "provider_installation {\n  dev_overrides {\n    \"acme/toy\" = \"build\"\n  }\n}\n");
    assert_has(&project.ok("init"), "from `dev_overrides`: build/terraform-provider-toy");
    project.with("TF_REATTACH_PROVIDERS", "{}").fails("init", "TF_REATTACH_PROVIDERS is set");
}

#[test]
fn a_package_that_cannot_run_is_named() {
    let project = needing(">= 1");
    let program = install(&project, "mirror", "1.0.0");
    fs::set_permissions(project.path(&program), fs::Permissions::from_mode(0o644)).unwrap();
    project.fails("init -plugin-dir=mirror", "is not executable");
    fs::remove_file(project.path(&program)).unwrap();
    project.fails("init", "has no program named `terraform-provider-toy`");
    let archive = format!("mirror/registry.opentofu.org/acme/toy/terraform-provider-toy_2.0.0_{}.zip", platform());
    project.write(&archive, "");
    project.fails("init", &format!("{archive} is a zip archive"));
    let program = install(&project, "mirror", "2.0.0");
    assert_has(&project.ok("init"), &program);
}

#[test]
fn the_lock_file_selects_the_version() {
    let project = needing(">= 1");
    let [locked, _] = ["1.0.0", "2.0.0"].map(|version| install(&project, "mirror", version));
    lock(&project, "1.0.0", &[]);
    assert_has(&project.ok("init -plugin-dir=mirror"), &locked);
    let upgrade = project.run("init -upgrade").exits(0);
    assert_has(&(upgrade.stdout + &upgrade.stderr), "Providers not upgraded");
    lock(&project, "1.5.0", &[]);
    project.fails("init", "1.5.0, which .terraform.lock.hcl selects, is not in mirror");
    lock(&project, "0.9.0", &[]);
    project.fails("init", "at 0.9.0, but the configuration needs `>= 1.0.0`");
}

#[test]
fn a_package_must_have_a_hash_from_the_lock_file() {
    let project = needing(">= 1");
    let program = install(&project, "mirror", "1.0.0");
    lock(&project, "1.0.0", &[OTHER_HASH, ZIP_HASH]);
    project.fails("init -plugin-dir=mirror", "does not match the lock file");
    lock(&project, "1.0.0", &[OTHER_HASH, HASH, ZIP_HASH]);
    // Only the hash of a file that has been left alone for a while is remembered.
    std::thread::sleep(std::time::Duration::from_secs(3));
    project.ok("init");
    assert_eq!(project.names("home/.cache/yuba/hashes").len(), 3);

    let modified = project.path(&program).metadata().unwrap().modified().unwrap();
    project.write(&program, "6.6.6");
    fs::File::open(project.path(&program)).unwrap().set_modified(modified).unwrap();
    project.fails("init", "does not match the lock file");
    project.write("thing.tf", "resource \"toy_thing\" \"a\" {}");
    project.fails("plan", "does not match the lock file");
}

#[test]
fn with_only_hashes_of_archives_a_package_runs_once_init_has_trusted_it() {
    let project = needing(">= 1");
    project.write("thing.tf", "resource \"toy_thing\" \"a\" {}");
    let program = install(&project, "terraform.d/plugins", "1.0.0");
    lock(&project, "1.0.0", &[ZIP_HASH]);
    project.fails("plan", "Provider not verified");
    project.ok("init");
    // The plan gets as far as starting the program, which is none.
    assert!(!project.run("plan").stderr.contains("Provider not verified"));
    project.write(&program, "changed");
    project.fails("plan", "Provider not verified");
}

#[test]
fn a_damaged_lock_file_is_refused() {
    let project = needing(">= 1");
    install(&project, "terraform.d/plugins", "1.0.0");
    let block = "provider \"registry.opentofu.org/acme/toy\" {\n  version = \"1.0.0\"\n}\n";
    for (content, cause) in [
        (format!("{block}<<<<<<< HEAD\n"), "syntax error at line 4"),
        (block.repeat(2), "listed more than once"),
        (block.replace("1.0.0", "latest"), "`latest` is not a version"),
        (block.replace("version", "versions"), "lacks an argument"),
        (block.replace("registry.opentofu.org/", ""), "not a full provider address"),
        (block.replace('}', "  hashes = [\"abc\"]\n}"), "does not start with a scheme"),
    ] {
        project.write(LOCK_FILE, content);
        project.fails("init", cause);
    }
}

#[test]
fn a_provider_that_only_the_state_needs_is_sought_too() {
    let project = needing(">= 1");
    project.write("main.tf", "");
    let resource = serde_json::json!({
        "mode": "managed", "type": "toy_thing", "name": "a",
        "provider": "provider[\"registry.opentofu.org/acme/toy\"]",
        "instances": [{ "schema_version": 0, "attributes": {} }],
    });
    let state = serde_json::json!({ "version": 4, "serial": 1, "lineage": "x", "resources": [resource] });
    project.write("terraform.tfstate", state.to_string());
    project.fails("init", "Only the state needs it");
    let program = install(&project, "mirror", "1.0.0");
    assert_has(&project.ok("init -plugin-dir=mirror"), &program);
}
