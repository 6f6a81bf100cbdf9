//! Learns from a provider's complaints which values are valid, and which arguments go together.
//!
//! The two plugin SDKs word their standard checks in fixed ways. Only the names and values in them are kept.

use yuba_engine::provider::Problem;
use yuba_sim::pack::Facts;
use yuba_value::Str;

use super::bench::{Trial, text_of};
use super::form::{Form, below, dotted, filled};
use super::sample::{LAST_RESORTS, Sample};

const MOST_ROUNDS: usize = 5;
/// Longer lists, such as instance types, go stale and fill a message.
const MOST_CHOICES: usize = 40;

/// Mends the samples of `form` and marks the fields that turn out to be needed.
pub async fn learn(trial: &Trial<'_>, form: &mut Form) -> Facts {
    let mut facts = Facts::default();
    let everything = filled(&Vec::from_iter(form.fields.keys().cloned()), 0);
    for round in 0..MOST_ROUNDS {
        let problems = trial.validate(&form.config(&everything, 0)).await;
        problems.iter().for_each(|problem| note_conflict(form, &mut facts, problem));
        if !mend_samples(form, &mut facts, &problems, round) {
            break;
        }
    }
    let blocks = Vec::from_iter(form.fields.keys().filter(|path| form.is_block(path)).cloned());
    let depths = form.fields.values().map(|field| field.depth).max().unwrap_or_default();
    for depth in 0..=depths {
        let open = Vec::from_iter(blocks.iter().filter(|path| path.matches('.').count() < depth).cloned());
        for problem in trial.validate(&form.config(&filled(&open, 0), 0)).await {
            note_need(form, &mut facts, &problem);
        }
    }
    for groups in [&mut facts.conflicts, &mut facts.needs_one_of] {
        groups.sort();
        groups.dedup();
    }
    facts
}

/// Whether any sample changed.
fn mend_samples(form: &mut Form, facts: &mut Facts, problems: &[Problem], round: usize) -> bool {
    let about_values = problems.iter().filter(|problem| !is_about_presence(&text_of(problem)));
    let blamed = Vec::from_iter(about_values.filter_map(|problem| Some((blamed(form, problem)?, text_of(problem)))));
    let mut is_mended = false;
    for path in form.arguments() {
        let texts = Vec::from_iter(blamed.iter().filter(|(own, _)| *own == path).map(|(_, text)| text.as_str()));
        let Some(sample) = form.fields.get_mut(&path).and_then(|field| field.sample.as_mut()) else { continue };
        if texts.is_empty() || matches!(sample, Sample::Given(_)) {
            continue;
        }
        let listed = texts.iter().find_map(|text| choices(text));
        // With a second complaint, the list is only one of several ways to be valid.
        if let Some(listed) = listed.as_ref().filter(|listed| texts.len() == 1 && listed.len() <= MOST_CHOICES)
            && texts.iter().all(|text| text.contains(&sample.text(0)))
            && listed.iter().any(|choice| choice.parse::<f64>().is_err())
        {
            let mut listed = Vec::from_iter(listed.iter().map(|choice| Str::from(choice.as_str())));
            listed.sort();
            facts.choices.insert(path.clone(), listed);
        }
        let hinted = || {
            let unquoted = texts.iter().map(|text| text.replace(&sample.text(0), ""));
            unquoted.filter_map(|text| range(&text).or_else(|| Sample::hinted_by(&text))).find(|new| new != sample)
        };
        let last_resort = || LAST_RESORTS.get(round).map(|pattern| Sample::Pattern((*pattern).into()));
        if let Some(better) = listed.map(Sample::OneOf).or_else(hinted).or_else(last_resort) {
            is_mended |= better != *sample;
            *sample = better;
        }
    }
    is_mended
}

fn is_about_presence(text: &str) -> bool {
    ["conflicts with", "be specified", "Attribute Combination", "must be configured"].iter().any(|it| text.contains(it))
}

