import type { Picture } from "../../../core/verdict.ts";
import { listed } from "../../../core/words.ts";
import type { FailureCard } from "./data.ts";
import { detail, element, instanceLink, note, type Whereabouts } from "./dom.ts";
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

export function failureCard(card: FailureCard, whereabouts: Whereabouts): HTMLElement {
  const { verdict, instance, solver, seed, others, otherCount, picture, files, command } = card;
  const more = otherCount > others.length ? [`${otherCount - others.length} more`] : [];
  const solvers = listed([seed === undefined ? solver : `${solver} (seed ${seed})`, ...others, ...more]);
  return element(
    "article.card.failure",
    element("p", verdictBadge(verdict), " ", element("strong", instanceLink(instance, whereabouts))),
    solver && element("p.muted", solvers),
    detail(card.detail),
    picture && drawPicture(picture),
    fileLinks(card),
    verdict === "WA" &&
      !files?.answer &&
      note("The run kept no answer, as with bench or --no-answers. This prints a command that gives it again:"),
    element("pre.command", command),
  );
}
