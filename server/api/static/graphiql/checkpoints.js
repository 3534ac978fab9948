// Tells checkpoints from changes, whichever fields a subscription selects.

/** @typedef {{ kind: string, name?: { value: string }, selectionSet?: SelectionSet }} Selection */
/** @typedef {{ selections: readonly Selection[], loc?: { end: number } }} SelectionSet */
/** @typedef {{ data?: Record<string, Record<string, unknown> | null> | null }} Result */

const ALIAS = "kindForGraphiQL";

/**
 * The query, asking also for each change's kind.
 * @param {string} query
 * @param {{ selectionSet: SelectionSet }} operation
 */
export function withKind(query, operation) {
  const changes = operation.selectionSet.selections.find(
    ({ kind, name }) => kind === "Field" && name?.value === "changes",
  );
  const end = changes?.selectionSet?.loc?.end;
  return end ? `${query.slice(0, end - 1)} ${ALIAS}: kind ${query.slice(end - 1)}` : query;
}

/**
 * Takes what `withKind` added out of a result, and says whether that is a checkpoint.
 * @param {Result} result
 */
export function takeIsCheckpoint(result) {
  const change = Object.values(result.data ?? {})[0] ?? {};
  const kind = change[ALIAS] ?? change.kind;
  delete change[ALIAS];
  return kind === "CHECKPOINT";
}
