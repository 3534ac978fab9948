import { storedSignal } from "../storage.js";
import { effect, signal } from "../vendor/preact.js";

/** "light", "dark", or empty to follow the system. */
export const chosenTheme = storedSignal("localStorage", "reverie.theme");
/** The theme in force, set once the page has taken it on. */
export const theme = signal();

const system = matchMedia("(prefers-color-scheme: dark)");

function apply() {
  const name = chosenTheme.value || (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = name;
  theme.value = name;
}

effect(apply);
system.addEventListener("change", apply);
