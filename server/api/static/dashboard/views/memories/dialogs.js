// Adding, editing and forgetting. The dialogs outlive the views, so a change never costs a draft.
import { announce } from "../../api/feed.js";
import { request } from "../../api/http.js";
import { capitalized, clip, path } from "../../format.js";
import { FormDialog } from "../../parts/dialog.js";
import { KINDS } from "../../parts/memory.js";
import { go } from "../../route.js";
import { html, signal, useEffect, useRef } from "../../vendor/preact.js";

const REMEMBER = `mutation Remember($scope: [String!]!, $memory: MemoryInput!) {
  remember(scope: $scope, memories: [$memory], wait: false) { memories { id } }
}`;
const REVISE = `mutation Revise($id: ID!, $patch: MemoryPatch!, $ifRevision: Int) {
  revise(id: $id, patch: $patch, ifRevision: $ifRevision) { id }
}`;
const FORGET = "mutation Forget($id: ID!) { forget(ids: [$id]) { count } }";

// A block needs a name, which `editBlock` gives it.
const UNNAMED_KINDS = KINDS.filter((kind) => kind !== "BLOCK");

const shown = signal(null);
const close = () => (shown.value = null);

export function MemoryDialogs() {
  useEffect(() => close, []);
  return shown.value;
}

export const addMemory = (scope) => (shown.value = html`<${Add} scope=${scope} />`);
export const editMemory = (memory) => (shown.value = html`<${Edit} memory=${memory} />`);
export const forgetMemory = (memory) => (shown.value = html`<${Forget} memory=${memory} />`);

async function write(mutation, variables) {
  await request(mutation, variables);
  announce();
}

const splitTags = (text) =>
  text
    .split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);

function Add({ scope }) {
  function remember({ text, tags, ...optional }) {
    const given = Object.entries(optional).map(([name, value]) => [
      name,
      value.trim() || undefined,
    ]);
    return write(REMEMBER, {
      scope,
      memory: { text, tags: splitTags(tags), ...Object.fromEntries(given) },
    });
  }
  return html`
    <${FormDialog} title="Add a memory" verb="Remember" action=${remember} onClose=${close}>
      <p class="muted">To <bdi>${path(scope)}</bdi></p>
      <label>Text<textarea name="text" rows="5" dir="auto" required /></label>
      <div class="pair">
        <label>
          Kind
          <select name="kind">
            <option value="">Automatic</option>
            ${UNNAMED_KINDS.map((kind) => html`<option value=${kind}>${capitalized(kind)}</option>`)}
          </select>
        </label>
        <label>Tags<input name="tags" placeholder="one, another" /></label>
        <label>Speaker<input name="speaker" /></label>
        <label>Session<input name="session" /></label>
      </div>
    <//>
  `;
}

function Edit({ memory }) {
  const ifRevision = useRef(memory.revision);
  const before = {
    text: memory.text,
    tags: memory.tags.join(", "),
    importance: String(memory.importance),
    metadata: JSON.stringify(memory.metadata, null, 2),
  };
  const parsers = { text: String, tags: splitTags, importance: Number, metadata: parseMetadata };

  async function revise(fields) {
    // A form rewrites line breaks and cannot hold a tag with a comma, so only what was edited is sent.
    const edited = Object.entries(fields).filter(
      ([name, value]) => value !== before[name].replace(/\r\n?/g, "\n"),
    );
    if (!edited.length) return;
    const patch = Object.fromEntries(edited.map(([name, value]) => [name, parsers[name](value)]));
    try {
      await write(REVISE, { id: memory.id, patch, ifRevision: ifRevision.current });
    } catch (error) {
      if (error.code !== "CONFLICT") throw error;
      ifRevision.current = null;
      throw new Error(
        "This memory changed while you were editing. Save again to write over that change.",
      );
    }
  }
  return html`
    <${FormDialog} title="Edit the memory" verb="Save" action=${revise} onClose=${close}>
      <label
        >Text<textarea name="text" rows="6" dir="auto" required defaultValue=${before.text} />
      </label>
      <div class="pair">
        <label
          >Tags<input name="tags" placeholder="one, another" defaultValue=${before.tags}
        /></label>
        <label
          >Importance<input
            name="importance"
            type="number"
            min="0"
            max="1"
            step="any"
            required
            defaultValue=${before.importance}
        /></label>
      </div>
      <label
        >Metadata<textarea name="metadata" class="code" rows="3" defaultValue=${before.metadata} />
      </label>
    <//>
  `;
}

function parseMetadata(text) {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new Error(`Metadata must be JSON: ${error.message}`);
  }
}

function Forget({ memory }) {
  async function forget() {
    await write(FORGET, { id: memory.id });
    go({ open: null }, { replace: true });
  }
  return html`
    <${FormDialog}
      title="Forget this memory?"
      verb="Forget"
      isDestructive
      action=${forget}
      onClose=${close}
    >
      <blockquote class="text" dir="auto">${clip(memory.text, 300)}</blockquote>
      <p class="muted">
        This erases it, its revisions and whatever rests only on it. It cannot be undone.
      </p>
    <//>
  `;
}