/// The old SDK's paths end at a set, and deep ones may name a sibling. So the value or the name in the text comes first.
fn blamed(form: &Form, problem: &Problem) -> Option<String> {
    let text = text_of(problem);
    let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let samples = || form.fields.iter().filter_map(|(path, field)| Some((path, field.sample.as_ref()?)));
    let has_value = |sample: &Sample| words.iter().any(|word| word.starts_with("sample") && *word == sample.text(0));
    if let Some((path, _)) = samples().find(|(_, sample)| has_value(sample)) {
        return Some(path.clone());
    }
    let at = form.field_at(&problem.path)?;
    let around = if form.is_block(&at) { &at } else { at.rsplit_once('.').map_or("", |(parent, _)| parent) };
    let is_named = |path: &str| {
        let name = path.rsplit('.').next().unwrap_or_default();
        (if form.is_block(&at) { path.starts_with(around) } else { path == below(around, name) })
            && words.contains(&name)
    };
    match Vec::from_iter(samples().map(|(path, _)| path).filter(|path| is_named(path)))[..] {
        [only] if form.is_block(&at) || at.matches('.').count() > 1 => Some(only.clone()),
        _ => (!form.is_block(&at)).then_some(at.clone()),
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn choices(text: &str) -> Option<Vec<String>> {
    let list =
        ["to be one of [", "must be one of: [", "Valid Values: ["].iter().find_map(|it| between(text, it, "]"))?;
    let mut choices = match list.contains('"') {
        true => Vec::from_iter(list.split('"').skip(1).step_by(2).map(String::from)),
        false => Vec::from_iter(list.split_whitespace().map(String::from)),
    };
    choices.retain(|choice| !choice.is_empty());
    choices.sort();
    choices.dedup();
    (!choices.is_empty()).then_some(choices)
}

fn range(text: &str) -> Option<Sample> {
    let (_, rest) = ["in the range", "between", "at least"].iter().find_map(|start| text.split_once(start))?;
    let bounds = rest.split("got").next()?.split(|c: char| !c.is_ascii_digit() && c != '-' && c != '.');
    let mut bounds = bounds.filter_map(|word| word.parse::<f64>().ok()).map(|bound| bound as i64);
    let (least, most) = (bounds.next()?, bounds.next().unwrap_or(i64::MAX));
    if !text.contains("length") && !text.contains("characters") {
        return Some(Sample::Range(least, most));
    }
    Some(Sample::Pattern(format!("{}#", "a".repeat(usize::try_from(least.clamp(2, 256)).ok()? - 1))))
}

/// `a.0.b,c` as dotted paths.
fn listed(names: &str) -> Vec<String> {
    let path =
        |name: &str| Vec::from_iter(name.trim().split('.').filter(|step| step.parse::<usize>().is_err())).join(".");
    names.split(',').map(path).collect()
}

/// The arguments that a complaint asks to be set together.
pub fn companions(text: &str) -> Vec<String> {
    between(text, ": all of `", "`").map(listed).unwrap_or_default()
}

/// Facts can only group arguments of the outermost block.
fn group(form: &Form, paths: &[String]) -> Option<Vec<Str>> {
    let mut names = Vec::from_iter(paths.iter().map(|path| Str::from(path.as_str())));
    names.sort();
    names.dedup();
    let is_outermost = |path: &String| form.fields.get(path).is_some_and(|field| field.depth == 0);
    (names.len() > 1 && paths.iter().all(is_outermost)).then_some(names)
}

fn note_conflict(form: &Form, facts: &mut Facts, problem: &Problem) {
    let text = format!("{}\n", text_of(problem));
    let other = between(&text, ": conflicts with ", "\n");
    let pair = other.map(|other| [listed(other), vec![dotted(&problem.path)]].concat());
    let paths = pair.or_else(|| between(&text, "only one of `", "`").map(listed));
    facts.conflicts.extend(paths.and_then(|paths| group(form, &paths)));
}

fn note_need(form: &mut Form, facts: &mut Facts, problem: &Problem) {
    let (text, at) = (text_of(problem), dotted(&problem.path));
    let parent = at.rsplit_once('.').map_or("", |(parent, _)| parent);
    let options = if let Some(names) = between(&text, ": one of `", "` must be specified") {
        facts.needs_one_of.extend(group(form, &listed(names)));
        listed(names)
    } else if let Some(names) = between(&text, "must be configured: [", "]") {
        listed(names)
    } else if text.contains("No attribute specified") || text.contains("At least one attribute out of") {
        let names = between(&text, " [", "]").unwrap_or_default().split(',');
        names.filter_map(|name| name.rsplit('.').next()).map(|name| below(parent, name)).chain([at.clone()]).collect()
    } else if form.is_block(&at) && (text.contains("as required") || text.contains("must contain at least")) {
        vec![at]
    } else {
        return;
    };
    if !options.iter().any(|path| form.fields.get(path).is_some_and(|field| field.is_needed))
        && let Some(first) = options.iter().find(|path| form.fields.contains_key(*path))
        && let Some(field) = form.fields.get_mut(first)
    {
        field.is_needed = true;
    }
}
