//! Recognises the rows of "Where OpenTofu is wrong" in docs/compatibility.md, by the cause and by both results.

use serde_json::{Value, json};

use super::Difference;
use super::evaluate::{CRASH, ERROR};

/// The difference is that of the smallest part of an expression.
pub fn is_listed(Difference { text, tofu, yuba }: &Difference) -> bool {
    // A loop's body is not taken apart, so the cause may be anywhere in it.
    let is_loop = text.starts_with("[for ") || text.starts_with("{ for ");
    let calls = |name: &str| text.find(&format!("{name}(")).is_some_and(|at| at == 0 || is_loop);
    let is_sensitive = |result: &Value| result["sensitive"][0].is_string();
    let has_unknown = |result: &Value| result["unknown"][0].is_string();
    let only_tofu_fails = (tofu == ERROR || tofu == CRASH) && yuba.is_object();
    let only_differs_in = |key: &str| {
        yuba.as_object().is_some_and(|all| tofu.is_object() && all.iter().all(|(at, it)| at == key || tofu[at] == *it))
    };
    let rows = [
        // A negative number in `cidrsubnet`
        calls("cidrsubnet") && text.contains(", -") && yuba == ERROR,
        // `cidrsubnets` from address zero
        calls("cidrsubnets") && text.contains("\"0.0.0.0/") && only_tofu_fails,
        // `templatestring` with a sensitive map
        calls("templatestring") && only_tofu_fails && is_sensitive(yuba),
        // A set of unknown length converted to a list
        ["sort", "join", "toset"].into_iter().any(calls)
            && text[3..].contains("set")
            && only_tofu_fails
            && has_unknown(yuba),
        // A tuple of tuples with an unknown, beside a list of lists
        text.contains(" ? ") && text.contains("tolist([[") && only_tofu_fails && has_unknown(yuba),
        // `flatten` of a sensitive untyped unknown
        calls("flatten") && has_unknown(tofu) && is_sensitive(tofu) && yuba["unknown"] == json!(["/"]),
        // A splat of a set that holds an unknown
        text.contains("[*]") && text.contains("set") && has_unknown(tofu) && yuba["unknown"] == json!(["/"]),
        // `matchkeys` with an unknown key to seek
        calls("matchkeys") && tofu["value"] == json!([]) && text.contains("local.") && yuba.is_object(),
        // `formatlist` with an unknown element
        calls("formatlist") && only_differs_in("value") && has_unknown(yuba),
        // `object == null` where an attribute is sensitive
        text.contains("= null)") && only_differs_in("sensitive") && is_sensitive(tofu),
        // `==` on objects, false or unknown at random. Asked again for the part alone, `tofu` may agree.
        (text.contains(" == { ") || text.contains(" == ") && text.contains("{ ") && yuba["value"] == false)
            && has_unknown(tofu)
            && yuba.is_object()
            && !has_unknown(yuba),
    ];
    rows.contains(&true)
}
