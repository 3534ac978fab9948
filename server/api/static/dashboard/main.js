import { App } from "./shell/app.js";
import { html, render } from "./vendor/preact.js";

render(html`<${App} />`, document.getElementById("app"));
