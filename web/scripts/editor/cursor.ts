// Half-typed text opens the list of problems, which shrinks the editor and could cover the line being typed.

import { EditorView, ViewPlugin } from "@codemirror/view";

export const keepCursorInSight = ViewPlugin.define((view) => {
  let height = 0;
  const observer = new ResizeObserver(() => {
    const { scrollTop, clientHeight } = view.scrollDOM;
    const { head } = view.state.selection.main;
    const top = view.lineBlockAt(head).top - scrollTop;
    const wasInSight = top >= 0 && top < height;
    if (view.hasFocus && wasInSight && clientHeight < height)
      view.dispatch({ effects: EditorView.scrollIntoView(head) });
    height = clientHeight;
  });
  observer.observe(view.scrollDOM);
  return { destroy: () => observer.disconnect() };
});
