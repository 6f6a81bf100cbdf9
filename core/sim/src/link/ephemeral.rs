//! Takes the values of ephemeral variables out of a link: those entered, those in steps, and those in variable files.

use std::collections::BTreeSet;

use serde_json::value::RawValue;
use yuba_lang::Source;
use yuba_lang::syntax::{ExprKind, parse_file};

use super::Link;
use crate::Run;
use crate::history::Deed;

const BLANK_HASH: &str = "left out";

/// Answers what it took out, and adds to `names` those that any file declares. `whole` is what the texts call the link.
pub(super) fn leave_out(link: &mut Link, names: &mut BTreeSet<String>, whole: &'static str) -> BTreeSet<String> {
    names.extend(every_text(link).flat_map(|(path, text)| declared(path, text)));
    if names.is_empty() {
        return BTreeSet::new();
    }
    let runs = link.history.steps.iter().filter_map(|step| match &step.deed {
        Deed::Command(words) => Run::from_words(words).ok(),
        _ => None,
    });
    let variable_files = runs.flat_map(files_named).collect();
    let left_out = link.history.forget(names).iter().map(|name| format!("var.{name}")).collect();
    let mut sieve = Sieve { names: names.clone(), whole, variable_files, left_out };
    link.variables.retain(|name, _| !sieve.catches(name));
    every_text(link).for_each(|(path, text)| sieve.file(path, text));
    sieve.left_out.extend([&mut link.world, &mut link.history.start].into_iter().filter_map(blank_fingerprints));
    sieve.left_out
}

/// The cloud keeps a hash of each write-only value, against which guesses at a password could be checked.
pub(super) fn blank_fingerprints(world: &mut String) -> Option<String> {
    let mut saved: serde_json::Value = serde_json::from_str(world).ok()?;
    let objects = saved.pointer_mut("/content/cloud/objects")?.as_object_mut()?.values_mut();
    let hashes = objects.filter_map(|object| object.get_mut("fingerprints")?.as_object_mut());
    let hashes: Vec<_> = hashes.flat_map(|by_path| by_path.values_mut()).collect();
    if hashes.is_empty() {
        return None;
    }
    hashes.into_iter().for_each(|hash| *hash = BLANK_HASH.into());
    *world = saved.to_string();
    Some("the cloud's hashes of write-only values".into())
}

/// Whether two saved worlds are the same, but for the hashes that a link left out of `received`.
pub fn is_same_world(world: &str, received: &str) -> bool {
    let blanked = |world: &str| {
        let mut world = world.to_owned();
        blank_fingerprints(&mut world);
        world
    };
    world == received || (received.contains(BLANK_HASH) && blanked(world) == blanked(received))
}

/// Each file as it is now, and as it was at each step.
fn every_text(link: &mut Link) -> impl Iterator<Item = (&String, &mut String)> {
    let earlier = link.history.steps.iter_mut().flat_map(|step| &mut step.files);
    link.files.iter_mut().chain(earlier.filter_map(|(path, text)| Some((path, text.as_mut()?))))
}

/// Any `ephemeral` but a plain `false` counts, also in a file with errors.
fn declared(path: &str, text: &str) -> Vec<String> {
    if path.ends_with(".tf.json") || path.ends_with(".tofu.json") {
        return declared_in_json(text);
    }
    if !path.ends_with(".tf") && !path.ends_with(".tofu") || !text.contains("ephemeral") {
        return Vec::new();
    }
    let (body, _) = parse_file(&Source::new(path, text));
    let is_false = |kind: &ExprKind| matches!(kind, ExprKind::Literal(value) if value.as_bool() == Some(false));
    let variables = body.blocks.iter().filter(|block| block.kind.text == "variable").filter(|block| {
        block.body.attributes.iter().any(|each| each.name.text == "ephemeral" && !is_false(&each.value.kind))
    });
    variables.filter_map(|block| Some(block.labels.first()?.text.to_string())).collect()
}

fn declared_in_json(text: &str) -> Vec<String> {
    use serde_json::Value;
    /// At each level, JSON syntax allows an array of objects in place of one.
    fn each(value: &Value) -> &[Value] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let blocks = each(&file).iter().flat_map(|part| each(&part["variable"])).filter_map(Value::as_object).flatten();
    let is_ephemeral = |body: &Value| body.get("ephemeral").is_some_and(|flag| *flag != false);
    blocks.filter(|(_, bodies)| each(bodies).iter().any(is_ephemeral)).map(|(name, _)| name.clone()).collect()
}

