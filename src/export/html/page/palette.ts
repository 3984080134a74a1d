// How solvers are told apart: by colour, and from the seventh on by shape too.
import { element, name } from "./dom.ts";

export interface Look {
  paint: string;
  shape: "circle" | "square" | "triangle" | "diamond" | "cross";
}

export type Looks = (solver: string) => Look;

const COLOURS = "#4269d0 #e8890c #3ca951 #e0524d #a463f2 #1aa7b0 #e377c2 #9c6b4e #8a909c #b5a700 #62b6f7 #b0306a".split(
  " ",
);
const GLYPHS = { circle: "●", square: "■", triangle: "▲", diamond: "◆", cross: "✚" };
const SOLVERS_OF_A_SHAPE = 6;
const GOLDEN_ANGLE = 137.5;

export function looksOf(solvers: string[]): Looks {
  const shapes = Object.keys(GLYPHS) as Look["shape"][];
  return (solver) => {
    const at = Math.max(solvers.indexOf(solver), 0);
    const paint = COLOURS[at] ?? `hsl(${(at * GOLDEN_ANGLE) % 360}, 60%, ${42 + 9 * (at % 3)}%)`;
    return { paint, shape: shapes[Math.floor(at / SOLVERS_OF_A_SHAPE) % shapes.length] };
  };
}

export function solverName(solver: string, looks: Looks): HTMLElement {
  const swatch = element("span.swatch");
  swatch.style.color = looks(solver).paint;
  swatch.dataset.glyph = GLYPHS[looks(solver).shape];
  return element("span.solver", solver && swatch, solver && name(solver));
}

export function legend(rows: { solver: string }[], looks: Looks): HTMLElement {
  const solvers = new Set(rows.map(({ solver }) => solver));
  return element("p.legend", ...[...solvers].map((solver) => solverName(solver, looks)));
}
