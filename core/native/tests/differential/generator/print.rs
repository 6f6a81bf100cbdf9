//! A configuration's files.

use fastrand::Rng;

use super::model::{Argument, Block, Configuration, Kind, Repeat};
use super::pick;

const PATHS: [&str; 3] = ["main.tf", "m1/main.tf", "m2/main.tf"];
const UPSTREAM: &str = "backend = \"local\"\nconfig = { path = \"upstream.tfstate\" }\n";
const LITERALS: [&str; 9] = ["\"x\"", "\"y\"", "\"z\"", "1", "2", "true", "null", "[\"x\", 1]", "{ k = \"x\" }"];
const VARIABLES: [(&str, [&str; 2]); 5] = [
    ("string", ["\"x\"", "7"]),
    ("number", ["1", "\"2\""]),
    ("list(string)", ["[]", "[\"x\", 1]"]),
    ("map(number)", ["{ k = 1 }", "null"]),
    ("object({ k = optional(string, \"x\") })", ["{}", "{ k = \"y\" }"]),
];

/// The path and text of each module that is called.
pub fn files(configuration: &Configuration) -> Vec<(&'static str, String)> {
    let (mut files, mut is_called) = (Vec::new(), [true, false, false]);
    for (index, module) in configuration.modules.iter().enumerate() {
        if !is_called[index] {
            continue;
        }
        let scope = |at, repeat| Scope { configuration, is_root: index == 0, earlier: &module.blocks[..at], repeat };
        let mut text = String::new();
        for (at, block) in module.blocks.iter().enumerate() {
            text += &scope(at, block.repeat).block(block);
            if let Kind::Call(child) = block.kind {
                is_called[child] = true;
            }
        }
        if index > 0 {
            let value = scope(module.blocks.len(), Repeat::Single).reference(&mut Rng::with_seed(index as u64));
            text += &format!("variable \"given\" {{ default = \"none\" }}\noutput \"result\" {{ value = {value} }}\n");
        }
        files.push((PATHS[index], text + &module.refactorings.concat()));
    }
    files
}

/// What one block can refer to.
struct Scope<'a> {
    configuration: &'a Configuration,
    is_root: bool,
    earlier: &'a [Block],
    repeat: Repeat,
}

