//! The arguments and blocks of one type, from which configurations and states are made up.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use yuba_engine::{BlockSchema, Nested, Nesting};
use yuba_value::{Path, PathStep, Type, Value};

use super::bench::Trial;
use super::overrides::Samples;
use super::sample::Sample;
use super::settings::NOT_ARGUMENTS;

/// A few schemas nest to hundreds of thousands of paths. The shallowest are kept.
const MOST_FIELDS: usize = 400;
/// A provider takes up to seconds for each call about a type with more names than this.
const MOST_NAMES: usize = 1_500;
/// The variant that stands for what a provider computed.
const COMPUTED: usize = 9;

/// The fields to set beyond the needed ones, each with the variant of its value.
pub type Filling = BTreeMap<String, usize>;

pub struct Form {
    pub block: Arc<BlockSchema>,
    /// By names joined with dots.
    pub fields: BTreeMap<String, Field>,
    /// Its fields are then only the outermost arguments.
    pub is_huge: bool,
    made_up: MadeUp,
}

/// Which computed strings a state holds. Some providers check them, and then they are better left null.
#[derive(Clone, Copy)]
enum MadeUp {
    Everything,
    Arguments,
    Id,
}

pub struct Field {
    /// A block or a nested attribute has none.
    pub sample: Option<Sample>,
    /// It has to be set wherever the block around it is.
    pub is_needed: bool,
    pub depth: usize,
}

impl Form {
    pub fn new(block: &Arc<BlockSchema>, samples: &Samples) -> Form {
        let (mut fields, is_huge) = (BTreeMap::new(), names_in(block) > MOST_NAMES);
        let mut pending = VecDeque::from([(String::new(), &**block, 0)]);
        while fields.len() < MOST_FIELDS
            && let Some((prefix, block, depth)) = pending.pop_front()
        {
            for name in block.names() {
                let (path, attribute, nested) = (below(&prefix, name), block.attributes.get(name), block.nested(name));
                let is_argument = attribute.is_none_or(|it| it.required || (it.optional && !is_reported(&path)));
                if !is_argument || path == "timeouts" || (is_huge && nested.is_some()) {
                    continue;
                }
                let given = samples.get(&path).map(|values| Sample::Given(values.clone()));
                let is_needed = given.is_some() || is_required(block, name);
                let sample = nested.is_none().then(|| given.unwrap_or_else(|| Sample::for_name(name, fields.len())));
                pending.extend(nested.map(|nested| (path.clone(), &*nested.block, depth + 1)));
                fields.insert(path, Field { sample, is_needed, depth });
            }
        }
        Form { block: block.clone(), fields, is_huge, made_up: MadeUp::Everything }
    }

    pub fn arguments(&self) -> Vec<String> {
        self.fields.iter().filter(|(_, field)| field.sample.is_some()).map(|(path, _)| path.clone()).collect()
    }

    pub fn is_block(&self, path: &str) -> bool {
        self.fields.get(path).is_some_and(|field| field.sample.is_none())
    }

    /// The innermost field that `path` names or leads into.
    pub fn field_at(&self, path: &Path) -> Option<String> {
        let mut name = dotted(path);
        while !self.fields.contains_key(&name) {
            name.truncate(name.rfind('.')?);
        }
        Some(name)
    }

    /// Needed fields that `filling` lacks get the variant `rest`.
    pub fn config(&self, filling: &Filling, rest: usize) -> Value {
        self.object(&self.block, "", filling, rest)
    }

    fn object(&self, block: &BlockSchema, prefix: &str, filling: &Filling, rest: usize) -> Value {
        block.empty_value().map_children(|step, unset| {
            let (PathStep::Attribute(name) | PathStep::Key(name)) = step else { return unset.clone() };
            let path = below(prefix, &name);
            let (field, inside) = (self.fields.get(&path), format!("{path}."));
            let is_set = field.map_or_else(|| is_required(block, &name), |field| field.is_needed)
                || filling.contains_key(&path)
                || filling.range(inside.clone()..).next().is_some_and(|(next, _)| next.starts_with(&inside));
            match (block.nested(&name), block.attributes.get(&name)) {
                (Some(nested), _) if is_set => wrapped(nested, self.object(&nested.block, &path, filling, rest)),
                (None, Some(attribute)) if is_set => {
                    self.sample(&path).value(&attribute.ty, filling.get(&path).copied().unwrap_or(rest))
                }
                _ => unset.clone(),
            }
        })
    }

