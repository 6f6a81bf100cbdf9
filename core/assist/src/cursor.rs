//! Where in a file an offset lies. Only the text before it is read, since what follows may not be closed yet.

/// A block that is open at the cursor.
#[derive(Clone)]
pub struct Header<'a> {
    /// Its kind, then its labels.
    pub words: Vec<&'a str>,
    /// The offset of its brace.
    pub brace: usize,
}

impl<'a> Header<'a> {
    pub fn word(&self, index: usize) -> &'a str {
        self.words.get(index).copied().unwrap_or_default()
    }
}

#[derive(PartialEq)]
pub enum Spot<'a> {
    /// Where an argument or a block begins.
    Name,
    /// In a quoted label, after these words.
    Label(Vec<&'a str>),
    /// In the value of this argument.
    Expression(&'a str),
    /// In a string in the value of this argument.
    Text(&'a str),
    Elsewhere,
}

pub struct Cursor<'a> {
    /// From the outside in.
    pub blocks: Vec<Header<'a>>,
    pub spot: Spot<'a>,
}

enum Open<'a> {
    Block(Header<'a>),
    Brace,
    Bracket,
    Quote,
    Heredoc(&'a str),
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

fn words(statement: &str) -> Vec<&str> {
    statement.split(|character| !is_name_part(character)).filter(|word| !word.is_empty()).collect()
}

impl<'a> Cursor<'a> {
    pub fn after(text: &'a str) -> Cursor<'a> {
        let mut open = Vec::new();
        // Where the statement in hand starts, and its name once an `=` has made it an argument.
        let (mut start, mut argument) = (0, None);
        let mut at = 0;
        while let Some(character) = text[at..].chars().next() {
            let rest = &text[at..];
            let line = || rest.split('\n').next().unwrap_or_default();
            let is_in_body = matches!(open.last(), None | Some(Open::Block(_)));
            let mut length = character.len_utf8();
            match (open.last(), character) {
                (Some(Open::Quote | Open::Heredoc(_)), '$' | '%') => {
                    if rest.starts_with("$${") || rest.starts_with("%%{") {
                        length = 3;
                    } else if rest[1..].starts_with('{') {
                        open.push(Open::Brace);
                        length = 2;
                    }
                }
                (Some(Open::Quote), '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
                (Some(Open::Quote), '"' | '\n') => {
                    open.pop();
                    length = usize::from(character == '"');
                }
                (Some(Open::Heredoc(marker)), '\n') => {
                    if let Some(next) = rest[1..].split('\n').next().filter(|next| next.trim() == *marker) {
                        length += next.len();
                        open.pop();
                    }
                }
                (Some(Open::Quote | Open::Heredoc(_)), _) => {}
                (_, '#' | '/') if character == '#' || rest.starts_with("//") || rest.starts_with("/*") => {
                    let end = if rest.starts_with("/*") { rest.find("*/").map(|at| at + 2) } else { rest.find('\n') };
                    let Some(end) = end else { return Cursor { blocks: Vec::new(), spot: Spot::Elsewhere } };
                    if text[start..at].trim().is_empty() {
                        start = at + end;
                    }
                    length = end;
                }
                (_, '<') if rest.starts_with("<<") => {
                    open.push(Open::Heredoc(line().trim_start_matches(['<', '-']).trim()));
                    length = line().len();
                }
                (_, '"') => open.push(Open::Quote),
                (_, '\n') if is_in_body => (start, argument) = (at + 1, None),
                (_, '=') if is_in_body && argument.is_none() => argument = words(&text[start..at]).first().copied(),
                (_, '{') if is_in_body && argument.is_none() => {
                    open.push(Open::Block(Header { words: words(&text[start..at]), brace: at }));
                    start = at + 1;
                }
                (_, '{') => open.push(Open::Brace),
                (_, '(' | '[') => open.push(Open::Bracket),
                (Some(Open::Bracket), ')' | ']') => _ = open.pop(),
                (_, '}') => {
                    // A bracket that was left open ends with its block.
                    while open.pop_if(|last| matches!(last, Open::Bracket)).is_some() {}
                    if let Some(Open::Block(_)) = open.pop() {
                        (start, argument) = (at + 1, None);
                    }
                }
                _ => {}
            }
            at += length;
        }
        let lead = words(text[start..].trim_end_matches(is_name_part));
        let spot = match (open.last(), argument) {
            (Some(Open::Quote), None) => Spot::Label(lead),
            (Some(Open::Quote | Open::Heredoc(_)), Some(name)) => Spot::Text(name),
            (_, Some(name)) => Spot::Expression(name),
            (None | Some(Open::Block(_)), None) if lead.is_empty() => Spot::Name,
            _ => Spot::Elsewhere,
        };
        let header = |open| if let Open::Block(header) = open { Some(header) } else { None };
        Cursor { blocks: open.into_iter().filter_map(header).collect(), spot }
    }
}

/// The name that `text` ends with, which may be empty. A provider's function counts as one name.
pub fn last_name(text: &str) -> &str {
    let mut lead = text.trim_end_matches(is_name_part);
    while let Some(shorter) = lead.strip_suffix("::") {
        lead = shorter.trim_end_matches(is_name_part);
    }
    text[lead.len()..].trim_start_matches('-')
}

/// The reference that `text` ends with: its text, and its names without the indexes. The last name may be empty.
pub fn last_reference(text: &str) -> (&str, Vec<&str>) {
    let (mut lead, mut names) = (text, Vec::new());
    loop {
        let name = last_name(lead);
        lead = &lead[..lead.len() - name.len()];
        names.push(name);
        let Some(shorter) = lead.strip_suffix('.') else { break };
        lead = shorter;
        while let Some(bracket) = opening_bracket(lead) {
            lead = &lead[..bracket];
        }
    }
    names.reverse();
    (&text[lead.len()..], names)
}

fn opening_bracket(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.strip_suffix(']')?.rfind(|character| {
        depth += i32::from(character == ']') - i32::from(character == '[');
        depth == 0
    })
}
