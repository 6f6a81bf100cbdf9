//! `show`, `output`, `console` and `graph`.

use serde_json::json;

use crate::project::{GREETING, Project, assert_has};

const SECRET: &str = r#"
variable "pin" {
  default   = "hush"
  sensitive = true
}
output "pin" {
  value     = var.pin
  sensitive = true
}
output "list" { value = [1, 2] }
"#;

#[test]
fn show_draws_the_state_or_a_statefile() {
    let project = Project::new(GREETING);
    assert_eq!(project.ok("show"), "No state.\n");
    assert_eq!(project.json("show -json"), json!({ "format_version": "1.0" }));
    project.ok("apply -auto-approve");
    assert_has(&project.ok("show"), "resource \"terraform_data\" \"a\"");
    assert_eq!(project.ok("show terraform.tfstate"), project.ok("show -state"));
    assert_eq!(project.json("show -json")["values"]["root_module"]["resources"][0]["values"]["output"], "hello");
}

#[test]
fn a_sensitive_output_is_printed_only_on_request() {
    let project = Project::new(SECRET);
    assert_has(&project.run("output").exits(0).stderr, "No outputs");
    assert_eq!(project.json("output -json"), json!({}));
    for line in ["plan -out=p", "show p", "apply p", "show", "output"] {
        let printed = project.ok(line);
        assert!(printed.contains("pin") && !printed.contains("hush"), "{line}: {printed}");
    }
    assert_eq!(project.ok("output pin"), "\"hush\"\n");
    assert_eq!(project.ok("output -raw pin"), "hush");
    assert_eq!(project.json("output -json")["pin"], json!({ "sensitive": true, "type": "string", "value": "hush" }));
    assert_eq!(project.ok("output -json list"), "[1,2]\n");
    project.fails("output -raw list", "-json");
    project.fails("output lisst", "Did you mean `list`?");
}

#[test]
fn the_console_evaluates_against_the_state() {
    let project = Project::applied(&format!("{GREETING}{SECRET}"));
    let input = "upper(terraform_data.a.output)\n\nmax(\n  1,\n  2\n)\nvar.word\nvar.pin\ntype(tolist([1]))\nexit\n3\n";
    let printed = project.answering("console -var word=typed", input).exits(0).stdout;
    assert_eq!(printed, "\"HELLO\"\n2\n\"typed\"\n(sensitive value)\nlist(number)\n");
    let failed = project.answering("console", "1\nvar.wrod\n2\n").exits(1);
    assert_eq!(failed.stdout, "1\n");
    assert_has(&failed.stderr, "word");
    project.answering("console", "max(1,\n").exits(1);
    assert_eq!(Project::empty().answering("console", "1 + 2").exits(0).stdout, "3\n");
}

#[test]
fn the_graph_comes_in_two_notations() {
    let project = Project::new(GREETING);
    project.ok("plan -out=p");
    for (line, start, arrow) in [("graph", "digraph", "->"), ("graph -format=mermaid -plan=p", "flowchart", "->")] {
        let graph = project.ok(line);
        assert!(graph.starts_with(start) && graph.contains("terraform_data.a"), "{graph}");
        assert_eq!(graph.matches(arrow).count(), 2, "{graph}");
    }
}
