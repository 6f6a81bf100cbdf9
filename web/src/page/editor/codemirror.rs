//! The text editor: a component around `web/scripts/editor.ts`.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{Callback, Component, Context, Html, NodeRef, Properties, html};
use yuba_report::view::{DiagnosticView, Place};

use super::Help;
use crate::page::Reveal;
use crate::protocol::Answer;

type OnEdit = Closure<dyn Fn(String, String)>;
type OnCursor = Closure<dyn Fn(String, u32)>;
type OnQuestion = Closure<dyn Fn(JsValue) -> js_sys::Promise>;

// Handed over by web/scripts/start.ts, so that the worker does not load it too.
#[wasm_bindgen(js_namespace = yuba)]
extern "C" {
    type CodeEditor;
    #[wasm_bindgen(constructor)]
    fn new(parent: &Element, on_edit: &OnEdit, on_cursor: &OnCursor, on_question: &OnQuestion) -> CodeEditor;
    #[wasm_bindgen(method)]
    fn show(this: &CodeEditor, path: &str, text: &str, is_read_only: bool);
    #[wasm_bindgen(method)]
    fn underline(this: &CodeEditor, marks: JsValue);
    #[wasm_bindgen(method)]
    fn light(this: &CodeEditor, ranges: JsValue);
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
    /// Ranges of bytes to light. With `None`, the old ones stay and move with the text.
    pub lit: Option<Vec<(u32, u32)>>,
    pub is_read_only: bool,
    pub help: Help,
    pub on_definition: Callback<Place>,
    pub on_cursor: Callback<(String, u32)>,
}

/// Help that fails is only absent: the promise then gives `undefined`.
fn answering(help: Help, on_definition: Callback<Place>) -> OnQuestion {
    OnQuestion::new(move |question| {
        let (help, on_definition) = (help.clone(), on_definition.clone());
        wasm_bindgen_futures::future_to_promise(async move {
            let answer = help.ask(serde_wasm_bindgen::from_value(question)?).await.ok();
            if let Some(Answer::Definition(Some(place))) = &answer {
                on_definition.emit(place.clone());
            }
            Ok(serde_wasm_bindgen::to_value(&answer)?)
        })
    })
}

#[derive(Default)]
pub(in crate::page) struct Code {
    parent: NodeRef,
    editor: Option<(CodeEditor, (OnEdit, OnCursor, OnQuestion))>,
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
            let on_cursor = props.on_cursor.clone();
            let on_cursor = OnCursor::new(move |path, offset| on_cursor.emit((path, offset)));
            let on_question = answering(props.help.clone(), props.on_definition.clone());
            (CodeEditor::new(&parent, &on_edit, &on_cursor, &on_question), (on_edit, on_cursor, on_question))
        });
        editor.show(&props.path, &props.text, props.is_read_only);
        if let Some(Ok(ranges)) = props.lit.as_ref().map(serde_wasm_bindgen::to_value) {
            editor.light(ranges);
        }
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