fn files_named(run: Run) -> impl Iterator<Item = String> {
    run.arguments.into_iter().filter_map(|argument| match argument {
        yuba_engine::Argument::File(path) => Some(last_name(&path).to_owned()),
        yuba_engine::Argument::Variable(_) => None,
    })
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

struct Sieve {
    whole: &'static str,
    names: BTreeSet<String>,
    /// The last names of what steps give to `-var-file`, which need not end in `.tfvars`.
    variable_files: BTreeSet<String>,
    left_out: BTreeSet<String>,
}

impl Sieve {
    /// Takes the place of a string in a variable file, so that the reader still gets a plan. It is both HCL and JSON.
    fn stand_in(&self) -> String {
        format!("\"left out of the {}\"", self.whole)
    }

    fn catches(&mut self, name: &str) -> bool {
        let is_caught = self.names.contains(name);
        self.left_out.extend(is_caught.then(|| format!("var.{name}")));
        is_caught
    }

    fn file(&mut self, path: &str, text: &mut String) {
        let is_named = self.variable_files.contains(last_name(path));
        // A copy such as `a.tfvars.bak` holds the same values.
        if !is_named && !last_name(path).contains(".tfvars") {
            return;
        }
        let cleaned = if last_name(path).contains(".json") { self.json(text) } else { self.native(path, text) };
        match cleaned {
            Some(cleaned) => *text = cleaned,
            // In a broken file, there is no telling where a value ends.
            None if self.names.iter().any(|name| text.contains(name)) => {
                self.left_out.insert(format!("the text of {path}, which has errors"));
                text.clear();
            }
            None => {}
        }
    }

    fn native(&mut self, path: &str, text: &str) -> Option<String> {
        let (body, errors) = parse_file(&Source::new(path, text));
        if errors.has_errors() {
            return None;
        }
        let (mut cleaned, mut from, mut follows_secret) = (String::new(), 0, false);
        for attribute in &body.attributes {
            let (name, is_secret) = (&attribute.name.text, self.catches(&attribute.name.text));
            let (start, end) = (attribute.name.span.start as usize, attribute.value.span.end as usize);
            self.comments(path, text.get(from..start)?, follows_secret || is_secret, &mut cleaned);
            (from, follows_secret) = (end, is_secret);
            if !is_secret {
                cleaned.push_str(text.get(start..end)?);
                continue;
            }
            cleaned.push_str(&if text.get(attribute.value.span.start as usize..)?.starts_with(['"', '<']) {
                format!("{name} = {}\n", self.stand_in())
            } else {
                format!("# {name} is ephemeral, and was left out of the {}.\n", self.whole)
            });
            from = text.len() - text.get(end..)?.trim_start_matches(['\r', '\n']).len();
        }
        self.comments(path, text.get(from..)?, follows_secret, &mut cleaned);
        Some(cleaned)
    }

    /// Copies what stands between two assignments, unless it may hold an earlier value. It goes whole, since there is
    /// no telling where a value in a comment ends.
    fn comments(&mut self, path: &str, between: &str, is_beside_secret: bool, cleaned: &mut String) {
        let has_words = between.contains(char::is_alphanumeric);
        if !(has_words && is_beside_secret || self.is_named_in(between)) {
            return cleaned.push_str(between);
        }
        self.left_out.insert(format!("comments in {path}"));
        if !cleaned.is_empty() && !cleaned.ends_with('\n') {
            cleaned.push('\n');
        }
        cleaned.push_str(&format!("# A comment was left out of the {}.\n", self.whole));
    }

    fn is_named_in(&self, comment: &str) -> bool {
        let mut words = comment.split(|each: char| !each.is_alphanumeric() && each != '_' && each != '-');
        words.any(|word| self.names.contains(word))
    }

    fn json(&mut self, text: &str) -> Option<String> {
        let stand_in = self.stand_in();
        let mut values: std::collections::BTreeMap<String, &RawValue> =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        let (stand_in, mut is_changed) = (serde_json::from_str(&stand_in).ok()?, false);
        values.retain(|name, value| {
            // JSON syntax has this key for comments.
            if name == "//" && self.is_named_in(value.get()) {
                is_changed = true;
                return false;
            }
            if !self.catches(name) {
                return true;
            }
            is_changed = true;
            std::mem::replace(value, stand_in).get().starts_with('"')
        });
        if is_changed { serde_json::to_string_pretty(&values).ok() } else { Some(text.to_owned()) }
    }
}
