import type { Summary } from "../summary.ts";
import { paragraphs, tableLines } from "./layout.ts";

/** The conclusion comes last, where the eye is. */
export function summaryText({ conclusion, tables, lists, warnings }: Summary): string {
  return paragraphs(
    ...tables.map(tableLines),
    ...lists.map(({ heading, items }) => (items.length === 0 ? [] : [heading, ...items.map((item) => `  ${item}`)])),
    warnings.map((warning) => `Warning: ${warning}`),
    conclusion,
  );
}
