// A list in a detail pane that reads its own pages.
import { useQuery } from "../api/live.js";
import { number } from "../format.js";
import { Pending } from "../parts/notices.js";
import { Pager } from "../parts/pager.js";
import { usePages } from "../parts/pages.js";
import { html } from "../vendor/preact.js";

/**
 * It is left out when the list is empty, unless there are words for that.
 * @param {object} props
 * @param {string} props.title
 * @param {string} props.query gives a connection as `node.list`
 * @param {object} props.variables
 * @param {number} props.size
 * @param {(nodes: any[]) => unknown} props.show
 * @param {string} [props.whenEmpty]
 * @param {unknown} [props.action] a control beside the title
 */
export function PagedSection({ title, query, variables, size, show, whenEmpty, action }) {
  const pages = usePages(variables, { size });
  const { data, error } = useQuery(query, { ...variables, ...pages.variables });
  const list = data?.node?.list;
  if (data && !list?.totalCount && !whenEmpty) return null;

  function body() {
    if (!list) return html`<${Pending} error=${error} />`;
    if (list.nodes.length) return show(list.nodes);
    return html`<p class="muted">${list.totalCount ? "Nothing is left on this page." : whenEmpty}</p>`;
  }

  return html`
    <section class="paged" aria-label=${title}>
      <div class="heading">
        <h3>${title} <span class="muted">${list?.totalCount > 0 && number(list.totalCount)}</span></h3>
        ${action}
      </div>
      ${body()}
      <${Pager} pages=${pages} pageInfo=${list?.pageInfo} />
    </section>
  `;
}
