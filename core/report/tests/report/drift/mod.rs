//! `ignore_drift`, in the simulated cloud.

mod merging;
mod mistakes;
mod property;
mod record;

use futures::executor::block_on;
use serde_json::Value as Json;
use yuba_engine::Action;
use yuba_report::{Color, text, view};
use yuba_sim::{Played, Sandbox, embedded_packs};

/// One resource, whose block ends with `body`.
struct Lab {
    sandbox: Sandbox,
    address: &'static str,
}

#[cfg(test)]
impl Lab {
    fn new(address: &'static str, body: &str) -> Lab {
        let mut lab = Lab { sandbox: Sandbox::new(embedded_packs()), address };
        lab.write(body);
        lab
    }

    fn group(body: &str, watched: &str) -> Lab {
        Lab::new("aws_autoscaling_group.a", &format!("{body}\nlifecycle {{\nignore_drift = {watched}\n}}"))
    }

    fn applied(mut self) -> Lab {
        self.ok("apply");
        self
    }

    /// Configured as 2, and scaled to 9 by hand.
    fn scaled() -> Lab {
        let mut lab = Lab::group("desired_capacity = 2", "[desired_capacity]").applied();
        lab.set("desired_capacity=9");
        lab
    }

    fn write(&mut self, body: &str) {
        let (ty, name) = self.address.split_once('.').unwrap();
        let required = match ty {
            "aws_autoscaling_group" => {
                "name = \"web\"\nmin_size = 0\nmax_size = 10\nlaunch_configuration = \"app\"\navailability_zones = [\"us-east-1a\"]"
            }
            "aws_vpc" => "cidr_block = \"10.0.0.0/16\"",
            _ => "",
        };
        self.file("main.tf", &format!("resource \"{ty}\" \"{name}\" {{\n{required}\n{body}\n}}\n"));
    }

    fn file(&mut self, name: &str, text: &str) {
        self.sandbox.files.insert(name.into(), text.into());
    }

    fn edit(&mut self, old: &str, new: &str) {
        let text = self.sandbox.files.get_mut("main.tf").unwrap();
        assert!(text.contains(old), "no {old} in {text}");
        *text = text.replace(old, new);
    }

    fn attempt(&mut self, command: &str) -> Played {
        block_on(self.sandbox.play(&format!("$ {command}").parse().unwrap()))
    }

    #[track_caller]
    fn ok(&mut self, command: &str) -> Played {
        let played = self.attempt(command);
        assert!(!played.diagnostics.has_errors(), "{command}: {:#?}\n{:?}", played.diagnostics, self.sandbox.files);
        played
    }

    #[track_caller]
    fn set(&mut self, assignment: &str) {
        self.ok(&format!("sim set {} '{assignment}'", self.address));
    }

    /// The plan and its diagnostics, as a terminal shows them.
    fn shown(&mut self, command: &str) -> String {
        let stack = view::stack(&self.attempt(command).plan.unwrap());
        text::plan(&stack.units[0].plan, Color::Off) + &text::diagnostics(&stack.diagnostics, Color::Off)
    }

    #[track_caller]
    fn says(&mut self, command: &str, parts: &[&str]) {
        let shown = self.shown(command);
        let flat = shown.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
        parts.iter().for_each(|part| assert!(flat.contains(part), "no {part:?} in:\n{shown}"));
    }

    #[track_caller]
    fn is_settled(&mut self) {
        let plan = self.ok("plan").plan.unwrap();
        let is_idle = plan.units[0].plan.changes.iter().all(|change| change.action == Action::NoOp);
        assert!(is_idle, "{}\n{:?}", self.shown("plan"), self.sandbox.files);
    }

    fn live(&self) -> Json {
        let cloud = self.sandbox.cloud();
        serde_json::from_str(&cloud.objects().find(|o| o.address == self.address).unwrap().attributes).unwrap()
    }

    /// The instance in the statefile.
    fn stored(&self) -> Json {
        let state: Json = serde_json::from_str(self.sandbox.statefiles().values().next().unwrap()).unwrap();
        let mut resources = state["resources"].as_array().unwrap().iter();
        resources.find(|found| self.address.starts_with(found["type"].as_str().unwrap())).unwrap()["instances"][0]
            .clone()
    }

    fn recorded(&self) -> Json {
        self.stored()["ignore_drift"]["paths"][0]["configured"]["value"].clone()
    }
}

fn tag(key: &str, value: &str) -> String {
    format!("tag {{\nkey = {key:?}\nvalue = {value:?}\npropagate_at_launch = true\n}}\n")
}

/// An assignment for `sim set`.
fn live_tags<'a>(tags: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let blocks =
        tags.into_iter().map(|(key, value)| format!("{{key={key:?},value={value:?},propagate_at_launch=true}}"));
    format!("tag=[{}]", blocks.collect::<Vec<_>>().join(","))
}
