import { endpoint, key } from "../../api/client.js";
import { useLive } from "../../api/live.js";
import { moment, number } from "../../format.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Pager } from "../../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../../parts/pages.js";
import { Transport } from "../../vendor/client.js";
import { html } from "../../vendor/preact.js";
import { createFirstKey, createKey } from "./create.js";
import { revokeKey } from "./revoke.js";
import { KEY_FIELDS, Rights } from "./rights.js";

/** @typedef {import("./rights.js").Key} Key */

const KEYS = `query Keys(${PAGE_VARIABLES}) {
  keys(${PAGE_ARGUMENTS}) { totalCount nodes { ${KEY_FIELDS} } ${PAGE_INFO} }
}`;
const ANYONE = "query Anyone { viewer { role } }";

/** @param {{ span: import("../../api/span.js").Span }} props */
export function Keys({ span: { scope } }) {
  const pages = usePages("keys", { size: 20, inUrl: true });
  /** @param {(document: string, variables: object) => Promise<any>} ask */
  async function load(ask) {
    const { keys } = await ask(KEYS, pages.variables);
    return { ...keys, isOpen: !keys.totalCount && (await needsNoKey()) };
  }
  const { data, error } = useLive(load, [pages.variables], { types: [], holdsText: false });

  function list() {
    if (!data) return html`<${Pending} error=${error} />`;
    if (data.isOpen) {
      return html`<${Empty}>
        This server has no keys, so any program on its machine can read and change everything.
      <//>`;
    }
    if (!data.totalCount) {
      return html`<${Empty}>No keys are stored. The admin key is in the server's environment.<//>`;
    }
    return html`<ul class="rows keys" aria-label="Keys">
      ${data.nodes.map((/** @type {Key} */ each) => html`<${Row} key=${each.id} shown=${each} />`)}
    </ul>`;
  }

  const create = () => (data.isOpen ? createFirstKey() : createKey(scope));
  return html`
    <section class="card fill">
      <header>
        <h2>
          Keys${" "}
          ${data?.totalCount > 0 && html`<span class="muted">${number(data.totalCount)} in all your scopes, oldest first</span>`}
        </h2>
        ${data && html`<button class="primary" onClick=${create}>Create a key</button>`}
      </header>
      <div class="scroll">${list()}</div>
      <${Pager} pages=${pages} pageInfo=${data?.pageInfo} />
    </section>
  `;
}

/** @param {{ shown: Key }} props */
function Row({ shown }) {
  const { id, name, createdAt, revokedAt } = shown;
  return html`
    <li class="row">
      <div>
        <p class=${revokedAt ? "muted" : "author"}><bdi>${name ?? "Unnamed"}</bdi></p>
        <${Rights} ...${shown} />
        <div class="byline">
          ${revokedAt && html`<span class="chip ended">Revoked ${moment(revokedAt)}</span>`}
          <span>Created ${moment(createdAt)}</span><code>${id}</code>
        </div>
      </div>
      ${!revokedAt && html`<button aria-label=${`Revoke ${name ?? id}`} onClick=${() => revokeKey(shown)}>Revoke</button>`}
    </li>
  `;
}

/** An open server accepts any key, so only a call with none tells. */
async function needsNoKey() {
  if (!key.peek()) return true;
  try {
    await new Transport({ url: endpoint, key: "", retryMs: 0 }).call(ANYONE, {}, false);
    return true;
  } catch (error) {
    if (Object(error).code === "UNAUTHENTICATED") return false;
    throw error;
  }
}
