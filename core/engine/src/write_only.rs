//! Which expressions give write-only attributes their values, and which named values feed those.

use rustc_hash::{FxHashMap, FxHashSet};
use yuba_lang::syntax::{Body, Expr, ExprKind, Step};
use yuba_value::{Path, PathStep, Str};

use crate::config::Repetition;
use crate::reference::{Reference, literal_step};
use crate::{BlockSchema, Config, Mode, Nesting, Schemas};

/// An expression that gives an attribute its value, or part of it.
pub(crate) struct Setting {
    /// Of the blocks around the attribute, and then its own.
    names: Vec<Str>,
    pub expr: Expr,
    is_write_only: bool,
}

impl Setting {
    pub fn leads_to(&self, path: &Path) -> bool {
        let mut steps = path.steps().iter();
        let is = |name, step: &PathStep| matches!(step, PathStep::Attribute(own) if own == name);
        self.names.iter().all(|name| steps.any(|step| is(name, step)))
    }
}

/// Every argument of a body, at any depth. The `for_each` of a `dynamic` block stands in for its iterator.
pub(crate) fn settings(body: &Body, schema: &BlockSchema) -> Vec<Setting> {
    let labels = |name: &str| match schema.blocks.get(name) {
        Some(nested) => Some(usize::from(nested.nesting == Nesting::Map)),
        None => (name == "dynamic").then_some(1),
    };
    let Ok(body) = body.with_blocks(&labels) else { return Vec::new() };
    let mut found = Vec::new();
    for attribute in &body.attributes {
        found.extend(of_attribute(&attribute.name.text, &attribute.value, schema));
    }
    for block in &body.blocks {
        let generated = block.labels.first().filter(|_| block.kind.text == "dynamic");
        let name = &generated.unwrap_or(&block.kind).text;
        let any = BlockSchema::default();
        let inner = schema.nested(name).map_or(&any, |nested| &nested.block);
        let below =
            if generated.is_some() { of_dynamic(name, &block.body, inner) } else { settings(&block.body, inner) };
        found.extend(within(name, below));
    }
    found
}

pub(crate) fn write_only_expressions(body: &Body, schema: &BlockSchema) -> impl Iterator<Item = Expr> {
    settings(body, schema).into_iter().filter(|setting| setting.is_write_only).map(|setting| setting.expr)
}

fn within(name: &Str, mut settings: Vec<Setting>) -> Vec<Setting> {
    settings.iter_mut().for_each(|setting| setting.names.insert(0, name.clone()));
    settings
}

fn of_dynamic(name: &Str, body: &Body, schema: &BlockSchema) -> Vec<Setting> {
    let Ok(body) = body.with_blocks(&|kind| (kind == "content").then_some(0)) else { return Vec::new() };
    let mut found = Vec::from_iter(body.blocks.iter().flat_map(|content| settings(&content.body, schema)));
    let named = body.attribute("iterator").and_then(|named| named.value.as_reference());
    let iterator = named.map_or(name, |(name, _)| name);
    let mut is_write_only = false;
    for setting in found.iter().filter(|setting| setting.is_write_only) {
        setting.expr.visit_references(&mut |root, _, _| is_write_only |= root == iterator.as_str());
    }
    let for_each = body.attribute("for_each").map(|given| Expr::clone(&given.value));
    found.extend(for_each.map(|expr| Setting { names: Vec::new(), expr, is_write_only }));
    found
}

fn of_attribute(name: &Str, expr: &Expr, schema: &BlockSchema) -> Vec<Setting> {
    let is_write_only = schema.attributes.get(name).is_some_and(|attribute| attribute.write_only);
    let found = match schema.nested(name).filter(|nested| !is_write_only && nested.block.has_write_only()) {
        Some(nested) => of_objects(expr, &nested.block, nested.is_single()),
        None => vec![Setting { names: Vec::new(), expr: expr.clone(), is_write_only }],
    };
    within(name, found)
}

/// Looks into the objects of a nested attribute, as far as they are written out.
fn of_objects(expr: &Expr, schema: &BlockSchema, is_single: bool) -> Vec<Setting> {
    let whole = |expr: &Expr| vec![Setting { names: Vec::new(), expr: expr.clone(), is_write_only: true }];
    match &expr.kind {
        ExprKind::Tuple(items) => items.iter().flat_map(|item| of_objects(item, schema, true)).collect(),
        ExprKind::Object(entries) => {
            let entry = |(key, value): &(Expr, Expr)| match written_key(key) {
                _ if !is_single => of_objects(value, schema, true),
                Some(name) => of_attribute(name, value, schema),
                None => whole(value),
            };
            entries.iter().flat_map(entry).collect()
        }
        _ => whole(expr),
    }
}

