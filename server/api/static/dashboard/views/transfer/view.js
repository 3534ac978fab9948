import { canWrite } from "../../api/viewer.js";
import { html } from "../../vendor/preact.js";
import { Export } from "./export.js";
import { Import } from "./import.js";

/** @param {{ span: import("../../api/span.js").Span }} props */
export function Transfer({ span: { scope } }) {
  return html`
    <div class="transfer">
      <${Export} scope=${scope} />
      ${canWrite.value && html`<${Import} scope=${scope} />`}
    </div>
  `;
}
