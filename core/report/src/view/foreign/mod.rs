//! The view of a plan that was made elsewhere, from what `tofu show -json` or `yuba show -json` printed.

mod copies;
mod edges;
mod values;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::error::Category;
use yuba_engine::{Action, DeferralReason, Endpoint, InstanceAddr, Reason};
use yuba_lang::Diagnostic;
use yuba_value::quote;

use super::compare::Cursor;
use super::graph::{Index, severity};
use super::{ChangeView, DeferredView, Field, Graph, Lane, PlanView, StackView, Summary, UnitView, wording};
use copies::SecretTexts;
use values::{Difference, without_unset};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document<'a> {
    format_version: String,
    planned_values: Option<serde::de::IgnoredAny>,
    variables: Json,
    configuration: Json,
    #[serde(borrow)]
    resource_changes: Vec<Entry<'a>>,
    resource_drift: Vec<Entry<'a>>,
    deferred_changes: Vec<Deferred<'a>>,
    output_changes: BTreeMap<String, Difference<'a>>,
    errored: bool,
    /// Of a stack, which has nothing else.
    units: Option<BTreeMap<String, Document<'a>>>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    address: String,
    previous_address: Option<String>,
    deposed: Option<String>,
    action_reason: Option<String>,
    #[serde(borrow)]
    change: Difference<'a>,
}

#[derive(Deserialize)]
struct Deferred<'a> {
    reason: String,
    #[serde(borrow)]
    resource_change: Entry<'a>,
}

/// Errors quote none of the text, which holds sensitive values in the clear.
pub fn foreign_plan(name: &str, json: &str) -> Result<StackView, Diagnostic> {
    stack(json.trim_start_matches('\u{feff}')).map_err(|mut problem| {
        problem.summary = format!("Cannot read {name} as a plan").into();
        problem
    })
}

fn stack(json: &str) -> Result<StackView, Diagnostic> {
    let mut document: Document = serde_json::from_str(json).map_err(|error| {
        let cause = match error.classify() {
            _ if json.trim_start().starts_with(r#"{"@level""#) => {
                return unreadable("It is the log that `plan -json` prints, which has no values.");
            }
            Category::Eof => "It is cut off",
            Category::Data => "It is JSON, but not that of a plan,",
            Category::Syntax | Category::Io => "It is not JSON",
        };
        unreadable(format!("{cause} at line {}, column {}.", error.line(), error.column()))
    })?;
    // Other JSON may have an empty `units`.
    document.units.take_if(|units| units.is_empty());
    let mut view = StackView::default();
    for (path, unit) in document.units.take().unwrap_or_else(|| [(".".into(), document)].into()) {
        if unit.planned_values.is_none() {
            return Err(unreadable("It has no `planned_values`. It may be a state, or some other JSON."));
        }
        if !unit.format_version.starts_with("1.") {
            return Err(unreadable("Its `format_version` is not 1.x, which is the one that Yuba reads."));
        }
        let plan = plan(&unit)?;
        add_lane(&mut view.graph, &path, &unit)?;
        view.summary += plan.summary;
        view.units.push(UnitView { path, store: String::new(), plan });
    }
    Ok(view)
}

fn unreadable(detail: impl Into<yuba_value::Str>) -> Diagnostic {
    Diagnostic::error("Cannot read the plan")
        .detail(detail)
        .help("Run `tofu plan -out=saved`, then `tofu show -json saved > plan.json`.")
}

fn plan(document: &Document) -> Result<PlanView, Diagnostic> {
    let (mut plan, secrets) =
        (PlanView { errored: document.errored, ..PlanView::default() }, SecretTexts::of(document));
    for entry in &document.resource_changes {
        let change = entry.view(&secrets)?;
        if change.action != Action::NoOp || change.is_import || !change.remarks.is_empty() {
            plan.summary += summary(&change);
            plan.changes.push(change);
        }
    }
    for entry in &document.resource_drift {
        let change = entry.view(&secrets)?;
        plan.drift.push(ChangeView { headline: wording::drift_words(change.action).into(), ..change });
    }
    for Deferred { reason, resource_change } in &document.deferred_changes {
        let change = ChangeView { headline: "is deferred".into(), ..resource_change.view(&secrets)? };
        let change = ChangeView { remarks: vec![format!("reason: {reason}")], ..change };
        let known = DEFERRAL_REASONS.into_iter().find(|known| known.name() == reason);
        plan.deferred.push(DeferredView { reason: known.unwrap_or(DeferralReason::DeferredPrereq), change });
    }
    for (name, output) in &document.output_changes {
        if output.action()? != Action::NoOp {
            let is_sensitive = document.configuration["root_module"]["outputs"][name]["sensitive"] == true;
            let [before, after] = output.sides(&secrets, is_sensitive)?;
            let diff = Cursor::new(&[], &[], &|_| Vec::new()).output(&before, &after);
            plan.outputs.push(Field { name: name.clone(), is_block: false, diff });
        }
    }
    plan.has_changes = !plan.changes.is_empty() || !plan.outputs.is_empty();
    Ok(plan)
}

