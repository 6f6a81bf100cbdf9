//! The document in CommonMark, with a Mermaid graph as GitHub draws it.

use super::{Document, LinkBack, Side};
use crate::text::{self, Color, printable};
use crate::view::Proposal;

/// Past either of these, Mermaid draws an error in place of the graph, unless its host has raised them.
const MOST_MERMAID_EDGES: usize = 500;
const MOST_MERMAID_CHARACTERS: usize = 50_000;

impl Document<'_> {
    pub fn markdown(&self) -> String {
        let mut blocks = Vec::from_iter(self.title.map(|title| format!("## {}", prose_line(title))));
        blocks.push(Vec::from_iter(self.description.trim().lines().map(prose_line)).join("\n"));
        blocks.push("### Configuration".into());
        blocks.extend(self.current.listing.files.iter().map(file));
        match self.pinned {
            None => blocks.push("### Plan".into()),
            Some(pinned) => {
                blocks.push(match self.pinned_label.replace('\n', " ").trim() {
                    "" => "### Pinned plan".into(),
                    label => format!("### Pinned plan: {}", prose_line(label)),
                });
                blocks.extend(differences(pinned, self.current));
                blocks.extend(plan(pinned));
                blocks.push("### Current plan".into());
            }
        }
        blocks.extend(plan(self.current));
        blocks.extend(self.link.as_ref().map(|link| self.link_back(link)));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }

    fn link_back(&self, LinkBack { page, fragment, lacks_world }: &LinkBack) -> String {
        let mut options = Vec::new();
        // An address can set up a comparison only between two plans of the same files.
        if let Some(pinned) = self.pinned.filter(|pinned| pinned.typed == self.current.typed) {
            let Side { proposals, upstream, .. } = pinned;
            options.extend((*proposals != self.current.proposals).then(|| format!("pin-proposals={proposals}")));
            options.extend((*upstream != self.current.upstream).then(|| format!("pin-upstream={}", upstream.name())));
        }
        let mut address = String::new();
        for byte in page.split('#').next().unwrap_or_default().bytes() {
            match byte {
                b'!'..=b'~' if !b"()<>\\\"".contains(&byte) => address.push(byte.into()),
                _ => address += &format!("%{byte:02X}"),
            }
        }
        let mut caveats = String::new();
        if self.pinned.is_some() && options.is_empty() {
            caveats += " It opens on the current plan alone.";
        }
        if *lacks_world {
            caveats += " It starts from an empty cloud, since the statefiles may hold secrets.";
        }
        for option in options {
            address += &format!("{}{option}", if address.contains('?') { '&' } else { '?' });
        }
        format!("[Open this example in Yuba]({address}#{fragment}).{caveats}")
    }
}

fn plan(side: &Side) -> Vec<String> {
    let on = Proposal::ALL.into_iter().filter(|proposal| side.proposals.has(*proposal));
    let names = Vec::from_iter(on.map(|proposal| code(proposal.name()))).join(", ");
    let proposals = format!("Proposals in force: {}.", if names.is_empty() { "none" } else { &names });
    let printed = match &*side.stack.units {
        [only] if only.path == "." && side.stack.comparison.is_none() => text::plan(&only.plan, Color::Off),
        _ => text::stack(&side.stack, Color::Off),
    };
    let diff = Vec::from_iter(printed.lines().map(sign_first)).join("\n");
    let mut blocks = vec![proposals, fenced("diff", &diff)];
    // An excerpt hides less than a listing does.
    let mut problems = side.stack.diagnostics.clone();
    if side.listing.has_secrets {
        problems.iter_mut().for_each(|problem| problem.excerpts.clear());
    }
    blocks.extend((!problems.is_empty()).then(|| fenced("text", &text::diagnostics(&problems, Color::Off))));
    let (graph, diagram) = (&side.stack.graph, text::mermaid(&side.stack.graph));
    if graph.edges.len() > MOST_MERMAID_EDGES || diagram.len() > MOST_MERMAID_CHARACTERS {
        blocks.push("The graph is left out, since it is larger than Mermaid draws.".into());
    } else if !graph.nodes.is_empty() {
        blocks.push(fenced("mermaid", &diagram));
    }
    blocks
}

/// A `diff` block is coloured only by what is in the first column.
fn sign_first(line: &str) -> String {
    let rest = line.trim_start_matches(' ');
    match rest.split_once(' ') {
        Some((sign @ ("+" | "-" | "~"), text)) => format!("{sign}{} {text}", &line[..line.len() - rest.len()]),
        _ => line.to_owned(),
    }
}

fn differences(pinned: &Side, current: &Side) -> Vec<String> {
    let (old, new) = (&pinned.listing.files, &current.listing.files);
    let changed = old.iter().filter(|(path, _)| pinned.typed.get(*path) != current.typed.get(*path));
    let mut blocks = Vec::from_iter(changed.map(file));
    if !blocks.is_empty() {
        blocks.insert(0, "It was made with these versions of the files:".into());
    }
    let added = new.keys().filter(|path| !old.contains_key(*path));
    blocks.extend(added.map(|path| format!("It was made without {}.", code(path))));
    blocks
}

fn file((path, text): (&String, &String)) -> String {
    let language = if path.ends_with(".json") { "json" } else { "hcl" };
    format!("{}\n\n{}", code(path), fenced(language, text))
}

/// More backticks than any run in the text.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|each| each != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

fn fenced(language: &str, text: &str) -> String {
    let (fence, text) = (ticks(text, 3), text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    format!("{fence}{language}\n{}\n{fence}", printable(text.trim_matches('\n')))
}

fn code(text: &str) -> String {
    let (ticks, padding) = (ticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{padding}{}{padding}{ticks}", printable(text).replace('\n', " "))
}

/// A scenario's prose has code, list items and bare addresses. Whatever else Markdown would read is escaped.
fn prose_line(line: &str) -> String {
    let (bullet, line) = line.trim().strip_prefix("- ").map_or(("", line.trim()), |rest| ("- ", rest.trim()));
    let (mut written, mut rest) = (String::from(bullet), line);
    while let Some(next) = rest.chars().next() {
        let span = rest.strip_prefix('`').and_then(|after| after.split_once('`')).filter(|(it, _)| !it.is_empty());
        if let Some((inside, after)) = span.filter(|(_, after)| !after.starts_with('`')) {
            written += &code(inside);
            rest = after;
        } else if rest.starts_with("https://") {
            let word =
                rest.split(|each: char| each.is_whitespace() || each.is_control() || "<>`".contains(each)).next();
            let address = word.unwrap_or(rest).trim_end_matches(['.', ',', ';', '!', '?', ')']);
            written += &format!("<{address}>");
            rest = &rest[address.len()..];
        } else {
            let before = &line[..line.len() - rest.len()];
            let starts_block = before.bytes().all(|byte| byte.is_ascii_digit()) && "-+=.)".contains(next);
            written.extend((starts_block || "\\`*_[]<>#&|~$".contains(next)).then_some('\\'));
            written += &printable(&rest[..next.len_utf8()]);
            rest = &rest[next.len_utf8()..];
        }
    }
    written
}
