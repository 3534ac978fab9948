// Reads that keep themselves current.
import { isTemporary, stringify } from "../vendor/client.js";
import { useEffect, useState } from "../vendor/preact.js";
import { request } from "./client.js";
import { onChange } from "./feed.js";
import { countFailedRead } from "./state.js";

const SHORTEST_REST_MS = 200;
const LONGEST_REST_MS = 15_000;
const RETRY_MS = 3000;
const ERASED_WITHIN_MS = 1500;

/** Options for a count of memories, which is slow in a large scope and can wait. */
export const COUNTING = { types: ["MEMORY"], restFactor: 10, holdsText: false };

export function useQuery(document, variables, options) {
  return useLive((ask) => ask(document, variables), [document, variables], options);
}

/**
 * Runs `load(ask)` now, when `inputs` change, and when a record of one of `types` does. Since
 * validity and jobs change unannounced, it also runs every `everyMs`, or less often if it is slow.
 * It rests `restFactor` times as long as a run took, so a flood of changes is no flood of reads.
 * There is no data while new inputs load (unless `keepsLast`), after a failure, or when a read is
 * slow to follow an erasure (if it `holdsText`).
 */
export function useLive(load, inputs, options) {
  const { types, everyMs = 30_000, restFactor = 3, holdsText = true, keepsLast } = options ?? {};
  const wanted = stringify([inputs]);
  const [result, setResult] = useState({});

  useEffect(() => {
    const ended = new AbortController();
    const ask = (document, variables) => request(document, variables, ended.signal);
    let isBusy = false;
    let isStale = false;
    let nextRun;
    let erasures = 0;
    let hiding;
    let isHidden = false;
    if (!keepsLast) setResult({});

    function hideSoon() {
      hiding ??= setTimeout(() => {
        isHidden = true;
        setResult((last) => ({ ...last, data: undefined }));
      }, ERASED_WITHIN_MS);
    }

    async function run() {
      isStale = true;
      if (isBusy || ended.signal.aborted) return;
      [isBusy, isStale] = [true, false];
      clearTimeout(nextRun);
      const began = performance.now();
      const erasuresBefore = erasures;
      const { data, error } = await load(ask).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (ended.signal.aborted) return;
      const isOutage = isTemporary(error);
      // An answer to a read that began before an erasure may still hold the text.
      const mayHoldErased = erasures !== erasuresBefore;
      if (error || !(mayHoldErased && isHidden)) {
        clearTimeout(hiding);
        [hiding, isHidden] = [undefined, false];
        setResult({ wanted, data, error });
        if (mayHoldErased) hideSoon();
      }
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
    const stopListening = onChange((type, isErasure) => {
      if (type && types && !types.includes(type)) return;
      if (isErasure && holdsText) {
        erasures++;
        hideSoon();
      }
      runIfSeen();
    });
    return () => {
      ended.abort();
      clearTimeout(nextRun);
      clearTimeout(hiding);
      stopListening();
    };
  }, [wanted]);

  const isCurrent = result.wanted === wanted;
  const data = isCurrent || keepsLast ? result.data : undefined;
  const error = isCurrent ? result.error : undefined;
  const hasFailed = isTemporary(error);
  useEffect(() => (hasFailed ? countFailedRead() : undefined), [hasFailed]);
  return { data, error, isLoading: !isCurrent || !(data || error) };
}