impl Scope<'_> {
    fn block(&self, block: &Block) -> String {
        let with = |argument, print: &dyn Fn(&mut Rng) -> Option<String>| {
            let text = block.arguments.get(&argument).and_then(|&seed| print(&mut Rng::with_seed(seed)));
            text.map_or(String::new(), |text| text + "\n")
        };
        let value = |name: &str| with(Argument::Value, &|rng| Some(format!("{name} = {}", self.value(rng))));
        let depends_on = with(Argument::DependsOn, &|rng| {
            Some(format!("depends_on = [{}]", self.choose(rng, Kind::has_instances)?.address()))
        });
        let conditions = with(Argument::Condition, &|rng| Some(self.condition(block.kind, true, rng)))
            + &with(Argument::Failure, &|rng| Some(self.condition(block.kind, false, rng)));
        let (repeat, enabled) = match block.repeat {
            Repeat::Single => Default::default(),
            Repeat::Count(count) => (format!("count = {count}\n"), String::new()),
            Repeat::ForEach(keys) => (format!("for_each = toset({keys:?})\n"), String::new()),
            Repeat::Enabled(is_enabled) => (String::new(), format!("enabled = {is_enabled}\n")),
        };
        let lifecycle = |rest: String| match enabled.clone() + &rest {
            body if body.is_empty() => body,
            body => nest("lifecycle", &body),
        };
        let (name, has_secrets) = (&block.name, self.configuration.has_secrets);
        let is_sensitive = block.arguments.contains_key(&Argument::Sensitive);
        let sensitive = |is_sensitive| if is_sensitive { "sensitive = true\n" } else { "" };
        match block.kind {
            Kind::Resource => {
                let triggers = with(Argument::Triggers, &|rng| Some(format!("triggers_replace = {}", self.value(rng))));
                let ignored = ["all", "[input]", "[triggers_replace]", "[input, triggers_replace]"];
                let rules = [
                    with(Argument::CreateBeforeDestroy, &|_| Some("create_before_destroy = true".into())),
                    with(Argument::PreventDestroy, &|_| Some("prevent_destroy = true".into())),
                    with(Argument::IgnoreChanges, &|rng| Some(format!("ignore_changes = {}", pick(rng, &ignored)))),
                    with(Argument::ReplaceTriggeredBy, &|rng| self.replace_triggered_by(rng)),
                    conditions,
                ];
                let import = with(Argument::Import, &|rng| {
                    let key = rng.choice(block.repeat.keys()).filter(|_| self.is_root)?;
                    Some(format!("import {{\n  to = {}{key}\n  id = \"found\"\n}}", block.address()))
                });
                let body = [repeat, value("input"), triggers, depends_on, lifecycle(rules.concat())].concat();
                nest(&format!("resource \"terraform_data\" {name:?}"), &body) + &import
            }
            Kind::Data => {
                let defaults = with(Argument::Value, &|rng| Some(format!("defaults = {{ k = {} }}", self.value(rng))));
                let body = [repeat, UPSTREAM.into(), defaults, depends_on, lifecycle(conditions)].concat();
                nest(&format!("data \"terraform_remote_state\" {name:?}"), &body)
            }
            Kind::Call(child) => {
                let source = format!("source = \"{}/m{child}\"\n", if self.is_root { "." } else { ".." });
                let body = [source, repeat, value("given"), depends_on, lifecycle(String::new())].concat();
                nest(&format!("module {name:?}"), &body)
            }
            Kind::Local => nest("locals", &value(name)),
            Kind::Output => {
                let sensitive = sensitive(self.is_root && (is_sensitive || has_secrets));
                nest(&format!("output {name:?}"), &[value("value"), sensitive.into(), depends_on, conditions].concat())
            }
            Kind::Variable => {
                let typed = with(Argument::Value, &|rng| {
                    let (ty, defaults) = pick(rng, &VARIABLES);
                    Some(format!("type = {ty}\ndefault = {}", pick(rng, &defaults)))
                });
                let validation = with(Argument::Condition, &|_| {
                    Some(rule("validation", &format!("jsonencode(var.{name}) != \"\"")))
                });
                nest(&format!("variable {name:?}"), &(typed + sensitive(is_sensitive && has_secrets) + &validation))
            }
            Kind::Check => {
                let nested = with(Argument::DependsOn, &|_| {
                    Some(nest(
                        &format!("data \"terraform_remote_state\" {name:?}"),
                        &(UPSTREAM.to_owned() + &depends_on),
                    ))
                });
                let holds = with(Argument::Value, &|rng| Some(self.condition(Kind::Check, true, rng)));
                nest(&format!("check {name:?}"), &[nested, holds, conditions].concat())
            }
        }
    }

    /// An earlier block. The same seed keeps to the same block while others come and go.
    fn choose(&self, rng: &mut Rng, is_fit: impl Fn(Kind) -> bool) -> Option<&Block> {
        let seed = rng.u64(..);
        self.earlier
            .iter()
            .filter(|block| is_fit(block.kind))
            .max_by_key(|block| Rng::with_seed(seed ^ block.id).u64(..))
    }

    fn value(&self, rng: &mut Rng) -> String {
        match (rng.u8(..20), self.repeat) {
            (0..=4, _) => pick(rng, &LITERALS).into(),
            (5 | 6, _) => format!("[{}, {}]", self.value(&mut rng.fork()), self.reference(rng)),
            (7, _) => format!("{{ k = {}, l = {} }}", self.value(&mut rng.fork()), self.reference(rng)),
            (8, _) => format!("\"is ${{jsonencode({})}}\"", self.reference(rng)),
            (9 | 10, _) if self.configuration.has_secrets => format!("sensitive({})", self.value(rng)),
            (11 | 12, Repeat::Count(_)) => format!("[count.index, {}]", self.value(rng)),
            (11 | 12, Repeat::ForEach(_)) => format!("[each.key, {}]", self.value(rng)),
            _ => self.reference(rng),
        }
    }

    fn reference(&self, rng: &mut Rng) -> String {
        let block = self.choose(rng, |kind| !matches!(kind, Kind::Output | Kind::Check));
        let Some(block) = block.filter(|_| self.is_root || rng.u8(..4) > 0) else {
            return if self.is_root { "path.module" } else { "var.given" }.into();
        };
        let (address, part) = match block.kind {
            Kind::Resource => (block.address(), pick(rng, &[".id", ".id", ".output", ".output", ".input"])),
            Kind::Data => (block.address(), pick(rng, &[".outputs", ".outputs.zone"])),
            Kind::Call(_) => (block.address(), ".result"),
            _ => return block.address(),
        };
        match (block.repeat, rng.u8(..4), rng.choice(block.repeat.keys())) {
            (Repeat::Enabled(_), 0 | 1, _) | (Repeat::Enabled(false), ..) => format!("try({address}{part}, \"off\")"),
            (Repeat::Single | Repeat::Enabled(_), ..) => address + part,
            (_, 0, Some(key)) => address + &key + part,
            (_, 1, _) => format!("length({address})"),
            (Repeat::Count(_), ..) => format!("{address}[*]{part}"),
            (Repeat::ForEach(_), ..) => format!("{{ for key, one in {address} : key => one{part} }}"),
        }
    }

    fn replace_triggered_by(&self, rng: &mut Rng) -> Option<String> {
        let block = self.choose(rng, |kind| kind == Kind::Resource)?;
        let part = pick(rng, &["", ".id", ".output", ".input"]);
        let key = rng.choice(block.repeat.keys())?;
        let rest = if rng.u8(..3) == 0 { String::new() } else { key + part };
        Some(format!("replace_triggered_by = [{}{rest}]", block.address()))
    }

    fn condition(&self, kind: Kind, holds: bool, rng: &mut Rng) -> String {
        let is_after = matches!(kind, Kind::Resource | Kind::Data) && rng.bool();
        let subject = match kind {
            Kind::Resource if is_after => "self.id".into(),
            Kind::Data if is_after => "self.outputs".into(),
            _ => self.reference(rng),
        };
        let mut test = match rng.u8(..4) {
            _ if holds => format!("length(jsonencode({subject})) > 0"),
            0 => format!("length(jsonencode({subject})) == 0"),
            // The time is unknown until apply.
            _ => format!("length(jsonencode([{subject}, timestamp()])) > 9999"),
        };
        match self.repeat {
            Repeat::Count(_) if rng.bool() => test = format!("count.index == 0 ? true : {test}"),
            Repeat::ForEach(_) if rng.bool() => test = format!("each.key == \"a\" ? true : {test}"),
            _ => {}
        }
        let heading = if is_after { "postcondition" } else { "precondition" };
        rule(if kind == Kind::Check { "assert" } else { heading }, &test)
    }
}

fn rule(heading: &str, condition: &str) -> String {
    nest(heading, &format!("condition = {condition}\nerror_message = \"It does not hold.\""))
}

fn nest(heading: &str, body: &str) -> String {
    let lines = String::from_iter(body.lines().filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")));
    format!("{heading} {{\n{lines}}}\n")
}
