import { locked } from "../../api/client.js";
import { viewer } from "../../api/state.js";
import { Unconfirmed } from "../../api/write.js";
import { path } from "../../format.js";
import { Combobox } from "../../parts/combobox.js";
import { openDialog } from "../../parts/dialog-host.js";
import { Field } from "../../parts/field.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { findScopes, scopeMeant, typedPath } from "../../shell/scope-search.js";
import { html, useState } from "../../vendor/preact.js";
import { Rights, ROLES } from "./rights.js";
import { RECOVERY, showLostFirstKey, showSecret } from "./secret.js";

/** @typedef {import("../../parts/form-dialog.js").Props["action"]} Action */
/** @typedef {import("./rights.js").Key} Key */

const CREATE = `mutation CreateKey($scope: [String!]!, $role: Role!, $readsAncestors: Boolean!, $name: String) {
  createKey(scope: $scope, role: $role, readsAncestors: $readsAncestors, name: $name) { secret }
}`;

/** @param {string[]} scope the one to suggest */
export const createKey = (scope) => openDialog(html`<${Create} suggested=${scope} />`);
export const createFirstKey = () => openDialog(html`<${CreateFirst} />`);

/** @param {{ suggested: string[] }} props */
function Create({ suggested }) {
  const [typed, setTyped] = useState(suggested.join("/"));
  const [chosen, choose] = useState({ value: typed, path: suggested });
  const [role, setRole] = useState(/** @type {Key["role"]} */ ("READ"));
  const [readsAncestors, setReadsAncestors] = useState(false);
  const scope = typed === chosen.value ? chosen.path : typedPath(typed);
  const own = viewer.value.scope;
  const rights = { scope, role, readsAncestors };

  /** @type {Action} */
  async function create({ name }, { write }) {
    await scopeMeant(typed, chosen);
    try {
      const made = await write(CREATE, { ...rights, name: name?.trim() || null });
      showSecret(made.createKey.secret, rights, false);
    } catch (cause) {
      if (!(cause instanceof Unconfirmed)) throw cause;
      const advice = "If the key appears in the list, revoke it: its secret cannot be shown.";
      throw new Unconfirmed(`${cause.message} ${advice}`, { cause });
    }
  }

  /** @typedef {{ target: HTMLInputElement }} Edit */
  const mayShareAncestors = viewer.value.readsAncestors || !own.length;
  return html`
    <${FormDialog} title="Create a key" verb="Create" done="Key created." action=${create}>
      <${Field} name="name" label="Name" placeholder="What it is for" dir="auto" />
      <${Field}
        name="scope"
        label="Scope"
        hint=${`Empty means ${own.length ? `all of ${path(own)}` : "every scope"}.`}
        as=${Combobox}
        source=${findScopes}
        value=${suggested.join("/")}
        onType=${setTyped}
        onChoose=${(/** @type {typeof chosen} */ option) => {
          choose(option);
          setTyped(option.value);
        }}
      />
      <${Field}
        name="role"
        label="It may"
        as="select"
        value=${role}
        onChange=${(/** @type {{ target: { value: Key["role"] } }} */ { target }) => setRole(target.value)}
      >
        ${Object.entries(ROLES).map(([value, label]) => html`<option value=${value}>${label}</option>`)}
      <//>
      ${
        mayShareAncestors &&
        html`<label class="option">
          <input
            type="checkbox"
            onChange=${(/** @type {Edit} */ { target }) => setReadsAncestors(target.checked)}
          />
          <span>Also read what the scopes above hold, such as shared facts</span>
        </label>`
      }
      <blockquote><${Rights} ...${rights} /></blockquote>
    <//>
  `;
}

/** With any lesser first key, nobody could make a second from here. */
function CreateFirst() {
  /** @type {Pick<Key, "role" | "scope" | "readsAncestors">} */
  const rights = { scope: [], role: "ADMIN", readsAncestors: false };

  /** @type {Action} */
  async function create({ name }, { write }) {
    try {
      const made = await write(CREATE, { ...rights, name: name?.trim() || null });
      showSecret(made.createKey.secret, rights, true);
      locked.value = true;
    } catch (error) {
      if (error instanceof Unconfirmed) showLostFirstKey();
      throw error;
    }
  }

  return html`
    <${FormDialog} title="Create the first key?" verb="Create and lock" done="" action=${create}>
      <p class="warning">
        From then on, every request needs a key. Agents and pages that have none are locked out, this
        page too. The server cannot be made open again.
      </p>
      <p>The first key is an admin's, for every scope, so that you can make the others with it.</p>
      <${Field} name="name" label="Name" defaultValue="Admin" dir="auto" />
      <p class="muted">If you lose it, ${RECOVERY}</p>
    <//>
  `;
}
