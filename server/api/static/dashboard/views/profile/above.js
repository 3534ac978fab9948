// The page's feed follows the scopes below, but an agent also reads those above.
import { subscribe } from "../../api/client.js";
import { announce } from "../../api/feed.js";
import { useEffect } from "../../vendor/preact.js";

const CHANGES = `subscription ChangesAbove($scope: [String!]!) {
  changes(scope: $scope, reach: WITH_ANCESTORS) { kind type }
}`;

/** @typedef {{ scope: string[], reach: string }} Span */

/**
 * Has reads follow the scopes above too. A view is made anew for each span.
 * @param {Span} span
 */
export function useChangesAbove({ scope, reach }) {
  useEffect(() => {
    if (!scope.length || reach === "WITH_ANCESTORS") return;
    let isLive = false;
    return subscribe(CHANGES, () => ({ scope }), {
      next({ changes: { kind, type } }) {
        if (kind !== "CHECKPOINT") announce(type, kind === "DELETED");
        else if (!isLive) announce();
        isLive = true;
      },
      interrupted() {
        isLive = false;
      },
    });
  }, []);
}
