// Adding, editing and forgetting.
import { request } from "../../api/client.js";
import { capitalized, clip, moment, path } from "../../format.js";
import { parseJson, showJson } from "../../json.js";
import { openDialog } from "../../parts/dialog-host.js";
import { Field } from "../../parts/field.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { KINDS } from "../../parts/memory.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { rewrite } from "./rewrite.js";
import { useScopeChoice } from "./scope-field.js";
import { NewTimes, StoredTimes, TIME_LABELS } from "./time-fields.js";
import { asLocal, checkTimes, withOffset } from "./times.js";

const REMEMBER = `mutation Remember($scope: [String!]!, $memory: MemoryInput!, $idempotencyKey: String) {
  remember(scope: $scope, memories: [$memory], wait: false, idempotencyKey: $idempotencyKey) {
    memories { reinforcements }
  }
}`;
const CURRENT = `query Current($id: ID!) {
  node(id: $id) { ... on Memory { revision text tags importance metadata occurredAt validFrom validTo expiresAt } }
}`;
const REVISE = `mutation Revise($id: ID!, $patch: MemoryPatch!, $ifRevision: Int) {
  revise(id: $id, patch: $patch, ifRevision: $ifRevision) { validTo }
}`;
const FORGET = "mutation Forget($id: ID!) { forget(ids: [$id]) { count } }";

// A block needs a name, which `editBlock` gives it.
const UNNAMED_KINDS = KINDS.filter((kind) => kind !== "BLOCK");

export const addMemory = (scope) => openDialog(html`<${Add} scope=${scope} />`);
export const editMemory = (memory) => openDialog(html`<${Edit} memory=${memory} />`);
export const forgetMemory = (memory) => openDialog(html`<${Forget} memory=${memory} />`);

const splitTags = (text) =>
  text
    .split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);

function Add({ scope: selected }) {
  const choice = useScopeChoice();
  async function remember({ text, tags, scope: typed, ...optional }, { write }) {
    const scope = selected.length ? selected : await choice.scopeFor(typed);
    const given = Object.entries(optional)
      .filter(([, value]) => value.trim())
      .map(([name, value]) => [name, name in TIME_LABELS ? withOffset(value) : value.trim()]);
    const start = optional.slot.trim() && (optional.occurredAt || asLocal(new Date()));
    checkTimes({ ...optional, validFrom: optional.validFrom || start });
    const answer = await write(REMEMBER, {
      scope,
      memory: { text, tags: splitTags(tags), ...Object.fromEntries(given) },
    });
    if (answer.remember.memories[0]?.reinforcements) {
      return "This was already remembered, so it counts as a repeat. Edit that memory to change it.";
    }
    if (!selected.length) return `Memory added to ${path(scope)}.`;
  }
  return html`
    <${FormDialog} title="Add a memory" verb="Remember" done="Memory added." action=${remember}>
      ${selected.length ? html`<p class="muted">To <bdi>${path(selected)}</bdi></p>` : choice.fields}
      <${Field} name="text" label="Text" as="textarea" rows="5" dir="auto" required />
      <div class="pair">
        <${Field} name="kind" label="Kind" as="select">
          <option value="">Automatic</option>
          ${UNNAMED_KINDS.map((kind) => html`<option value=${kind}>${capitalized(kind)}</option>`)}
        <//>
        <${Field} name="tags" label="Tags" placeholder="one, another" />
        <${Field} name="speaker" label="Speaker" />
        <${Field} name="session" label="Session" />
      </div>
      <${NewTimes} />
    <//>
  `;
}

const asTyped = (memory) => ({
  text: memory.text,
  tags: memory.tags.join(", "),
  importance: String(memory.importance),
  metadata: showJson(memory.metadata),
  ...Object.fromEntries(Object.keys(TIME_LABELS).map((name) => [name, asLocal(memory[name])])),
});

function Edit({ memory }) {
  const { id } = memory;
  const before = asTyped(memory);
  const parsers = { text: String, tags: splitTags, importance: Number, metadata: parseMetadata };

  // A form rewrites line breaks and cannot hold a tag with a comma, so only what was edited is sent.
  const patchOf = (fields) =>
    Object.entries(fields)
      .filter(([name, value]) => value !== before[name].replace(/\r\n?/g, "\n"))
      .map(([name, value]) => [name, (parsers[name] ?? parseTime)(value)]);

  async function revise(fields, { write, ifRevision }) {
    const patch = patchOf(fields);
    if (!patch.length) return "Nothing was changed.";
    const changes = Object.fromEntries(patch);
    checkTimes({ validFrom: memory.validFrom, ...changes });
    const { validTo } =
      changes.occurredAt || changes.validFrom
        ? await rewrite(id, patch, { write, ifRevision })
        : (await write(REVISE, { id, patch: changes, ifRevision })).revise;
    if ("validTo" in changes && validTo && asLocal(validTo) !== fields.validTo) {
      return `Memory saved. It ends on ${moment(validTo)}, when the next in its slot begins.`;
    }
  }

  async function readTheirs(fields) {
    const { node } = await request(CURRENT, { id });
    if (!node) throw new Error("This memory has been forgotten.");
    const changed = Object.entries(asTyped(node)).filter(
      ([name, value]) => name === "text" || value !== before[name],
    );
    return {
      revision: node.revision,
      isSame: patchOf(fields).every(([name, value]) =>
        name in TIME_LABELS
          ? asLocal(value) === asLocal(node[name])
          : showJson(value) === showJson(node[name]),
      ),
      version: html`<dl class="properties">
        ${changed.map(([name, value]) => html`<dt>${TIME_LABELS[name] ?? capitalized(name)}</dt><dd class="text" dir="auto">${shown(name, value)}</dd>`)}
      </dl>`,
    };
  }

  const field = (name) => ({ name, label: capitalized(name), defaultValue: before[name] });
  return html`
    <${FormDialog}
      title="Edit the memory"
      verb="Save"
      done="Memory saved."
      action=${revise}
      revision=${memory.revision}
      readTheirs=${readTheirs}
    >
      <${Field} ...${field("text")} as="textarea" rows="6" dir="auto" required />
      <div class="pair">
        <${Field} ...${field("tags")} placeholder="one, another" />
        <${Field} ...${field("importance")} type="number" min="0" max="1" step="any" required />
      </div>
      <${Field} ...${field("metadata")} as="textarea" class="code" rows="3" />
      <${StoredTimes} memory=${memory} typed=${before} />
    <//>
  `;
}

const shown = (name, value) => (name in TIME_LABELS ? (value ? moment(value) : "Not set") : clip(value, 2000));
const parseTime = (local) => (local ? withOffset(local) : null);
const parseMetadata = (text) => parseJson(text.trim() || "{}", "metadata");

function Forget({ memory }) {
  async function forget(_, { write }) {
    await write(FORGET, { id: memory.id });
    if (param("open") === memory.id) go({ open: null }, { replace: true });
  }
  return html`
    <${FormDialog}
      title="Forget this memory?"
      verb="Forget"
      isDestructive
      action=${forget}
      done="Memory forgotten."
    >
      <blockquote class="text" dir="auto">${clip(memory.text, 300)}</blockquote>
      <p class="muted">
        This erases it, its revisions and whatever rests only on it. It cannot be undone.
      </p>
    <//>
  `;
}
