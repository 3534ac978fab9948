import { plainWords } from "../errors.js";
import { html, useEffect, useId, useLayoutEffect, useRef, useState } from "../vendor/preact.js";

const TYPING_PAUSE_MS = 150;
const MOST_SHOWN = 20;

/** @typedef {{ value: string, note?: string }} Suggestion it may hold more, such as an id */

/**
 * A text input with suggestions. Other attributes go to the input.
 * @template {Suggestion} Option
 * @param {object} props
 * @param {(typed: string, signal: AbortSignal) => Promise<Option[]>} props.source
 * @param {string} [props.value] the text to begin with, and to show whenever this changes
 * @param {(option: Option) => void} [props.onChoose]
 * @param {(typed: string, options: Option[]) => void} [props.onEnter] for Enter with no suggestion
 *   marked, once those for the text have come. Without it, Enter submits the form.
 * @param {(typed: string) => void} [props.onType]
 * @param {boolean} [props.clears] whether a choice empties the input
 */
export function Combobox({ source, value = "", onChoose, onEnter, onType, clears, ...attributes }) {
  const id = useId();
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const popup = useRef(/** @type {HTMLElement | null} */ (null));
  const [text, setText] = useState(value);
  const [isOpen, setOpen] = useState(false);
  const [marked, mark] = useState(-1);
  const [found, setFound] = useState(
    /** @type {{ text?: string, options?: Option[], error?: Error }} */ ({}),
  );
  const { options, error } =
    isOpen && found.text === text ? found : /** @type {typeof found} */ ({});
  const shown = options?.slice(0, MOST_SHOWN) ?? [];

  useLayoutEffect(() => setText(value), [value]);
  useEffect(() => {
    if (!isOpen) return setFound({});
    const ended = new AbortController();
    const pause = setTimeout(async () => {
      const answer = await source(text, ended.signal).then(
        (options) => ({ options }),
        (error) => ({ error }),
      );
      if (!ended.signal.aborted) setFound({ text, ...answer });
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(pause);
      ended.abort();
    };
  }, [isOpen, text]);
  useLayoutEffect(() => {
    if (isOpen && input.current && popup.current) return showBeside(input.current, popup.current);
  }, [isOpen]);
  useLayoutEffect(() => {
    popup.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [marked]);

  function close() {
    setOpen(false);
    mark(-1);
  }

  /** @param {Option} option */
  function choose(option) {
    close();
    setText(clears ? "" : option.value);
    onChoose?.(option);
  }

  /** @param {{ currentTarget: HTMLInputElement }} event */
  function onInput({ currentTarget: { value: typed } }) {
    setText(typed);
    setOpen(true);
    mark(-1);
    onType?.(typed);
  }

  /** @param {KeyboardEvent} event */
  async function onKeyDown(event) {
    const { key, isComposing } = event;
    if (isComposing) return;
    if (key === "ArrowDown" || key === "ArrowUp") {
      event.preventDefault();
      setOpen(true);
      const next = key === "ArrowDown" ? marked + 1 : Math.max(marked, 0) - 1 + shown.length;
      if (shown.length) mark(next % shown.length);
    } else if (key === "Escape" && isOpen) {
      // It closes the suggestions, and not also a dialog or pane around them.
      event.preventDefault();
      event.stopPropagation();
      close();
    } else if (key === "Enter" && shown[marked]) {
      event.preventDefault();
      choose(shown[marked]);
    } else if (key === "Enter") {
      close();
      if (!onEnter) return;
      event.preventDefault();
      if (clears) setText("");
      onEnter(text, options ?? (await source(text, new AbortController().signal).catch(() => [])));
    }
  }

  const note = error ? plainWords(error) : options ? "No suggestions." : "Loading…";
  return html`
    <div class="combobox">
      <input
        ref=${input}
        role="combobox"
        autocomplete="off"
        autocapitalize="off"
        dir="auto"
        aria-autocomplete="list"
        aria-expanded=${shown.length > 0}
        aria-controls=${id}
        aria-activedescendant=${shown[marked] && `${id}-${marked}`}
        value=${text}
        onInput=${onInput}
        onKeyDown=${onKeyDown}
        onClick=${() => setOpen(true)}
        onBlur=${close}
        ...${attributes}
      />
      <div ref=${popup} class="suggestions" popover="manual" onMouseDown=${keepInputFocused}>
        <div id=${id} role="listbox" aria-label="Suggestions" tabindex="-1" hidden=${!shown.length}>
          ${shown.map(
            (option, index) => html`
              <div
                id=${`${id}-${index}`}
                role="option"
                aria-selected=${index === marked}
                onClick=${() => choose(option)}
              >
                <bdi>${option.value}</bdi>
                ${option.note && html`<bdi class="muted">${option.note}</bdi>`}
              </div>
            `,
          )}
        </div>
        <p class="muted" role="status">${isOpen && !shown.length && note}</p>
      </div>
    </div>
  `;
}

/** @param {Event} event */
const keepInputFocused = (event) => event.preventDefault();

/**
 * Shows a popover, which no card or dialog clips, until the returned function is called.
 * @param {HTMLElement} anchor
 * @param {HTMLElement} popup
 */
function showBeside(anchor, popup) {
  function place() {
    const { left, top, bottom, width } = anchor.getBoundingClientRect();
    const wide = Math.min(Math.max(width, 240), innerWidth - 16);
    const isBelow = innerHeight - bottom > Math.min(top, 200);
    popup.style.width = `${wide}px`;
    popup.style.left = `${Math.min(left, innerWidth - wide - 8)}px`;
    popup.style.top = isBelow ? `${bottom + 4}px` : "auto";
    popup.style.bottom = isBelow ? "auto" : `${innerHeight - top + 4}px`;
    popup.style.maxHeight = `${Math.min(300, (isBelow ? innerHeight - bottom : top) - 12)}px`;
  }
  const ended = new AbortController();
  for (const type of ["scroll", "resize"]) {
    addEventListener(type, place, { capture: true, signal: ended.signal });
  }
  place();
  popup.showPopover();
  return () => {
    ended.abort();
    if (popup.matches(":popover-open")) popup.hidePopover();
  };
}
