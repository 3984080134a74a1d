// An option that the library passed over in silence would look as if it had taken effect.
import { SolvepoolError } from "./errors.ts";
import { listed, quoted } from "./words.ts";

const startsWith = (text: string, start: string): boolean => text.toLowerCase().startsWith(start.toLowerCase());

/** `otherNames` are what each key is called elsewhere, as in a flag. */
export function requireKnownKeys(
  owner: string,
  given: object,
  known: readonly string[],
  otherNames: Record<string, string> = {},
): void {
  for (const key in given) {
    if (known.includes(key) || given[key as keyof object] === undefined) continue;
    const meant = Object.hasOwn(otherNames, key)
      ? [otherNames[key]]
      : known.filter((name) => startsWith(name, key) || startsWith(key, name));
    const advice = meant.length > 0 ? `did you mean ${listed(meant, "or")}?` : `it takes ${listed(known)}`;
    throw new SolvepoolError(`${owner} has no option ${quoted(key)}; ${advice}`);
  }
}
