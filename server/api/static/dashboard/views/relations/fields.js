// The three parts of a relation: fields with suggestions, and what was meant by their text.
import { request } from "../../api/client.js";
import { words } from "../../format.js";
import { folded, matching } from "../../matching.js";
import { Combobox } from "../../parts/combobox.js";
import { Field } from "../../parts/field.js";
import { html } from "../../vendor/preact.js";
import { KNOWN } from "./wording.js";

/**
 * @typedef {import("./writes.js").Entity} Entity
 * @typedef {{ subject?: Entity, predicate?: string, object?: Entity }} Chosen
 */

const ENTITIES = `query Entities($scope: [String!]!, $search: String) {
  entities(scope: $scope, search: $search) { nodes { id name type } }
}`;
const PREDICATES = `query Predicates($scope: [String!]!, $known: [String!]!) {
  relations(scope: $scope, excludePredicates: $known, anyValidity: true, first: 100) { nodes { predicate } }
}`;

/**
 * @param {object} props
 * @param {string[]} props.scope
 * @param {Chosen} props.chosen what the fields begin with. It takes the entities that are chosen,
 *   since two can have one name.
 */
export function TripleFields({ scope, chosen }) {
  /** @param {string} typed @param {AbortSignal} signal */
  async function entities(typed, signal) {
    const found = await request(ENTITIES, { scope, search: typed.trim() || null }, signal);
    return found.entities.nodes.map((/** @type {Entity & { type?: string }} */ entity) => ({
      value: entity.name,
      note: entity.type,
      entity,
    }));
  }

  /** @param {string} typed @param {AbortSignal} signal */
  async function predicates(typed, signal) {
    const known = [...KNOWN.keys(), "mentioned_with"];
    /** @type {{ relations: { nodes: { predicate: string }[] } }} */
    const { relations } = await request(PREDICATES, { scope, known }, signal);
    const all = new Set([...relations.nodes.map((each) => each.predicate), ...KNOWN.keys()]);
    return matching([...all], typed, words).map((predicate) => ({
      value: shown(predicate),
      note: KNOWN.get(predicate)?.topic,
    }));
  }

  /** @param {"subject" | "object"} name */
  const end = (name) => ({
    name,
    as: Combobox,
    required: true,
    source: entities,
    value: chosen[name]?.name,
    onChoose: (/** @type {{ entity: Entity }} */ { entity }) => {
      chosen[name] = entity;
    },
  });
  return html`
    <div class="pair">
      <${Field} label="About" ...${end("subject")} />
      <${Field}
        name="predicate"
        label="Relation"
        as=${Combobox}
        required
        placeholder="lives in"
        source=${predicates}
        value=${chosen.predicate && shown(chosen.predicate)}
      />
    </div>
    <${Field} label="Who or what" hint="A new name is added to the graph." ...${end("object")} />
  `;
}

/** A predicate in words, unless those would be read back as another. @param {string} predicate */
const shown = (predicate) =>
  fromWords(words(predicate)) === predicate ? words(predicate) : predicate;

/** @param {string} typed */
function fromWords(typed) {
  const joined = typed.trim().replace(/\s+/g, "_");
  const lower = joined.toLowerCase();
  return KNOWN.has(lower) || joined.slice(1) === lower.slice(1) ? lower : joined;
}

/**
 * An entity that does not exist yet has only its name.
 * @param {string[]} scope
 * @param {Record<string, string>} fields
 * @param {Chosen} chosen
 */
export async function readTriple(scope, fields, chosen) {
  /** @param {string} name */
  const typed = (name) => fields[name]?.trim() ?? "";
  const blank = ["subject", "predicate", "object"].find((name) => !typed(name));
  if (blank) throw new Error(`${blank}: cannot be blank`);
  if (folded(typed("subject")) === folded(typed("object"))) {
    if (
      !chosen.object ||
      chosen.object.id === chosen.subject?.id ||
      chosen.object.name !== typed("object")
    ) {
      throw new Error("object: must differ from whom it is about");
    }
  }

  /** @param {"subject" | "object"} end @returns {Promise<import("./facts.js").End>} */
  async function entity(end) {
    const name = typed(end);
    if (chosen[end]?.name === name) return chosen[end];
    /** @type {{ entities: { nodes: Entity[] } }} */
    const { entities } = await request(ENTITIES, { scope, search: name });
    const [same, other] = entities.nodes.filter(
      (each) => each.name.toLowerCase() === name.toLowerCase(),
    );
    if (other) throw new Error(`${end}: several have this name, so choose one of the suggestions`);
    return same ?? { name };
  }

  const [subject, object] = [await entity("subject"), await entity("object")];
  const isKept = chosen.predicate && typed("predicate") === shown(chosen.predicate);
  const predicate = (isKept && chosen.predicate) || fromWords(typed("predicate"));
  return { scope, subject, predicate, object, exclusive: predicate === "lives_in" };
}
