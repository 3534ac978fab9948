// The page's feed follows the scopes below, but an agent also reads those above.
import { useEffect } from "../vendor/preact.js";
import { subscribe } from "./client.js";
import { announce } from "./feed.js";

const CHANGES = `subscription ChangesAbove($scope: [String!]!) {
  changes(scope: $scope, reach: WITH_ANCESTORS) { kind type }
}`;

/**
 * Has reads follow the scopes above too. A view is made anew for each span.
 * @param {import("./span.js").Span} span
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
