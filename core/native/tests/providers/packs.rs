//! `provider capture` and `provider compare`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::project::{Project, actions, assert_has};

const PET: &str = r#"
terraform {
  required_providers { random = { source = "example/random" } }
}
variable "prefix" { default = "a" }
resource "random_pet" "a" { prefix = var.prefix }
"#;
const CAPTURE: &str = "provider capture example/random -plugin-dir=plugins";
const COMPARE: &str = "provider compare example/random -plugin-dir=plugins";

fn plugins() -> PathBuf {
    std::env::var_os("PLUGINS").expect("PLUGINS is set by `./dev env`").into()
}

/// Under another namespace, the provider has no built-in pack and no hand-written behaviour.
fn stranger() -> Project {
    let project = Project::new(PET);
    let namespace = project.path("plugins/registry.opentofu.org/example");
    fs::create_dir_all(&namespace).unwrap();
    std::os::unix::fs::symlink(plugins().join("registry.opentofu.org/hashicorp/random"), namespace.join("random"))
        .unwrap();
    project
}

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn a_captured_pack_gives_the_simulation_defaults_and_replacements() {
    let project = stranger();
    project.fails("plan -simulate", "`yuba provider capture example/random`");
    assert_has(&project.run(CAPTURE).exits(0).stderr, "Probed 10 of 10");
    let plan = project.plan("-simulate");
    assert_eq!(plan["resource_changes"][0]["change"]["after"]["separator"], "-");
    project.ok("apply -simulate -auto-approve");
    assert_eq!(actions(&project.plan("-simulate -var=prefix=b")), ["random_pet.a delete,create"]);

    project.write(".yuba/packs/example/random/index.pack", "<html>");
    project.fails("plan -simulate", "example/random/index.pack is not a Yuba pack");
}

#[test]
fn a_pack_in_the_folder_comes_before_the_built_in_one() {
    let project = Project::new("resource \"random_pet\" \"a\" {}");
    project.write("own.hcl", "resource \"random_pet\" {\n  defaults = { length = 7 }\n}\n");
    project.ok(&format!("provider capture random -overrides=own.hcl '-plugin-dir={}'", plugins().display()));
    assert_eq!(project.plan("-simulate")["resource_changes"][0]["change"]["after"]["length"], 7);
}

#[test]
fn a_mistake_in_the_overrides_is_named() {
    let project = stranger();
    for (text, cause) in [
        ("resource \"random_pte\" {}", "`random_pet`"),
        ("resource \"random_pet\" { default = {} }", "unknown field `default`"),
        ("resource \"random_pet\" { samples = { size = [1] } }", "the schema has no `size`"),
        ("resource {{", "own.hcl"),
    ] {
        project.write("own.hcl", text);
        project.fails(&format!("{CAPTURE} -overrides=own.hcl"), cause);
    }
}

#[test]
fn a_comparison_finds_a_pack_that_is_wrong() {
    let project = stranger();
    project.ok(&format!("{CAPTURE} -reuse=probes.json"));
    assert_has(&project.ok(COMPARE), "random_pet: 21 of 21 agree");

    project.write("probes.json", project.read("probes.json").replace(r#""prefix":"always","#, ""));
    project.ok(&format!("{CAPTURE} -reuse=probes.json"));
    assert_has(&project.ok(COMPARE), "changing prefix: the provider replaces, the simulation updates");
}

#[test]
fn the_small_built_in_packs_are_what_a_capture_gives() {
    let (project, root) = (Project::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    for name in ["random", "null", "local", "tls", "time"] {
        let overrides = fs::read(root.join(format!("packs/hashicorp/{name}.hcl")));
        project.write("own.hcl", overrides.unwrap_or_default());
        project.ok(&format!("provider capture {name} -overrides=own.hcl -out=. '-plugin-dir={}'", plugins().display()));
        let folder = format!("hashicorp/{name}");
        let is_fresh = files(&project.path(&folder)) == files(&root.join("static/packs").join(&folder));
        assert!(is_fresh, "run `./dev packs {name}`");
    }
}

#[test]
fn the_built_in_aws_pack_plans_as_the_provider_does() {
    let report = Project::empty().ok(&format!("provider compare aws -types=8 '-plugin-dir={}'", plugins().display()));
    let line = report.lines().find(|line| line.contains("All probes")).unwrap();
    let counts = Vec::from_iter(line.split_whitespace().filter_map(|word| word.parse::<usize>().ok()));
    assert!(counts[1] > 100 && counts[0] * 100 >= counts[1] * 95, "{report}");
}
