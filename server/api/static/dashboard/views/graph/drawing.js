// Keeps a Cytoscape drawing in step with a graph.
import cytoscape from "../../vendor/cytoscape.js";
import { elementsOf } from "./elements.js";
import { planMap } from "./placing.js";
import { styleSheet } from "./style-sheet.js";

const PADDING = 8;
const GLIDE = { duration: 400, easing: "ease-out-cubic" };

export class Drawing {
  #cy;
  #resizes;
  #onDrawn;
  #graph;
  #selected;

  constructor(container, onSelect, onDrawn) {
    const cy = (this.#cy = cytoscape({
      container,
      minZoom: 1,
      maxZoom: 3,
      autounselectify: true,
      autoungrabify: true,
    }));
    this.#onDrawn = onDrawn;
    cy.on("tap", "node, edge", ({ target }) => onSelect(target.id(), target.isNode()));
    cy.on("mouseover mouseout", "node, edge", ({ type }) =>
      container.classList.toggle("pointing", type === "mouseover"),
    );
    this.#resizes = new ResizeObserver(() => {
      cy.resize();
      this.fit();
      this.#draw(false);
    });
    this.#resizes.observe(container);
    this.fit();
  }

  destroy() {
    this.#resizes.disconnect();
    this.#cy.destroy();
  }

  restyle() {
    this.#cy.style(styleSheet());
  }

  show(graph, selected) {
    const isNew = graph !== this.#graph;
    [this.#graph, this.#selected] = [graph, selected];
    if (isNew) this.#draw(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    else this.#markChosen();
  }

  zoom(factor) {
    const cy = this.#cy;
    if (cy.zoom() * factor < 1.01) return this.fit();
    cy.zoom({
      level: cy.zoom() * factor,
      renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 },
    });
  }

  fit() {
    const cy = this.#cy;
    cy.viewport({ zoom: 1, pan: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  #draw(glides) {
    const cy = this.#cy;
    if (!this.#graph) return;
    const plan = planMap(this.#graph, cy.width() - 2 * PADDING, cy.height() - 2 * PADDING);
    const wanted = elementsOf(plan);
    cy.batch(() => {
      cy.elements()
        .stop(true)
        .filter((element) => !fits(element, wanted.get(element.id())?.data))
        .remove();
      for (const [id, { data, position, classes }] of wanted) {
        if (!cy.hasElementWithId(id)) cy.add({ data: { ...data }, position });
        const element = cy.$id(id).data(data).classes(classes);
        const from = element.position();
        if (!position || (from.x === position.x && from.y === position.y)) continue;
        if (glides) element.animate({ position }, GLIDE);
        else element.position(position);
      }
      this.#markChosen();
    });
    this.#onDrawn(plan.nodes.size);
  }

  #markChosen() {
    for (const element of this.#cy.elements())
      element.toggleClass("chosen", element.id() === this.#selected);
  }
}

// A merge moves a relation to other entities, and an edge's ends cannot be changed.
function fits(element, data) {
  return data && element.data("source") === data.source && element.data("target") === data.target;
}
