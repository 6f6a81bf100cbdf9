//! Once a record exists, drift alone never plans a change, and an edit is never lost.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::{Lab, live_tags, tag};

/// Every kind of value is modelled as a map: a whole value has one key, and a set has one for each element.
type Model = BTreeMap<&'static str, &'static str>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Number,
    List,
    Map,
    Set,
    /// Under `[*]`, where only the values drift.
    Blocks,
}

#[cfg(test)]
impl Kind {
    fn mutate(self, rng: &mut Rng, model: &mut Model, is_drift: bool) {
        let (key, value) = (["a", "b", "c", "d"][rng.usize(..4)], ["1", "2", "3"][rng.usize(..3)]);
        match self {
            Kind::Number | Kind::List => model.insert("a", value),
            Kind::Blocks if is_drift => model.get_mut(key).map(|old| std::mem::replace(old, value)),
            _ if rng.u8(..3) == 0 => model.remove(key),
            _ => model.insert(key, if self == Kind::Set { "1" } else { value }),
        };
    }

    fn argument(self, model: &Model) -> (&'static str, Json) {
        match self {
            Kind::Number => ("desired_capacity", serde_json::from_str(model["a"]).unwrap()),
            Kind::List => ("termination_policies", json!(vec!["Default"; model["a"].parse().unwrap()])),
            Kind::Map => ("tags", json!(model)),
            Kind::Set => ("enabled_metrics", json!(Vec::from_iter(model.keys()))),
            Kind::Blocks => {
                ("tag", model.iter().map(|(k, v)| json!({"key": k, "value": v, "propagate_at_launch": true})).collect())
            }
        }
    }

    fn body(self, model: &Model, is_all: bool) -> String {
        let (name, value) = self.argument(model);
        let (written, watched) = match self {
            Kind::Blocks => (model.iter().map(|(key, value)| tag(key, value)).collect(), "[tag[*].value]".into()),
            _ => (format!("{name} = {value}"), if is_all { "all".into() } else { format!("[{name}]") }),
        };
        format!("{written}\nlifecycle {{ ignore_drift = {watched} }}")
    }
}

#[test]
fn drift_alone_plans_nothing_and_no_edit_is_lost() {
    let mut lab = Lab::new("aws_vpc.a", "");
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let kind = [Kind::Number, Kind::List, Kind::Map, Kind::Set, Kind::Blocks][seed as usize % 5];
        let (is_all, mut config) = (rng.bool(), Model::from([("a", "1")]));
        let (mut applied, mut live) = (config.clone(), config.clone());
        lab.sandbox.reset();
        lab.address = if kind == Kind::Map { "aws_vpc.a" } else { "aws_autoscaling_group.a" };
        lab.write(&kind.body(&config, is_all));
        lab.ok("apply");
        for round in 0..8 {
            (0..rng.u8(..4)).for_each(|_| kind.mutate(&mut rng, &mut live, true));
            let (name, value) = kind.argument(&live);
            lab.set(&if kind == Kind::Blocks { live_tags(live.clone()) } else { format!("{name}={value}") });
            lab.is_settled();

            (0..rng.u8(..3)).for_each(|_| kind.mutate(&mut rng, &mut config, false));
            lab.write(&kind.body(&config, is_all));
            let before = live.clone();
            for key in applied.keys().chain(config.keys()).filter(|key| applied.get(*key) != config.get(*key)) {
                live.remove(key);
                live.extend(config.get(key).map(|value| (*key, *value)));
            }
            match rng.u8(..3) {
                0 if live != before => {
                    lab.ok(&format!("sim fail {}", lab.address));
                    assert!(lab.attempt("apply").diagnostics.has_errors(), "seed {seed}, round {round}");
                }
                1 => drop(lab.ok("apply -refresh-only")),
                _ => {}
            }
            lab.ok("apply");
            applied = config.clone();
            let found = lab.live()[name].clone();
            assert!(
                found == kind.argument(&live).1 || (found.is_null() && live.is_empty()),
                "seed {seed}, round {round}: {found}, not {live:?}"
            );
        }
    }
}
