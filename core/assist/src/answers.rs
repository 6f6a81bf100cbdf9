//! The four questions that an editor asks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yuba_lang::syntax::Block;
use yuba_report::view::Place;
use yuba_sim::Sandbox;

use crate::cursor::{Cursor, Spot, is_name_part, last_name, last_reference};
use crate::folder::{Declarations, folder_of, written};
use crate::members::READ_ONLY;
use crate::values::{self, Evaluated, Found, Shown, Within};
use crate::{Item, Kind, grammar};

/// Longer references are followed only this far.
const MOST_STEPS: usize = 16;

#[derive(Clone, Copy)]
pub struct Assistant<'a> {
    pub sandbox: &'a Sandbox,
    /// The files as they last planned without errors. They give the values while the present ones cannot.
    pub last_good: Option<&'a BTreeMap<String, String>>,
    /// When false nothing is run, and so no answer has a value.
    pub may_plan: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Completions {
    /// The text just before the cursor that an item replaces. The items are not filtered by it.
    pub typed: String,
    /// The required ones first.
    pub items: Vec<Item>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hover {
    pub title: String,
    pub item: Item,
    pub value: Option<Shown>,
    /// Which instance the value is of, where there may be several.
    pub instance: String,
}

/// A place in a file, with what can be seen from there.
pub(crate) struct Site<'a> {
    pub sandbox: &'a Sandbox,
    pub path: &'a str,
    pub module: Declarations<'a>,
    pub cursor: Cursor<'a>,
    before: &'a str,
    after: &'a str,
}

impl<'a> Assistant<'a> {
    fn site(self, path: &'a str, offset: usize, to_end_of_name: bool) -> Option<Site<'a>> {
        let is_native = [".tf", ".tofu", ".hcl", ".tfvars"].iter().any(|ending| path.ends_with(ending));
        let text = self.sandbox.files.get(path).filter(|_| is_native)?;
        let rest = &text[text.floor_char_boundary(offset)..];
        let after = if to_end_of_name { rest.trim_start_matches(is_name_part) } else { rest };
        let (before, module) = (&text[..text.len() - after.len()], Declarations::around(&self.sandbox.files, path));
        Some(Site { sandbox: self.sandbox, path, module, cursor: Cursor::after(before), before, after })
    }

    /// With whether it is stale.
    async fn find(self, within: Within, bindings: &[(String, String)], text: &str) -> Option<(Found, bool)> {
        if !self.may_plan {
            return None;
        }
        match values::find(self.sandbox, &self.sandbox.files, &within, bindings, text).await {
            Some(found) => Some((found, false)),
            None => Some((values::find(self.sandbox, self.last_good?, &within, bindings, text).await?, true)),
        }
    }

    async fn find_at(self, site: &Site<'_>, text: &str) -> Option<(Found, bool)> {
        let folder = (!site.is_terragrunt()).then(|| folder_of(site.path))?;
        self.find(Within::Folder(folder.into()), &site.bindings(), text).await
    }

    pub async fn complete(self, path: &'a str, offset: usize) -> Completions {
        let Some(site) = self.site(path, offset, false) else { return Completions::default() };
        let (mut typed, mut items) = (last_name(site.before), site.candidates().await);
        match site.cursor.spot {
            Spot::Name => {
                let own = site.enclosing().get(site.cursor.blocks.len().wrapping_sub(1)).copied();
                let is_set = |name: &str| name != typed && own.is_some_and(|block| written(block, name).is_some());
                items.retain(|item| !item.has(READ_ONLY) && !is_set(&item.name));
                items.sort_by_key(|item| !item.has("required"));
            }
            Spot::Text(argument) => {
                (typed, items) = (site.before.rsplit('"').next().unwrap_or(typed), site.choices(argument).await);
            }
            Spot::Expression(_) if items.is_empty() => items = self.keys(&site).await,
            _ => {}
        }
        let mut seen = BTreeSet::new();
        items.retain(|item| !item.name.is_empty() && seen.insert(item.name.clone()));
        Completions { typed: typed.into(), items }
    }

    /// What only a value can tell: the keys of a map or an object.
    async fn keys(self, site: &Site<'_>) -> Vec<Item> {
        let (text, _) = last_reference(site.before);
        let Some((lead, _)) = text.rsplit_once('.').filter(|_| text.starts_with(char::is_alphabetic)) else {
            return Vec::new();
        };
        let mut value = self.find_at(site, lead).await.and_then(|(found, _)| found.value.ok());
        if let (None, Some(files)) = (&value, self.last_good.filter(|_| self.may_plan)) {
            // The half-typed key may be the very error that left its block without a value.
            let within = Within::Folder(folder_of(site.path).into());
            let found = values::find(self.sandbox, files, &within, &site.bindings(), lead).await;
            value = found.and_then(|found| found.value.ok());
        }
        let Some(value) = value.filter(|value| !value.marks().hides_content()) else { return Vec::new() };
        let names: Vec<_> = match value.ty() {
            yuba_value::Type::Object(object) => object.attributes().iter().map(|(name, _)| name.clone()).collect(),
            _ => value.entries().unwrap_or_default().iter().map(|(key, _)| key.clone()).collect(),
        };
        let names = names.iter().filter(|name| name.chars().all(is_name_part) && !name.starts_with(char::is_numeric));
        names.map(|name| Item::new(name, Kind::Value)).collect()
    }

    pub async fn hover(self, path: &'a str, offset: usize) -> Option<Hover> {
        let site = self.site(path, offset, true)?;
        let name = Some(last_name(site.before)).filter(|name| !name.is_empty())?;
        let item = site.candidates().await.into_iter().find(|item| item.name == name);
        let (title, expression) = match site.cursor.spot {
            Spot::Expression(_) => {
                let (text, names) = last_reference(site.before);
                (text, (names.len() > 1).then(|| text.to_owned()))
            }
            _ => (name, site.declared(name, item.as_ref())),
        };
        let found = match expression.filter(|_| !item.as_ref().is_some_and(|item| item.has("write-only"))) {
            Some(text) => self.find_at(&site, &text).await,
            None => None,
        };
        // The last good plan may be from before the value was declared a secret.
        let is_declared_secret = item.as_ref().is_some_and(|item| item.has("sensitive") || item.has("ephemeral"));
        let found = found.filter(|(_, is_stale)| !(*is_stale && is_declared_secret));
        let value = found.as_ref().and_then(|(found, stale)| Some(values::show(found.value.as_ref().ok()?, *stale)));
        let item = item.or_else(|| value.is_some().then(|| Item::new(name, Kind::Value)))?;
        let mentions = |bound: &str| title.split(|it| !is_name_part(it)).any(|word| word == bound);
        let is_repeated = site.bindings().iter().any(|(bound, _)| mentions(bound));
        let module = found.map(|(found, _)| found.place(folder_of(path))).unwrap_or_default();
        let instance = match (is_repeated, module.is_empty()) {
            (true, true) => "the first instance".into(),
            (true, false) => format!("the first instance in {module}"),
            (false, _) => module,
        };
        let says_nothing = value.is_none() && item.detail.is_empty() && item.doc.is_empty() && item.facts.is_empty();
        (!says_nothing).then(|| Hover { title: title.into(), item, value, instance })
    }

    pub async fn definition(self, path: &'a str, offset: usize) -> Option<Place> {
        let site = self.site(path, offset, true)?;
        let span = match site.cursor.spot {
            Spot::Name => {
                site.members().await.into_iter().find(|item| item.name == last_name(site.before))?.definition?
            }
            Spot::Text("source" | "config_path") => {
                site.module.target(site.enclosing().last()?)?.all().next()?.header.clone()
            }
            Spot::Expression(_) => site.referent().await?,
            _ => return None,
        };
        Some(Place::of(&span))
    }

    /// In the root module of the unit at this path, which is `.` at the top.
    pub async fn evaluate(self, unit: &str, text: &str) -> Evaluated {
        let found = self.find(Within::Unit(unit.into()), &[], text).await;
        let (found, is_stale) = found.ok_or_else(|| values::errors(Default::default()))?;
        found.value.map(|value| values::answer(text, &value, is_stale)).map_err(values::errors)
    }
}

impl Site<'_> {
    pub fn is_terragrunt(&self) -> bool {
        self.path.ends_with(".hcl")
    }