fn summary(change: &ChangeView) -> Summary {
    let (replace, one_if) = (usize::from(change.action.is_replace()), |action| usize::from(change.action == action));
    Summary {
        add: replace + one_if(Action::Create),
        change: one_if(Action::Update),
        destroy: replace + one_if(Action::Delete),
        import: usize::from(change.is_import),
        forget: one_if(Action::Forget),
        replace,
    }
}

fn add_lane(graph: &mut Graph, path: &str, document: &Document) -> Result<(), Diagnostic> {
    graph.lanes.push(Lane { path: path.into(), store: String::new() });
    let mut index = Index::default();
    edges::add(graph, &mut index, document);
    for entry in &document.resource_changes {
        let (id, action) =
            (graph.node(Endpoint::Resource(entry.instance()?.block()), &mut index), entry.change.action()?);
        let node = &mut graph.nodes[id];
        node.action = std::cmp::max_by_key(node.action, action, |action| severity(*action));
        node.instances.push((entry.address.clone(), action));
    }
    for (name, output) in &document.output_changes {
        let id = graph.node(Endpoint::Output(name.as_str().into()), &mut index);
        graph.nodes[id].action = output.action()?;
    }
    Ok(())
}

impl Entry<'_> {
    fn instance(&self) -> Result<InstanceAddr, Diagnostic> {
        // `[*]` stands for the instances of a deferred block.
        self.address
            .replace("[*]", "")
            .parse()
            .map_err(|_| unreadable(format!("{} is not an address.", quote(&self.address))))
    }

    fn view(&self, secrets: &SecretTexts) -> Result<ChangeView, Diagnostic> {
        let (address, action) = (self.instance()?, self.change.action()?);
        let reason = REASONS.into_iter().find(|reason| Some(reason.name()) == self.action_reason.as_deref());
        let [before, after] = self.change.sides(secrets, false)?.map(|side| without_unset(&side));
        let after = if action == Action::Forget { &before } else { &after };
        let (replace_paths, is_import) = (self.change.replace_paths(), self.change.importing.is_some());
        let remarks = [
            self.deposed.as_ref().map(|key| format!("deposed object {key}")),
            reason.and_then(|reason| wording::because(reason, &address, action)).map(|why| format!("because {why}")),
            self.previous_address.as_ref().map(|from| format!("moved from {from}")),
        ];
        Ok(ChangeView {
            address: self.address.clone(),
            header: wording::header(&address.resource),
            action,
            headline: wording::action_words(action, reason, is_import, self.previous_address.is_some()).into(),
            remarks: remarks.into_iter().flatten().collect(),
            notes: Vec::new(),
            is_guess: false,
            is_import,
            is_relevant: true,
            place: None,
            diff: Cursor::new(&replace_paths, &[], &|_| Vec::new()).body(&before, after, None),
        })
    }
}

/// Any other counts as waiting for something else.
const DEFERRAL_REASONS: [DeferralReason; 3] = [
    DeferralReason::InstanceCountUnknown,
    DeferralReason::ProviderConfigUnknown,
    DeferralReason::ResourceConfigUnknown,
];

/// Those that have words of their own.
const REASONS: [Reason; 13] = [
    Reason::Tainted,
    Reason::Requested,
    Reason::Triggered,
    Reason::NoResourceConfig,
    Reason::WrongRepetition,
    Reason::CountIndex,
    Reason::EachKey,
    Reason::Disabled,
    Reason::NoModule,
    Reason::NoMoveTarget,
    Reason::ConfigUnknown,
    Reason::DependencyPending,
    Reason::CheckNested,
];