pub(crate) fn written_key(key: &Expr) -> Option<&Str> {
    match &key.kind {
        ExprKind::Literal(key) => key.as_str(),
        ExprKind::JsonString { text, .. } => Some(text),
        _ => None,
    }
}

/// A named value of one module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Named {
    Variable(Str),
    Local(Str),
    Output(Str),
}

/// The variables, locals and outputs whose values end up in a write-only attribute.
/// Their source text is as secret as that value, whether or not they say so.
#[derive(Debug, Default)]
pub struct Feeders(FxHashSet<Feeder>);

/// With an index into [`Config::modules`].
type Feeder = (usize, Named);

impl Feeders {
    pub fn new(config: &Config, schemas: &Schemas) -> Feeders {
        Feeders::find(config, schemas, false)
    }

    fn find(config: &Config, schemas: &Schemas, follows_each: bool) -> Feeders {
        let mut pending = Vec::new();
        let mut search = Search { config, is_ephemeral: FxHashMap::default() };
        for (index, node) in config.modules.iter().enumerate() {
            for (name, resource) in &node.module.resources {
                let schema = schemas.resource(&node.module.provider_source(&resource.provider.name.local), name);
                let Some(schema) = schema.filter(|schema| schema.block.has_write_only()) else { continue };
                for setting in settings(&resource.body, &schema.block).iter().filter(|setting| setting.is_write_only) {
                    pending.extend(search.secret_parts(index, &setting.expr));
                    if let Some(all) = collection(&resource.repetition, &setting.expr).filter(|_| follows_each) {
                        pending.extend(search.secret_parts(index, all));
                    }
                }
            }
        }
        let mut found = FxHashSet::default();
        while let Some(feeder) = pending.pop() {
            if let Some((module, expr)) = search.given(&feeder).filter(|_| !found.contains(&feeder)) {
                pending.extend(search.secret_parts(module, expr));
                if let Some(all) = search.collection_given(&feeder, expr).filter(|_| follows_each) {
                    pending.extend(search.secret_parts(module, all));
                }
            }
            found.insert(feeder);
        }
        Feeders(found)
    }

    /// Also what feeds one through `each.value`, and every named value that is made from a feeder.
    pub(crate) fn with_copies(config: &Config, schemas: &Schemas) -> Feeders {
        let Feeders(mut found) = Feeders::find(config, schemas, true);
        let search = Search { config, is_ephemeral: FxHashMap::default() };
        let mut readers = FxHashMap::<Feeder, Vec<Feeder>>::default();
        for (index, node) in config.modules.iter().enumerate().filter(|_| !found.is_empty()) {
            let named = (node.module.variables.keys().cloned().map(Named::Variable))
                .chain(node.module.locals.keys().cloned().map(Named::Local))
                .chain(node.module.outputs.keys().cloned().map(Named::Output));
            for reader in named.map(|named| (index, named)) {
                let Some((module, expr)) = search.given(&reader) else { continue };
                for expr in [expr].into_iter().chain(search.collection_given(&reader, expr)) {
                    for read in search.read_by(module, expr).0.into_iter().chain(search.read_whole(module, expr)) {
                        readers.entry(read).or_default().push(reader.clone());
                    }
                }
            }
        }
        let mut pending = Vec::from_iter(found.iter().cloned());
        while let Some(feeder) = pending.pop() {
            pending.extend(readers.remove(&feeder).into_iter().flatten());
            found.insert(feeder);
        }
        Feeders(found)
    }

    pub fn has(&self, module: usize, named: Named) -> bool {
        self.0.contains(&(module, named))
    }

    pub fn names(&self) -> impl Iterator<Item = &Named> {
        self.0.iter().map(|(_, named)| named)
    }
}

struct Search<'a> {
    config: &'a Config,
    is_ephemeral: FxHashMap<Feeder, bool>,
}

impl<'a> Search<'a> {
    /// The expression that gives it its value, and the module that this is written in.
    fn given(&self, (index, named): &Feeder) -> Option<(usize, &'a Expr)> {
        let node = &self.config.modules[*index];
        match named {
            Named::Variable(name) => Some((node.parent?, &self.config.call(*index)?.arguments.get(name)?.value)),
            Named::Local(name) => Some((*index, &node.module.locals.get(name)?.value)),
            Named::Output(name) => Some((*index, &node.module.outputs.get(name)?.value)),
        }
    }

