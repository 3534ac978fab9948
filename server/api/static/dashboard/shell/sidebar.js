import { key } from "../api/client.js";
import { viewer } from "../api/viewer.js";
import { words } from "../format.js";
import { html } from "../vendor/preact.js";
import { ScopeTree } from "./scope-tree.js";
import { chosenTheme } from "./theme.js";

/** A popover on a narrow screen; on a wide one the style sheet keeps it in view. */
export function Sidebar({ selected }) {
  function closeAfterLink({ target, currentTarget: sidebar }) {
    if (target.closest("a") && sidebar.matches(":popover-open")) sidebar.hidePopover();
  }
  function lock() {
    key.value = "";
    location.reload();
  }
  return html`
    <div class="sidebar" id="sidebar" popover="auto" onClick=${closeAfterLink}>
      <div class="brand">
        <img src="static/dashboard/icon.svg" alt="" width="26" height="26" />Reverie
      </div>
      <${ScopeTree} root=${viewer.value.scope} selected=${selected} />
      <footer>
        ${key.value && html`<button onClick=${lock}>Lock (${words(viewer.value.role)} key)</button>`}
        <select
          aria-label="Theme"
          value=${chosenTheme.value}
          onChange=${(event) => (chosenTheme.value = event.target.value)}
        >
          <option value="">System theme</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </select>
        <a href="graphql" target="_blank" rel="opener">GraphiQL</a>
      </footer>
    </div>
  `;
}
