import type { Picture } from "../../core/verdict.ts";
import type { PageData } from "./data.ts";
import { badge, element } from "./dom.ts";

function drawPicture({ caption, rows, marks }: Picture): HTMLElement {
  const marked = new Set(marks.map(String));
  const squares = rows.flatMap((cells, row) =>
    [...cells].map((symbol, column) =>
      element(marked.has(`${row},${column}`) ? "span.marked" : "span", symbol === "." ? "·" : symbol),
    ),
  );
  const grid = element("div.grid", ...squares);
  grid.style.gridTemplateColumns = `repeat(${rows.length}, minmax(0, 22px))`;
  return element("figure", grid, element("figcaption.muted", `the ${caption}`));
}

export function failureCard({ verdict, instance, solver, detail, picture }: PageData["failures"][number]): HTMLElement {
  return element(
    "article.card.failure",
    element("p", badge(verdict), " ", element("strong", instance), solver && element("span.muted", ` · ${solver}`)),
    element("p.detail", detail),
    picture && drawPicture(picture),
  );
}
