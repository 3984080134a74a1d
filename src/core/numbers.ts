export const DECIMAL_SOURCE = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?`;

const DECIMAL = new RegExp(`^${DECIMAL_SOURCE}$`);

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

/** Undefined for anything but a finite decimal number, with or without blanks around it. */
export function numberIn(text: string | undefined): number | undefined {
  return text !== undefined && isDecimal(text.trim()) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
