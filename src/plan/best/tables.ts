// A list of best known values as rows of cells, for each separator that it may have.
import { parse } from "csv-parse/sync";
import { attempt } from "../../core/errors.ts";
import { belongsToNumber, isDecimal } from "../../core/numbers.ts";

export interface Row {
  /** From 1. */
  line: number;
  cells: string[];
  isComment: boolean;
}

export interface Table {
  separator: string;
  /** Those with two cells or more. */
  rows: Row[];
}

export const BLANK = " ";
/** Those that may also stand inside a number or a name come last. */
const SEPARATORS = ["\t", ";", "|", ",", "->", "=>", "=", ":", BLANK];

/** Between blanks, a name, or a number with its unit, may take several words, and a remark ends the row. */
function cellsOfWords(all: string[], isName: (text: string) => boolean): string[] {
  const remark = all.findIndex((word) => /^[(#]/.test(word));
  const words = all.slice(0, remark > 0 ? remark : undefined).filter((word) => !/^([:=]|[-=]>|)$/.test(word));
  const inName = words.findLastIndex(
    (_, last) => last < 10 && last + 1 < words.length && isName(words.slice(0, last + 1).join(" ")),
  );
  const cells = inName > 0 ? [words.splice(0, inName + 1).join(" ")] : [];
  for (const word of words) {
    cells.push(belongsToNumber(word) && isDecimal(cells.at(-1) ?? "") ? `${cells.pop()} ${word}` : word);
  }
  return cells;
}

function rowsOf(text: string, separator: string, isName: (text: string) => boolean): Row[] {
  const read = (quote: string | false): Row[] => {
    const rows: Row[] = [];
    const delimiter = separator === BLANK ? [BLANK, "\t"] : separator;
    const take = (record: string[], { lines }: { lines: number }): null => {
      let cells = record.map((cell) => cell.trim().replace(/^(["'])(.*)\1$/, "$2"));
      const isComment = /^(#|\/\/)/.test(cells.find(Boolean) ?? "");
      if (isComment) cells = cells.map((cell) => cell.replace(/^(#+|\/\/)\s*/, ""));
      if (separator === BLANK) cells = cellsOfWords(cells, isName);
      // Markdown's rows start with a bar.
      if (separator === "|" && cells[0] === "") cells.shift();
      if (cells.length > 1) rows.push({ line: lines, cells, isComment });
      return null;
    };
    parse(text, {
      delimiter,
      quote,
      ltrim: separator === ",",
      relax_column_count: true,
      relax_quotes: true,
      on_record: take,
    });
    return rows;
  };
  // A quote that is never closed is only text.
  return attempt(() => read('"')) ?? read(false);
}

/** The lines of `text` end in LF. */
export function tablesIn(text: string, isName: (text: string) => boolean): Table[] {
  return SEPARATORS.filter((separator) => text.includes(separator)).map((separator) => ({
    separator,
    rows: rowsOf(text, separator, isName),
  }));
}
