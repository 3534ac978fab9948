// The cards of a profile, and their rows.
import { mayChange } from "../../api/viewer.js";
import { clip, day, path, validity } from "../../format.js";
import { Link } from "../../route.js";
import { html } from "../../vendor/preact.js";
import {
  correctRelation,
  endRelation,
  forgetRelation,
  restateRelation,
} from "../relations/dialogs.js";
import { nameOf, sentence, verbOf } from "../relations/wording.js";
import { editNote, endFact, forgetNote } from "./notes.js";
import { quoteOf } from "./reading.js";

/**
 * @typedef {import("./reading.js").Line} Line
 * @typedef {import("./reading.js").Note} Note
 * @typedef {import("../../vendor/preact.js").ComponentChildren} Content
 */

/** @param {{ title: string, footer?: Content, children?: Content }} props */
export function Card({ title, footer, children }) {
  return html`
    <section class="card">
      <header><h2>${title}</h2></header>
      <ul class="rows" aria-label=${title}>${children}</ul>
      ${footer && html`<footer>${footer}</footer>`}
    </section>
  `;
}

/** @param {{ line: Line, scope: string[], replaced?: Line[], isPast?: boolean }} props */
export function LineRow({ line, scope, replaced = [], isPast }) {
  const quote = quoteOf(line);
  const actions = isPast
    ? { "True again": restateRelation, Forget: forgetRelation }
    : { Correct: correctRelation, End: endRelation, Forget: forgetRelation };
  return html`
    <li class="belief">
      <p class="claim">
        <${Link} to=${{ open: line.id }}>
          <bdi>${nameOf(line.subject)}</bdi> ${verbOf(line)} <b><bdi>${line.object.name}</bdi></b>
        <//>
      </p>
      <p class="grounds">
        ${
          quote
            ? html`<${Link} to=${{ open: quote.id }}>“<bdi>${clip(quote.words, 240)}</bdi>”<//>`
            : "Added directly, with no words behind it"
        }
      </p>
      ${replaced.map(
        (old) => html`
          <p key=${old.id} class="grounds">
            Replaced${" "}
            <${Link} to=${{ open: old.id }}>
              ${old.predicate !== line.predicate && `${verbOf(old)} `}<bdi>${old.object.name}</bdi>
            <//>
            ${` (${spanOf(old)})`}
          </p>
        `,
      )}
      <${Foot} record=${line} scope=${scope} when=${spanOf(line)} name=${sentence(line)} actions=${actions} />
    </li>
  `;
}

/** A fact, or a block. @param {{ note: Note, scope: string[] }} props */
export function NoteRow({ note, scope }) {
  const actions = { Edit: editNote, ...(note.key ? {} : { End: endFact }), Forget: forgetNote };
  return html`
    <li class="belief">
      ${note.key && html`<p class="claim"><b><bdi>${note.key}</bdi></b></p>`}
      <p class="claim text" dir="auto"><${Link} to=${{ open: note.id }}>${clip(note.text, 400)}<//></p>
      <${Foot} record=${note} scope=${scope} when=${day(note.occurredAt)} name=${clip(note.key ?? note.text, 60)} actions=${actions} />
    </li>
  `;
}

/**
 * @template {{ scope: string[] }} Shown
 * @param {object} props
 * @param {Shown} props.record
 * @param {string[]} props.scope the one being looked at
 * @param {string} props.when
 * @param {string} props.name
 * @param {Record<string, (record: Shown) => void>} props.actions
 */
function Foot({ record, scope, when, name, actions }) {
  const isAbove = record.scope.length < scope.length;
  const buttons = Object.entries(mayChange(record.scope) ? actions : {}).map(
    ([verb, act]) =>
      html`<button key=${verb} aria-label=${`${verb}: ${name}`} onClick=${() => act(record)}>${verb}</button>`,
  );
  return html`
    <div class="foot">
      <span>${when}${isAbove && html`, from <bdi>${path(record.scope)}</bdi>`}</span>
      <div>${buttons}</div>
    </div>
  `;
}

/** @param {Line} line */
const spanOf = (line) =>
  line.validFrom && line.validFrom === line.validTo ? "never true" : validity(line);
