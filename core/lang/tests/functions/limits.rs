//! Results that would be huge are refused before they are built.

use crate::world::Setting;

#[test]
fn huge_results_are_refused_even_inside_try() {
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]", format!("*a{}, ", n - 1).repeat(10)));
    let aliases = format!(r#"yamldecode("a0: &a0 x\n{}")"#, levels.collect::<Vec<_>>().join(r"\n"));
    let wide = r#"format("%100000s", "")"#;
    for call in [
        "setproduct(range(1000), range(1000), range(1000), range(1000))",
        r#"indent(1e15, "a\nb")"#,
        r#"format("%99999999999999999999999s", "")"#,
        r#"format("%.999999999999f", 1)"#,
        &format!(r#"replace({wide}, " ", {wide})"#),
        &format!(r#"replace({wide}, "/ /", {wide})"#),
        &format!(r#"join({wide}, split("", {wide}))"#),
        &format!(r#"yamldecode(replace({wide}, " ", "["))"#),
        &aliases,
        &format!("[for text in [{wide}] : [for i in range(1000) : [text, text, text]]]"),
    ] {
        let error = Setting::default().error(&format!("try({call}, 0)"));
        assert!(error.contains("limit") || error.contains("too large"), "{call}: {error}");
    }
}
