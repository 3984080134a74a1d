export const DECIMAL_SOURCE = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?`;

const DECIMAL = new RegExp(`^${DECIMAL_SOURCE}$`);

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

/** A word that starts like a number, up to the next blank, so that 1,234 is not taken for 1. */
export const FIGURE_SOURCE = String.raw`[+-]?\.?\d\S*`;

/** Like `numberIn`, for a number in a sentence: a unit of time, a percent sign or punctuation may follow it. */
export function figureIn(text: string | undefined): number | undefined {
  return numberIn(text?.trim().replace(/(?<=\d)(?:[m\u00b5un]?s|%)?[,;.)]?$/, ""));
}

/** Undefined for anything but a finite decimal number, with or without blanks around it. */
export function numberIn(text: string | undefined): number | undefined {
  return text !== undefined && isDecimal(text.trim()) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
