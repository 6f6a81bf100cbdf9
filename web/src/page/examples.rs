//! The list of examples. Each is a link to a scenario, and so has a slot of its own for saved work.

use yew::prelude::*;

use super::editor::prose;
use super::source::Source;

/// Each with its file's name, its title and what it shows.
const EXAMPLES: [(&str, &str, &str); 8] = [
    ("three-tier", "Three statefiles", "One edit to a network, planned through a database and an app."),
    ("unknown-inputs", "Unknown inputs", "Approve a plan before a value is known. Apply does no more than it showed."),
    ("deferral", "Deferred changes", "An unknown `count` or `for_each` waits for a later plan."),
    ("policy", "Policy", "Rules that pass, fail, or stay undecided until a value is known."),
    ("enabled", "Conditional resources", "`enabled` or `if` in place of `count = x ? 1 : 0`."),
    ("write-only", "Write-only values", "A password that reaches the cloud, and no plan or statefile."),
    ("ignore-drift", "Ignoring drift", "Scaling done in the console stays. An edit to the code still applies."),
    ("coupled-attributes", "Coupled attributes", "You ask for version 8.0, and the cloud picks the patch."),
];

/// Work that could not be saved lives only in this tab, so the links then open another.
pub(super) fn list(open: Option<&Source>, is_unsaved: bool) -> Html {
    let link = |(name, title, subject): (&str, &'static str, &str)| {
        let path = format!("examples/{name}.case");
        let is_open = open.is_some_and(|source| source.is(&path));
        html! {
            <li>
                <a href={format!("?scenario={path}")} class={classes!(is_open.then_some("chosen"))}
                    aria-current={is_open.then_some("page")} target={is_unsaved.then_some("_blank")}>
                    <div><span class="name">{ title }</span><p>{ prose(subject) }</p></div>
                    if is_open {
                        <span class="badge">{ "open" }</span>
                    }
                </a>
            </li>
        }
    };
    html! {
        <>
            <ul class="choices">{ for EXAMPLES.map(link) }</ul>
            <p class="aside">{ "Your work in each is saved separately. Come back, and it is as you left it." }</p>
        </>
    }
}
