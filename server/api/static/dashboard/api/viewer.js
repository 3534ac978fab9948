// What the caller's key allows.
import { computed } from "../vendor/preact.js";
import { locked, request } from "./client.js";
import { isWithin } from "./span.js";
import { viewer } from "./state.js";

const VIEWER = "query Viewer { viewer { role scope readsAncestors expiresAt } }";

export { viewer };
export const canWrite = computed(() => viewer.value.role !== "READ");
/** A key may read the scopes above its own, but never change them. */
export const mayChange = (scope) => canWrite.value && isWithin(scope, viewer.value.scope);
export const isOperator = computed(
  () => viewer.value.role === "ADMIN" && !viewer.value.scope.length,
);

export async function identify() {
  viewer.value = (await request(VIEWER)).viewer;
  locked.value = false;
}
