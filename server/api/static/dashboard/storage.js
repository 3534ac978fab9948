import { effect, signal } from "./vendor/preact.js";

/** A signal kept in "localStorage" or "sessionStorage", or only in memory where that is blocked. */
export function storedSignal(storage, name) {
  const stored = signal(attempt(() => window[storage].getItem(name)) ?? "");
  effect(() => {
    const { value } = stored;
    attempt(() =>
      value ? window[storage].setItem(name, value) : window[storage].removeItem(name),
    );
  });
  return stored;
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