    pub fn enclosing(&self) -> Vec<&Block> {
        self.module.enclosing(self.path, &self.cursor.blocks)
    }

    /// Every name that could stand where the one before the cursor does.
    async fn candidates(&self) -> Vec<Item> {
        let (_, mut lead) = last_reference(self.before);
        lead.pop();
        let innermost = self.cursor.blocks.last().map_or("", |header| header.word(0));
        match (&self.cursor.spot, innermost) {
            (Spot::Name, _) => self.members().await,
            (Spot::Label(words), _) => self.labels(words).await,
            (Spot::Expression("type"), "variable") => grammar::types(),
            (Spot::Expression("ignore_changes" | "ignore_drift"), "lifecycle") => self.own_attributes(&lead).await,
            (Spot::Expression(_), _) if !self.path.ends_with(".tfvars") => self.successors(&lead).await,
            _ => Vec::new(),
        }
    }

    /// An expression for what the name before the cursor declares or sets.
    fn declared(&self, name: &str, item: Option<&Item>) -> Option<String> {
        let address = |kind, ty, name| format!("{kind}.{ty}.{name}");
        match (&self.cursor.spot, self.cursor.blocks.as_slice()) {
            (Spot::Label(words), []) => match words[..] {
                ["variable"] => Some(format!("var.{name}")),
                ["module"] => Some(format!("module.{name}")),
                [kind, ty] => Some(address(kind, ty, name)),
                _ => None,
            },
            (Spot::Name, [block]) => match block.words[..] {
                ["locals"] => Some(format!("local.{name}")),
                [kind, ty, own] if item.is_some_and(|item| !item.detail.is_empty()) => {
                    let address = address(kind, ty, own);
                    Some(match self.bindings().is_empty() {
                        true => format!("{address}.{name}"),
                        false => format!("{{ for key, it in {address} : key => it.{name} }}"),
                    })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The declaration of the step under the cursor, or else of the nearest step that has one.
    async fn referent(&self) -> Option<yuba_lang::Span> {
        let (_, mut names) = last_reference(self.before);
        let own = names.len() - 1;
        let tail = self.after.split(|it| !is_name_part(it) && it != '.').next().unwrap_or_default();
        names.extend(tail.split('.').skip(1));
        names.truncate(MOST_STEPS);
        for index in (own..names.len()).chain((0..own.min(names.len())).rev()) {
            let items = self.successors(&names[..index]).await;
            if let Some(span) = items.into_iter().find(|item| item.name == names[index]).and_then(|it| it.definition) {
                return Some(span);
            }
        }
        None
    }
}
