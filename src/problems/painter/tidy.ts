import { type GridFormat, SavedText } from "../saved-text.ts";
import { LARGEST_FLOOR } from "./parse.ts";

const FORMAT: GridFormat = {
  problem: "painter",
  symbols: ".SV",
  foldsCase: true,
  largest: LARGEST_FLOOR,
  limitReason: "the stroke notation ends at n = 9",
};

/** A floor as people save it, to its clean form or to the reason why it has none. */
export function tidyPainter(input: Uint8Array): Uint8Array {
  const text = new SavedText(input);
  const { clean } = text.readGrid(FORMAT);
  text.expectEnd();
  return clean;
}
