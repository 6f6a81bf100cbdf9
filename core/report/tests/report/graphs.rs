use yuba_report::{text, view};

use crate::{TWO_UNITS, play, snapshot};

#[test]
fn lanes_ghosts_and_unknown_edges() {
    let graph = view::stack(&play(TWO_UNITS).1).graph;
    snapshot!(TWO_UNITS, format!("{}\n{}", text::dot(&graph), text::mermaid(&graph)));
}

#[test]
fn edges_do_not_multiply_with_instances() {
    let (_, plan) = play(
        r#"
-- main.tf --
resource "terraform_data" "a" { count = 30 }
resource "terraform_data" "b" {
  count = 30
  input = terraform_data.a[*].id
}
-- $ plan --
"#,
    );
    let graph = view::stack(&plan).graph;
    assert_eq!(graph.nodes.iter().map(|node| node.instances.len()).collect::<Vec<_>>(), [30, 30]);
    assert!(matches!(graph.edges[..], [view::Edge { is_unknown: true, .. }]));
}

#[test]
fn the_view_survives_the_trip_to_the_page() {
    let view = view::stack(&play(TWO_UNITS).1);
    assert_eq!(serde_json::from_str::<view::StackView>(&serde_json::to_string(&view).unwrap()).unwrap(), view);
}
