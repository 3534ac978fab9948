import { App } from "./shell/app.js";
import { keepFocus } from "./shell/focus.js";
import { html, render } from "./vendor/preact.js";

keepFocus();
render(html`<${App} />`, document.getElementById("app"));
