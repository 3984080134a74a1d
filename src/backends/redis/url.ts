/** Any text, with the credentials of a Redis URL in it masked. */
export function withoutPassword(text: string): string {
  if (!/rediss?:\/\//i.test(text)) return text;
  return text.replace(/(rediss?:\/\/).*@/is, "$1***@").replace(/([?&]\w*password=)[^&]*/gi, "$1***");
}
