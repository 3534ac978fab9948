// Keeps a Cytoscape drawing in step with a graph.
import cytoscape from "../../vendor/cytoscape.js";
import { elementsOf } from "./elements.js";
import { arrange } from "./layout.js";
import { styleSheet } from "./style-sheet.js";

const PADDING = 16;
const LARGEST_FIT = 1.2;
const GLIDE = { duration: 500, easing: "ease-out-cubic" };

export class Drawing {
  #cy;
  #resizes;
  #isSteered = false;
  #presentIds = new Set();

  constructor(container, onSelect) {
    const cy = (this.#cy = cytoscape({
      container,
      minZoom: 0.1,
      maxZoom: 3,
      autounselectify: true,
    }));
    cy.on("tap", "node, edge", ({ target }) => onSelect(target.id(), target.isNode()));
    cy.on("mouseover mouseout", "node, edge", ({ type }) =>
      container.classList.toggle("pointing", type === "mouseover"),
    );
    cy.on("dragpan scrollzoom pinchzoom", () => (this.#isSteered = true));
    this.#resizes = new ResizeObserver(() => {
      cy.resize();
      if (!this.#isSteered) this.fit();
    });
    this.#resizes.observe(container);
  }

  destroy() {
    this.#resizes.disconnect();
    this.#cy.destroy();
  }

  restyle() {
    this.#cy.style(styleSheet());
  }

  show(graph, selected) {
    const cy = this.#cy;
    const wanted = elementsOf(graph);
    const added = [];
    cy.batch(() => {
      cy.elements()
        .filter((element) => !fits(element, wanted.get(element.id())))
        .remove();
      for (const [id, data] of wanted) {
        if (cy.hasElementWithId(id)) cy.$id(id).data(data);
        else added.push(cy.add({ data: { ...data } }));
        cy.$id(id).toggleClass("chosen", id === selected);
      }
      for (const node of cy.nodes()) node.toggleClass("idle", graph.isPast && !node.degree());
    });
    // Moving through time leaves the entities where they are, so that the difference shows.
    const newNodes = added.filter((element) => element.isNode());
    const hasGrown = !graph.isPast && added.some((element) => !this.#presentIds.has(element.id()));
    if (!graph.isPast) this.#presentIds = new Set(wanted.keys());
    if (newNodes.length || hasGrown) this.#makeRoom(newNodes);
  }

  zoom(factor) {
    const cy = this.#cy;
    this.#isSteered = true;
    cy.zoom({
      level: cy.zoom() * factor,
      renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 },
    });
  }

  fit() {
    this.#isSteered = false;
    if (this.#cy.nodes().stop(true, true).nonempty()) this.#cy.stop().viewport(this.#wholeView());
  }

  #wholeView() {
    const cy = this.#cy;
    const { x1, y1, w, h } = cy.elements().boundingBox();
    const room = Math.min(
      (cy.width() - 2 * PADDING) / w,
      (cy.height() - 2 * PADDING) / h,
      LARGEST_FIT,
    );
    const zoom = Math.max(room, cy.minZoom());
    return {
      zoom,
      pan: {
        x: (cy.width() - zoom * (2 * x1 + w)) / 2,
        y: (cy.height() - zoom * (2 * y1 + h)) / 2,
      },
    };
  }

  #makeRoom(newNodes) {
    const cy = this.#cy;
    const nodes = cy.nodes().stop(true);
    const starts = arrange(cy, newNodes);
    const view = this.#wholeView();
    if (
      newNodes.length === nodes.length ||
      matchMedia("(prefers-reduced-motion: reduce)").matches
    ) {
      if (!this.#isSteered) cy.viewport(view);
      return;
    }
    nodes.forEach((node, index) => {
      const position = { ...node.position() };
      node.position(starts[index]).animate({ position }, GLIDE);
    });
    if (!this.#isSteered) cy.stop().animate(view, GLIDE);
  }
}

// A merge moves a relation to other entities, and an edge's ends cannot be changed.
function fits(element, data) {
  return data && element.data("source") === data.source && element.data("target") === data.target;
}
