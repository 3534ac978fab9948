import { BadInput } from "./errors.js";

/** A GraphQL operation's text, with the types of its data and its variables. */
export type Document<Data, Variables> = string & {
  readonly __types?: { data: Data; variables: Variables };
};

/** The variables that have a value. The server would ignore a misspelled one, so it is refused. */
export function variablesFor(document: string, given: object): Record<string, unknown> {
  for (const name of Object.keys(given)) {
    if (!document.includes(`$${name}:`)) throw new BadInput(`${name}: there is no such option`);
  }
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value != null));
}
