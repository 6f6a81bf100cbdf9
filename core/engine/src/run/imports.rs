//! `import` blocks: which instance adopts which existing object.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use yuba_lang::syntax::Expr;
use yuba_lang::{Diagnostic, Diagnostics, Span, evaluate};
use yuba_value::{Str, Type, Value, convert};

use crate::provider::Remote;
use crate::walk::expansion::{Slot, import_instances};
use crate::walk::{Awaited, Client, Names, Site, Walk};
use crate::{BlockAddr, InstanceAddr, Key, Object, Target};

/// Those of one resource block.
#[derive(Default)]
pub(super) struct Imports {
    wanted: BTreeMap<InstanceAddr, Wanted>,
    /// Those whose id is unknown; without an address when it is unknown which instance is meant.
    undecided: BTreeMap<Option<InstanceAddr>, Awaited>,
}

pub(super) struct Wanted {
    pub id: Str,
    span: Span,
}

fn plain(expr: &Expr, names: &Names) -> Result<Value, Diagnostics> {
    let value = evaluate(expr, names)?;
    let complaint = match value {
        _ if !value.is_known() => "will be known only after apply, but an import is part of the plan",
        _ if value.is_null() => "is null",
        _ if value.marks().hides_content() => "is sensitive or ephemeral, but the plan shows it",
        _ => return Ok(value),
    };
    Err(names.traced(invalid(&expr.span, format!("This value {complaint}.")), expr).into())
}

fn invalid(span: &Span, detail: impl Into<Str>) -> Diagnostic {
    Diagnostic::error("Invalid import").at(span).detail(detail)
}

impl Imports {
    pub fn new(walk: &Walk, block: &BlockAddr) -> Result<Imports, Diagnostics> {
        let (mut all, root) = (BTreeMap::new(), Names::new(walk, &walk.root));
        let mut undecided = BTreeMap::new();
        for import in walk.graph.config.root().imports.iter().filter(|import| import.block == *block) {
            let slots = match &import.for_each {
                Some(expr) => match import_instances(expr, &root)? {
                    Ok(instances) => instances.into_iter().map(|(key, each)| Slot::new(key, each)).collect(),
                    Err(unknown) => {
                        undecided.insert(None, walk.awaiting(&unknown.value).ok_or(unknown.error)?);
                        continue;
                    }
                },
                None => vec![Slot::default()],
            };
            for slot in &slots {
                let names = root.at(slot);
                let mut awaited = None;
                let target = Target::from_expr_with(&import.to, &mut |key| {
                    if let Some(unknown) = walk.awaiting(&evaluate(key, &names)?) {
                        awaited = Some(unknown);
                        return Ok(Key::Unknown);
                    }
                    let found = Key::from_value(&plain(key, &names)?);
                    Ok(found.ok_or_else(|| invalid(&key.span, "A key is a whole number or a string."))?)
                })?;
                let is_placed = awaited.is_none();
                if let Some(awaited) = awaited.or(walk.awaiting(&evaluate(&import.id, &names)?)) {
                    undecided.insert(target.as_instance().filter(|_| is_placed), awaited);
                    continue;
                }
                let id = convert(&plain(&import.id, &names)?, &Type::String).ok().and_then(|id| id.as_str().cloned());
                let id = id.ok_or_else(|| invalid(&import.id.span, "`id` takes a string."))?;
                let Some(address) = target.as_instance() else { continue };
                if let Some(first) = all.insert(address, Wanted { id, span: import.span.clone() }) {
                    let error = invalid(&import.span, format!("{target} is imported twice."));
                    return Err(error.label(&first.span, "first imported here").into());
                }
            }
        }
        Ok(Imports { wanted: all, undecided })
    }

    /// What decides whether, or by which id, this instance is imported.
    pub fn awaited(&self, address: &InstanceAddr) -> Option<&Awaited> {
        if self.undecided.is_empty() || self.wanted.contains_key(address) {
            return None;
        }
        self.undecided.get(&Some(address.clone())).or(self.undecided.get(&None))
    }

    pub fn id(&self, address: &InstanceAddr) -> Option<&Wanted> {
        // As in OpenTofu, an empty id imports nothing, and the object is created.
        self.wanted.get(address).filter(|wanted| !wanted.id.is_empty())
    }

    pub fn check_targets(&self, walk: &Walk, declared: &FxHashSet<InstanceAddr>) -> Result<(), Diagnostics> {
        let missing =
            self.wanted.iter().filter(|(at, _)| !declared.contains(at) && walk.expansion_awaited(at).is_none());
        let errors = missing
            .map(|(address, wanted)| invalid(&wanted.span, format!("The configuration has no instance {address}.")));
        errors.collect::<Diagnostics>().or_ok(())
    }
}

pub(super) async fn import(
    site: &Site<'_>,
    client: &Client<'_>,
    wanted: &Wanted,
) -> Result<(Object, Remote), Diagnostics> {
    let mut remote = client.import(&wanted.id).await?;
    if remote.value.is_null() {
        let detail = format!("The provider finds no {} with the id {:?}.", site.address.resource.ty, wanted.id);
        return Err(Diagnostic::error("Nothing to import").at(&wanted.span).detail(detail).into());
    }
    // What the configuration calls sensitive stays hidden in the imported object too.
    remote.value = remote.value.with_marks_of(&site.schema.block.null_write_only(&site.config()?));
    Ok((client.encode(&remote, Object::default())?, remote))
}
