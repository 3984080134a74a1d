// How solvers are told apart: by colour, and from the seventh on by shape too.
import { element, name } from "./dom.ts";

export interface Look {
  paint: string;
  shape: "circle" | "square" | "triangle" | "diamond" | "cross" | "star" | "wye" | "hexagon";
  /** Of its lines. */
  dashes?: string;
}

export type Looks = (solver: string) => Look;

const COLOURS = "#4269d0 #e8890c #3ca951 #e0524d #a463f2 #1aa7b0 #e377c2 #9c6b4e #8a909c #b5a700 #62b6f7 #b0306a".split(
  " ",
);
const GLYPHS: Partial<Record<Look["shape"], string>> = {
  circle: "●",
  square: "■",
  triangle: "▲",
  diamond: "◆",
  cross: "✚",
};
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

/** Darker colours, and no two with the same shape or dashes, so that grey print tells them apart. */
export const PRINTED: Look[] = [
  { paint: "#1f4bb8", shape: "circle" },
  { paint: "#c96a00", shape: "square", dashes: "6 4" },
  { paint: "#1d7a34", shape: "triangle", dashes: "0.5 3.5" },
  { paint: "#c02b27", shape: "diamond", dashes: "8 4 0.5 4" },
  { paint: "#7a3cc9", shape: "cross", dashes: "13 5" },
  { paint: "#0b7f87", shape: "star", dashes: "2.5 4" },
  { paint: "#7a4f33", shape: "wye", dashes: "7 4 0.5 4 0.5 4" },
  { paint: "#222222", shape: "hexagon", dashes: "0.5 3.5 0.5 9" },
];

export function solverName(solver: string, looks: Looks): HTMLElement {
  const swatch = element("span.swatch");
  swatch.style.color = looks(solver).paint;
  swatch.dataset.glyph = GLYPHS[looks(solver).shape];
  return element("span.solver", solver && swatch, solver && name(solver));
}

export function legend(solvers: string[], looks: Looks): HTMLElement | false {
  return solvers.length > 0 && element("p.legend", ...solvers.map((solver) => solverName(solver, looks)));
}
