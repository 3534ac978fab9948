// Adding, ending, correcting and forgetting a relation.
import { clip, counted, day, hasEnded, isStated, path } from "../../format.js";
import { openDialog } from "../../parts/dialog-host.js";
import { Field } from "../../parts/field.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { go, param } from "../../route.js";
import { randomKey } from "../../vendor/client.js";
import { html, useState } from "../../vendor/preact.js";
import { dayOf, momentOf } from "./days.js";
import { isNote } from "./facts.js";
import { readTriple, TripleFields } from "./fields.js";
import { withRecord } from "./opening.js";
import { RivalChoice, rivalsOf } from "./rivals.js";
import { sentence } from "./wording.js";
import { add, end, forget, RELATION } from "./writes.js";

/**
 * @typedef {import("./writes.js").Relation} Relation
 * @typedef {Record<string, string>} Fields
 */

const FIELD_FOR = { at: "until", name: "object" };

/** @param {{ scope: string[] } & import("./fields.js").Chosen} about what the form begins with */
export const addRelation = (about) => openDialog(html`<${Add} ...${about} />`);
/** @param {{ id: string }} relation */
export const restateRelation = ({ id }) => withRecord(RELATION, id, addRelation);
/** @param {{ id: string }} relation */
export const endRelation = ({ id }) => openFor(id, End);
/** @param {{ id: string }} relation */
export const correctRelation = ({ id }) => openFor(id, Correct);
/** @param {{ id: string }} relation */
export const forgetRelation = ({ id }) => openFor(id, Forget);

/**
 * @param {string} id
 * @param {(props: { relation: Relation }) => unknown} Dialog
 */
const openFor = (id, Dialog) =>
  withRecord(RELATION, id, (relation) => openDialog(html`<${Dialog} relation=${relation} />`));

/** What stays the same on each try, so that a retry repeats the first. */
const useTry = () => useState(() => ({ key: randomKey(), now: new Date() }))[0];

/** @param {Parameters<typeof addRelation>[0]} props */
function Add({ scope, subject, predicate, object }) {
  const { key, now } = useTry();
  const [chosen] = useState({ subject, predicate, object });
  const [shown, show] = useState(/** @type {Relation[]} */ ([]));
  /** @param {Fields} fields */
  async function save(fields) {
    const validFrom = momentOf(fields.from ?? "", now);
    const validTo = fields.until ? momentOf(fields.until, now, validFrom) : null;
    if (validTo && validTo < validFrom) throw new Error("until: cannot be before the start");
    const next = { ...(await readTriple(scope, fields, chosen)), validFrom, validTo };
    const rivals = await rivalsOf(next, key);
    if (rivals.some(({ id }) => !shown.some((each) => each.id === id))) {
      show(rivals);
      throw new Error("Nothing was added yet. Say whether it replaces what is known.");
    }
    const exclusive = next.exclusive || rivals.some((each) => each.exclusive);
    await add(
      { ...next, exclusive, isAddition: rivals.length > 0 && fields.rivals === "keep" },
      key,
    );
  }
  return html`
    <${FormDialog} title="Add a relation" verb="Add" done="Relation added." action=${save} fieldFor=${FIELD_FOR}>
      <p class="muted">To <bdi>${path(scope)}</bdi>. It is also stored as a fact, for recall to find.</p>
      <${TripleFields} scope=${scope} chosen=${chosen} />
      <div class="pair">
        <${Field} name="from" label="True from" type="date" max="9999-12-31" defaultValue=${dayOf(now)} required />
        <${Field} name="until" label="Until, if it ends" type="date" max="9999-12-31" />
      </div>
      ${shown.length > 0 && html`<${RivalChoice} key=${shown[0]?.id} rivals=${shown} />`}
    <//>
  `;
}

/** @param {{ relation: Relation }} props */
function End({ relation }) {
  const { key, now } = useTry();
  /** @param {Fields} fields */
  const save = (fields) => end(relation, untilOf(fields, relation, now), key);
  return html`
    <${FormDialog} title="End this" verb="End" done="Ended." action=${save} fieldFor=${FIELD_FOR}>
      <blockquote class="text" dir="auto">${sentence(relation)}</blockquote>
      <${WhenWrong} relation=${relation} now=${now} />
      <p class="muted">
        A fact that says so is stored. The words quoted for this stay, marked as outdated.
        Other mentions of it, such as in a reply, are not marked.
      </p>
    <//>
  `;
}

