// CodeMirror, behind the few calls that web/src/page/editor/codemirror.rs makes.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { hcl } from "codemirror-lang-hcl";
import { keepCursorInSight } from "./editor/cursor";
import { type Answer, help } from "./editor/help";
import { light, lighting } from "./editor/lighting";
import { normalised, toBytes, toUnits } from "./editor/offsets";

/** A range to underline, in UTF-8 bytes, as the planner counts. */
interface Mark {
  start: number;
  end: number;
  severity: "error" | "warning";
  message: string;
}

type OnQuestion = (question: object) => Promise<Answer | undefined>;

/** Tags a change that the page made, so that it is not reported back as typing. */
const fromPage = Annotation.define<boolean>();

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.definitionKeyword], class: "code-keyword" },
  { tag: [tags.string, tags.labelName], class: "code-string" },
  { tag: [tags.number, tags.bool, tags.null], class: "code-number" },
  { tag: [tags.function(tags.variableName), tags.special(tags.brace)], class: "code-function" },
  { tag: tags.comment, class: "code-comment" },
]);

const OPENERS = new Map([
  ["}", "{"],
  ["]", "["],
  [")", "("],
]);

/** Typing a closing bracket steps over the one that was added with its opener, even on a later line. */
const stepOverCloser = EditorView.inputHandler.of((view, from, to, typed) => {
  const opener = OPENERS.get(typed);
  if (!opener || from !== to) return false;
  const { doc } = view.state;
  const text = doc.toString();
  const closer = text.length - text.slice(from).trimStart().length;
  const lacksOne = text.split(opener).length > text.split(typed).length;
  if (closer === from || text[closer] !== typed || lacksOne) return false;
  const line = doc.lineAt(from);
  const changes = view.state.changes(line.text.trim() ? [] : { from: line.from, to: doc.lineAt(closer).from });
  const selection = { anchor: changes.mapPos(closer + 1) };
  view.dispatch({ changes, selection, scrollIntoView: true, userEvent: "input" });
  return true;
});

const behaviour: Extension = [
  lighting,
  keepCursorInSight,
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  history(),
  indentOnInput(),
  bracketMatching(),
  stepOverCloser,
  closeBrackets(),
  hcl(),
  syntaxHighlighting(highlighting),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
  EditorView.lineWrapping,
];

/** The smallest single change that turns one text into another, so that the cursor and the scroll stay put. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  while (from < shorter && before[from] === after[from]) from++;
  let tail = 0;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

export class CodeEditor {
  readonly #view: EditorView;
  readonly #onEdit: (path: string, text: string) => void;
  readonly #onCursor: (path: string, offset: number) => void;
  readonly #onQuestion: OnQuestion;
  /** Files that are not on show keep their cursor and undo history here. */
  readonly #parked = new Map<string, EditorState>();
  #shown: string | undefined;
  /** The text as the planner has it, with its own line endings. */
  #text = "";

  constructor(
    parent: Element,
    onEdit: (path: string, text: string) => void,
    onCursor: (path: string, offset: number) => void,
    onQuestion: OnQuestion,
  ) {
    this.#onQuestion = onQuestion;
    this.#onCursor = onCursor;
    this.#onEdit = onEdit;
    this.#view = new EditorView({ parent });
  }

  show(path: string, text: string, isReadOnly: boolean): void {
    // A file's past is parked apart from its present, so that looking back leaves nothing to undo.
    const key = `${isReadOnly} ${path}`;
    if (key !== this.#shown) {
      if (this.#shown !== undefined) this.#parked.set(this.#shown, this.#view.state);
      this.#shown = key;
      this.#view.setState(this.#parked.get(key) ?? this.#newState(path, text, isReadOnly));
      this.#view.dispatch({ scrollIntoView: true });
    }
    this.#text = text;
    const [shown, wanted] = [this.#view.state.doc.toString(), normalised(text)];
    if (shown !== wanted) this.#view.dispatch({ changes: difference(shown, wanted), annotations: fromPage.of(true) });
  }

  underline(marks: Mark[]): void {
    const diagnostics = marks.map(({ start, end, severity, message }) => ({
      from: this.#position(start),
      to: this.#position(end),
      severity,
      message,
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  light(ranges: [number, number][]): void {
    const positions = ranges.map(([start, end]) => ({ from: this.#position(start), to: this.#position(end) }));
    light(this.#view, positions);
  }

  reveal(start: number, end: number): void {
    const [anchor, head] = [this.#position(end), this.#position(start)];
    this.#view.dispatch({ selection: { anchor, head }, effects: EditorView.scrollIntoView(head, { y: "center" }) });
    // Else a second press of such a control would type over what the first one selected.
    if (!document.activeElement?.closest("[data-keeps-focus]")) this.#view.focus();
  }

  destroy(): void {
    this.#view.destroy();
  }

  #position(bytes: number): number {
    return Math.min(toUnits(this.#text, bytes), this.#view.state.doc.length);
  }

  #newState(path: string, text: string, isReadOnly: boolean): EditorState {
    const reportTyping = EditorView.updateListener.of((update) => {
      if (update.docChanged && !update.transactions.some((change) => change.annotation(fromPage))) {
        this.#text = update.state.doc.toString();
        this.#onEdit(path, this.#text);
      } else if (update.transactions.some((change) => change.isUserEvent("select"))) {
        this.#onCursor(path, toBytes(this.#text, update.state.selection.main.head));
      }
    });
    const label = EditorView.contentAttributes.of({ "aria-label": `Text of ${path}`, tabindex: "0" });
    const assistance = help((question, position) =>
      this.#onQuestion({ [question]: { path, text: this.#text, offset: toBytes(this.#text, position) } }),
    );
    const lock = EditorState.readOnly.of(isReadOnly);
    return EditorState.create({ doc: text, extensions: [lock, assistance, behaviour, reportTyping, label] });
  }
}
