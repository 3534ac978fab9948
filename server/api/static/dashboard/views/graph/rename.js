// Changing an entity's name, type and aliases.
import { request } from "../../api/client.js";
import { Properties } from "../../details/sections.js";
import { openDialog } from "../../parts/dialog-host.js";
import { Field } from "../../parts/field.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { Conflict } from "../../vendor/client.js";
import { html, useState } from "../../vendor/preact.js";
import { mergeEntity } from "./merge.js";
import { searchEntities, summary } from "./search.js";

const REVISE = `mutation ReviseEntity($id: ID!, $patch: EntityPatch!, $ifRevision: Int) {
  reviseEntity(id: $id, patch: $patch, ifRevision: $ifRevision) { id }
}`;
const CURRENT = `query CurrentEntity($id: ID!) {
  node(id: $id) { ... on Entity { id revision name type aliases } }
}`;

/**
 * @typedef {import("./search.js").Found} Found
 * @typedef {Found & { revision: number }} Entity
 * @typedef {import("../../parts/form-dialog.js").Fields} Fields
 * @typedef {{ name?: string, type?: string | null, aliases?: string[] }} Patch
 */

/** @param {Entity} entity */
export const renameEntity = (entity) => openDialog(html`<${Rename} entity=${entity} />`);

/** @param {{ entity: Entity }} props */
function Rename({ entity }) {
  const { id } = entity;
  const [clash, setClash] = useState(/** @type {Found | undefined} */ (undefined));

  /** @param {Found} other */
  function refuse(other) {
    setClash(other);
    return new Error("name: is already that of another entity");
  }

  /** @param {Fields} fields @param {import("../../parts/form-dialog.js").Attempt} attempt */
  async function save(fields, { write, ifRevision }) {
    setClash(undefined);
    const patch = patchOf(entity, fields);
    if (!Object.keys(patch).length) return "Nothing was changed.";
    const others = await namesakes(entity, patch.name ?? entity.name);
    // The server allows a namesake whose type is only a guess, which would leave two lookalikes.
    const alike = patch.name && others.find((other) => !isToldApart(other, entity, patch));
    if (alike) throw refuse(alike);
    // Each new mention is a revision too, which is no reason to refuse an edit.
    const now = await current();
    const isUntouched = namesOf(now) === namesOf(entity);
    const revision = isUntouched ? now.revision : ifRevision;
    await write(REVISE, { id, patch, ifRevision: revision }).catch((error) => {
      const holder =
        error instanceof Conflict && others.find(({ id }) => error.message.includes(id));
      throw holder ? refuse(holder) : error;
    });
  }

  async function current() {
    const { node } = await request(CURRENT, { id });
    if (node?.id !== id) throw new Error("This entity has been forgotten, or merged into another.");
    return node;
  }

  /** @param {Fields} fields */
  async function readTheirs(fields) {
    const node = await current();
    const values = { Name: node.name, Type: node.type, "Also called": node.aliases.join(", ") };
    return {
      revision: node.revision,
      isSame: Object.entries(patchOf(entity, fields)).every(
        ([name, value]) => String(value) === String(node[name]),
      ),
      version: html`<${Properties} values=${values} />`,
    };
  }

  /** @param {{ currentTarget: HTMLElement }} event */
  function mergeInstead({ currentTarget }) {
    currentTarget.closest("dialog")?.close();
    mergeEntity(entity, clash);
  }

  return html`
    <${FormDialog}
      title="Rename the entity"
      verb="Save"
      done="Entity saved."
      action=${save}
      revision=${entity.revision}
      readTheirs=${readTheirs}
    >
      <${Field} name="name" label="Name" defaultValue=${entity.name} dir="auto" required
        hint="The old name is kept as another name for it." />
      ${
        clash &&
        html`<div class="clash">
          <p>
            Is this the same as <b><bdi>${clash.name}</bdi></b> (${summary(clash)})? If not, give it
            another name or type.
          </p>
          <button type="button" onClick=${mergeInstead}>Merge the two…</button>
        </div>`
      }
      <${Field} name="type" label="Type" defaultValue=${entity.type ?? ""} dir="auto"
        hint="Such as person, place or organization." />
      <${Field} name="aliases" label="Also called" as="textarea" rows="3" dir="auto"
        defaultValue=${entity.aliases.join("\n")}
        hint="One name a line. New memories that use one are linked to this entity." />
    <//>
  `;
}

/** @param {Found} entity */
const namesOf = ({ name, type, aliases }) => [name, type, ...aliases].join("\n");

/** @param {string} text */
const lines = (text) => text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);

/** Only what was edited, so that a guessed type stays a guess. @param {Entity} entity @param {Fields} fields */
function patchOf(entity, { name = "", type = "", aliases = "" }) {
  /** @type {Patch} */
  const patch = {};
  if (name.trim() !== entity.name) patch.name = name.trim();
  if (type.trim() !== (entity.type ?? "")) patch.type = type.trim() || null;
  if (lines(aliases).join("\n") !== lines(entity.aliases.join("\n")).join("\n")) {
    patch.aliases = [...lines(aliases), ...(patch.name ? [entity.name] : [])];
  }
  return patch;
}

/** As the server compares names. @param {string} name */
const keyOf = (name) => name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");

/** @param {Entity} entity @param {string} name */
async function namesakes({ id, scope }, name) {
  // A name that cannot be searched for is refused by the save, beside its field.
  const found = await searchEntities({ scope, reach: "EXACT" }, name).catch(() => []);
  return found.filter((other) => other.id !== id && keyOf(other.name) === keyOf(name));
}

/** @param {Found} other @param {Entity} entity @param {Patch} patch */
function isToldApart(other, entity, patch) {
  const type = "type" in patch ? patch.type : entity.type;
  return Boolean(type && (other.type ? keyOf(other.type) !== keyOf(type) : patch.type));
}
