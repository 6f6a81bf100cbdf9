//! `*.policy.hcl` and `-policy-command`.

use serde_json::json;

use crate::project::{GREETING, Project, assert_has};

const RULES: &str = "rules.policy.hcl";

/// A rule for `terraform_data.guarded` alone.
fn rule(condition: &str) -> String {
    format!(
        r#"policy "polite" {{
          resource_type = "terraform_data"
          condition     = !strcontains(change.address, "guarded") || {condition}
          error_message = "Be polite."
        }}"#
    )
}

const POLITE: &str = r#"change.after.input != "rude""#;

/// `guarded` takes the word through `source`, so a plan does not know it, and `user` hangs on `guarded`.
fn chain(source: &str, guarded: &str) -> Project {
    let project = Project::applied(&format!(
        r#"variable "word" {{ default = "hello" }}
        resource "terraform_data" "source" {{
          input = var.word
          {source}
        }}
        resource "terraform_data" "guarded" {{
          input = terraform_data.source.output
          {guarded}
        }}
        resource "terraform_data" "user" {{ triggers_replace = terraform_data.guarded.id }}"#
    ));
    project.write(RULES, rule(POLITE));
    project
}

const REPLACED: &str = "triggers_replace = var.word";

fn guarded_and_user(project: &Project) -> [String; 2] {
    ["guarded", "user"].map(|name| project.ok(&format!("state show terraform_data.{name}")))
}

