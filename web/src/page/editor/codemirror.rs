//! The text editor: a component around `web/scripts/editor.ts`.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{Callback, Component, Context, Html, NodeRef, Properties, html};
use yuba_report::view::DiagnosticView;

use crate::page::Reveal;

type OnEdit = Closure<dyn Fn(String, String)>;

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    type CodeEditor;
    #[wasm_bindgen(constructor)]
    fn new(parent: &Element, on_edit: &OnEdit) -> CodeEditor;
    #[wasm_bindgen(method)]
    fn show(this: &CodeEditor, path: &str, text: &str);
    #[wasm_bindgen(method)]
    fn underline(this: &CodeEditor, marks: JsValue);
    #[wasm_bindgen(method)]
    fn reveal(this: &CodeEditor, start: u32, end: u32);
    #[wasm_bindgen(method)]
    fn destroy(this: &CodeEditor);
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Mark {
    start: u32,
    end: u32,
    severity: &'static str,
    message: String,
}

/// What to underline in one file.
pub fn marks(problems: &[DiagnosticView], path: &str) -> Vec<Mark> {
    let mark = |problem: &DiagnosticView| {
        let place = problem.place.as_ref().filter(|place| place.file == path)?;
        let severity = if problem.is_error { "error" } else { "warning" };
        let message = format!("{}\n{}\n{}", problem.summary, problem.detail, problem.help).trim().to_owned();
        Some(Mark { start: place.start, end: place.end, severity, message })
    };
    problems.iter().filter_map(mark).collect()
}

#[derive(Properties, PartialEq)]
pub(in crate::page) struct Props {
    pub path: String,
    pub text: String,
    /// With `None`, the old underlines stay and move with the text.
    pub marks: Option<Vec<Mark>>,
    pub reveal: Option<Rc<Reveal>>,
    /// Gets a path and its new text.
    pub on_edit: Callback<(String, String)>,
}

#[derive(Default)]
pub(in crate::page) struct Code {
    parent: NodeRef,
    editor: Option<(CodeEditor, OnEdit)>,
    revealed: Option<Rc<Reveal>>,
}

impl Component for Code {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Code>) -> Code {
        Code::default()
    }

    fn view(&self, _: &Context<Code>) -> Html {
        html! { <div class="code" ref={self.parent.clone()} /> }
    }

    fn rendered(&mut self, context: &Context<Code>, _: bool) {
        let (props, Some(parent)) = (context.props(), self.parent.cast::<Element>()) else { return };
        let (editor, _) = self.editor.get_or_insert_with(|| {
            let on_edit = props.on_edit.clone();
            let on_edit = OnEdit::new(move |path, text| on_edit.emit((path, text)));
            (CodeEditor::new(&parent, &on_edit), on_edit)
        });
        editor.show(&props.path, &props.text);
        if let Some(Ok(marks)) = props.marks.as_ref().map(serde_wasm_bindgen::to_value) {
            editor.underline(marks);
        }
        if let Some(reveal) = &props.reveal
            && !self.revealed.replace(reveal.clone()).is_some_and(|done| Rc::ptr_eq(&done, reveal))
        {
            editor.reveal(reveal.0.start, reveal.0.end);
        }
    }

    fn destroy(&mut self, _: &Context<Code>) {
        self.editor.iter().for_each(|(editor, _)| editor.destroy());
    }
}
