//! Any type of a pack lives a whole life in the cloud, given only its required arguments.
//!
//! `EVERY_TYPE=all` covers every AWS type in place of a sample.

use std::cell::RefCell;
use std::rc::Rc;

use futures::executor::block_on;
use yuba_engine::provider::Providers;
use yuba_engine::{BlockSchema, MemoryFiles, Mode, Nested, Nesting, ProviderSource};
use yuba_lang::Folder;
use yuba_sim::{Sandbox, SimProviders};
use yuba_value::Type;

use crate::support::{attempt, attributes, run, sandbox, shipped_packs};

/// What a provider may say to arguments that are only made up.
const REFUSALS: [&str; 5] =
    ["Invalid", "Missing argument", "Conflicting arguments", "The simulated cloud refused", "No "];

fn literal(ty: &Type) -> String {
    match ty {
        Type::Bool => "true".into(),
        Type::Number => "1".into(),
        Type::String | Type::Any => "\"sample\"".into(),
        Type::List(element) | Type::Set(element) => format!("[{}]", literal(element)),
        Type::Map(element) => format!("{{ k = {} }}", literal(element)),
        Type::Tuple(_) => "[]".into(),
        Type::Object(object) => {
            let fields = object.attributes().iter().map(|(name, ty)| format!("{name} = {}\n", literal(ty)));
            format!("{{\n{}}}", String::from_iter(fields))
        }
    }
}

fn required(block: &BlockSchema) -> String {
    let attributes = block.attributes.iter().filter(|(_, attribute)| attribute.required);
    let attributes = attributes.map(|(name, attribute)| {
        let value = block.nested(name).map_or_else(|| literal(&attribute.ty), nested_literal);
        format!("{name} = {value}\n")
    });
    let blocks = block.blocks.iter().flat_map(|(name, nested)| {
        (0..nested.min_items).map(move |_| format!("{name} {{\n{}}}\n", required(&nested.block)))
    });
    attributes.chain(blocks).collect()
}

fn nested_literal(nested: &Nested) -> String {
    let object = format!("{{\n{}}}", required(&nested.block));
    match nested.nesting {
        Nesting::List | Nesting::Set => format!("[{object}]"),
        Nesting::Map => format!("{{ k = {object} }}"),
        Nesting::Single | Nesting::Group => object,
    }
}

/// The name and the body of each chosen type.
fn sample(mode: Mode, step: usize) -> Vec<(String, String)> {
    let providers = SimProviders::new(Rc::new(shipped_packs()), Rc::new(RefCell::default()), "/");
    let folder = Folder::new(Rc::new(MemoryFiles::default()), "/");
    let source: ProviderSource = "hashicorp/aws".parse().unwrap();
    let aws = block_on(providers.start(&folder, &source, &Default::default())).unwrap();
    let step = if std::env::var("EVERY_TYPE").is_ok_and(|all| all == "all") { 1 } else { step };
    let body = |ty: &str| required(&block_on(aws.schema(mode, ty)).unwrap().unwrap().block);
    aws.type_names(mode).iter().step_by(step).map(|ty| (ty.to_string(), body(ty))).collect()
}

/// Applies `text` in an empty sandbox, and says whether the provider took its arguments.
fn applies(sandbox: &mut Sandbox, text: &str) -> bool {
    sandbox.reset();
    sandbox.files.insert("main.tf".into(), text.into());
    let errors = Vec::from_iter(attempt(sandbox, "apply").diagnostics.into_iter().filter(|found| found.is_error()));
    assert!(errors.iter().all(|error| REFUSALS.iter().any(|start| error.summary.starts_with(start))), "{errors:?}");
    errors.first().into_iter().for_each(|error| println!("{}: {}", text.lines().next().unwrap(), error.summary));
    errors.is_empty()
}

/// Runs `life` on each type, and fails with all the types for which it panics.
fn for_each(types: Vec<(String, String)>, life: impl Fn(&mut Sandbox, &str, &str) -> bool) {
    let (mut sandbox, mut lived, mut broken) = (sandbox(), 0, Vec::new());
    for (ty, body) in &types {
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| life(&mut sandbox, ty, body))) {
            Ok(was_taken) => lived += usize::from(was_taken),
            Err(_) => broken.push(ty),
        }
    }
    println!("{lived} of {} types took the made-up arguments", types.len());
    assert!(broken.is_empty(), "{broken:?}");
    assert!(lived * 2 > types.len());
}

#[test]
fn a_resource_is_created_imported_changed_lost_and_destroyed() {
    for_each(sample(Mode::Managed, 17), |sandbox, ty, body| {
        let (address, text) = (format!("{ty}.it"), format!("resource \"{ty}\" \"it\" {{\n{body}}}\n"));
        if !applies(sandbox, &text) {
            return false;
        }
        assert_eq!(run(sandbox, "plan"), [""; 0]);

        let found = attributes(sandbox, &address);
        let mut strings = found.as_object().unwrap().iter().filter(|(name, _)| *name != "region");
        let id = found["id"].as_str().or_else(|| strings.find_map(|(_, id)| id.as_str().filter(|id| !id.is_empty())));
        if let Some(id) = id {
            run(sandbox, "rm terraform.tfstate");
            sandbox.files.insert("main.tf".into(), format!("{text}import {{\nto = {address}\nid = {id:?}\n}}\n"));
            assert_eq!(run(sandbox, "apply"), [""; 0]);
            sandbox.files.insert("main.tf".into(), text);
        }

        let mut top_level = body.lines().take_while(|line| !line.ends_with('{'));
        let argument = top_level.find_map(|line| line.strip_suffix(" = \"sample\""));
        if let Some(name) = argument.filter(|name| !["id", "region"].contains(name) && found[name].is_string()) {
            run(sandbox, &format!("sim set {address} '{name}=\"other\"'"));
            assert_eq!(run(sandbox, "plan").len(), 1);
        }

        run(sandbox, &format!("sim rm {address}"));
        run(sandbox, &format!("sim fail {address}"));
        assert!(attempt(sandbox, "apply").diagnostics.iter().any(|error| error.summary == "Simulated failure"));
        assert_eq!(run(sandbox, "apply"), [format!("create {address}")]);
        let errors = attempt(sandbox, "destroy").diagnostics;
        let is_guarded = errors.iter().any(|error| error.summary == "The simulated cloud refused");
        assert_eq!(sandbox.cloud().objects().count(), usize::from(is_guarded), "{errors:?}");
        true
    });
}

#[test]
fn a_data_source_answers_the_same_each_time() {
    for_each(sample(Mode::Data, 13), |sandbox, ty, body| {
        let text = format!(
            "data \"{ty}\" \"it\" {{\n{body}}}\nresource \"terraform_data\" \"it\" {{ input = data.{ty}.it }}\n"
        );
        let was_taken = applies(sandbox, &text);
        assert!(!was_taken || run(sandbox, "plan").is_empty());
        was_taken
    });
}

#[test]
fn an_ephemeral_resource_opens() {
    for_each(sample(Mode::Ephemeral, 1), |sandbox, ty, body| {
        applies(sandbox, &format!("ephemeral \"{ty}\" \"it\" {{\n{body}}}\n"))
    });
}
