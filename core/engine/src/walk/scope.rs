//! The names that an expression sees inside one module instance.

use yuba_lang::eval::{Existence, World};
use yuba_lang::functions::call_with;
use yuba_lang::syntax::{Name, Step, StepKind};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span};
use yuba_value::{Marks, Str, Type, Value};

use super::expansion::Slot;
use super::{Frame, Phase, Walk};
use crate::Key;
use crate::config::Repetition;
use crate::graph::{Item, NodeId};
use crate::reference::{Reference, out_of_place, span_with, undeclared};

#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub walk: &'a Walk<'a>,
    pub frame: &'a Frame,
    pub slot: Option<&'a Slot>,
    /// `self`
    pub itself: Option<&'a Value>,
}

impl<'a> Names<'a> {
    pub fn new(walk: &'a Walk<'a>, frame: &'a Frame) -> Names<'a> {
        Names { walk, frame, slot: None, itself: None }
    }

    pub fn at(self, slot: &'a Slot) -> Names<'a> {
        Names { slot: Some(slot), ..self }
    }

    /// One output of a module, read without the rest of the module, which may not be evaluated yet.
    fn one_output(&self, close: NodeId, steps: &[Step], span: &Span) -> Option<Result<(Value, usize), Diagnostics>> {
        let (graph, (key, name, taken)) = (self.walk.graph, self.walk.graph.one_output(close, steps)?);
        let (module, Item::Close(call)) = (graph.nodes[close].module, &graph.nodes[close].item) else { return None };

        let call_name = &graph.config.modules[module].path.steps().last()?.name;
        let Some(output) = graph.output(module, name) else {
            let error = Diagnostic::error("No such output").at(&span_with(span, &steps[..taken]));
            let error = error.detail(format!("`module.{call_name}` has no output `{name}`."));
            let error = error.help(format!("Only its outputs can be read. Add `output \"{name}\"` to the module."));
            return Some(Err(error.suggest(name, graph.config.modules[module].module.outputs.keys()).into()));
        };
        let fail = |detail: String| Diagnostic::error("No such module instance").at(span).detail(detail);
        // As in any index, `["0"]` finds element 0, and `[0]` the key "0".
        let key = match (&call.repetition, key) {
            (Repetition::Count(_), Key::Name(text)) => text.parse().map_or(Key::Name(text), Key::Index),
            (Repetition::ForEach(_), Key::Index(index)) => Key::Name(index.to_string().into()),
            (_, key) => key,
        };
        if self.walk.phase == Phase::Validate {
            return Some(Ok((Value::unknown(Type::Any, Default::default()), taken)));
        }
        let children = self.frame.children.borrow();
        let instances = children.get(&module).map_or(&[][..], Vec::as_slice);
        if let [placeholder] = instances
            && let Some(awaited) = &placeholder.slot.awaited
        {
            let unknown = |value: Value| Value::unknown(value.ty(), awaited.passed_on()).with_marks(value.deep_marks());
            return Some(
                placeholder.value(output).map(|value| (unknown(value), taken)).ok_or_else(Diagnostics::default),
            );
        }
        Some(match instances.binary_search_by(|frame| frame.slot.key.cmp(&key)) {
            Ok(index) => instances[index].value(output).map(|value| (value, taken)).ok_or_else(Diagnostics::default),
            Err(_) => Err(match &call.repetition {
                Repetition::Enabled(switch) => {
                    disabled(&Reference::Module(call_name.clone()), &switch.condition.span, span)
                }
                _ => fail(format!("`module.{call_name}` has no instance `{key}`.")),
            }
            .into()),
        })
    }

    fn declared(&self, reference: Reference, span: &Span, rest: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let (graph, module) = (self.walk.graph, self.frame.module);
        let Some(id) = graph.named(module, reference.clone()) else {
            return Err(undeclared(&reference, &graph.config.modules[module].module, span).into());
        };
        if let Some(found) = self.one_output(id, rest, span) {
            return found;
        }
        // With no value, the error was reported where it arose.
        let value = self.frame.value(id).ok_or_else(Diagnostics::default)?;
        match (graph.repetition(id), rest.first().map(|step| &step.kind)) {
            (Some(Repetition::Enabled(switch)), Some(StepKind::Attribute(_) | StepKind::Index(_)))
                if value.is_null() =>
            {
                Err(disabled(&reference, &switch.condition.span, span).into())
            }
            _ => Ok((value, 0)),
        }
    }
}

fn disabled(reference: &Reference, condition: &Span, span: &Span) -> Diagnostic {
    Diagnostic::error("Disabled, so it is null")
        .at(span)
        .detail(format!("`{reference}` does not exist, because its condition is false."))
        .label(condition, "this is false")
        .help(format!("Guard the access: `{reference} != null ? … : …`."))
}

impl Scope for Names<'_> {
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let (reference, taken) = Reference::parse(root, span, steps)?;
        let names = self.slot.and_then(|slot| slot.names.as_ref());
        let value = match reference {
            Reference::Variable(_) | Reference::Local(_) | Reference::Resource(_) | Reference::Module(_) => {
                let (value, more) = self.declared(reference, &span_with(span, &steps[..taken]), &steps[taken..])?;
                return Ok((value, taken + more));
            }
            Reference::CountIndex | Reference::EachKey => names.map(|(key, _)| key.clone()),
            Reference::EachValue => names.map(|(_, each)| each.clone()),
            Reference::Itself => self.itself.cloned(),
            Reference::Applying => Some(Value::from(self.walk.phase == Phase::Apply).with_marks(Marks::EPHEMERAL)),
            _ => reference.ambient(self.walk.context, &self.walk.graph.config.modules[self.frame.module].folder),
        };
        Ok((value.ok_or_else(|| out_of_place(&reference, span))?, taken))
    }

