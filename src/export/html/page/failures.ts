import type { Picture } from "../../../core/verdict.ts";
import { listed } from "../../../core/words.ts";
import type { FailureCard } from "./data.ts";
import { element, instanceName } from "./dom.ts";
import { fileLinks, verdictBadge } from "./results-table.ts";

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

export function failureCard(card: FailureCard, root: string): HTMLElement {
  const { verdict, instance, solver, seed, others, otherCount, detail, picture } = card;
  const more = otherCount > others.length ? [`${otherCount - others.length} more`] : [];
  const solvers = listed([seed === undefined ? solver : `${solver} (seed ${seed})`, ...others, ...more]);
  return element(
    "article.card.failure",
    element("p", verdictBadge(verdict), " ", element("strong", instanceName(instance, root))),
    solver && element("p.muted", solvers),
    element("p.detail", detail),
    picture && drawPicture(picture),
    fileLinks(card),
  );
}
