//! What one module's files declare, as far as the parser can make out.

use std::collections::BTreeMap;

use yuba_lang::syntax::{Attribute, Block, Body, ExprKind, parse_file};
use yuba_lang::{Source, clean_path};

use crate::cursor::Header;
use crate::{Item, Kind};

pub struct Declarations<'a> {
    files: &'a BTreeMap<String, String>,
    /// Empty at the top.
    folder: String,
    bodies: Vec<Body>,
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn label(block: &Block, index: usize) -> &str {
    block.labels.get(index).map_or("", |label| label.text.as_str())
}

/// The argument's value, if it is a plain string.
pub fn text<'b>(block: &'b Block, name: &str) -> Option<&'b str> {
    match &block.body.attribute(name)?.value.kind {
        ExprKind::Literal(value) => value.as_str().map(|text| text.as_str()),
        ExprKind::JsonString { text, .. } => Some(text),
        _ => None,
    }
}

/// The argument's value as it is written.
pub fn written<'b>(block: &'b Block, name: &str) -> Option<&'b str> {
    Some(block.body.attribute(name)?.value.span.text())
}

fn parse(path: &str, text: &str) -> Body {
    let body = parse_file(&Source::new(path, text)).0;
    let labels = |kind: &str| match kind {
        "resource" | "data" | "ephemeral" => Some(2),
        "variable" | "output" | "module" | "provider" => Some(1),
        "locals" => Some(0),
        _ => None,
    };
    let lowered = body.is_json.then(|| body.with_blocks(&labels).ok().map(|lowered| Body::clone(&lowered)));
    lowered.flatten().unwrap_or(body)
}

impl<'a> Declarations<'a> {
    /// Those that the file at `path` can name. A Terragrunt file sees only its own.
    pub fn around(files: &'a BTreeMap<String, String>, path: &str) -> Declarations<'a> {
        let folder = folder_of(path).to_owned();
        match files.get(path).filter(|_| path.ends_with(".hcl")) {
            Some(text) => Declarations { files, folder, bodies: vec![parse(path, text)] },
            None => Declarations::of_module(files, folder),
        }
    }

    fn of_module(files: &'a BTreeMap<String, String>, folder: String) -> Declarations<'a> {
        let is_config = |path: &str| yuba_engine::config::is_config_file(path.rsplit('/').next().unwrap_or(path));
        let own = files.iter().filter(|(path, _)| folder_of(path) == folder && is_config(path));
        Declarations { files, bodies: own.map(|(path, text)| parse(path, text)).collect(), folder }
    }

    /// The module that the `source` of a call, or the `config_path` of a dependency, leads to.
    pub fn target(&self, block: &Block) -> Option<Declarations<'a>> {
        let way = text(block, "source").or(text(block, "config_path"))?;
        let folder = clean_path(&format!("/{}/{way}", self.folder)).trim_matches('/').to_owned();
        if block.kind.text == "dependency" {
            let unit = Declarations::around(self.files, format!("{folder}/terragrunt.hcl").trim_start_matches('/'));
            if let Some(module) = unit.blocks("terraform").find_map(|settings| unit.target(settings)) {
                return Some(module);
            }
        }
        Some(Declarations::of_module(self.files, folder))
    }

    pub fn all(&self) -> impl Iterator<Item = &Block> {
        self.bodies.iter().flat_map(|body| &body.blocks)
    }

    pub fn blocks(&self, kind: &str) -> impl Iterator<Item = &Block> {
        self.all().filter(move |block| block.kind.text == kind)
    }

    pub fn named(&self, kind: &str, name: &str) -> Option<&Block> {
        self.blocks(kind).find(|block| label(block, 0) == name)
    }

    pub fn locals(&self) -> impl Iterator<Item = &Attribute> {
        self.blocks("locals").flat_map(|block| &block.body.attributes)
    }

    /// The parsed form of the blocks that are open at the cursor, from the outside in, as far as there is one.
    pub fn enclosing(&self, path: &str, headers: &[Header]) -> Vec<&Block> {
        let mut body = self.bodies.iter().find(|body| body.span.source.name == path);
        let descend = |header: &Header| {
            let block = body?.blocks.iter().rfind(|block| block.header.start as usize <= header.brace)?;
            body = Some(&block.body);
            (block.kind.text == header.word(0)).then_some(block)
        };
        headers.iter().map_while(descend).collect()
    }

    /// The blocks of a kind that has one label, such as variables or outputs.
    pub fn items(&self, block_kind: &str, kind: Kind) -> Vec<Item> {
        let describe = |block: &Block| {
            let is_set = |flag| written(block, flag) == Some("true");
            let ty = written(block, "type").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
            let item = Item { detail: ty, ..Item::new(label(block, 0), kind) }.at(&block.header);
            item.doc(text(block, "description").unwrap_or_default())
                .fact(kind == Kind::Argument && written(block, "default").is_none(), "required")
                .fact(is_set("sensitive"), "sensitive")
                .fact(is_set("ephemeral"), "ephemeral")
                .fact(written(block, "deprecated").is_some(), "deprecated")
        };
        self.blocks(block_kind).map(describe).collect()
    }
}
