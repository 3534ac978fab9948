// The lines of the map: one for each pair of related entities.
import { isStated, words } from "../../format.js";

/**
 * @typedef {import("./load.js").Relation} Relation
 * @typedef {{ id: string, source: string, target: string, verb: string }} Link no verb for a mention
 */

/**
 * In the order of `relations`, but stated ones first.
 * @param {Relation[]} relations
 * @returns {Link[]}
 */
export function linksOf(relations) {
  const all = relations.flatMap(({ id, subject, object, predicate }) => {
    if (!subject || !object || subject.id === object.id) return [];
    const verb = isStated({ predicate }) ? words(predicate) : "";
    return [{ id, source: subject.id, target: object.id, verb }];
  });
  const stated = all.filter(({ verb }) => verb);
  const mentions = all.filter(({ verb }) => !verb);

  /** @type {Map<string, Link & { more: number }>} */
  const pairs = new Map();
  for (const link of stated) {
    const pair = [link.source, link.target].sort().join();
    const first = pairs.get(pair);
    if (first) first.more++;
    else pairs.set(pair, { ...link, more: 0 });
  }
  return [
    ...[...pairs.values()].map(({ more, ...link }) =>
      more ? { ...link, verb: `${link.verb} +${more}` } : link,
    ),
    ...mentions.filter(saysMoreThan(stated)),
  ];
}

/** @param {Link} link @param {string} id */
export const otherEnd = ({ source, target }, id) => (source === id ? target : source);

/** @param {Link[]} links @param {string} id */
export const linksAt = (links, id) =>
  links.filter(({ source, target }) => source === id || target === id);

/**
 * A mention says nothing new of two entities that statements join within two steps.
 * @param {Link[]} stated
 * @returns {(mention: Link) => boolean}
 */
function saysMoreThan(stated) {
  /** @param {string} id */
  const near = (id) => [id, ...linksAt(stated, id).map((link) => otherEnd(link, id))];
  return ({ source, target }) => {
    const nearTarget = new Set(near(target));
    return !near(source).some((id) => nearTarget.has(id));
  };
}
