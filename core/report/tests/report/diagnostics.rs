use yuba_lang::{Diagnostic, Source};
use yuba_report::{Color, Secrets, json, text, view};

#[test]
fn a_diagnostic_with_all_its_parts() {
    let source = Source::new("main.tf", "\u{feff}locals {\r\n\tnäme = 1\r\n\tnäme = 2\r\n}\r\n");
    let span = |at: Option<usize>| source.span(at.unwrap()..at.unwrap() + "näme".len());
    let mut diagnostic = Diagnostic::error("Duplicate argument")
        .at(&span(source.text.rfind("näme")))
        .label(&span(source.text.find("näme")), "first set here")
        .detail("An argument can be set once.")
        .help("Remove one of them.");
    diagnostic.address = "terraform_data.a[0]".into();
    let views = view::diagnostics(&[diagnostic, Diagnostic::warning("Nowhere in particular")], &Secrets::default());
    let json = serde_json::to_string_pretty(&json::validation(&views)).unwrap();
    insta::assert_snapshot!(format!("{}\n{json}", text::diagnostics(&views, Color::Off)));
}

#[test]
fn any_span_of_any_text_is_drawn_short_and_clean() {
    let long = format!("x = \"{}\"", "é".repeat(2_000));
    for content in ["", "\n", "a\r\n\u{1b}[2J\u{9b}é\n\n日本\t😀\u{202e}", "\u{feff}é", &long] {
        let source = Source::new("a\u{1b}.tf", content);
        let offsets = || (0..=content.len()).step_by(content.len() / 40 + 1);
        for (start, end) in offsets().flat_map(|start| offsets().map(move |end| (start, end))) {
            let diagnostic = Diagnostic::error("\u{1b}").detail("\u{7}").at(&source.span(start..end));
            let text = text::diagnostics(&view::diagnostics(&[diagnostic], &Secrets::default()), Color::Off);
            assert!(text.len() < 2_000 && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        }
    }
}