/** @param {{ relation: Relation }} props */
function Correct({ relation }) {
  const { key, now } = useTry();
  const [chosen] = useState({ ...relation });
  /** @param {Fields} fields */
  async function save(fields) {
    const until = untilOf(fields, relation, now);
    const next = await readTriple(relation.scope, fields, chosen);
    const isSameKind = next.predicate === relation.predicate;
    if (
      isSameKind &&
      next.subject.id === relation.subject.id &&
      next.object.id === relation.object.id
    ) {
      throw new Error("object: is the same as before");
    }
    const exclusive = isSameKind ? relation.exclusive : next.exclusive;
    const validFrom = until ?? relation.validFrom ?? (exclusive ? now.toISOString() : null);
    const { validTo } = relation;
    if (until && validTo && new Date(validTo) <= new Date(until)) {
      throw new Error(`until: must be before it ended, on ${day(validTo)}`);
    }
    const statement = { ...next, exclusive, validFrom, validTo };
    // Only this line is being corrected, so another job or home stays.
    const rivals = exclusive ? [] : await rivalsOf(statement, key);
    const isAddition = rivals.some(({ id }) => id !== relation.id);
    await end(relation, until, key, { ...statement, isAddition });
  }
  return html`
    <${FormDialog} title="Correct this" verb="Correct" done="Corrected." action=${save} fieldFor=${FIELD_FOR}>
      <blockquote class="text" dir="auto">${sentence(relation)}</blockquote>
      <${TripleFields} scope=${relation.scope} chosen=${chosen} />
      <${WhenWrong} relation=${relation} now=${now} />
      <p class="muted">
        The correction is stored as a fact. The words quoted for this stay, marked as outdated.
        Other mentions of it, such as in a reply, are not marked.
      </p>
    <//>
  `;
}

/** @param {{ relation: Relation, now: Date }} props */
function WhenWrong({ relation: { validFrom, validTo }, now }) {
  const [wasTrue, setWasTrue] = useState(!hasEnded({ validTo }));
  const last = Math.min(Date.parse(validTo ?? "") || Infinity, now.getTime());
  const suggested = new Date(Math.max(last, Date.parse(validFrom ?? "") || 0));
  /** @param {boolean} value @param {string} label */
  const option = (value, label) => html`
    <label class="option">
      <input type="radio" name="wasTrue" value=${value} checked=${wasTrue === value} onChange=${() => setWasTrue(value)} />
      ${label}
    </label>
  `;
  return html`
    <fieldset class="options">
      <legend>Was it ever true?</legend>
      ${option(true, "It was true, and then it changed")} ${option(false, "It was never true")}
    </fieldset>
    ${wasTrue && html`<${Field} name="until" label="True until" type="date" max="9999-12-31" defaultValue=${dayOf(suggested)} required />`}
  `;
}

/**
 * @param {Fields} fields
 * @param {Relation} relation
 * @param {Date} now
 */
function untilOf({ until }, { validFrom, validTo }, now) {
  if (!until) return null;
  const moment = momentOf(until, now, validFrom);
  if (validFrom && new Date(moment) < new Date(validFrom)) {
    throw new Error(`until: cannot be before it began, on ${day(validFrom)}`);
  }
  return validTo && dayOf(validTo) === until && new Date(validTo) <= now ? validTo : moment;
}

/** @param {{ relation: Relation }} props */
function Forget({ relation }) {
  const { sources, weight } = relation;
  const said = sources.filter((each) => !isNote(each));
  const count = weight - (sources.length - said.length);
  const [withSources, setWithSources] = useState(isStated(relation));
  async function erase() {
    await forget(relation, withSources && said.length > 0);
    if (param("open") === relation.id) go({ open: null }, { replace: true });
  }
  /** @param {Relation[]} all */
  function alsoSaid(all) {
    const others = all.filter(
      (each) => each.id !== relation.id && isStated(each) && !hasEnded(each),
    );
    if (!others.length) return null;
    return html`<p class="also">It also says: <bdi>${others.map(sentence).join("; ")}</bdi></p>`;
  }
  const offer = html`
    <label class="option">
      <input type="checkbox" checked=${withSources} onChange=${() => setWithSources(!withSources)} />
      Also erase the ${count === 1 ? "memory" : counted(count, "memory", "memories")} that said it
    </label>
    <ul class="said" aria-label="Memories that said it" tabindex="0">
      ${said.map(({ id, text, occurredAt, relations }) => html`<li key=${id}><span class="muted">${day(occurredAt)}</span> <bdi>${clip(text, 300)}</bdi>${alsoSaid(relations)}</li>`)}
      ${count > said.length && html`<li class="muted">and ${count - said.length} more</li>`}
    </ul>
    <p class="muted" role="status">
      ${
        withSources
          ? "Whatever else rests only on these words goes too. Other memories that speak of it, such as a reply, stay."
          : "An agent can still recall these words, and take them for true. To keep them marked as outdated, use End."
      }
    </p>
  `;
  return html`
    <${FormDialog} title="Forget this?" verb="Forget" isDestructive done="Forgotten." action=${erase}>
      <blockquote class="text" dir="auto">${sentence(relation)}</blockquote>
      ${said.length > 0 && offer}
      <p class="muted">A line that its words replaced may be true again, but not one that you ended. This cannot be undone.</p>
    <//>
  `;
}
