import { stringify } from "../vendor/client.js";
import { useEffect, useState } from "../vendor/preact.js";
import { subscribe } from "./client.js";

/**
 * A subscription's latest result for these variables, or nothing while they are null. A lost
 * connection takes the result away, since what it holds may have been erased since.
 * @template [Data=any]
 * @param {string} document
 * @param {object | null} variables
 * @returns {{ data?: Data, error?: Error }}
 */
export function useSubscription(document, variables) {
  const wanted = stringify([document, variables]);
  const [result, setResult] = useState(
    /** @type {{ wanted?: string, data?: Data, error?: Error }} */ ({}),
  );
  useEffect(() => {
    setResult({});
    if (!variables) return;
    return subscribe(document, () => variables, {
      next: (/** @type {Data} */ data) => setResult({ wanted, data }),
      interrupted: (error) => setResult({ wanted, error }),
    });
  }, [wanted]);
  return result.wanted === wanted ? result : {};
}
