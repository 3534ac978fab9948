// Dialogs outlive the views that open them, so a change never costs a draft.
import { createContext, html, signal, useEffect } from "../vendor/preact.js";

/** @typedef {import("../vendor/preact.js").ComponentChildren} Content */

/** There is more than one when a dialog was closed before its save had ended. */
const dialogs = signal(/** @type {{ id: number, content: Content }[]} */ ([]));
let lastId = 0;

/** The function that takes the enclosing dialog off the page. */
export const RemoveDialog = createContext(() => {});

/** @param {Content} content a FormDialog, or a component that renders one */
export function openDialog(content) {
  dialogs.value = [...dialogs.value, { id: ++lastId, content }];
}

export function DialogHost() {
  useEffect(
    () => () => {
      dialogs.value = [];
    },
    [],
  );
  return dialogs.value.map(({ id, content }) => {
    const remove = () => {
      dialogs.value = dialogs.value.filter((each) => each.id !== id);
    };
    return html`<${RemoveDialog.Provider} key=${id} value=${remove}>${content}<//>`;
  });
}