    fn sample(&self, path: &str) -> Sample {
        let own = self.fields.get(path).and_then(|field| field.sample.clone());
        own.unwrap_or_else(|| Sample::for_name(path.rsplit('.').next().unwrap_or_default(), 0))
    }

    /// Finds out what kind of made-up state the provider takes.
    pub async fn find_state(&mut self, trial: &Trial<'_>) {
        let config = self.config(&Filling::new(), 0);
        let created = if self.is_huge { None } else { trial.plan(None, &config).await };
        let Some(created) = created else { return };
        for made_up in [MadeUp::Everything, MadeUp::Arguments, MadeUp::Id] {
            self.made_up = made_up;
            if trial.plan(Some(&self.settled(&created.value)), &config).await.is_some() {
                return;
            }
        }
        self.made_up = MadeUp::Everything;
    }

    /// A state that a planned object could have become.
    pub fn settled(&self, planned: &Value) -> Value {
        self.block.null_write_only(&self.settle("", planned))
    }

    fn settle(&self, path: &str, value: &Value) -> Value {
        let is_made_up = match self.made_up {
            MadeUp::Everything => true,
            MadeUp::Arguments => path == "id" || self.fields.contains_key(path),
            MadeUp::Id => path == "id",
        };
        match value.ty() {
            _ if value.is_wholly_known() => value.clone(),
            _ if value.is_known() => value.map_children(|step, part| match step {
                PathStep::Attribute(name) => self.settle(&below(path, &name), part),
                _ => self.settle(path, part),
            }),
            Type::List(element) => Value::list((*element).clone(), []),
            Type::Set(element) => Value::set((*element).clone(), []),
            Type::Map(element) => Value::map((*element).clone(), []),
            Type::String if !is_made_up => Value::null(Type::String),
            ty if ty.is_primitive() => self.sample(path).value(&ty, COMPUTED),
            ty => Value::null(ty),
        }
    }
}

pub fn filled(paths: &[String], variant: usize) -> Filling {
    paths.iter().map(|path| (path.clone(), variant)).collect()
}

/// The known and unknown parts of `value` that have a name, by their dotted path. Of several blocks, the first counts.
pub fn parts(block: &BlockSchema, value: &Value) -> BTreeMap<String, Value> {
    let mut found = BTreeMap::new();
    let mut pending = vec![(String::new(), block, value)];
    while let Some((prefix, block, object)) = pending.pop() {
        for (name, part) in object.entries().unwrap_or_default() {
            let path = below(&prefix, name);
            if let Some(nested) = block.nested(name) {
                let first = if nested.is_single() { Some(part) } else { part.children().next().map(|child| child.1) };
                pending.extend(first.map(|first| (path.clone(), &*nested.block, first)));
            }
            found.insert(path, part.clone());
        }
    }
    found
}

pub fn dotted(path: &Path) -> String {
    let names = path.steps().iter().filter_map(|step| match step {
        PathStep::Attribute(name) => Some(name.as_str()),
        _ => None,
    });
    Vec::from_iter(names).join(".")
}

pub fn below(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.into() } else { format!("{prefix}.{name}") }
}

fn names_in(block: &BlockSchema) -> usize {
    block.names().map(|name| 1 + block.nested(name).map_or(0, |nested| names_in(&nested.block))).sum()
}

fn is_reported(path: &str) -> bool {
    NOT_ARGUMENTS.contains(&path)
}

fn is_required(block: &BlockSchema, name: &str) -> bool {
    block.attributes.get(name).is_some_and(|attribute| attribute.required)
        || block.blocks.get(name).is_some_and(|nested| nested.min_items > 0)
}

fn wrapped(nested: &Nested, object: Value) -> Value {
    match nested.nesting {
        Nesting::Single | Nesting::Group => object,
        Nesting::List => Value::list(object.ty(), vec![object; nested.min_items.clamp(1, 4)]),
        Nesting::Set => Value::set(object.ty(), [object]),
        Nesting::Map => Value::map(object.ty(), [("key".into(), object)]),
    }
}

/// The blocks that hold these fields.
pub fn around(paths: &[String]) -> Filling {
    paths.iter().filter_map(|path| Some((path.rsplit_once('.')?.0.to_owned(), 0))).collect()
}
