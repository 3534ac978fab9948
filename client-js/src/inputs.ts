import { BadInput } from "./errors.js";

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
export function randomKey(): string {
  return hex(crypto.getRandomValues(new Uint8Array(16)));
}

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** As in GraphQL, one value is a list of one, and not of its characters. */
export function listed<T>(given: T | Iterable<T>): T[] {
  return typeof given === "object" && given && Symbol.iterator in given ? [...given] : [given];
}

/** JSON leaves out what is undefined, so an erasure's filter would match more than was meant. */
export function refuseUndefined(name: string, value: unknown): void {
  if (value === undefined) throw new BadInput(`${name}: cannot be undefined`);
  if (typeof value !== "object" || !value) return;
  for (const [key, each] of Object.entries(value)) refuseUndefined(`${name}.${key}`, each);
}