#[test]
fn a_failure_fails_the_plan_and_keeps_its_picture() {
    let project = Project::new(r#"module "m" { source = "./m" }"#);
    project.write("m/main.tf", r#"resource "terraform_data" "guarded" { input = "rude" }"#);
    project.write(RULES, rule(POLITE));
    let ran = project.run("plan -out=p -proposals=none").exits(1);
    assert_has(&ran.stdout, "module.m.terraform_data.guarded will be created");
    assert_has(&ran.stdout, "Policies: 0 pass, 1 fail, 0 undecided.");
    assert_has(&ran.stderr, "breaks the policy `polite`: Be polite.");
    let verdict = json!({ "name": "polite", "address": "module.m.terraform_data.guarded", "status": "fail" });
    assert_eq!(project.json("show -json p")["policies"], json!([verdict]));
    assert_has(&project.run("plan -json").stdout, r#""type":"policy_verdict""#);
    project.fails("apply p", "cannot be applied");
}

#[test]
fn an_undecided_rule_stops_the_change_though_its_file_is_gone() {
    let before_destroy = format!("{REPLACED}\nlifecycle {{ create_before_destroy = true }}");
    for guarded in ["", REPLACED, &before_destroy] {
        let project = chain("", guarded);
        let before = guarded_and_user(&project);
        assert_has(&project.ok("plan -var=word=rude -out=p"), "1 undecided");
        std::fs::remove_file(project.path(RULES)).unwrap();
        project.fails("apply p", "terraform_data.guarded was left alone");
        assert_eq!(guarded_and_user(&project), before, "{guarded}");

        project.write(RULES, rule(POLITE));
        project.ok("apply -auto-approve -var=word=kind");
        assert_has(&guarded_and_user(&project)[0], "kind");
        project.ok("plan -detailed-exitcode -var=word=kind");
    }
}

#[test]
fn a_rule_that_cannot_be_decided_before_the_delete_says_what_to_apply_first() {
    let project = chain(REPLACED, REPLACED);
    let before = project.ok("show");
    project.fails("apply -auto-approve -var=word=kind", "-target='terraform_data.source'");
    assert_eq!(project.ok("show"), before);
    project.ok("apply -auto-approve -var=word=kind -target=terraform_data.source");
    project.ok("apply -auto-approve -var=word=kind");
    project.ok("plan -detailed-exitcode -var=word=kind");
}

#[test]
fn a_refusal_destroys_nothing_that_could_not_be_created_again() {
    let project = Project::applied(
        r#"variable "word" { default = "hello" }
        resource "terraform_data" "source" { input = var.word }
        resource "terraform_data" "shared" { triggers_replace = var.word }
        resource "terraform_data" "guarded" {
          for_each         = toset(["", "not "])
          input            = "${each.key}${terraform_data.source.output}"
          triggers_replace = terraform_data.shared.id
        }
        resource "terraform_data" "neighbour" {
          triggers_replace = [terraform_data.shared.id, terraform_data.source.output]
        }"#,
    );
    project.write(RULES, rule(POLITE));
    let ran = project.run("apply -auto-approve -var=word=rude").exits(1);
    assert_has(&ran.stderr, "Be polite.");
    assert!(!ran.stdout.contains("Destroying"), "{}", ran.stdout);
    assert_has(&project.ok("apply -auto-approve -var=word=kind"), "4 added, 1 changed, 4 destroyed");
}

#[test]
fn a_rule_is_decided_when_an_input_is_bound() {
    let project = Project::new("variable \"word\" {}\nresource \"terraform_data\" \"guarded\" { input = var.word }");
    project.write(RULES, rule(POLITE));
    assert_eq!(project.plan("-unknown=word")["policies"][0]["status"], "undecided");
    project.write(RULES, "");
    project.fails("apply -var=word=rude test.plan", "Be polite.");
    assert_has(&project.ok("apply -var=word=kind test.plan"), "1 added");
}

#[test]
fn a_unit_has_the_rules_of_its_folder_and_of_its_source() {
    for folder in ["down", "modules/down"] {
        let project = Project::empty();
        project.write("up/main.tf", GREETING.replace("hello", "rude"));
        project.write("up/terragrunt.hcl", "");
        project.write(
            "modules/down/main.tf",
            "variable \"word\" {}\nresource \"terraform_data\" \"guarded\" { input = var.word }",
        );
        project.write(
            "down/terragrunt.hcl",
            r#"terraform { source = "../modules/down" }
            dependency "up" { config_path = "../up" }
            inputs = { word = dependency.up.outputs.word }"#,
        );
        project.write(&format!("{folder}/{RULES}"), rule(POLITE));
        assert_has(&project.ok("stack plan -out=p"), "1 undecided");
        std::fs::remove_file(project.path(&format!("{folder}/{RULES}"))).unwrap();
        let ran = project.run("stack apply p").exits(1);
        assert_has(&ran.stderr, "Be polite.");
        assert!(!ran.stdout.contains("guarded: Creating"), "{}", ran.stdout);
    }
}

#[test]
fn actions_choose_what_a_rule_covers() {
    let project = Project::applied(GREETING);
    let forbid = |actions: &str| {
        let body = format!("resource_type = \"terraform_data\"\ncondition = false\nerror_message = \"No.\"\n{actions}");
        project.write(RULES, format!("policy \"no\" {{\n{body}\n}}"));
        ["", "-var=word=x", "-replace=terraform_data.a", "-destroy"]
            .map(|flags| project.run(&format!("plan {flags}")).code == Some(1))
    };
    assert_eq!(forbid(""), [false, true, true, false]);
    assert_eq!(forbid(r#"actions = ["delete"]"#), [false, false, true, true]);
    assert_eq!(forbid(r#"actions = ["replace"]"#), [false, false, true, false]);
}

#[test]
fn mistakes_are_errors_with_their_line() {
    let project = Project::new(r#"resource "terraform_data" "guarded" {}"#);
    let sound = rule(POLITE);
    for (text, command, cause) in [
        (sound.replace("\"terraform_data", "\"terraform_date"), "validate", "terraform_data"),
        (sound.replace("after.input", "after.inptu"), "validate", "inptu"),
        (rule("try(change.after.inptu, 1) == 1"), "validate", "inptu"),
        (sound.replace("error_message", "message"), "validate", "has no argument `message`"),
        (sound.replace("condition ", "actions = [\"destroy\"]\ncondition"), "validate", "Invalid policy action"),
        (format!("{sound}\n{sound}"), "validate", "Declared twice"),
        (rule("var.word"), "validate", "sees only `change`"),
        (rule("file(\"x\") == \"\""), "validate", "can read a file"),
        (rule("change.before.input"), "plan", "null"),
        (sound.replace("condition ", "condition = change.after.input #"), "plan", "it is null"),
        (sound.replace("condition ", "condition = change.address #"), "plan", "true or false"),
    ] {
        project.write(RULES, text);
        let ran = project.run(command).exits(1);
        assert_has(&ran.stderr, cause);
        assert_has(&ran.stderr, RULES);
    }
}

#[test]
fn a_sensitive_value_stays_out_of_messages() {
    for input in ["sensitive(var.word)", "sensitive(terraform_data.a.output)"] {
        let project = Project::new(&format!(
            "variable \"word\" {{ sensitive = true }}\nresource \"terraform_data\" \"a\" {{ input = [var.word] }}
            resource \"terraform_data\" \"guarded\" {{ input = {input} }}"
        ));
        let leaky = rule("length(jsonencode(change.after.input)) < 3");
        project.write(RULES, leaky.replace("Be polite.", "${jsonencode(change.after.input)}"));
        let ran = project.run("apply -auto-approve -var=word=hunter2").exits(1);
        assert_has(&ran.stderr, "holds a sensitive value");
        assert!(!ran.stderr.contains("hunter2"), "{}", ran.stderr);
    }
}

#[cfg(unix)]
#[test]
fn a_policy_command_fails_closed_and_is_never_taken_from_a_plan() {
    let many = "resource \"terraform_data\" \"a\" { count = 300 }";
    let project = Project::new(many).with("PATH", &std::env::var("PATH").unwrap());
    project.fails("plan -policy-command=./absent", "Cannot run the policy command");
    project.fails(r#"plan '-policy-command=sh -c "echo because; exit 3"'"#, "because");
    project.fails(r#"plan '-policy-command=sh -c "kill $$"'"#, "signal");
    // Both pipes fill up.
    assert_has(&project.ok("plan -policy-command=cat"), "resource_changes");

    project.ok("plan -out=p '-policy-command=touch ran'");
    std::fs::remove_file(project.path("ran")).unwrap();
    project.fails("apply p", "This plan needs a policy command");
    assert!(!project.path("ran").exists());
    project.fails("apply -policy-command=false p", "refused the plan");
    assert_has(&project.ok("apply -policy-command=true p"), "300 added");
}
