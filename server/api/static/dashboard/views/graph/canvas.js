import { Problem } from "../../parts/notices.js";
import { theme } from "../../shell/theme.js";
import { html, useEffect, useRef, useState } from "../../vendor/preact.js";

export function Canvas({ graph, selected, onSelect, onDrawn, onReady }) {
  const container = useRef();
  const [drawing, setDrawing] = useState();
  const [error, setError] = useState();

  useEffect(() => {
    // Cytoscape is most of the dashboard's weight, so only this view loads it.
    import("./drawing.js").then(
      ({ Drawing }) =>
        container.current && setDrawing(new Drawing(container.current, onSelect, onDrawn)),
      () => setError({ message: "The graph's renderer did not load. Reload the page." }),
    );
  }, []);
  useEffect(() => {
    onReady(drawing);
    return () => {
      onReady(undefined);
      drawing?.destroy();
    };
  }, [drawing]);
  useEffect(() => drawing?.restyle(), [drawing, theme.value]);
  useEffect(() => drawing?.show(graph, selected), [drawing, graph, selected]);

  return html`
    <div class="canvas">
      <${Problem} error=${error} />
      <div
        ref=${container}
        class="drawing"
        role="img"
        aria-label="A map of the entities. The List button gives it as text."
      />
    </div>
  `;
}

export function Zoom({ drawing }) {
  return html`
    <div class="choice wide-only">
      <button aria-label="Zoom in" onClick=${() => drawing?.zoom(1.3)}>+</button>
      <button aria-label="Zoom out" onClick=${() => drawing?.zoom(1 / 1.3)}>−</button>
      <button onClick=${() => drawing?.fit()}>Fit</button>
    </div>
  `;
}
