//! The kubernetes provider speaks only protocol 6. It is never configured here, so it reaches for no cluster.

use serde_json::json;

use crate::mirror::initialised;

const REQUIRED: &str = r#"
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}
"#;

/// `metadata` and `spec` have nested types, which only protocol 6 can describe. Their optional parts are left out.
const POLICY: &str = r#"
resource "kubernetes_validating_admission_policy_v1" "a" {
  metadata = { name = "a" }
  spec = {
    failure_policy    = "Fail"
    audit_annotations = [{ key = "k", value_expression = "'v'" }]
    validations       = [{ expression = "a", message = "m" }, { expression = "b", message = "m", reason = "Invalid" }]
    match_constraints = {
      resource_rules = [{ api_groups = ["apps"], api_versions = ["v1"], operations = ["CREATE"], resources = ["pods"] }]
    }
  }
}
"#;

#[test]
fn its_schema_checks_nested_attributes() {
    let project = initialised(&format!("{REQUIRED}{POLICY}"));
    project.ok("validate");
    for (right, wrong, cause) in [
        (", value_expression = \"'v'\"", "", "value_expression"),
        ("[\"apps\"]", "{ a = [] }", "api_groups"),
        ("metadata =", "metdata =", "Did you mean `metadata`?"),
    ] {
        project.write("main.tf", format!("{REQUIRED}{}", POLICY.replace(right, wrong)));
        project.fails("validate", cause);
    }
}

#[test]
fn its_function_is_called() {
    let output = "output \"decoded\" { value = provider::kubernetes::manifest_decode(file(\"map.yaml\")) }";
    let project = initialised(&format!("{REQUIRED}{output}"));
    project.write("map.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {priority: 3, ports: [80, x]}\n");
    project.ok("apply -auto-approve");
    let spec = json!({ "priority": 3, "ports": [80, "x"] });
    assert_eq!(
        project.json("output -json decoded"),
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "a" }, "spec": spec })
    );
    project.write("map.yaml", "apiVersion: v1\n");
    project.fails("plan", "kind");
}
