use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures::executor::block_on;
use yuba_engine::stack::Progress;
use yuba_report::json::Message;
use yuba_report::view::{Goal, Summary};
use yuba_report::{Color, text, view};

use crate::{play, snapshot};

#[test]
fn an_apply_and_the_state_that_it_leaves() {
    let scenario = r#"
-- main.tf --
resource "terraform_data" "a" {
  triggers_replace = { list = [1], secret = sensitive("hush"), text = "a\nb" }
}
output "typed" {
  value = { list = tolist(["a"]), map = tomap({}), none = tostring(null), set = toset([1]), text = "a\nEOT\n" }
}
output "secret" {
  value     = "hush"
  sensitive = true
}
-- $ plan --
"#;
    let (sandbox, plan) = play(scenario);
    let events = Rc::new(RefCell::new(Vec::new()));
    let heard = events.clone();
    block_on(sandbox.apply(&plan, move |event| {
        if let Progress::Instance(event) = event.progress {
            heard.borrow_mut().push(event);
        }
    }));
    let (mut shown, mut messages, mut summary) =
        (String::new(), Message::plan(&plan.units[0].plan), Summary::default());
    for (event, seconds) in [(0, 0), (0, 10), (1, 75)].map(|(index, seconds)| (events.borrow()[index].clone(), seconds))
    {
        let event = &event;
        shown += &text::event(&view::event(event), Duration::from_secs(seconds), Color::Off);
        messages.push(Message::event(event, Duration::from_secs(seconds)));
        summary.count(&view::event(event));
    }
    let unit = block_on(sandbox.states()).0.remove(0);
    messages.extend([Message::applied(&summary, Goal::Converge), Message::outputs(&unit.state)]);
    let lines: Vec<_> = messages.iter().map(|message| message.line(Duration::ZERO)).collect();
    let applied = text::applied(&summary, Goal::Converge, Color::Off);
    let state = text::state(&view::state(&unit.state, &unit.schemas), Color::Off);
    snapshot!(scenario, format!("{shown}{applied}\n{state}\n{}", lines.join("\n")));
}

#[test]
fn an_object_without_a_schema_is_not_shown() {
    let (sandbox, _) = play("-- main.tf --\nresource \"terraform_data\" \"a\" { input = \"canary\" }\n-- $ apply --\n");
    let state = block_on(sandbox.states()).0.remove(0).state;
    let text = text::state(&view::state(&state, &Default::default()), Color::Off);
    assert!(text.contains("terraform_data.a") && !text.contains("canary"));
    assert!(yuba_report::json::state(&state, &Default::default()).is_err());
}
