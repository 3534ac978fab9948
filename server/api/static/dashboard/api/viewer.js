// What the caller's key allows.
import { computed } from "../vendor/preact.js";
import { locked, request } from "./client.js";
import { viewer } from "./state.js";

export { viewer };
export const canWrite = computed(() => viewer.value.role !== "READ");
export const isOperator = computed(
  () => viewer.value.role === "ADMIN" && !viewer.value.scope.length,
);

export async function identify() {
  viewer.value = (await request("query Viewer { viewer { role scope readsAncestors } }")).viewer;
  locked.value = false;
}
