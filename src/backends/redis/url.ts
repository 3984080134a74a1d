// This file stands apart from connection.ts, so that masking a URL does not load the Redis client.

/** Masks the credentials of a Redis URL that appears anywhere in the text. */
export function maskPassword(text: string): string {
  if (!/rediss?:\/\//i.test(text)) return text;
  return text.replace(/(rediss?:\/\/).*@/is, "$1***@").replace(/([?&]\w*password=)[^&]*/gi, "$1***");
}
