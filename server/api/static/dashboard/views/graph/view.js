import { useLive } from "../../api/live.js";
import { RelationList } from "../../details/sections.js";
import { counted } from "../../format.js";
import { Choice } from "../../parts/controls.js";
import { Pending } from "../../parts/notices.js";
import { Link, go, param } from "../../route.js";
import { html, useState } from "../../vendor/preact.js";
import { Canvas, Zoom } from "./canvas.js";
import { FindEntity, expandedIds, toEntity } from "./find.js";
import { loadGraph } from "./load.js";
import { ScopesBelow } from "./scopes-below.js";
import { TimeSlider } from "./time-slider.js";

export function Graph({ span }) {
  return html`
    <div class="toolbar"><${FindEntity} span=${span} /></div>
    <${GraphCard} scope=${span.scope} pointsBelow=${span.reach === "WITH_DESCENDANTS"} />
  `;
}

export function GraphCard({ scope, pointsBelow }) {
  const [shape, setShape] = useState("map");
  const [drawing, setDrawing] = useState();
  const [drawn, setDrawn] = useState();
  const [validAt, expanded] = [param("at"), expandedIds()];
  const { data, error, isLoading } = useLive(
    (ask) => loadGraph(ask, { scope, validAt }, expanded),
    [scope, validAt, expanded],
    {
      types: ["ENTITY", "RELATION"],
      // The map moves from one state to the next, and is dimmed meanwhile.
      keepsLast: true,
    },
  );

  function body() {
    if (!data) return html`<${Pending} error=${error} />`;
    if (!data.entities.length) return html`<${ScopesBelow} scope=${scope} isAll />`;
    if (shape === "list")
      return html`<div class="scroll"><${RelationList} relations=${data.relations} /></div>`;
    const select = (id, isEntity) => go(isEntity ? toEntity(id) : { open: id });
    return html`<${Canvas}
      graph=${data}
      selected=${param("open")}
      onSelect=${select}
      onDrawn=${setDrawn}
      onReady=${setDrawing}
    />`;
  }

  const shown = shape === "map" ? drawn : data?.entities.length;
  const size =
    data?.total > 0 &&
    `${shown < data.total ? `${shown} of ` : ""}${counted(data.total, "entity", "entities")}`;
  return html`
    <section class="card fill graph" aria-busy=${isLoading}>
      <header>
        <h2>Graph <span class="muted">${size}</span></h2>
        ${expanded.length > 0 && html`<${Link} to=${{ expand: null }}>Collapse<//>`}
        ${drawing && html`<${Zoom} drawing=${drawing} />`}
        <${Choice}
          label="Shape"
          options=${[
            ["map", "Map"],
            ["list", "List"],
          ]}
          value=${shape}
          onChange=${setShape}
        />
      </header>
      ${body()}
      <${TimeSlider}
        scope=${scope}
        value=${validAt}
        onChange=${(at) => go({ at }, { replace: true })}
      />
    </section>
    ${pointsBelow && data?.total > 0 && html`<${ScopesBelow} scope=${scope} />`}
  `;
}
