import { said } from "../../core/words.ts";
import type { Summary } from "../summary.ts";
import type { List } from "../words/tables.ts";
import { paragraphs, tableLines } from "./layout.ts";

export const listLines = ({ heading, items, command }: List): string[] =>
  items.length === 0 && !command ? [] : said(heading, ...items.map((item) => `  ${item}`), command);

/** The conclusion comes last, where the eye is. */
export function summaryText({ conclusion, tables, lists, warnings }: Summary): string {
  return paragraphs(
    ...tables.map(tableLines),
    ...lists.map(listLines),
    warnings.map((warning) => `Warning: ${warning}`),
    conclusion,
  );
}
