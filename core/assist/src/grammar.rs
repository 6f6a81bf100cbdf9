//! The arguments and blocks that the language itself defines.

use crate::Kind::{Argument, Block, LabelledBlock};
use crate::{Item, Kind};

/// A name that ends in `!` is required.
type Entry = (&'static str, Kind, &'static str);

const TOP: &[Entry] = &[
    ("resource", LabelledBlock, "An object that a provider creates, updates and deletes."),
    ("data", LabelledBlock, "Reads an object that is managed elsewhere."),
    ("ephemeral", LabelledBlock, "A value that is opened for one run, and never stored."),
    ("variable", LabelledBlock, "An input of this module."),
    ("output", LabelledBlock, "A value that this module gives to its caller."),
    ("locals", Block, "Names for expressions, within this module."),
    ("module", LabelledBlock, "Calls the module in another folder."),
    ("provider", LabelledBlock, "Configures a provider."),
    ("terraform", Block, "The providers, version and backend that this module needs."),
    ("moved", Block, "Gives a stored object a new address."),
    ("import", Block, "Takes an existing object into the state."),
    ("removed", Block, "Takes an object out of the configuration."),
    ("check", LabelledBlock, "Assertions that warn, and never stop a run."),
];
const TERRAGRUNT: &[Entry] = &[
    ("dependency", LabelledBlock, "Another unit, whose outputs this one reads."),
    ("dependencies", Block, "Units that are applied before this one."),
    ("include", LabelledBlock, "Merges in another Terragrunt file."),
    ("generate", LabelledBlock, "Adds a file to the unit's module."),
    ("locals", Block, "Names for expressions, within this file."),
    ("remote_state", Block, "Where the unit's statefile is."),
    ("terraform", Block, "Where the unit's module is."),
    ("inputs", Argument, "Values for the module's variables."),
];
const DEPENDENCY: &[Entry] = &[
    ("config_path!", Argument, "The other unit's folder."),
    ("mock_outputs", Argument, "Stand-ins for outputs that are not stored yet."),
];
const META: &[Entry] = &[
    ("count", Argument, "Makes this many instances, told apart by `count.index`."),
    ("for_each", Argument, "Makes an instance for each element of a map or a set of strings."),
    ("depends_on", Argument, "Waits for these, though no expression reads them."),
    ("lifecycle", Block, "Whether it exists, and how it is changed."),
];
const PROVIDER: &[Entry] = &[("provider", Argument, "The provider configuration to use, such as `aws.west`.")];
const CALL: &[Entry] = &[
    ("source!", Argument, "Where the module is, such as `./network`."),
    ("version", Argument, "The versions to accept of a module from a registry."),
    ("providers", Argument, "The provider configurations that the module gets."),
];
const ENABLED: &[Entry] = &[("enabled", Argument, "When false, there is no instance, and its value is null.")];
const PRECONDITION: &[Entry] = &[("precondition", Block, "Must hold before it is evaluated.")];
const POSTCONDITION: &[Entry] = &[("postcondition", Block, "Must hold of the result, which is `self`.")];
const LIFECYCLE: &[Entry] = &[
    ("create_before_destroy", Argument, "A replacement creates the new object first."),
    ("prevent_destroy", Argument, "A plan that deletes the object is an error."),
    ("ignore_changes", Argument, "Attributes that keep their stored value after creation, or `all`."),
    ("ignore_drift", Argument, "Proposed: attributes that keep outside changes until their configuration changes."),
    ("replace_triggered_by", Argument, "Replaces the object when one of these changes."),
];
const CONDITION: &[Entry] =
    &[("condition!", Argument, "Must be true."), ("error_message!", Argument, "Is shown when it is false.")];
const VALUE: &[Entry] = &[
    ("description", Argument, "What it is for."),
    ("sensitive", Argument, "Hides the value in plans. It is still stored."),
    ("ephemeral", Argument, "Keeps the value out of plans and states."),
    ("deprecated", Argument, "A warning for whoever uses it."),
];
const VARIABLE: &[Entry] = &[
    ("type", Argument, "What a value is converted to, such as `list(string)`."),
    ("default", Argument, "The value when none is given."),
    ("nullable", Argument, "When false, null gives way to the default."),
    ("validation", Block, "A rule for the value."),
];
const OUTPUT: &[Entry] = &[("value!", Argument, "What the caller gets."), META[2]];
const SETTINGS: &[Entry] = &[
    ("required_providers", Block, "The source and versions of each provider."),
    ("required_version", Argument, "The versions of OpenTofu to accept."),
    ("backend", LabelledBlock, "Where the statefile is."),
];
const FROM: Entry = ("from!", Argument, "The address in the state.");
const TO: Entry = ("to!", Argument, "The address in the configuration.");
const IMPORT: &[Entry] = &[TO, ("id!", Argument, "What the provider knows the object by."), META[1]];
const CHECK: &[Entry] = &[("assert!", Block, "Warns when its condition is false."), TOP[1]];
const DYNAMIC: &[Entry] = &[
    ("for_each!", Argument, "Makes a block for each element."),
    ("content!", Block, "The body of each block."),
    ("iterator", Argument, "The name for the element. By default it is the block's label."),
];

/// `kinds` are those of the open blocks, from the outside in.
pub fn members(kinds: &[&str], is_terragrunt: bool) -> Vec<Item> {
    let parts: &[&[Entry]] = match kinds {
        [] if is_terragrunt => &[TERRAGRUNT],
        ["dependency"] if is_terragrunt => &[DEPENDENCY],
        _ if is_terragrunt => &[],
        [] => &[TOP],
        ["resource" | "data" | "ephemeral"] => &[META, PROVIDER],
        ["module"] => &[CALL, META],
        ["resource", "lifecycle"] => &[ENABLED, LIFECYCLE, PRECONDITION, POSTCONDITION],
        ["data" | "ephemeral", "lifecycle"] => &[ENABLED, PRECONDITION, POSTCONDITION],
        ["module", "lifecycle"] => &[ENABLED],
        ["variable"] => &[VARIABLE, VALUE],
        ["output"] => &[OUTPUT, VALUE, PRECONDITION],
        ["provider"] => &[&[("alias", Argument, "Names a further configuration of this provider."), META[1]]],
        ["terraform"] => &[SETTINGS],
        ["moved"] => &[&[FROM, TO]],
        ["removed"] => &[&[FROM, ("lifecycle", Block, "Whether the object is deleted too.")]],
        ["removed", "lifecycle"] => &[&[("destroy", Argument, "When false, the object is only forgotten.")]],
        ["import"] => &[IMPORT, PROVIDER],
        ["check"] => &[CHECK],
        ["variable", "validation"] | ["check", "assert"] | [.., "precondition" | "postcondition"] => &[CONDITION],
        [.., "dynamic"] => &[DYNAMIC],
        _ => &[],
    };
    let item = |&(name, kind, doc): &Entry| {
        Item::new(name.trim_end_matches('!'), kind).doc(doc).fact(name.ends_with('!'), "required")
    };
    parts.iter().copied().flatten().map(item).collect()
}

/// What can stand in a variable's `type`.
pub fn types() -> Vec<Item> {
    let plain = ["string", "number", "bool", "any"].map(|name| Item::new(name, Kind::Value));
    let built = ["list", "set", "map", "object", "tuple", "optional"].map(|name| Item::new(name, Kind::Function));
    plain.into_iter().chain(built).collect()
}
