//! The command's side of the plugin protocol: finding a store, its arguments, its failures, and `state_store`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::json;
use yuba_store::wire::ReadChunk;
use yuba_value::{Type, json, msgpack};

use crate::foreign::{CHUNK_SIZE, Foreign};
use crate::kind::{backend_block, require_plugin};
use crate::mirror::{assert_nothing_runs, eventually, isolated, processes, with_script};
use crate::project::{GREETING, Project, Ran, answer, assert_has};

const YUBA: &str = env!("CARGO_BIN_EXE_yuba");
const STATE: &str = "states/default.tfstate";
const LOCK: &str = "states/default.lock";
const SOURCE: &str = "example.com/test/keeper";
const REQUIRED: &str = r#"required_providers { keeper = { source = "example.com/test/keeper", version = "~> 1.0" } }"#;

fn example() -> PathBuf {
    require_plugin("folder");
    Path::new(YUBA).with_file_name("yuba-store-folder")
}

fn run_example() -> String {
    format!("exec '{}'", example().display())
}

fn install(project: &Project, path: &str, script: &str) {
    project.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path(path), Permissions::from_mode(0o755)).unwrap();
}

/// Its home is `home`, and `bin` leads its `PATH`.
fn with_backend(name: &str, arguments: &str) -> Project {
    let project = isolated(GREETING);
    project.write("backend.tf", backend_block(name, arguments));
    let (home, path) = (project.path("home"), format!("{}:/usr/bin:/bin", project.path("bin").display()));
    project.with("HOME", home.to_str().unwrap()).with("PATH", &path)
}

