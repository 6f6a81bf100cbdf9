//! The files that `file()`, `templatefile()` and the like read while planning. A saved plan keeps them, and its
//! expressions see them and the folder's old path wherever it is applied.

mod secrets;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_lang::syntax::Name;
use yuba_lang::{Entry, FileKind, Files, Folder, Span};
use yuba_value::{Marks, Value};

use crate::graph::Graph;
use crate::stack::paths;
use crate::{Context, MemoryFiles, Plan, Schemas};

/// A larger file is an artifact, which travels beside the plan.
const LARGEST_FILE: usize = 16 << 20;
const MOST_BYTES: usize = 128 << 20;

/// A function call, by file and offset.
type Site = (String, u32);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct KeptFiles {
    contents: MemoryFiles,
    /// By call, so that one which had to wait for the apply reads what the apply has written.
    seen: BTreeMap<Site, Seen>,
    /// The plan was never saved, so its apply reads the folder itself, as OpenTofu does.
    #[serde(skip)]
    is_live: bool,
}

/// By absolute path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Seen {
    kinds: BTreeMap<String, Option<Kind>>,
    listings: BTreeMap<String, Vec<(String, Kind)>>,
    read: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(remote = "FileKind")]
enum KindName {
    File,
    Folder,
    Other,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Kind(#[serde(with = "KindName")] FileKind);

/// Stands between a run's expressions and its folder.
pub struct Lens {
    real: Folder,
    /// Where the folder was when the plan was made.
    root: String,
    pinned: Option<KeptFiles>,
    is_recording: bool,
    site: RefCell<Option<Site>>,
    spans: RefCell<BTreeMap<Site, Span>>,
    record: RefCell<KeptFiles>,
    recorded_bytes: Cell<usize>,
}

impl Lens {
    /// The context for evaluating expressions. Providers keep the real one.
    pub(crate) fn for_plan(context: &Context, approved: Option<&Plan>) -> Context {
        Lens::over(context, approved, true)
    }

    pub(crate) fn for_apply(context: &Context, plan: &Plan) -> Context {
        Lens::over(context, Some(plan), false)
    }

    fn over(context: &Context, plan: Option<&Plan>, is_recording: bool) -> Context {
        let real = context.folder.clone();
        let (root, label) = (plan.map_or(&real.path, |plan| &plan.root).clone(), real.label.clone());
        let pinned = plan.map(|plan| &plan.files).filter(|files| !files.is_live).cloned();
        let (site, spans, record, recorded_bytes) = Default::default();
        let lens =
            Rc::new(Lens { real, root: root.clone(), pinned, is_recording, site, spans, record, recorded_bytes });
        Context { folder: Folder { files: lens.clone(), path: root, label }, lens: Some(lens), ..context.clone() }
    }

    /// Call before each function, so that its reads are put down to it.
    pub(crate) fn enter(&self, name: &Name, arguments: &[Value]) {
        let function = name.text.strip_prefix("core::").unwrap_or(&name.text);
        if !function.starts_with("file") && !function.starts_with("template") {
            return;
        }
        let site = (name.span.source.name.to_string(), name.span.start);
        let has_secret_path = arguments.first().is_some_and(|path| path.marks().contains(Marks::EPHEMERAL));
        self.spans.borrow_mut().insert(site.clone(), name.span.clone());
        self.site.replace(Some(site).filter(|_| !has_secret_path));
        // The function will not open its template before its variables are known.
        if let ("templatefile", [path, variables]) = (function, arguments)
            && !variables.is_known()
            && variables.origin().is_from_outside()
            && let Some(path) = path.as_str().map(|path| paths::join(&self.root, path))
            && self.kind(&path) == Some(FileKind::File)
        {
            drop(self.read(&path));
        }
    }

    /// All that was read, but for credentials and the sources of write-only values.
    pub(crate) fn kept(&self, graph: &Graph, schemas: &Schemas) -> KeptFiles {
        let (mut kept, spans) = (self.record.take(), self.spans.borrow());
        if !kept.seen.is_empty() {
            let secret = secrets::places(graph, schemas);
            let is_secret = |site: &Site| spans.get(site).is_none_or(|span| secrets::lies_in(span, &secret));
            kept.seen.retain(|site, _| !is_secret(site));
            let read = BTreeSet::from_iter(kept.seen.values().flat_map(|seen| &seen.read));
            kept.contents.0.retain(|path, _| read.contains(path));
        }
        KeptFiles { is_live: self.pinned.is_none(), ..kept }
    }

    fn pinned(&self) -> Option<(&Seen, &MemoryFiles)> {
        let pinned = self.pinned.as_ref()?;
        Some((pinned.seen.get(self.site.borrow().as_ref()?)?, &pinned.contents))
    }

    fn note(&self, write: impl FnOnce(&mut Seen, &mut MemoryFiles)) {
        if let Some(site) = self.site.borrow().clone().filter(|_| self.is_recording) {
            let KeptFiles { contents, seen, .. } = &mut *self.record.borrow_mut();
            write(seen.entry(site).or_default(), contents);
        }
    }

    /// Where a path that starts from the plan's folder leads now. One outside it may be meant as it stands.
    fn located(&self, path: &str) -> String {
        if self.root == self.real.path {
            return path.into();
        }
        let way = paths::relative(&self.root, path);
        let mut places = [self.real.absolute(&way), path.to_owned()];
        if way.split('/').next() == Some("..") {
            places.reverse();
        }
        let [first, second] = places;
        let exists = |path: &str| self.real.files.kind(path).is_some();
        if !exists(&first) && exists(&second) { second } else { first }
    }
}

impl Files for Lens {
    fn size(&self, path: &str) -> Option<u64> {
        let is_kept = self.pinned().is_some_and(|(seen, _)| seen.read.contains(path));
        if is_kept { None } else { self.real.files.size(&self.located(path)) }
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = match self.pinned().filter(|(seen, _)| seen.read.contains(path)) {
            Some((_, contents)) => contents.read(path)?,
            None => self.real.files.read(&self.located(path))?,
        };
        self.note(|seen, contents| {
            let total = self.recorded_bytes.get() + bytes.len();
            if !contents.0.contains_key(path) && bytes.len() <= LARGEST_FILE && total <= MOST_BYTES {
                self.recorded_bytes.set(total);
                contents.insert(path, bytes.clone());
            }
            seen.read.extend(contents.0.contains_key(path).then(|| path.into()));
        });
        Ok(bytes)
    }

    fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        let entries = match self.pinned().and_then(|(seen, _)| seen.listings.get(path)) {
            Some(entries) => entries.iter().map(|(name, kind)| Entry { name: name.clone(), kind: kind.0 }).collect(),
            None => self.real.files.list(&self.located(path))?,
        };
        let listing = || entries.iter().map(|entry| (entry.name.clone(), Kind(entry.kind))).collect();
        self.note(|seen, _| drop(seen.listings.insert(path.into(), listing())));
        Ok(entries)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        let kind = match self.pinned().and_then(|(seen, _)| seen.kinds.get(path)) {
            Some(kind) => kind.map(|kind| kind.0),
            None => self.real.files.kind(&self.located(path)),
        };
        self.note(|seen, _| _ = seen.kinds.insert(path.into(), kind.map(Kind)));
        kind
    }
}
