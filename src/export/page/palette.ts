// How solvers are told apart, on a screen and in print.

export interface Look {
  paint: string;
  shape: "circle" | "square" | "triangle" | "diamond" | "cross" | "star" | "wye" | "hexagon";
  /** The dash pattern of a solver's lines. */
  dashes?: string;
}

const COLOURS = "#4269d0 #e8890c #3ca951 #e0524d #a463f2 #1aa7b0 #e377c2 #9c6b4e #8a909c #b5a700 #62b6f7 #b0306a".split(
  " ",
);
export const GLYPHS: Partial<Record<Look["shape"], string>> = {
  circle: "●",
  square: "■",
  triangle: "▲",
  diamond: "◆",
  cross: "✚",
};
const SOLVERS_OF_A_SHAPE = 6;
const GOLDEN_ANGLE = 137.5;

/** Each solver has its own colour, and from the seventh on the shape changes too. */
export function screenLook(index: number): Look {
  const shapes = Object.keys(GLYPHS) as Look["shape"][];
  const paint = COLOURS[index] ?? `hsl(${(index * GOLDEN_ANGLE) % 360}, 60%, ${42 + 9 * (index % 3)}%)`;
  return { paint, shape: shapes[Math.floor(index / SOLVERS_OF_A_SHAPE) % shapes.length] };
}

/** Darker colours, and no two with the same shape or dashes, so that grey print tells them apart. */
export const PRINT_LOOKS: Look[] = [
  { paint: "#1f4bb8", shape: "circle" },
  { paint: "#c96a00", shape: "square", dashes: "6 4" },
  { paint: "#1d7a34", shape: "triangle", dashes: "0.5 3.5" },
  { paint: "#c02b27", shape: "diamond", dashes: "8 4 0.5 4" },
  { paint: "#7a3cc9", shape: "cross", dashes: "13 5" },
  { paint: "#0b7f87", shape: "star", dashes: "2.5 4" },
  { paint: "#7a4f33", shape: "wye", dashes: "7 4 0.5 4 0.5 4" },
  { paint: "#222222", shape: "hexagon", dashes: "0.5 3.5 0.5 9" },
];
