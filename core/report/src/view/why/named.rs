//! Variables, locals and outputs. A plan holds few of their values, so each stands as what it is made from does.

use yuba_engine::ModuleAddr;
use yuba_engine::stack::Receiver;
use yuba_lang::syntax::{Expr, ExprKind};
use yuba_value::{Path, Str};

use super::Reason;
use super::attribute::Sides;
use super::reads::{Site, calls, narrow};
use super::tracer::{Motion, Tracer};
use crate::view::Place;

impl Tracer<'_> {
    pub fn explain_local(&mut self, id: usize, unit: usize, module: &ModuleAddr, name: &Str, path: &Path) {
        if let Some(local) = self.units[unit].config.module(module).and_then(|node| node.module.locals.get(name)) {
            self.pass_on(id, Site { unit, module, each: None }, &local.value, path, "is made from");
        }
    }

    pub fn explain_output(&mut self, id: usize, unit: usize, module: &ModuleAddr, name: &Str, path: &Path) {
        let (own, full) = (&self.units[unit], self.facts[id].name.clone());
        let Some(output) = own.config.module(module).and_then(|node| node.module.outputs.get(name)) else {
            self.standings[id].motion = Motion::Changed;
            self.facts[id].fate.text = format!("`{full}` is no longer in the configuration.");
            return;
        };
        self.pass_on(id, Site { unit, module, each: None }, &output.value, path, "gives out");
        self.declare(id, output.sensitive, output.ephemeral);
        if module.is_root() && own.plan.deferred_outputs.contains(name) {
            self.standings[id].motion = Motion::Unknown;
            let names = self.names(&self.facts[id].fate.causes);
            self.facts[id].fate.text = format!("`{full}` is deferred: it waits for {names}.");
        } else if let Some(change) = own.plan.outputs.get(name).filter(|_| module.is_root()) {
            let motion = Sides::at(&change.before, &change.after, path).motion();
            if motion == Motion::Changed && self.facts[id].fate.causes.is_empty() {
                self.facts[id].fate.text = format!("`{full}` is new, or was edited.");
            } else if motion == Motion::Steady {
                self.facts[id].fate = Reason::new(format!("`{full}` does not change."), Vec::new());
            }
            self.standings[id].motion = motion;
        }
    }

    pub fn explain_variable(&mut self, id: usize, unit: usize, module: &ModuleAddr, name: &Str, path: &Path) {
        let (own, full) = (&self.units[unit], self.facts[id].name.clone());
        let Some(variable) = own.config.module(module).and_then(|node| node.module.variables.get(name)) else { return };
        self.facts[id].place = Some(Place::of(&variable.span));
        if let Some(((step, above), call)) = module.steps().split_last().zip(own.config.call_at(module)) {
            if let Some(argument) = call.arguments.get(name) {
                let caller = ModuleAddr::default().join(above);
                let site = Site { unit, module: &caller, each: Some((&call.repetition, &step.key)) };
                self.pass_on(id, site, &argument.value, path, "is given");
            } else {
                self.standings[id].motion = Motion::Unrecorded;
                self.facts[id].fate.text = format!("`{full}` has its default.");
            }
        } else {
            let reads = self.upstream(unit, &Receiver::Variable(name.clone()), None);
            let given = own.plan.variables.get(name);
            let is_unknown = given.is_some_and(|value| Sides::at(value, value, path).motion() == Motion::Unknown);
            if reads.is_empty() {
                let text = match given {
                    _ if is_unknown => "is an unknown input: it gets its value at the apply",
                    // That a secret equals its default would give it away.
                    _ if variable.sensitive || variable.ephemeral => "is an input",
                    Some(value) if variable.default.as_ref() == Some(&**value) => {
                        "has the default that is written here"
                    }
                    _ => "is an input, given from outside the configuration",
                };
                self.facts[id].fate.text = format!("`{full}` {text}.");
                self.standings[id].motion = Motion::Unrecorded;
            } else {
                self.inherit(id, reads, "takes");
                self.cross_statefiles(id);
            }
            // With stale or mock outputs, what is unknown upstream is known here.
            let standing = &mut self.standings[id];
            standing.motion = if is_unknown { Motion::Unknown } else { standing.motion.min(Motion::Changed) };
            standing.sources.clear();
        }
        self.declare(id, variable.sensitive, variable.ephemeral);
    }

    /// Rewords a fact that reads the outputs of other units.
    pub fn cross_statefiles(&mut self, id: usize) {
        let mut fact = std::mem::take(&mut self.facts[id]);
        let outputs = fact.reads.iter().map(|&read| &self.facts[read]);
        let outputs: Vec<_> =
            outputs.map(|output| format!("`{}` of the unit `{}`", output.name, output.unit)).collect();
        fact.fate.text = format!("`{}` comes from {}.", fact.name, outputs.join(" and "));
        self.facts[id] = fact;
    }

    fn pass_on(&mut self, id: usize, site: Site, whole: &Expr, path: &Path, verb: &str) {
        let (reads, expr) = (self.reads(site, whole, path.steps()), narrow(whole, path.steps()).0);
        self.facts[id].place = Some(Place::of(&expr.span));
        self.inherit(id, reads, verb);
        if matches!(&expr.kind, ExprKind::Call(call) if call.name.text == "nonsensitive") {
            (self.standings[id].is_hidden, self.facts[id].secrecy) = (false, None);
        } else if calls(expr, "sensitive") {
            self.hide(id, "is hidden by a call of `sensitive`");
        }
    }

    pub fn inherit(&mut self, id: usize, reads: Vec<usize>, verb: &str) {
        let (name, causes) = (self.facts[id].name.clone(), self.movers(&reads));
        let hidden = self.having(&reads, |read| read.is_hidden);
        // Nothing records what a literal was before, so it may have been edited.
        let motion = reads.iter().map(|&read| self.standings[read].motion).max().unwrap_or(Motion::Unrecorded);
        let sources = reads.iter().flat_map(|&read| self.standings[read].sources.clone()).collect();
        let standing = &mut self.standings[id];
        (standing.motion, standing.sources, standing.is_hidden) = (motion, sources, !hidden.is_empty());
        let text = match (&reads[..], &causes[..]) {
            ([], _) => format!("`{name}` is set here."),
            (_, []) => format!("`{name}` {verb} {}, where nothing changes.", self.names(&reads)),
            _ => format!("`{name}` {verb} {}.", self.names(&causes)),
        };
        let secrecy = (!hidden.is_empty()).then(|| format!("`{name}` {verb} the hidden {}.", self.names(&hidden)));
        let fact = &mut self.facts[id];
        (fact.fate, fact.reads) = (Reason::new(text, causes), reads);
        fact.secrecy = secrecy.map(|text| Reason::new(text, hidden));
    }

    fn declare(&mut self, id: usize, is_sensitive: bool, is_ephemeral: bool) {
        if is_ephemeral {
            self.hide(id, "is declared `ephemeral`, so it reaches no plan and no statefile");
        } else if is_sensitive {
            self.hide(id, "is declared `sensitive`");
        }
    }

    /// Keeps the causes that it has, since lifting this one would not show the value.
    pub fn hide(&mut self, id: usize, why: &str) {
        self.standings[id].is_hidden = true;
        let fact = &mut self.facts[id];
        fact.secrecy.get_or_insert_default().text = format!("`{}` {why}.", fact.name);
    }
}
