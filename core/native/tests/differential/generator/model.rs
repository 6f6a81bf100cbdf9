//! A configuration in outline. Each argument is only a seed, from which `print` makes its text, so that
//! references stay sound however the blocks around them are edited.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::pick;

pub struct Configuration {
    /// The root, then two that may be called. A module calls only later ones.
    pub modules: [Module; 3],
    /// Whether any value may be sensitive. Then all root outputs are.
    pub has_secrets: bool,
    last_id: u64,
}

#[derive(Default)]
pub struct Module {
    /// A block refers only to those before it.
    pub blocks: Vec<Block>,
    /// `moved` and `removed` blocks, as text.
    pub refactorings: Vec<String>,
}

pub struct Block {
    /// Outlasts a renaming.
    pub id: u64,
    pub name: String,
    pub kind: Kind,
    pub repeat: Repeat,
    pub arguments: BTreeMap<Argument, u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Resource,
    Data,
    Local,
    Variable,
    Output,
    Check,
    Call(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Single,
    Count(usize),
    ForEach(&'static [&'static str]),
    Enabled(bool),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Argument {
    Value,
    Triggers,
    Sensitive,
    DependsOn,
    CreateBeforeDestroy,
    PreventDestroy,
    IgnoreChanges,
    ReplaceTriggeredBy,
    /// A condition that holds.
    Condition,
    /// A condition that fails, most often not before apply.
    Failure,
    Import,
}

impl Configuration {
    pub fn random(rng: &mut Rng) -> Configuration {
        let mut configuration =
            Configuration { modules: Default::default(), has_secrets: rng.u8(..3) == 0, last_id: 0 };
        for (module, size) in [rng.usize(4..9), rng.usize(1..4), rng.usize(1..3)].into_iter().enumerate() {
            for _ in 0..size {
                let block = configuration.new_block(Kind::random(module, rng), rng);
                configuration.modules[module].blocks.push(block);
            }
            for _ in 0..if module == 0 { rng.usize(..3) } else { 0 } {
                let block = configuration.new_block(Kind::Output, rng);
                configuration.modules[module].blocks.push(block);
            }
        }
        configuration
    }

    pub fn new_name(&mut self) -> String {
        self.last_id += 1;
        format!("n{}", self.last_id)
    }

    pub fn new_block(&mut self, kind: Kind, rng: &mut Rng) -> Block {
        let name = self.new_name();
        let given = kind.arguments().iter().filter_map(|&(argument, percent)| {
            let seed = rng.u64(..);
            (rng.u8(..100) < percent).then_some((argument, seed))
        });
        let arguments = given.collect();
        Block { id: self.last_id, name, kind, repeat: Repeat::random(kind, rng), arguments }
    }
}

impl Block {
    pub fn address(&self) -> String {
        let prefix = match self.kind {
            Kind::Resource => "terraform_data",
            Kind::Data => "data.terraform_remote_state",
            Kind::Local => "local",
            Kind::Variable => "var",
            Kind::Output => "output",
            Kind::Check => "check",
            Kind::Call(_) => "module",
        };
        format!("{prefix}.{}", self.name)
    }
}

impl Kind {
    pub fn random(module: usize, rng: &mut Rng) -> Kind {
        match rng.u8(..20) {
            0 | 1 => Kind::Data,
            2 => Kind::Local,
            3 => Kind::Variable,
            4 => Kind::Check,
            5 => Kind::Output,
            6..=8 if module < 2 => Kind::Call(rng.usize(module + 1..3)),
            _ => Kind::Resource,
        }
    }

    pub fn has_instances(self) -> bool {
        matches!(self, Kind::Resource | Kind::Data | Kind::Call(_))
    }

    /// What a block of this kind may have, and in how many of a hundred new blocks.
    pub fn arguments(self) -> &'static [(Argument, u8)] {
        use Argument::*;
        match self {
            Kind::Resource => &[
                (Value, 85),
                (Triggers, 45),
                (DependsOn, 18),
                (CreateBeforeDestroy, 22),
                (PreventDestroy, 2),
                (IgnoreChanges, 15),
                (ReplaceTriggeredBy, 18),
                (Condition, 15),
                (Failure, 2),
                (Import, 7),
            ],
            Kind::Data => &[(Value, 60), (DependsOn, 30), (Condition, 20), (Failure, 2)],
            Kind::Call(_) => &[(Value, 90), (DependsOn, 20)],
            Kind::Output => &[(Value, 100), (Sensitive, 15), (DependsOn, 10), (Condition, 15), (Failure, 2)],
            Kind::Variable => &[(Value, 100), (Sensitive, 60), (Condition, 25)],
            Kind::Check => &[(Value, 100), (DependsOn, 25), (Failure, 30)],
            Kind::Local => &[(Value, 100)],
        }
    }
}

impl Repeat {
    pub fn random(kind: Kind, rng: &mut Rng) -> Repeat {
        match rng.u8(..10) {
            _ if !kind.has_instances() => Repeat::Single,
            0 | 1 => Repeat::Count(pick(rng, &[0, 1, 2, 2, 3])),
            2 | 3 => Repeat::ForEach(pick(rng, &[&[][..], &["a"], &["a", "b"], &["a", "b"], &["b", "c"]])),
            4 => Repeat::Enabled(rng.u8(..3) > 0),
            _ => Repeat::Single,
        }
    }

    /// The key of each instance, as an address spells it.
    pub fn keys(self) -> Vec<String> {
        match self {
            Repeat::Single | Repeat::Enabled(true) => vec![String::new()],
            Repeat::Enabled(false) => Vec::new(),
            Repeat::Count(count) => (0..count).map(|index| format!("[{index}]")).collect(),
            Repeat::ForEach(keys) => keys.iter().map(|key| format!("[{key:?}]")).collect(),
        }
    }

    pub fn any_key(self, rng: &mut Rng) -> String {
        rng.choice(self.keys()).unwrap_or_default()
    }
}
