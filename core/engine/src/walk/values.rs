//! Variables, locals, outputs and module calls.

use std::rc::Rc;

use yuba_lang::syntax::Attribute;
use yuba_lang::{Diagnostic, Diagnostics, evaluate};
use yuba_value::{CauseKind, Marks, Origin, Str, Type, Value};

use super::conditions::Rule;
use super::expansion::gather;
use super::{Frame, Names, Phase, Walk, all_of};
use crate::change::as_dependents_see;
use crate::config::{Call, Output, Repetition, Variable};
use crate::graph::NodeId;
use crate::inputs::{Given, settle};
use crate::{Key, Target};

fn unknown(ty: Type) -> Value {
    Value::unknown(ty, Origin::default())
}

impl Walk<'_> {
    pub(super) fn variable(
        &self,
        id: NodeId,
        name: &Str,
        variable: &Variable,
        frame: &Frame,
    ) -> Result<(), Diagnostics> {
        let given = match (frame.parent.upgrade(), self.graph.config.call(frame.module)) {
            (Some(parent), Some(call)) => {
                let names = Names::new(self, &parent).at(&frame.slot);
                call.arguments.get(name).map(|argument| Given::evaluate(&argument.value, &names)).transpose()?
            }
            _ if self.phase == Phase::Validate => Some(unknown(Type::Any).into()),
            _ => self.given.get(name).map(|given| Given {
                value: as_dependents_see(&given.value, || CauseKind::Input(name.clone())),
                ..given.clone()
            }),
        };
        let given = given.or_else(|| {
            (self.phase == Phase::Inspect && variable.default.is_none()).then(|| unknown(Type::Any).into())
        });
        let place = given.as_ref().and_then(|given| given.span.clone());
        let is_set = given.as_ref().is_some_and(|given| !given.value.is_null());
        if let Some(message) = variable.deprecated.as_ref().filter(|_| is_set && self.phase == Phase::Plan) {
            let warning = Diagnostic::warning("Deprecated variable").detail(format!("`var.{name}`: {message}"));
            self.note(warning.at(place.as_ref().filter(|_| variable.marks().is_empty()).unwrap_or(&variable.span)));
        }
        let is_ephemeral = given.as_ref().is_some_and(|given| given.value.deep_marks().contains(Marks::EPHEMERAL));
        let value = settle(name, variable, given).map_err(|error| {
            let argument = self.graph.config.call(frame.module).and_then(|call| call.arguments.get(name));
            match argument.zip(frame.parent.upgrade()).filter(|_| is_ephemeral && !variable.ephemeral) {
                Some((argument, parent)) => Names::new(self, &parent).at(&frame.slot).traced(error, &argument.value),
                None => error,
            }
        })?;
        self.bulk.add_shared(&value, &variable.span)?;
        self.secrets.echoes.borrow_mut().add_marked(&value, Marks::EPHEMERAL);
        frame.set(id, value);
        let rule = Rule::Validation(variable, place.as_ref());
        let checked =
            self.conditions(id, || frame.address.qualify(format_args!("var.{name}")), rule, Names::new(self, frame));
        if self.phase == Phase::Validate {
            frame.set(id, unknown(variable.ty()).with_marks(variable.marks()));
        }
        checked
    }

    pub(super) fn local(&self, id: NodeId, local: &Attribute, frame: &Frame) -> Result<(), Diagnostics> {
        let value = evaluate(&local.value, &Names::new(self, frame))?;
        self.bulk.add_shared(&value, &local.value.span)?;
        frame.set(id, value);
        Ok(())
    }

    pub(super) fn output(&self, id: NodeId, name: &Str, output: &Output, frame: &Frame) -> Result<(), Diagnostics> {
        let (names, is_root) = (Names::new(self, frame), frame.address.is_root());
        let address = || frame.address.qualify(format_args!("output.{name}"));
        self.conditions(id, address, Rule::Precondition(&output.preconditions), names)?;
        let value = evaluate(&output.value, &names)?;
        let is_ephemeral = value.deep_marks().contains(Marks::EPHEMERAL);
        let fail = |summary, detail: &str, help| {
            let error = Diagnostic::error(summary).detail(detail).help(help);
            let error = match is_ephemeral && !output.ephemeral {
                true => error.at(&output.value.span),
                false => error.at(&output.span).label(&output.value.span, ""),
            };
            Err(if is_ephemeral { names.traced(error, &output.value) } else { error }.into())
        };
        if is_root && (output.ephemeral || is_ephemeral) {
            let detail = "The root module's outputs are stored in the state, so none can be ephemeral.";
            return fail("Ephemeral value would be stored", detail, "`ephemeralasnull()` drops the ephemeral parts.");
        } else if is_ephemeral && !output.ephemeral {
            let detail = "The value is ephemeral, but the output does not say so.";
            return fail("Ephemeral value would be stored", detail, "Add `ephemeral = true`.");
        } else if is_root && !output.sensitive && value.deep_marks().contains(Marks::SENSITIVE) {
            let detail = "The value is derived from a sensitive one, and a root output must say so.";
            return fail("Output reveals a sensitive value", detail, "Add `sensitive = true`.");
        }
        let value = value.with_marks(output.marks());
        if is_root {
            self.bulk.add_written(&value, &output.value.span)?;
            self.outputs.borrow_mut().insert(name.clone(), value.clone());
        } else {
            self.bulk.add_shared(&value, &output.value.span)?;
        }
        frame.set(id, value);
        Ok(())
    }

    fn callers(&self, module: usize) -> Vec<Rc<Frame>> {
        self.graph.config.modules[module].parent.map(|parent| self.frames(parent)).unwrap_or_default()
    }

    pub(super) fn open_module(&self, module: usize, call: &Call) -> Result<(), Diagnostics> {
        let Some(step) = self.graph.config.modules[module].path.steps().last() else { return Ok(()) };
        let opened = self.callers(module).into_iter().map(|parent| {
            let slots = self.expand(&call.repetition, &Names::new(self, &parent), true)?;
            let address = |key: &Key| parent.address.child(step.name.clone(), key.clone());
            if slots.is_empty() && matches!(call.repetition, Repetition::Enabled(_)) {
                self.disabled.borrow_mut().push(Target {
                    module: address(&Key::Single),
                    resource: None,
                    key: Key::Single,
                });
            }
            let frame = |slot: super::Slot| Frame::new(address(&slot.key), module, Rc::downgrade(&parent), slot);
            let frames: Vec<_> = slots.into_iter().map(frame).collect();
            self.frames[module].borrow_mut().extend(frames.iter().cloned());
            parent.children.borrow_mut().insert(module, frames);
            Ok(())
        });
        all_of(opened).map(drop)
    }

    pub(super) fn close_module(&self, id: NodeId, call: &Call) {
        let module = self.graph.nodes[id].module;
        let names = || self.graph.config.modules[module].module.outputs.keys();
        let outputs: Vec<_> = names().filter_map(|name| Some((name, self.graph.output(module, name)?))).collect();
        for parent in self.callers(module) {
            let object = Type::object(names().map(|name| (name.clone(), Type::Any)));
            let awaited = parent.children.borrow().get(&module).and_then(|all| all.first()?.slot.awaited.clone());
            let value = if let Some(awaited) = awaited {
                parent.undecided.borrow_mut().insert(id, awaited.clone());
                awaited.block(&call.repetition, object)
            } else if self.phase == Phase::Validate {
                unknown(match call.repetition {
                    Repetition::Count(_) => Type::list(object),
                    Repetition::ForEach(_) => Type::map(object),
                    _ => object,
                })
            } else {
                let instance = |frame: &Rc<Frame>| {
                    let values =
                        outputs.iter().filter_map(|&(name, output)| Some((name.clone(), frame.value(output)?)));
                    (frame.slot.key.clone(), Some(Value::object(values)))
                };
                let mut instances =
                    Vec::from_iter(parent.children.borrow().get(&module).into_iter().flatten().map(instance));
                // OpenTofu finds the instances of a repeated module by their outputs, so with no outputs it has none.
                instances.retain(|(key, _)| *key == Key::Single || !outputs.is_empty());
                gather(&call.repetition, &Type::Any, instances)
            };
            parent.set(id, value);
        }
    }
}
