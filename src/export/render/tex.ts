// A document's tables as LaTeX, which compiles alone and can also be taken into a paper by \input.
import { range } from "../../core/lists.ts";
import { compact, printable, shortened } from "../../core/words.ts";
import {
  type Document,
  limitRows,
  rowCount,
  sentenceText,
  splitColumns,
  type Table,
  tableNotes,
} from "../document/document.ts";
import { cellSpans, columnTexts, headingTexts, isNumeric } from "../document/format.ts";
import { asPrinted, escapeTex } from "./tex-escape.ts";

/** The width of a page, and of the gap after each column, in the width of a digit. */
const PAGE_WIDTH = 103;
const GAP = 2.6;
export const MOST_PAPER_ROWS = 5000;
const MOST_FLOATING_ROWS = 40;
/** LaTeX holds only so many tables back for later pages. */
const MOST_FLOATS = 12;
const LONGEST_CELL = 48;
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

/** Estimates the width of a text in a proportional font. */
function textWidth(text: string): number {
  const count = (kind: RegExp): number => text.match(kind)?.length ?? 0;
  return text.length + 0.7 * count(/[A-Zmw#%&+<=>@]|[^ -~]/g) - 0.3 * count(/[ .,:;()[\]fijl]/g);
}

/** `lines` are the heading and the rows, already escaped. A long table breaks across pages, and a short one floats. */
function environment(caption: string, layout: string, lines: string[][]): string {
  // The rule before a row would take a bracket of any kind for its options.
  const [heading, ...body] = lines.map((cells) => `${cells.join(" & ").replace(/^\(/, "{(}")} \\\\`);
  const head = `\\toprule\n${heading}\n\\midrule`;
  if (body.length <= MOST_FLOATING_ROWS)
    return String.raw`\begin{table}[!htbp]
\centering\small
\caption{${escapeTex(caption)}}
\smallskip
\begin{tabular}{${layout}}
${head}
${body.join("\n")}
\bottomrule
\end{tabular}
\end{table}`;
  return String.raw`{\small
\begin{longtable}{${layout}}
\caption{${escapeTex(caption)}} \\
${head}
\endfirsthead
${head}
\endhead
\bottomrule
\endfoot
${body.join("\n")}
\end{longtable}}`;
}

/** One environment, or several where the table is too wide for a page. */
function tableEnvironments(shown: Table, sectionTitle: string): string[] {
  const { columns, title = sectionTitle } = shown;
  const headings = headingTexts(columns, LONGEST_CELL, asPrinted);
  const texts = columns.map((column) => columnTexts(column, LONGEST_CELL, asPrinted));
  const widths = texts.map(
    (cells, column) =>
      GAP + Math.max(...[headings[column], ...cells].map((text) => textWidth(text.slice(0, LONGEST_CELL)))),
  );
  const cell = (column: number, row: number): string => {
    const { type, cells } = columns[column];
    const text = escapeTex(shortened(texts[column][row], LONGEST_NOTE));
    if (type === "detail" && texts[column][row].length > LONGEST_CELL)
      return `\\parbox[t]{20em}{\\raggedright ${text}\\strut}`;
    const signed = isNumeric(type) ? text.replace(/^-(?=\d)/, () => "$-$") : text;
    return cellSpans(type, cells[row])[0]?.isBest ? `\\textbf{${signed}}` : signed;
  };
  const caption = [`${title}.`, ...tableNotes(shown).map((note) => shortened(note, LONGEST_NOTE))].join(" ");
  return splitColumns(columns, widths, PAGE_WIDTH).map((part, index) =>
    environment(
      index === 0 ? caption : `${title} (continued).`,
      part.map((column) => (isNumeric(columns[column].type) ? "r" : "l")).join(""),
      [
        part.map((column) => escapeTex(headings[column])),
        ...range(rowCount(shown)).map((row) => part.map((column) => cell(column, row))),
      ],
    ),
  );
}

/** The sentences and the warnings become comments, for the author. */
export function tex({ answer, context, sections, warnings }: Document): string {
  const comments = compact(
    ...[...answer, ...context].map(sentenceText),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ).map((line) => `% ${printable(shortened(line, LONGEST_NOTE))}`);
  const tables = sections.flatMap(({ title, blocks }) =>
    blocks.flatMap((block) =>
      block.kind === "table" ? tableEnvironments(limitRows(block, MOST_PAPER_ROWS), title) : [],
    ),
  );
  const paged = tables.map((text, index) => (index > 0 && index % MOST_FLOATS === 0 ? `\\clearpage\n${text}` : text));
  const body = paged.length > 0 ? paged : ["There are no results."];
  return `${[OPENING, comments.join("\n"), ...body, "\\solvepoolend"].join("\n\n")}\n`;
}
