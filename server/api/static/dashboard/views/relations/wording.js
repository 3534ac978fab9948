// Relations as sentences. Those that extraction reads are worded so that it finds the same again.
import { words } from "../../format.js";

/** @typedef {{ subject: { name: string }, predicate: string, object: { name: string } }} Triple */

/** @param {string} noun */
const hasA = (noun) => (/^[aeiou]/.test(noun) ? "has an" : "has a");

/** @param {string} nouns */
const kin = (nouns) =>
  Object.fromEntries(nouns.split(" ").map((noun) => [`has_${noun}`, `${hasA(noun)} ${noun},`]));

/**
 * The predicates that extraction gives, by topic, with the words between subject and object.
 * @type {Record<string, Record<string, string>>}
 */
export const TOPICS = {
  Instructions: { instructs: "asks:" },
  Health: { allergic_to: "is allergic to", has_condition: "has", takes_medication: "takes" },
  Diet: { follows_diet: "eats", avoids: "avoids" },
  Home: {
    lives_in: "lives in",
    based_in: "is based in",
    has_home: "has a home:",
    comes_from: "comes from",
    born_in: "was born in",
  },
  Work: {
    works_at: "works at",
    works_as: "works as",
    reports_to: "reports to",
    works_on: "works on",
    works_with: "works with",
  },
  Family: {
    married_to: "is married to",
    ...kin("partner daughter son child mother father sister brother grandmother grandfather"),
    ...kin("aunt uncle cousin niece nephew relative"),
  },
  Pets: kin("pet"),
  Traits: { has_trait: "is described as" },
  Study: {
    studies_at: "studies at",
    studies: "studies",
    graduated_from: "graduated from",
    speaks: "speaks",
  },
  Tastes: { likes: "likes", dislikes: "dislikes" },
  Habits: { has_habit: "has a habit:", member_of: "is a member of" },
  Belongings: { owns: "owns", uses: "uses" },
  Friends: kin("friend roommate neighbor"),
  Plans: { plans: "plans" },
};
export const OTHER_TOPIC = "Other";

export const KNOWN = new Map(
  Object.entries(TOPICS).flatMap(([topic, verbs]) =>
    Object.entries(verbs).map(([predicate, verb]) => [predicate, { topic, verb }]),
  ),
);

/** @param {string} predicate */
export const topicOf = (predicate) => KNOWN.get(predicate)?.topic ?? OTHER_TOPIC;

/** @param {Pick<Triple, "predicate" | "object">} relation */
export function verbOf({ predicate, object: { name } }) {
  const verb = KNOWN.get(predicate)?.verb ?? words(predicate);
  // A relative or a pet with no name is known by a noun, as in "has a dad" or "has kids".
  if (!verb.endsWith(",") || !/^[a-z ]+$/.test(name)) return verb;
  return /([^su]s|children)$/.test(name) ? "has" : hasA(name);
}

/** @param {{ name: string }} entity */
export const nameOf = ({ name }) => (name === "user" ? "The user" : name);

/** @param {Triple} relation */
export const sentence = ({ subject, predicate, object }) =>
  `${nameOf(subject)} ${verbOf({ predicate, object })} ${object.name}`;

/**
 * Extraction reads nothing from a quotation. From "no longer has a son, Leo" it would end every son.
 * @param {string} verdict
 * @param {Triple} relation
 */
export const quoted = (verdict, relation) => `${verdict}: “${sentence(relation)}”.`;
