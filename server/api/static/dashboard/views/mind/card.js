import { mayChange } from "../../api/viewer.js";
import { write } from "../../api/write.js";
import { number } from "../../format.js";
import { Empty, Pending, Problem } from "../../parts/notices.js";
import { useSubmit } from "../../parts/submit.js";
import { html } from "../../vendor/preact.js";

/** The first page of a list, which says so if there is more. */
export function ListCard({ title, page, error, empty, children }) {
  const [shown, total] = [page?.nodes.length, page?.totalCount];
  const count = shown < total ? `the latest ${shown} of ${number(total)}` : total || "";
  function body() {
    if (!page) return html`<${Pending} error=${error} />`;
    return shown ? children : html`<${Empty}>${empty}<//>`;
  }
  return html`
    <section class="card">
      <header><h2>${title} <span class="muted">${count}</span></h2></header>
      <div class="scroll">${body()}</div>
    </section>
  `;
}

/** A button that runs one mutation, for those who may write in `scope`. */
export function Action({ mutation, variables, scope, children }) {
  const { submit, error } = useSubmit(() => write(mutation, variables));
  if (!mayChange(scope)) return null;
  return html`<form onSubmit=${submit}><button>${children}</button><${Problem} error=${error} /></form>`;
}
