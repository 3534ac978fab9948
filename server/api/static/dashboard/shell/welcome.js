import { endpoint, key } from "../api/client.js";
import { canWrite } from "../api/viewer.js";
import { html } from "../vendor/preact.js";
import { addMemory } from "../views/memories/dialogs.js";

export function Welcome({ span: { scope } }) {
  const ways = html`
    <button class="primary" onClick=${() => addMemory(scope)}>Add a first memory</button>
    <h3>Or send one from a terminal</h3>
    <pre tabindex="0">${curl(scope.length ? scope : ["alice"])}</pre>
    <h3>Or watch a sample conversation, on a server of its own</h3>
    <pre>reverie demo</pre>
  `;
  return html`
    <section class="card welcome">
      <h2>Nothing is remembered here yet</h2>
      <p class="muted">Leave this page open: memories appear the moment they are stored.</p>
      ${canWrite.value && ways}
    </section>
  `;
}

function curl(scope) {
  const body = {
    query:
      "mutation($scope: [String!]!, $text: String!) { remember(scope: $scope, memories: [{text: $text}]) { memories { id } } }",
    variables: { scope, text: "Alice lives in Oslo." },
  };
  return [
    `curl ${quoted(endpoint)}`,
    "-H 'Content-Type: application/json'",
    ...(key.value ? ['-H "Authorization: Bearer $REVERIE_KEY"'] : []),
    `-d ${quoted(JSON.stringify(body))}`,
  ].join(" \\\n  ");
}

// The scope comes from the URL, which anyone can write.
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
