// Why a hit ranks where it does. Relevance is given in words, since the hits are not ordered by it.
import { capitalized } from "../../format.js";
import { html } from "../../vendor/preact.js";

/** @typedef {{ name: string, contribution: number }} Signal */
/** @typedef {{ relevance: number, signals: Signal[] }} Hit */

/** @type {Record<string, [string, string]>} what each signal means when it adds, and when it takes away */
const MEANINGS = {
  words: ["Has the question's words", "Has few of the question's words"],
  meaning: ["Close in meaning", "Far in meaning"],
  context: ["Nearby memories match", "Nearby memories do not match"],
  session: ["Stands out in its conversation", "Its conversation has a better hit"],
  preference: ["States a taste or an instruction", "States no taste or instruction"],
  speaker: ["By or about the person named", "Not by or about the person named"],
  date: ["From the time asked about", "Not from the time asked about"],
  form: ["Worded like an answer", "Not worded like an answer"],
  kind: ["A stored fact or note", "Its kind of memory counts for less"],
  tokens: ["Close word by word", "Far word by word"],
  reranker: ["A second model rates it high", "A second model rates it low"],
  answer: ["Reads as an answer to the question", "Does not read as an answer"],
  graph: ["The graph points to it", "The graph points elsewhere"],
  validity: ["Held at the time asked about", "Did not hold at the time asked about"],
  author: ["Said by the side asked about", "Not said by the side asked about"],
  importance: ["Marked as important", "Marked as unimportant"],
  reinforcement: ["Said more than once", "Said only once"],
  recency: ["Recent", "Old"],
  trust: ["Trusted", "Uncertain, disputed or only derived"],
};
const WEAK_BELOW = 0.2;
const STRONG_FROM = 0.6;
// A good match scores about 5 more than a poor one.
const MUCH = 2;
const LITTLE = 0.5;

/** @param {Hit} hit */
export const isWeak = ({ relevance }) => relevance < WEAK_BELOW;

/**
 * What sets a hit apart. A signal that gives all the others as much explains little.
 * @param {Hit} hit
 * @param {Hit[]} hits
 */
function chiefSignals(hit, hits) {
  const others = hits.filter((each) => each !== hit).flatMap(({ signals }) => signals);
  /** @param {Signal} signal */
  function lead({ name, contribution }) {
    const same = others.filter((each) => each.name === name);
    const sum = same.reduce((total, each) => total + each.contribution, 0);
    return contribution - sum / Math.max(1, hits.length - 1);
  }
  const helping = hit.signals.filter(({ contribution }) => contribution > 0);
  return helping.sort((a, b) => lead(b) - lead(a)).slice(0, 2);
}

/** @param {{ hit: Hit, hits: Hit[] }} props */
export function Reasons({ hit, hits }) {
  const signals = hit.signals.toSorted((a, b) => b.contribution - a.contribution);
  const chief = chiefSignals(hit, hits);
  const match = isWeak(hit) ? "weak" : hit.relevance < STRONG_FROM ? "fair" : "strong";
  return html`
    <details class="why">
      <summary>${chief.map(meaningOf).join(". ") || "Little speaks for it"}.</summary>
      <table aria-label="What decided its rank">
        ${signals.map(
          (signal) => html`
            <tr key=${signal.name}>
              <th scope="row">${meaningOf(signal)}</th>
              <td>${effectOf(signal)}</td>
            </tr>
          `,
        )}
      </table>
      <p>Whatever its rank, it is a ${match} match for the question.</p>
    </details>
  `;
}

/** @param {Signal} signal */
const meaningOf = ({ name, contribution }) =>
  MEANINGS[name]?.[contribution > 0 ? 0 : 1] ?? capitalized(name);

/** @param {Signal} signal */
function effectOf({ contribution }) {
  const size = Math.abs(contribution);
  const degree = size >= MUCH ? " a lot" : size < LITTLE ? " a little" : "";
  return (contribution > 0 ? "helps" : "hurts") + degree;
}
