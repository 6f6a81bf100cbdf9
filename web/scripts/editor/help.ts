// Completion, hover and go to definition. The answers come from core/assist, and are drawn only as text.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  closeCompletion,
  selectedCompletion,
  snippet,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import {
  activateHover,
  closeHoverTooltips,
  EditorView,
  hoverTooltip,
  keymap,
  type TooltipView,
  tooltips,
} from "@codemirror/view";
import { card, type Hover, type Item } from "./card";

export type Question = "Complete" | "Hover" | "Define";

export interface Answer {
  Completions?: { typed: string; items: Item[] };
  Hover?: Hover;
}

/** Asks about a position in the text on show. The page itself goes to a definition. */
export type Ask = (question: Question, position: number) => Promise<Answer | undefined>;

const NAME = /[\p{L}\p{N}_-]*$/u;
const WHOLE_NAME = /^[\p{L}\p{N}_:-]*$/u;

/** What follows a name of each kind, with the cursor's place. */
const ENDINGS: Record<string, string> = {
  argument: " = #{}",
  block: " {\n\t#{}\n}",
  "labelled-block": ' "#{}"',
  namespace: ".#{}",
  function: "(#{})",
};

function completion(item: Item, following: string): Completion {
  const isBare = item.kind === "function" || item.kind === "namespace" ? !/^[(.]/.test(following) : !following.trim();
  const ending = isBare && WHOLE_NAME.test(item.name) ? ENDINGS[item.kind] : undefined;
  const isRequired = item.facts.includes("required") && item.kind !== "value";
  const detail = item.kind === "function" ? item.detail.slice(item.name.length) : item.detail;
  return {
    label: item.name,
    type: item.kind,
    detail: [isRequired && "required", detail].filter(Boolean).join(" · "),
    boost: isRequired ? 2 : item.kind === "function" || item.facts.includes("deprecated") ? -1 : 0,
    apply: ending ? snippet(item.name + ending) : undefined,
    info: item.doc || item.facts.length > 0 ? () => card({ item }) : undefined,
  };
}

async function complete(ask: Ask, context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  if (state.readOnly || !(explicit || context.matchBefore(/[\p{L}_."][\p{N}-]*$/u))) return null;
  const answer = (await ask("Complete", pos))?.Completions;
  if (!answer || (!explicit && !answer.typed && /"$/.test(state.sliceDoc(pos - 1, pos)) && !opensQuote(context))) {
    return null;
  }
  const following = state.sliceDoc(pos, state.doc.lineAt(pos).to);
  const options = answer.items.map((item) => completion(item, following));
  return { from: pos - answer.typed.length, options, validFor: WHOLE_NAME };
}

function opensQuote({ state, pos }: CompletionContext): boolean {
  return state.sliceDoc(state.doc.lineAt(pos).from, pos).split('"').length % 2 === 0;
}

/** After a name that is typed in full, Enter starts a new line. */
function accept(view: EditorView): boolean {
  const { head } = view.state.selection.main;
  const chosen = selectedCompletion(view.state);
  const typed = NAME.exec(view.state.sliceDoc(view.state.doc.lineAt(head).from, head))?.[0];
  if (chosen?.label !== typed || chosen?.apply) return acceptCompletion(view);
  closeCompletion(view);
  return false;
}

/** The focus stays in the text, so a screen reader would miss the card. */
function announced(view: EditorView, dom: HTMLElement): TooltipView {
  const text = [...dom.children].map((part) => part.textContent).join("\n");
  const say = () => view.dispatch({ effects: EditorView.announce.of(text) });
  return { dom, mount: () => queueMicrotask(say) };
}

function hover(ask: Ask): Extension {
  const source = async (view: EditorView, position: number) => {
    const word = view.state.wordAt(position);
    const found = word && (await ask("Hover", position))?.Hover;
    if (!word || !found) return null;
    return { pos: word.from, end: word.to, above: true, create: () => announced(view, card(found)) };
  };
  return hoverTooltip(source, { hideOnChange: true });
}

export function help(ask: Ask): Extension {
  const define = (position: number | null) => {
    if (position !== null) void ask("Define", position);
    return position !== null;
  };
  const describe = (view: EditorView) => {
    activateHover(view, view.state.selection.main.head, 1, {
      until: (change) => change.docChanged || !!change.selection,
    });
    return true;
  };
  const dismiss = (view: EditorView) => {
    view.dispatch({ effects: closeHoverTooltips });
    return false;
  };
  return [
    Prec.highest(
      keymap.of([
        { key: "Enter", run: accept },
        { key: "Tab", run: acceptCompletion },
      ]),
    ),
    // Whatever scrolls must be able to take the focus.
    EditorView.updateListener.of(({ view }) => view.dom.querySelector("[role=listbox]")?.setAttribute("tabindex", "0")),
    autocompletion({
      override: [(context) => complete(ask, context)],
      icons: false,
      activateOnCompletion: ({ type }) => type === "namespace" || type === "labelled-block",
    }),
    hover(ask),
    tooltips({ tooltipSpace: () => ({ top: 4, left: 4, right: innerWidth - 4, bottom: innerHeight - 4 }) }),
    keymap.of([
      { key: "F12", run: (view) => define(view.state.selection.main.head) },
      { key: "Mod-i", run: describe },
      { key: "Escape", run: dismiss },
    ]),
    EditorView.domEventHandlers({
      mousedown: (event, view) =>
        event.button === 0 && (event.ctrlKey || event.metaKey) && define(view.posAtCoords(event)),
    }),
  ];
}