fn scripted(script: &str) -> Project {
    let project = with_backend("odd", r#"path = "states""#);
    install(&project, "bin/yuba-store-odd", script);
    project
}

/// The script ends at once, so the command has no process to wait for when it is done.
fn pointing_at(socket: &Path) -> String {
    format!("echo '1|6|unix|{}|grpc|'", socket.display())
}

fn foreign(arguments: &str) -> (Project, Foreign) {
    let project = with_backend("vault", arguments);
    install(&project, "bin/yuba-store-vault", &pointing_at(&project.path("socket")));
    let foreign = Foreign::start(&project.path("socket"));
    (project, foreign)
}

fn as_json(packed: &[u8], ty: &str) -> serde_json::Value {
    let value = msgpack::decode(packed, &Type::from_json(ty).unwrap()).unwrap();
    serde_json::from_str(&json::to_string(&value).unwrap()).unwrap()
}

/// An apply that holds the lock, and has asked for approval.
fn asking(project: &Project) -> Child {
    project.ok("init");
    let child = project.start_until("apply", "Enter a value");
    assert!(project.path(LOCK).exists());
    child
}

fn signal_plugin(project: &Project, signal: Signal) {
    let found = Vec::from_iter(processes(project).into_iter().filter(|(_, name)| name == "yuba-store-folder"));
    assert_eq!(found.len(), 1);
    kill_process(found[0].0, signal).unwrap();
}

fn lock_id(project: &Project) -> String {
    serde_json::from_str::<serde_json::Value>(&project.read(LOCK)).unwrap()["ID"].as_str().unwrap().into()
}

#[test]
fn the_search_goes_beside_the_command_then_through_the_plugin_folders_then_along_the_path() {
    let project = with_backend("odd", "");
    // The command's own folder is shared by all tests, so this one gets another.
    let own = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::hard_link(YUBA, own.path().join("yuba")).unwrap();
    symlink(own.path().join("yuba"), project.path("link")).unwrap();
    let folders = [own.path().to_str().unwrap(), "given", "home/.terraform.d/plugins", "bin"];
    for (rank, folder) in folders.iter().enumerate() {
        install(&project, &format!("{folder}/yuba-store-odd"), &format!("echo 'I am number {rank}' >&2"));
    }
    for (rank, folder) in folders.iter().enumerate() {
        let usual = project.command("init -plugin-dir=given");
        let mut linked = Command::new(project.path("link"));
        linked.args(usual.get_args()).current_dir(project.path("")).env_clear();
        linked.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        assert_has(&Ran::from(linked.output().unwrap()).exits(1).stderr, &format!("I am number {rank}"));
        fs::remove_file(project.path(folder).join("yuba-store-odd")).unwrap();
    }
}

#[test]
fn a_missing_plugin_says_where_it_was_sought() {
    require_plugin("folder");
    let project = with_backend("foldr", "");
    let error = project.run("init").exits(1).stderr;
    let beside = fs::canonicalize(YUBA).unwrap().parent().unwrap().display().to_string();
    for part in ["`yuba-store-foldr`", &beside, ".terraform.d/plugins", "PATH", "docs/state-stores.md", "backend.tf"] {
        assert_has(&error, part);
    }
    assert_has(&error, "Did you mean `folder`?");
    project.ok("apply -auto-approve -simulate");
}

#[test]
fn a_name_is_never_a_path() {
    for name in ["x/../odd", "", "a b"] {
        with_backend(name, "").fails("init", "Invalid backend name");
    }
}

#[test]
fn arguments_are_checked_against_the_plugins_schema() {
    require_plugin("folder");
    for (arguments, cause) in [
        ("", "requires the argument `path`"),
        ("path = null", "requires the argument `path`"),
        ("pth = \"states\"", "Did you mean `path`?"),
        ("path = [\"states\"]", "cannot use this `path`"),
        ("path = \"\"", "must name a folder"),
    ] {
        let error = with_backend("folder", arguments).run("init").exits(1).stderr;
        assert_has(&error, cause);
        assert_has(&error, "backend \"folder\"");
    }
    foreign("limits { trys = 1 }").0.fails("init", "no argument `limits.trys`");
    foreign("limits {}\nlimits {}").0.fails("init", "exactly one object");
    for setting in ["is_cold=hunter2", "zones=hunter2", "limits={tries=\"hunter2\"}"] {
        let error = foreign("").0.run(&format!("init '-backend-config={setting}'")).exits(1).stderr;
        assert_has(&error, "Invalid argument");
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn arguments_arrive_in_the_schemas_types() {
    let (project, foreign) = foreign("shelf = 7\nunheard_of = null\nlimits { tries = \"3\" }");
    project.ok(r#"init -backend-config=is_cold=true '-backend-config=zones=["a", "b"]'"#);
    project.ok("plan");
    let ty = r#"["object", {"token": "string", "shelf": "string", "is_cold": "bool", "zones": ["list", "string"],
        "limits": ["object", {"tries": "number"}]}]"#;
    let expected = json!({"token": null, "shelf": "7", "is_cold": true, "zones": ["a", "b"], "limits": {"tries": 3}});
    assert_eq!(as_json(&foreign.books.lock().unwrap().config, ty), expected);
}

#[test]
fn chunks_have_the_plugins_size_and_must_add_up() {
    let (project, foreign) = foreign("");
    project.ok("init");
    project.ok("apply -auto-approve");
    assert_eq!(foreign.books.lock().unwrap().largest_chunk, CHUNK_SIZE);
    assert_eq!(project.ok("output -raw word"), "hello");
    type Damage = fn(&mut Vec<ReadChunk>);
    let damages: [(Damage, &str); 4] = [
        (|chunks| chunks.truncate(2), "it ends after 200 of"),
        (|chunks| chunks.swap(1, 2), "starts at byte 200, where 100 was due"),
        (|chunks| chunks[1].total_length = -1, "its length changed"),
        (|chunks| chunks[0].total_length = 0, "longer than the 0 bytes"),
    ];
    for (damage, cause) in damages {
        foreign.books.lock().unwrap().damage = Some(damage);
        project.fails("plan", cause);
    }
}

#[test]
fn a_state_of_50_megabytes_goes_there_and_back() {
    require_plugin("folder");
    let (project, text) = (with_backend("folder", r#"path = "states""#), "0123456789".repeat(5_000_000));
    let outputs = format!(r#"{{"big": {{"type": "string", "value": "{text}"}}}}"#);
    project.write("big.tfstate", format!(r#"{{"version": 4, "serial": 1, "lineage": "l", "outputs": {outputs}}}"#));
    project.ok("init");
    project.ok("state push big.tfstate");
    assert!(project.ok("state pull").contains(&format!("\"{text}\"")));
}

#[test]
fn a_foreign_refusal_is_waited_out_and_shows_no_secret() {
    let (project, foreign) = foreign("token = \"hunter2\"\nshelf = \"https://me:swordfish@example.com/top\"");
    project.ok("init");
    let refuse = |times| {
        let mut books = foreign.books.lock().unwrap();
        (books.refusals, books.refusal) = (times, "hunter2 and swordfish must wait".into());
    };
    refuse(1);
    let error = project.run("plan").exits(1).stderr;
    assert_has(&error, "(sensitive value) and (sensitive value) must wait");
    assert!(!error.contains("Waiting"), "{error}");
    refuse(3);
    let notice = project.run("plan -lock-timeout=10m").exits(0).stderr;
    assert_eq!(notice.matches("Waiting up to").count(), 1, "{notice}");
    assert_has(&notice, "vault(shelf=https://me:(sensitive value)@example.com/top)");
}

#[test]
fn an_error_at_the_block_shows_no_argument() {
    let project = with_backend("absent", "");
    project.write("backend.tf", "terraform {\n  backend \"absent\" { token = \"hunter2\" }\n}\n");
    let error = project.run("init").exits(1).stderr;
    assert_has(&error, "backend \"absent\"");
    assert!(!error.contains("hunter2"), "{error}");
}

#[test]
fn one_that_cannot_start_is_blamed_as_a_store() {
    for (script, cause) in [
        ("exit 7", "exit status: 7"),
        ("echo 'Usage: odd FILE'; exec sleep 600", "printed `Usage: odd FILE` instead of a handshake"),
        ("head -c 9000 /dev/zero; exec sleep 600", "instead of a handshake"),
    ] {
        let project = scripted(&format!("echo \"last words, $ODD_PASSWORD\" >&2; {script}"));
        let project = project.with("ODD_PASSWORD", "hunter2");
        let error = project.run("init").exits(1).stderr;
        for part in ["Cannot start the state store", "`odd`", "last words, (sensitive value)", cause] {
            assert_has(&error, part);
        }
        assert!(!error.contains("provider"), "{error}");
        assert_nothing_runs(&project);
    }
    scripted("exec sleep 600").with("YUBA_STORE_TIMEOUT", "0.5").fails("init", "YUBA_STORE_TIMEOUT");
}

#[test]
fn a_fresh_process_releases_the_lock_of_one_that_died_or_fell_silent() {
    for (signal, cause) in [(Signal::KILL, "SIGKILL"), (Signal::STOP, "YUBA_STORE_TIMEOUT")] {
        let project = scripted(&run_example()).with("YUBA_STORE_TIMEOUT", "20");
        let apply = asking(&project);
        signal_plugin(&project, signal);
        let error = answer(apply, "yes\n").exits(1).stderr;
        assert_has(&error, "The state store `odd`");
        assert_has(&error, cause);
        assert!(!project.path(LOCK).exists() && !project.path(STATE).exists(), "{error}");
        assert_nothing_runs(&project);
    }
}

#[test]
fn a_lock_that_cannot_be_released_is_named() {
    let project = scripted(&run_example());
    let apply = asking(&project);
    install(&project, "bin/yuba-store-odd", "exit 1");
    signal_plugin(&project, Signal::KILL);
    let way_out = format!("force-unlock {}", lock_id(&project));
    assert_has(&answer(apply, "no\n").exits(1).stderr, &format!("`yuba {way_out}`"));
    install(&project, "bin/yuba-store-odd", &run_example());
    project.answering(&way_out, "yes\n").exits(0);
    project.ok("apply -auto-approve");
}

#[test]
fn ctrl_c_leaves_the_store_time_to_save_and_unlock() {
    let main = r#"
resource "terraform_data" "first" {}
resource "time_sleep" "second" {
  create_duration = "1h"
  depends_on      = [terraform_data.first]
}"#;
    let project = scripted(&run_example());
    project.write("main.tf", main);
    project.ok(&format!("init -plugin-dir='{}'", crate::mirror::mirror()));
    let apply = project.command("apply -auto-approve").process_group(0).spawn().unwrap();
    eventually(|| project.path(STATE).exists().then_some(())).expect("no state was written");
    // As a terminal does it.
    kill_process_group(Pid::from_child(&apply), Signal::INT).unwrap();
    let error = answer(apply, "").exits(1).stderr;
    assert!(!error.contains("state store") && !project.path(LOCK).exists(), "{error}");
    assert_eq!(project.ok("state list"), "terraform_data.first\n");
    assert_nothing_runs(&project);
}

#[test]
fn readers_of_one_configuration_share_a_process_and_idle_ones_end() {
    let project = scripted(&format!("echo >> starts; {}", run_example()));
    project.ok("init");
    project.ok("apply -auto-approve");
    for index in 0..40 {
        project.write(&format!("reader/{index}/default.tfstate"), project.read(STATE));
    }
    let read = |path: &str| {
        let source = format!("count = 40\nbackend = \"odd\"\nconfig = {{ path = {path} }}");
        let output =
            r#"resource "terraform_data" "a" { input = distinct(data.terraform_remote_state.all[*].outputs.word) }"#;
        project.write("reader/main.tf", format!("data \"terraform_remote_state\" \"all\" {{\n{source}\n}}\n{output}"));
        project.start_until("-chdir=reader apply", "Enter a value")
    };
    answer(read("\"../states\""), "yes\n").exits(0);
    assert_eq!(project.read("reader/starts"), "\n");
    assert_has(&project.read("reader/terraform.tfstate"), "hello");
    fs::remove_file(project.path("reader/terraform.tfstate")).unwrap();
    let apply = read("count.index");
    assert!(processes(&project).len() < 30, "{:?}", processes(&project));
    answer(apply, "yes\n").exits(0);
}

/// The example, or `script`, installed as a provider.
fn with_provider(settings: &str, script: &str) -> Project {
    let project = with_script(GREETING, SOURCE, script);
    project.write("store.tf", format!("terraform {{\n{REQUIRED}\n{settings}\n}}\n"));
    project
}

fn state_store(kind: &str, body: &str) -> String {
    format!("state_store \"{kind}\" {{\n{body}\n}}")
}

const IN_STATES: &str = "provider \"keeper\" {}\npath = \"states\"";

#[test]
fn a_state_store_uses_its_providers_store() {
    let project = with_provider(&state_store("folder", IN_STATES), &run_example());
    project.ok("init");
    project.ok("plan -out=saved");
    project.ok("apply saved");
    assert_has(&project.read(STATE), "hello");
    project.ok("plan -detailed-exitcode");
    project.ok("workspace new other");
    assert_has(&project.ok("workspace list"), "default * other");
    project.ok("workspace select default");

    fs::remove_file(project.path("store.tf")).unwrap();
    project.ok("init -migrate-state");
    assert_has(&project.read("terraform.tfstate"), "hello");
}

#[test]
fn a_state_store_in_json_overrides_a_backend() {
    let project = with_provider("backend \"local\" {}", &run_example());
    let store = json!({"folder": {"provider": {"keeper": {}}, "path": "states"}});
    project.write("override.tf.json", json!({"terraform": {"state_store": store}}).to_string());
    project.ok("init");
    project.ok("apply -auto-approve");
    assert!(project.path(STATE).exists() && !project.path("terraform.tfstate").exists());
}

#[test]
fn a_state_stores_provider_is_configured() {
    let provider = "provider \"keeper\" {\nsite = var.word\ntoken = \"hunter2\"\n}";
    let project = with_provider(&state_store("attic", provider), &pointing_at(Path::new("socket")));
    let foreign = Foreign::start(&project.path("socket"));
    project.ok("init");
    project.ok("apply -auto-approve");
    let ty = r#"["object", {"token": "string", "site": "string"}]"#;
    assert_eq!(
        as_json(&foreign.books.lock().unwrap().provider_config, ty),
        json!({"token": "hunter2", "site": "hello"})
    );

    project.write("store.tf", project.read("store.tf").replace("attic", "local"));
    project.fails("init -reconfigure", "has no state store `local`. It offers `attic`, `vault`.");
}

#[test]
fn a_real_provider_has_no_store() {
    let project = isolated("");
    let required = r#"required_providers { time = { source = "hashicorp/time" } }"#;
    project.write("main.tf", format!("terraform {{\n{required}\n{}\n}}", state_store("clock", "provider \"time\" {}")));
    project
        .fails(&format!("init -plugin-dir='{}'", crate::mirror::mirror()), "no state store `clock`. It offers none.");
}

#[test]
fn a_simulated_state_store_is_a_stand_in() {
    let project = with_provider(&state_store("folder", IN_STATES), "exit 1");
    project.ok("init -simulate");
    project.ok("apply -auto-approve -simulate");
    assert_eq!(project.ok("output -simulate -raw word"), "hello");
    assert!(!project.path("states").exists());
}

#[test]
fn mistakes_in_a_state_store_block() {
    let sound = state_store("folder", IN_STATES);
    for (settings, cause) in [
        (format!("{sound}\nbackend \"local\" {{}}"), "keep `backend` or `state_store`"),
        (format!("{sound}\ncloud {{}}"), "`cloud`"),
        (format!("{sound}\n{sound}"), "Declared twice"),
        (state_store("folder", ""), "says which provider serves it"),
        (state_store("folder", "provider {}"), "Wrong number of labels"),
        (state_store("folder", "provider \"keper\" {}"), "Did you mean `keeper`?"),
        (state_store("folder", &format!("{IN_STATES}\nprovider \"keeper\" {{}}")), "Declared twice"),
        (state_store("folder", "provider \"keeper\" { site = 1 }"), "has no argument `site`"),
    ] {
        with_provider(&settings, &run_example()).fails("init", cause);
    }
    let project = with_provider(&sound, &run_example());
    project.write("store.tf", project.read("store.tf").replace("~> 1.0", "~> 2.0"));
    project.fails("init", "Provider not installed");
}