    fn object(&self, root: &str, span: &Span, steps: &[Step]) -> Option<Existence> {
        let (reference, _) = Reference::parse(root, span, steps).ok().filter(|(_, taken)| *taken == steps.len())?;
        let id = self.walk.graph.named(self.frame.module, reference)?;
        match self.walk.graph.repetition(id)? {
            Repetition::Single => Some(Existence::Always),
            Repetition::Enabled(_) if self.walk.phase == Phase::Validate => Some(Existence::Undecided),
            Repetition::Enabled(_) if self.frame.undecided.borrow().contains_key(&id) => Some(Existence::Undecided),
            Repetition::Enabled(_) => Some(Existence::Conditional),
            Repetition::Count(_) | Repetition::ForEach(_) => None,
        }
    }

    fn accepts_shorthand(&self, name: &Name) -> bool {
        self.walk.accepts_shorthand(name)
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(&self.walk.world)
    }

    fn call(&self, name: &Name, arguments: &[Value]) -> Option<Result<Value, Diagnostic>> {
        if let Some(lens) = &self.walk.context.lens {
            lens.enter(name, arguments);
        }
        let (local, rest) = name.text.strip_prefix("provider::")?.split_once("::")?;
        let function = rest.rsplit("::").next()?;
        let source = self.walk.graph.config.modules[self.frame.module].module.provider_source(local);
        let provider = self.walk.pool.started(&source);
        let Some((signature, provider)) = provider.as_ref().and_then(|found| Some((found.signature(function)?, found)))
        else {
            let offered: Vec<Str> = provider.map(|provider| provider.functions()).unwrap_or_default();
            let error = Diagnostic::error("Unknown function").at(&name.span).suggest(function, offered);
            return Some(Err(error.detail(format!("The provider {source} offers no function `{function}` here."))));
        };
        let run = |arguments: &[Value]| provider.call(function, arguments).map_err(|why| why.or_at(Some(&name.span)));
        Some(call_with(name, &signature.parameters, signature.variadic.as_ref(), &signature.returns, arguments, &run))
    }
}
