//! A store's credentials stay out of saved plans, and apply finds them again.

use crate::http_server::Reply;
use crate::kind::backend_block;
use crate::project::{GREETING, Project, assert_has};
use crate::servers::HttpServer;

const SECRET: &str = "canary-7c1f";
/// `me:SECRET`
const AUTHORIZATION: &str = "Basic bWU6Y2FuYXJ5LTdjMWY=";
const ELSEWHERE: &str = "This plan is for another state";

fn guarded(project: &Project) -> HttpServer {
    let server = HttpServer::start(project);
    server.script(|request, _| {
        (request.headers.get("authorization").is_none_or(|given| given != AUTHORIZATION)).then(|| Reply::new(401, ""))
    });
    server
}

fn arguments(server: &HttpServer, more: &str) -> String {
    format!("address = {:?}\nusername = \"me\"\n{more}", server.url("/state"))
}

#[track_caller]
fn assert_clean(project: &Project) {
    assert!(!project.read("change").contains(SECRET));
}

fn with_the_plan(main: &str, planner: &Project) -> Project {
    let applier = Project::new(main);
    applier.write("change", std::fs::read(planner.path("change")).unwrap());
    applier
}

#[test]
fn from_the_environment_or_from_init() {
    let project = Project::new(GREETING);
    let server = guarded(&project);
    let block = backend_block("http", &arguments(&server, ""));
    project.write("backend.tf", &block);
    project.ok(&format!("init -backend-config=password={SECRET}"));
    project.ok("plan -out=change");
    assert_clean(&project);
    project.ok("apply change");

    let planner = Project::new(&(block + GREETING)).with("TF_HTTP_PASSWORD", SECRET);
    planner.ok("plan -out=change -var word=new");
    assert_clean(&planner);
    let applier = with_the_plan("", &planner);
    std::fs::remove_file(applier.path("main.tf")).unwrap();
    applier.fails("apply change", "401");
    applier.with("TF_HTTP_PASSWORD", SECRET).ok("apply change");
    assert_eq!(project.ok("output -raw word"), "new");
}

const VARIABLE: &str = r#"
variable "password" {
  type = string
  validation {
    condition     = length(var.password) > 3
    error_message = "Too short."
  }
}
locals { password = trimspace(var.password) }
"#;

#[test]
fn from_a_variable_that_only_the_backend_uses() {
    let server = guarded(&Project::empty());
    let main = backend_block("http", &arguments(&server, "password = local.password")) + VARIABLE + GREETING;
    for (command, flags, word) in
        [("", "", "a"), ("", "-unknown=word", "b"), ("stack", "", "c"), ("stack", "-unknown=word", "d")]
    {
        let planner = Project::new(&main);
        planner.ok(&format!("{command} plan -out=change -var password={SECRET} -var word={word} {flags}"));
        assert_clean(&planner);
        planner.ok("show change");
        let (applier, apply) = (with_the_plan(&main, &planner), format!("{command} apply -var word={word} change"));
        applier.fails(&apply, "Only the backend uses `var.password`");
        let applier = applier.with("TF_VAR_password", SECRET);
        applier.ok(&apply);
        assert_eq!(applier.ok("output -raw word"), word);

        // What `init` recorded serves too.
        let recorded = Project::new(&main);
        recorded.ok(&format!("init -var password={SECRET}"));
        recorded.ok(&format!("{command} plan -out=change -var password={SECRET} -var word={word}2 {flags}"));
        recorded.ok(&format!("{command} apply -var word={word}2 change"));
        applier.ok(&format!("plan -detailed-exitcode -var word={word}2"));
    }
}

#[test]
fn a_variable_that_the_plan_needs_too_is_warned_of() {
    let project = Project::new(GREETING);
    let server = guarded(&project);
    project.write("backend.tf", backend_block("http", &arguments(&server, "password = var.word")));
    let planned = project.run(&format!("plan -out=change -var word={SECRET}")).exits(0);
    assert_has(&planned.stdout, "The saved plan holds a credential");
    project.ok("apply change");
}

#[test]
fn from_get_env_in_terragrunt_files() {
    let generate = "generate = { path = \"backend.tf\", if_exists = \"overwrite\" }";
    for (form, is_partial) in [("remote_state", true), ("remote_state", false), ("generate", false)] {
        let server = guarded(&Project::empty());
        let address = format!("address = \"{}/${{path_relative_to_include()}}\"\nusername = \"me\"", server.url(""));
        let root = match form {
            "remote_state" => format!(
                "remote_state {{\nbackend = \"http\"\n{}\nconfig = {{\n{address}\npassword = get_env(\"PASSWORD\")\n}}\n}}",
                if is_partial { "" } else { generate }
            ),
            _ => format!(
                "generate \"b\" {{\npath = \"backend.tf\"\nif_exists = \"overwrite\"\ncontents = <<EOF\n{}EOF\n}}",
                backend_block("http", &format!("{address}\npassword = \"${{get_env(\"PASSWORD\")}}\""))
            ),
        };
        let checkout = || {
            let (project, include) = (Project::empty(), "include { path = find_in_parent_folders(\"root.hcl\") }\n");
            let main = if is_partial { backend_block("http", "") + GREETING } else { GREETING.into() };
            let inputs = "inputs = { word = \"${dependency.a.outputs.word} ${get_env(\"WHO\", \"nobody\")}\" }";
            project.write("root.hcl", &root);
            project.write("a/terragrunt.hcl", include);
            project
                .write("b/terragrunt.hcl", format!("{include}dependency \"a\" {{ config_path = \"../a\" }}\n{inputs}"));
            ["a/main.tf", "b/main.tf"].iter().for_each(|path| project.write(path, &main));
            project
        };
        let (planner, applier) = (checkout().with("PASSWORD", SECRET).with("WHO", "Ada"), checkout());
        planner.ok("stack plan -out=change");
        assert_clean(&planner);
        applier.write("change", std::fs::read(planner.path("change")).unwrap());
        applier.ok("show change");
        applier.fails("stack apply change", "PASSWORD is not set");
        assert_has(&applier.with("PASSWORD", SECRET).ok("stack apply change"), "word = \"hello Ada\"");
    }
}

#[test]
fn a_plan_is_refused_where_the_backend_points_elsewhere() {
    let server = HttpServer::start(&Project::empty());
    let cases =
        [("http", "address", [server.url("/a"), server.url("/b")]), ("local", "path", ["a".into(), "b".into()])];
    for (kind, name, [first, second]) in cases {
        for command in ["", "stack"] {
            let project = Project::new(&(backend_block(kind, "") + GREETING));
            project.ok(&format!("init -backend-config={name}={first}"));
            project.ok(&format!("{command} plan -out=change"));
            project.ok(&format!("init -reconfigure -backend-config={name}={second}"));
            project.fails(&format!("{command} apply change"), ELSEWHERE);

            let edited = with_the_plan(&(backend_block(kind, &format!("{name} = {second:?}")) + GREETING), &project);
            edited.fails(&format!("{command} apply change"), ELSEWHERE);
        }
    }
    assert!(server.contents().states.is_empty());
}
