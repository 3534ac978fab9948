// What the caller's key allows.
import { computed, signal } from "../vendor/preact.js";
import { locked, request } from "./http.js";

export const viewer = signal(null);
export const canWrite = computed(() => viewer.value.role !== "READ");
export const isOperator = computed(
  () => viewer.value.role === "ADMIN" && !viewer.value.scope.length,
);

export async function identify() {
  viewer.value = (await request("query Viewer { viewer { role scope readsAncestors } }")).viewer;
  locked.value = false;
}