    /// The `for_each` of the call that gives a variable `expr`, if that reads `each.value`.
    fn collection_given(&self, (index, named): &Feeder, expr: &Expr) -> Option<&'a Expr> {
        let Named::Variable(_) = named else { return None };
        collection(&self.config.call(*index)?.repetition, expr)
    }

    /// Every output of the modules that `expr` reads without naming one.
    fn read_whole(&self, module: usize, expr: &Expr) -> Vec<Feeder> {
        let mut read = Vec::new();
        expr.visit_references(&mut |root, span, steps| {
            if let Ok((Reference::Module(call), taken)) = Reference::parse(root, span, steps)
                && let Some(&child) = self.config.modules[module].children.get(&call)
            {
                let outputs = &self.config.modules[child].module.outputs;
                if !output_name(&steps[taken..]).is_some_and(|name| outputs.contains_key(&name)) {
                    read.extend(outputs.keys().map(|name| (child, Named::Output(name.clone()))));
                }
            }
        });
        read
    }

    /// Beside an ephemeral value, a plain one is taken to be no secret: the user name beside the password.
    fn secret_parts(&mut self, module: usize, expr: &Expr) -> Vec<Feeder> {
        let (mut read, opens) = self.read_by(module, expr);
        if opens || read.iter().any(|feeder| self.is_ephemeral(feeder)) {
            read.retain(|feeder| self.is_ephemeral(feeder));
        }
        read
    }

    fn is_ephemeral(&mut self, start: &Feeder) -> bool {
        if let Some(known) = self.is_ephemeral.get(start) {
            return *known;
        }
        let (mut pending, mut seen, mut found) = (vec![start.clone()], FxHashSet::default(), false);
        while let Some(feeder) = pending.pop().filter(|_| !found) {
            let module = &self.config.modules[feeder.0].module;
            found = match &feeder.1 {
                _ if !seen.insert(feeder.clone()) => false,
                Named::Variable(name) => module.variables.get(name).is_some_and(|variable| variable.ephemeral),
                Named::Output(name) => module.outputs.get(name).is_some_and(|output| output.ephemeral),
                Named::Local(_) => self.given(&feeder).is_some_and(|(module, expr)| {
                    let (read, opens) = self.read_by(module, expr);
                    pending.extend(read);
                    opens
                }),
            };
        }
        // Where nothing is found, the same holds of all that was passed on the way.
        self.is_ephemeral.extend(seen.into_iter().filter(|_| !found).map(|feeder| (feeder, false)));
        self.is_ephemeral.insert(start.clone(), found);
        found
    }

    /// The named values that make up the result, and whether an ephemeral resource does too.
    fn read_by(&self, module: usize, expr: &Expr) -> (Vec<Feeder>, bool) {
        if let ExprKind::Conditional { then, otherwise, .. } = &expr.kind {
            let (then, otherwise) = (self.read_by(module, then), self.read_by(module, otherwise));
            return ([then.0, otherwise.0].concat(), then.1 || otherwise.1);
        }
        let (mut read, mut opens) = (Vec::new(), false);
        expr.visit_references(&mut |root, span, steps| match Reference::parse(root, span, steps) {
            Ok((Reference::Variable(name), _)) => read.push((module, Named::Variable(name))),
            Ok((Reference::Local(name), _)) => read.push((module, Named::Local(name))),
            Ok((Reference::Resource(name), _)) => opens |= name.mode == Mode::Ephemeral,
            Ok((Reference::Module(call), taken)) => {
                let child = self.config.modules[module].children.get(&call);
                read.extend(child.copied().zip(output_name(&steps[taken..]).map(Named::Output)));
            }
            _ => {}
        });
        (read, opens)
    }
}

/// The `for_each` that `expr` takes `each.value` from.
fn collection<'a>(repetition: &'a Repetition, expr: &Expr) -> Option<&'a Expr> {
    let Repetition::ForEach(all) = repetition else { return None };
    let mut is_read = false;
    expr.visit_references(&mut |root, span, steps| {
        is_read |= matches!(Reference::parse(root, span, steps), Ok((Reference::EachValue, _)));
    });
    is_read.then_some(all)
}

/// After `module.NAME`, with or without a key.
fn output_name(steps: &[Step]) -> Option<Str> {
    steps.iter().take(2).find_map(|step| match literal_step(step) {
        Some(PathStep::Attribute(name)) => Some(name),
        _ => None,
    })
}
