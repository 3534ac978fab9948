// Reads a person's profile, and works out what each line replaced.
import { hasEnded } from "../../format.js";

/**
 * @typedef {{ id: string, name: string, scope: string[] }} Person
 * @typedef {{ id: string, text: string, scope: string[], occurredAt: string, key?: string }} Note
 *
 * @typedef {object} Line
 * @property {string} id
 * @property {string[]} scope
 * @property {Person} subject
 * @property {string} predicate
 * @property {{ id: string, name: string }} object
 * @property {boolean} exclusive
 * @property {string | null} validFrom
 * @property {string | null} validTo
 * @property {string | null} quote
 * @property {{ nodes: { id: string, text: string }[] }} latest its latest sources
 *
 * @typedef {object} Reading
 * @property {Person | null} subject
 * @property {Line[]} lines what holds now
 * @property {Map<string, Line[]>} replaced by the id of the line that replaced them
 * @property {Line[]} past those that nothing in `lines` replaced
 * @property {Line[]} future
 * @property {Note[]} blocks
 * @property {Note[]} facts
 * @property {{ lines: boolean, facts: boolean, blocks: boolean }} hasMore
 *
 * @typedef {(document: string, variables: object) => Promise<any>} Ask
 */

const PAGE = 100;
// The server takes a quote from one of a relation's three latest sources.
const LINE = `id scope predicate exclusive validFrom validTo quote
  subject { id name scope } object { id name }
  latest: sourcesConnection(last: 3) { nodes { id text } }`;
const PROFILE = `query Profile($scope: [String!]!, $person: String) {
  profile(scope: $scope, subject: $person, first: ${PAGE}) {
    subject { id name scope }
    relations { ${LINE} }
    blocks { id scope key text occurredAt }
    facts { id scope text occurredAt }
  }
}`;
const ALL_OF = `query AllOf($scope: [String!]!, $id: ID!, $after: String) {
  relations(
    scope: $scope, subjectId: $id, excludePredicates: ["mentioned_with"], anyValidity: true
    first: ${PAGE}, after: $after
  ) { nodes { ${LINE} } pageInfo { hasNextPage endCursor } }
}`;

/**
 * @param {Ask} ask
 * @param {{ scope: string[], person?: string, pages: number }} wanted `pages` is for each person
 * @returns {Promise<Reading>}
 */
export async function readProfile(ask, { scope, person, pages }) {
  /** @type {{ profile: Pick<Reading, "subject" | "blocks" | "facts"> & { relations: Line[] } }} */
  const { profile } = await ask(PROFILE, { scope, person });
  const { subject, relations, blocks, facts } = profile;
  const people = byId([...(subject ? [subject] : []), ...relations.map((each) => each.subject)]);
  const read = await Promise.all([...people.values()].map((each) => allOf(ask, each, pages)));
  const first = byId(relations);
  const others = read.flatMap((each) => each.lines).filter(({ id }) => !first.has(id));

  const future = others.filter((each) => !hasEnded(each) && !hasBegun(each));
  // Short of a full page, what the profile left out was replaced in another scope.
  const rest = others.filter(
    (each) =>
      relations.length === PAGE &&
      hasBegun(each) &&
      !hasEnded(each) &&
      (!each.exclusive || String(each.scope) === String(subject?.scope)),
  );
  const lines = [...relations, ...rest];
  const ended = others.filter(hasEnded).sort((a, b) => time(b.validTo) - time(a.validTo));
  const replaced = new Map(lines.map((line) => [line.id, ended.filter((e) => replaces(line, e))]));
  const shown = new Set([...replaced.values()].flat());
  const quoted = new Set(lines.flatMap((line) => wholeSource(line) ?? []));
  return {
    subject,
    lines,
    replaced,
    past: ended.filter((each) => !shown.has(each)),
    future,
    blocks,
    facts: facts.filter(({ id }) => !quoted.has(id)),
    hasMore: {
      lines: read.some((each) => each.hasMore),
      facts: facts.length === PAGE,
      blocks: blocks.length === PAGE,
    },
  };
}

/**
 * The words that a line rests on, and the memory that has them.
 * @param {Line} line
 */
export function quoteOf({ quote, latest: { nodes } }) {
  const source = nodes.findLast(({ text }) => quote && text.includes(quote)) ?? nodes.at(-1);
  return source && { id: source.id, words: quote ?? source.text, text: source.text };
}

/** The id of a line's source, if that says no more than the line shows. @param {Line} line */
function wholeSource(line) {
  const quote = quoteOf(line);
  return quote && quote.text.length <= quote.words.length + 1 ? quote.id : undefined;
}

/**
 * @param {Ask} ask
 * @param {Person} person
 * @param {number} pages
 */
async function allOf(ask, { id, scope }, pages) {
  /** @type {Line[]} */
  const lines = [];
  let pageInfo = { hasNextPage: true, endCursor: null };
  for (let page = 0; page < pages && pageInfo.hasNextPage; page++) {
    const { relations } = await ask(ALL_OF, { scope, id, after: pageInfo.endCursor });
    lines.push(...relations.nodes);
    pageInfo = relations.pageInfo;
  }
  return { lines, hasMore: pageInfo.hasNextPage };
}

/** @param {Line} line @param {Line} old */
const replaces = (line, old) =>
  old.validTo === line.validFrom &&
  old.subject.id === line.subject.id &&
  // What was never true ends as it begins, and so as the rest of its message begins.
  !old.latest.nodes.some(({ id }) => line.latest.nodes.some((each) => each.id === id)) &&
  (old.predicate === line.predicate || old.object.id === line.object.id);

/** @param {string | null} moment */
const time = (moment) => (moment ? Date.parse(moment) : 0);

/** @param {Line} line */
const hasBegun = ({ validFrom }) => time(validFrom) <= Date.now();

/** @template {{ id: string }} Item @param {Item[]} items */
const byId = (items) => new Map(items.map((each) => [each.id, each]));
