// Reads that keep themselves current.
import { useEffect, useState } from "../vendor/preact.js";
import { onChange } from "./feed.js";
import { request } from "./http.js";

const SHORTEST_REST_MS = 200;
const LONGEST_REST_MS = 15_000;
const RETRY_MS = 3000;

/** Options for a count of memories, which is slow in a large scope and can wait. */
export const COUNTING = { types: ["MEMORY"], restFactor: 10 };

export function useQuery(document, variables, options) {
  return useLive((ask) => ask(document, variables), [document, variables], options);
}

/**
 * Runs `load(ask)` now, when `inputs` change, and when a record of one of `types` does. Since
 * validity and jobs change unannounced, it also runs every `everyMs`, or less often if it is slow.
 * It rests `restFactor` times as long as a run took, so a flood of changes is no flood of reads.
 * The last data stays while new inputs load.
 */
export function useLive(load, inputs, { types, everyMs = 30_000, restFactor = 3 } = {}) {
  const wanted = JSON.stringify(inputs);
  const [result, setResult] = useState({});

  useEffect(() => {
    const ended = new AbortController();
    const ask = (document, variables) => request(document, variables, ended.signal);
    let isBusy = false;
    let isStale = false;
    let nextRun;

    async function run() {
      isStale = true;
      if (isBusy || ended.signal.aborted) return;
      [isBusy, isStale] = [true, false];
      clearTimeout(nextRun);
      const began = performance.now();
      const { data, error } = await load(ask).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (ended.signal.aborted) return;
      const isOutage = error?.code === "UNAVAILABLE";
      setResult((last) =>
        isOutage && last.wanted === wanted && last.data ? last : { wanted, data, error },
      );
      const took = performance.now() - began;
      const rest = Math.max(restFactor * took, SHORTEST_REST_MS);
      await new Promise((resume) => setTimeout(resume, Math.min(rest, LONGEST_REST_MS)));
      isBusy = false;
      if (isStale) runIfSeen();
      else nextRun = setTimeout(runIfSeen, isOutage ? RETRY_MS : Math.max(everyMs, 30 * took));
    }

    function runIfSeen() {
      if (!document.hidden) run();
    }

    run();
    document.addEventListener("visibilitychange", runIfSeen, { signal: ended.signal });
    const stopListening = onChange((type) => {
      if (!type || !types || types.includes(type)) runIfSeen();
    });
    return () => {
      ended.abort();
      clearTimeout(nextRun);
      stopListening();
    };
  }, [wanted]);

  return { data: result.data, error: result.error };
}
