//! Texts that must not be repeated from what a plugin prints or answers.

use yuba_value::{Marks, Value};

const BLANK: &str = "(sensitive value)";

/// Anything shorter in a variable is more likely a switch than a credential.
const SHORTEST_IN_ENVIRONMENT: usize = 6;

/// Longest first, so that one which holds another is blanked whole.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// What a plugin inherits, going by the variables' names.
    pub fn of_environment() -> Secrets {
        let mut secrets = Secrets::default();
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy().to_uppercase(), value.to_string_lossy());
            secrets.add_passwords_in(&value);
            let is_credential = ["SECRET", "PASSWORD", "TOKEN"].iter().any(|word| name.contains(word));
            if is_credential && value.len() >= SHORTEST_IN_ENVIRONMENT {
                secrets.add(&value);
            }
        }
        secrets
    }

    /// Every string under a sensitive mark, and the passwords inside any string.
    pub fn learn(&mut self, arguments: &Value) {
        self.learn_within(arguments, false);
    }

    fn learn_within(&mut self, value: &Value, is_hidden: bool) {
        let is_hidden = is_hidden || value.marks().contains(Marks::SENSITIVE);
        if let Some(text) = value.as_str() {
            self.add_passwords_in(text);
            if is_hidden {
                self.add(text);
            }
        }
        if let Some(number) = value.as_number().filter(|_| is_hidden) {
            self.add(&number.to_string());
        }
        value.children().for_each(|(_, child)| self.learn_within(child, is_hidden));
    }

    /// `scheme://user:PASSWORD@host` and `password=PASSWORD`.
    fn add_passwords_in(&mut self, text: &str) {
        let user = text.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
        let in_url = user.and_then(|(user, _)| user.split_once(':')).map(|(_, password)| password);
        let named = text.split([' ', '&', '?', ';']).filter_map(|part| part.strip_prefix("password="));
        in_url.into_iter().chain(named).for_each(|password| self.add(password.trim_matches('\'')));
    }

    /// A log may hold a secret line by line, or in quotes with escapes.
    fn add(&mut self, secret: &str) {
        let escaped = secret.escape_debug().to_string().replace("\\'", "'");
        let forms = secret.lines().chain([escaped.as_str()]).map(str::trim);
        self.0.extend(forms.filter(|form| !form.is_empty()).map(str::to_owned));
        self.0.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        self.0.dedup();
    }

    pub fn blank(&self, text: &str) -> String {
        let (mut blanked, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            // The plugin may have blanked a secret itself.
            let secret = self.0.iter().map(String::as_str).chain([BLANK]).find(|secret| rest.starts_with(secret));
            let (taken, after) = rest.split_at(secret.map_or(next.len_utf8(), str::len));
            blanked.push_str(if secret.is_some() { BLANK } else { taken });
            rest = after;
        }
        blanked
    }
}
