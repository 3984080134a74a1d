// Tables as LaTeX, which compiles alone and can also be taken into a paper by \input.
import { range } from "../../core/lists.ts";
import { printable, said, shortened } from "../../core/words.ts";
import type { Summary } from "../summary.ts";
import type { Table } from "../words/tables.ts";
import { asPrinted, escapeTex } from "./escape.ts";

/** In the width of a digit, with a gap after each column. */
const [PAGE_WIDTH, GAP] = [103, 2.6];
const MOST_FLOATING_ROWS = 40;
/** LaTeX holds only so many tables back for later pages. */
const MOST_FLOATS = 12;
const LONGEST_NOTE = 1000;

// LaTeX makes \@nodocument mean \relax once a document has begun.
const OPENING = String.raw`% Written by solvepool. Compile this file as it is, or \input it into a paper that uses booktabs and longtable.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\solvepoolbegin{}\def\solvepoolend{}
\else
  \def\solvepoolbegin{\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs,longtable}\begin{document}}
  \def\solvepoolend{\end{document}}
\fi
\solvepoolbegin`;

const nameOf = (heading: string): string => heading.replace(/^>/, "");

function widthOf(given: string): number {
  const text = asPrinted(given);
  const count = (kind: RegExp): number => text.match(kind)?.length ?? 0;
  return text.length + 0.7 * count(/[A-Zmw#%&+<=>@]|[^ -~]/g) - 0.3 * count(/[ .,:;()[\]fijl]/g);
}

/** The columns of each part of a table that is too wide for a page. Each part repeats those that name a row. */
function partsOf({ headings, rows, keys = 1 }: Table): number[][] {
  const widths = headings.map(
    (heading, at) => GAP + rows.reduce((most, row) => Math.max(most, widthOf(row[at])), widthOf(nameOf(heading))),
  );
  const parts = [range(keys)];
  for (let at = keys; at < headings.length; at++) {
    const last = parts[parts.length - 1];
    const width = [...last, at].reduce((total, own) => total + widths[own], 0);
    if (width > PAGE_WIDTH && last.length > keys) parts.push([...range(keys), at]);
    else last.push(at);
  }
  return parts;
}

const cellText = (cell: string, isNumber: boolean): string =>
  isNumber && /^-\d/.test(cell) ? `$-$${escapeTex(cell.slice(1))}` : escapeTex(cell);

function partText({ headings, rows, best }: Table, columns: number[], caption: string): string {
  const isNumber = (at: number): boolean => headings[at].startsWith(">");
  // The rule before a row would take a bracket of any kind for its options.
  const lineOf = (cells: string[]): string => `${cells.join(" & ").replace(/^\(/, "{(}")} \\\\`;
  const head = ["\\toprule", lineOf(columns.map((at) => escapeTex(nameOf(headings[at])))), "\\midrule"];
  const body = rows.map((row, index) =>
    lineOf(
      columns.map((at) => {
        const text = cellText(row[at], isNumber(at));
        return best?.[index][at] ? `\\textbf{${text}}` : text;
      }),
    ),
  );
  const [layout, title] = [
    `{${columns.map((at) => (isNumber(at) ? "r" : "l")).join("")}}`,
    `\\caption{${escapeTex(caption)}}`,
  ];
  const lines =
    rows.length <= MOST_FLOATING_ROWS
      ? [
          "\\begin{table}[!htbp]",
          "\\centering\\small",
          title,
          "\\smallskip",
          `\\begin{tabular}${layout}`,
          ...head,
          ...body,
          "\\bottomrule",
          "\\end{tabular}",
          "\\end{table}",
        ]
      : [
          "{\\small",
          `\\begin{longtable}${layout}`,
          `${title} \\\\`,
          ...head,
          "\\endfirsthead",
          ...head,
          "\\endhead",
          "\\bottomrule",
          "\\endfoot",
          ...body,
          "\\end{longtable}}",
        ];
  return lines.join("\n");
}

function tableTexts(table: Table): string[] {
  const { caption = "", notes = [] } = table;
  const whole = said(caption.replace(/:$/, "."), ...notes.map((note) => shortened(note, LONGEST_NOTE))).join(" ");
  return partsOf(table).map((columns, part) =>
    partText(table, columns, part === 0 ? whole : `${caption.replace(/[:.]$/, "")} (continued).`.trim()),
  );
}

/** The conclusion and the warnings are comments, for the author. */
export function tex({ conclusion, tables, warnings }: Summary): string {
  const comments = [...conclusion, ...warnings.map((warning) => `Warning: ${warning}`)].map(
    (line) => `% ${printable(shortened(line, LONGEST_NOTE))}`,
  );
  const texts = tables.filter(({ rows }) => rows.length > 0).flatMap(tableTexts);
  const paged = texts.map((text, at) => (at > 0 && at % MOST_FLOATS === 0 ? `\\clearpage\n${text}` : text));
  const body = paged.length > 0 ? paged : ["There are no results."];
  return `${[OPENING, comments.join("\n"), ...body, "\\solvepoolend"].join("\n\n")}\n`;
}
