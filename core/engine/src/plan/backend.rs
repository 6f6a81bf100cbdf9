//! Keeps the variables that only a backend needs out of a saved plan, since they may be its credentials.

use std::collections::{BTreeMap, BTreeSet};

use yuba_lang::syntax::{Body, Expr, parse_file};
use yuba_lang::{Diagnostic, Diagnostics, Source};
use yuba_value::Str;

use super::Plan;
use crate::config::is_config_file;
use crate::config::policies::is_policy_file;
use crate::reference::Reference;
use crate::{Backend, Config, Context, Inputs, load};

/// How often each variable and local is referred to.
#[derive(Default)]
struct Uses {
    variables: BTreeMap<Str, usize>,
    locals: BTreeMap<Str, usize>,
}

impl Uses {
    fn add(&mut self, expr: &Expr) {
        expr.visit_references(&mut |root, span, steps| match Reference::parse(root, span, steps) {
            Ok((Reference::Variable(name), _)) => *self.variables.entry(name).or_default() += 1,
            Ok((Reference::Local(name), _)) => *self.locals.entry(name).or_default() += 1,
            _ => {}
        });
    }

    fn add_body(&mut self, body: &Body) {
        body.attributes.iter().for_each(|attribute| self.add(&attribute.value));
        body.blocks.iter().for_each(|block| self.add_body(&block.body));
    }
}

impl Plan {
    /// Call before saving. A local backend has no credentials, so its variables stay.
    pub fn withhold_backend_variables(&mut self, config: &Config) {
        if config.backend.kind != "local" {
            self.withhold(self.used_only_by_backend(config));
        }
    }

    pub(crate) fn withhold(&mut self, names: BTreeSet<Str>) {
        self.variables.retain(|name, _| !names.contains(name));
        self.unknown_inputs.retain(|input| !names.contains(&input.name));
        self.backend_variables = names;
    }

    /// Leaves out those that are at their default, which the plan's sources hold anyway.
    fn used_only_by_backend(&self, config: &Config) -> BTreeSet<Str> {
        let (root, mut within) = (config.root(), Uses::default());
        root.backend.iter().for_each(|block| within.add_body(&block.body));
        if within.variables.is_empty() && within.locals.is_empty() {
            return BTreeSet::new();
        }
        let all = self.uses_in_root_module();
        let mut shared = Vec::from_iter(&root.locals);
        while let Some(index) = shared.iter().position(|(name, _)| within.locals.get(*name) == all.locals.get(*name)) {
            within.add(&shared.swap_remove(index).1.value);
        }
        let is_spare = |name: &Str| {
            let (Some(variable), Some(value)) = (root.variables.get(name), self.variables.get(name)) else {
                return false;
            };
            let mut own = Uses::default();
            variable.validations.iter().flat_map(|rule| [&rule.test, &rule.message]).for_each(|expr| own.add(expr));
            let count = |uses: &Uses| uses.variables.get(name).copied().unwrap_or_default();
            count(&within) + count(&own) == count(&all)
                && value.is_wholly_known()
                && variable.default != Some(value.value())
        };
        within.variables.keys().filter(|name| is_spare(name)).cloned().collect()
    }

    fn uses_in_root_module(&self) -> Uses {
        let (mut uses, prefix) = (Uses::default(), format!("{}/", self.root.trim_end_matches('/')));
        for (path, bytes) in &self.sources.0 {
            let name = path.strip_prefix(&prefix).filter(|name| !name.contains('/'));
            if let Some(name) = name.filter(|name| is_config_file(name) || is_policy_file(name)) {
                uses.add_body(&parse_file(&Source::new(name, String::from_utf8_lossy(bytes))).0);
            }
        }
        uses
    }

    /// The `backend` block that the folder has now, or this plan's own if the folder has no sound configuration.
    /// `inputs` give what the plan left out.
    pub fn backend_now(&self, context: &Context, inputs: &Inputs) -> Result<Option<Backend>, Diagnostics> {
        let inputs = self.over(inputs);
        let (now, _) = load(context, &inputs);
        let (given, _) = inputs.collect(context, now.root());
        if !now.has_errors && !now.root().is_empty {
            self.check_backend_variables(|name| given.contains_key(name) || !now.root().variables.contains_key(name))?;
            return Ok(now.backend_block());
        }
        let (given, _) = inputs.collect(context, self.config(context)?.root());
        self.check_backend_variables(|name| given.contains_key(name))?;
        Ok(self.config_with(context, &given)?.backend_block())
    }

    /// `inputs`, below the variables that this plan knows.
    pub(crate) fn over(&self, inputs: &Inputs) -> Inputs {
        let known = self.variables.iter().filter(|(_, value)| value.is_wholly_known());
        Inputs { bound: known.map(|(name, value)| (name.clone(), value.value())).collect(), ..inputs.clone() }
    }

    pub(crate) fn check_backend_variables(&self, is_given: impl Fn(&Str) -> bool) -> Result<(), Diagnostic> {
        let Some(name) = self.backend_variables.iter().find(|name| !is_given(name)) else { return Ok(()) };
        Err(Diagnostic::error("No value for a backend's variable")
            .detail(format!("Only the backend uses `var.{name}`, so it is not saved in a plan."))
            .help(format!("Give it again, with TF_VAR_{name} or `-var={name}=…`.")))
    }
}
