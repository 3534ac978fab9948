import { mayChange } from "../api/viewer.js";
import { clip, counted, moment, path, percent, validity } from "../format.js";
import { Kind, ROW_FIELDS } from "../parts/memory.js";
import { Link, toView } from "../route.js";
import { html, useState } from "../vendor/preact.js";
import { editMemory, forgetMemory } from "../views/memories/dialogs.js";
import { MemoryLinks, NextInSlot } from "../views/memories/links.js";
import { Metadata, Properties } from "./sections.js";

export const MEMORY_FIELDS = `
  ${ROW_FIELDS} key slot session metadata importance confidence validFrom expiresAt updatedAt reinforcements
  archived episode { id title }`;

const SHOWN_AT_FIRST = 2000;

export function MemoryDetail({ record: memory }) {
  const { episode } = memory;
  const properties = {
    Kind: html`<${Kind} kind=${memory.kind} />`,
    Scope: path(memory.scope),
    Speaker: memory.speaker,
    Role: memory.role,
    Session: memory.session,
    Episode:
      episode &&
      html`<${Link} to=${toView("timeline", { episode: episode.id, message: memory.id })}>${episode.title}<//>`,
    Occurred: moment(memory.occurredAt),
    True: (memory.validFrom || memory.validTo) && validity(memory),
    Expires: memory.expiresAt && moment(memory.expiresAt),
    Tags: memory.tags.join(", "),
    Key: memory.key,
    Slot: memory.slot,
    Importance: percent(memory.importance),
    Confidence: percent(memory.confidence),
    Repeated: memory.reinforcements && counted(memory.reinforcements, "time"),
    Id: html`<code>${memory.id}</code>`,
  };
  const actions = html`
    <div class="toolbar">
      <button onClick=${() => editMemory(memory)}>Edit</button>
      <button onClick=${() => forgetMemory(memory)}>Forget</button>
    </div>
  `;
  return html`
    <div class="lead"><${LongText} text=${memory.text} /></div>
    ${mayChange(memory.scope) && actions}
    ${memory.slot && memory.validTo && html`<${NextInSlot} memory=${memory} />`}
    <${Properties} values=${properties} />
    <${MemoryLinks} id=${memory.id} showRevisions=${showRevisions} />
    <${Metadata} metadata=${memory.metadata} />
  `;
}

const showRevisions = (history) => html`<ol class="revisions">
  ${history.map((each) => html`<${Revision} key=${each.revision} ...${each} />`)}
</ol>`;

function Revision({ revision, updatedAt, text, tags, ...span }) {
  const notes = [
    (span.validFrom || span.validTo) && `True ${validity(span)}`,
    tags.join(", "),
  ].filter(Boolean);
  return html`
    <li>
      <div class="byline">
        <span class="author">Revision ${revision}</span><time>${moment(updatedAt)}</time>
      </div>
      <${LongText} text=${text} />
      <div class="byline">${notes.join(" · ")}</div>
    </li>
  `;
}

function LongText({ text }) {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > SHOWN_AT_FIRST;
  return html`
    <p class="text" dir="auto">${isCut ? clip(text, SHOWN_AT_FIRST) : text}</p>
    ${isCut && html`<button onClick=${() => setWhole(true)}>Show all ${counted(text.length, "character")}</button>`}
  `;
}
