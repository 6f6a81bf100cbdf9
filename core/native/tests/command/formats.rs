//! What a release stored still opens, and a damaged copy of it is refused by name and left as it is.

use std::fs;
use std::path::Path;

use futures::executor::block_on;
use yuba_engine::PlanOptions;
use yuba_sim::{Link, Sandbox, embedded_packs};

use crate::project::{Project, actions, assert_has};

const STATE: &str = ".yuba/states/local/terraform.tfstate";
const CLOUD: &str = ".yuba/cloud.json";
const INDEX: &str = ".yuba/packs/hashicorp/null/index.pack";
const PART: &str = ".yuba/packs/hashicorp/null/8e94a90aaa53.pack";
const GROWN: [&str; 2] = ["null_resource.hook[2] create", "terraform_data.settings update"];

fn stored(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/1").join(name)).unwrap()
}

fn project() -> Project {
    let project = Project::empty().with("YUBA_SIMULATE", "1");
    for (path, name) in [
        ("main.tf", "project/main.tf"),
        ("net/main.tf", "project/net/main.tf"),
        (STATE, "statefile.json"),
        (CLOUD, "cloud.json"),
        (INDEX, "pack/index.pack"),
        (PART, "pack/8e94a90aaa53.pack"),
        ("saved.plan", "saved.plan"),
        ("saved-stack.plan", "saved-stack.plan"),
    ] {
        project.write(path, stored(name));
    }
    project
}

#[test]
fn a_statefile_its_cloud_and_a_pack_open() {
    let project = project();
    let plan = project.plan("");
    assert_eq!((actions(&plan), plan.get("resource_drift")), (Vec::new(), None));
    assert_eq!(project.ok("state list").lines().count(), 5);
    assert_has(&project.ok("state show terraform_data.settings"), "password = (sensitive value)");
    // Only the stored record of `ignore_drift` tells this edit from drift.
    project.write("net/main.tf", project.read("net/main.tf").replace("platform", "network"));
    assert_has(&project.ok("plan"), "0 to add, 2 to change");
}

#[test]
fn saved_plans_apply() {
    assert_eq!(actions(&project().json("show -json saved.plan")), GROWN);
    for line in ["apply saved.plan", "stack apply saved-stack.plan"] {
        let project = project();
        assert_has(&project.ok(line), "1 added, 1 changed, 0 destroyed");
        project.ok("plan -var size=3 -detailed-exitcode");
    }
}

#[test]
fn a_link_opens_with_its_world_and_its_history() {
    let link = Link::read(String::from_utf8(stored("link.txt")).unwrap().trim_end()).unwrap();
    assert_eq!(link.history.files_after(1)["main.tf"].as_bytes(), stored("project/main.tf"));
    let mut sandbox = Sandbox::new(embedded_packs());
    sandbox.restore(&link.world).unwrap();
    sandbox.files = link.files;
    let plan = block_on(sandbox.plan(&PlanOptions::default()));
    assert_eq!(yuba_report::view::stack(&plan).summary.to_string(), "1 to add, 1 to change, 0 to destroy");
}

#[test]
fn a_cut_off_or_foreign_file_is_named_and_left_alone() {
    for (path, line) in [
        (STATE, "apply -auto-approve -var size=3"),
        (CLOUD, "apply -auto-approve -var size=3"),
        (INDEX, "apply -auto-approve -var size=3"),
        (PART, "apply -auto-approve -var size=3"),
        ("saved.plan", "apply saved.plan"),
        ("saved-stack.plan", "stack apply saved-stack.plan"),
    ] {
        let whole = fs::read(project().path(path)).unwrap();
        let cuts = [&whole[..whole.len() / 2], &whole[..whole.len() - 2]].map(|cut| (cut, "cut off"));
        let foreign =
            [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], br#"{"name": "a package"}"#].map(|bytes| (bytes, " is n"));
        for (bytes, cause) in cuts.into_iter().chain(foreign) {
            let project = project();
            project.write(path, bytes);
            let said = project.run(line).exits(1).stderr;
            assert_has(&said, path.rsplit('/').next().unwrap());
            assert_has(&said, cause);
            assert_eq!(fs::read(project.path(path)).unwrap(), bytes, "{path}");
            assert!(path == STATE || project.read(STATE).as_bytes() == stored("statefile.json"), "{path}");
        }
    }
}

#[test]
fn what_only_resembles_a_statefile_is_refused_with_the_cause() {
    let text = String::from_utf8(stored("statefile.json")).unwrap();
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for (bytes, cause) in [
        (&wide[..], "not saved as UTF-8"),
        (b"{\"lineage\": \"\xc3", "cut off"),
        (br#"{"version": 4, "packages": {}}"#, "no statefile"),
    ] {
        let project = project();
        project.write(STATE, bytes);
        project.fails("apply -auto-approve -var size=3", cause);
        assert_eq!(fs::read(project.path(STATE)).unwrap(), bytes);
    }
}

#[test]
fn a_link_that_is_cut_anywhere_says_so() {
    let link = String::from_utf8(stored("link.txt")).unwrap();
    for end in 0..link.trim_end().len() {
        assert_eq!(Link::read(&link[..end]).unwrap_err().summary, "The link is cut off or damaged", "at {end}");
    }
}
