// Node links an import only to names that it can see. Where it cannot, a small module stands in for the imported one.
import { contextCall } from "./translate.ts";

/** The name under which a stand-in exports all that `import * as` would take. */
const WHOLE = '"all exports"';

/** The names that a statement takes, up to its `from`. It is in esbuild's layout, with no comment in it. */
export function namesIn(statement: string): string[] {
  const [, head, list = ""] = /^\w+\s*([^{"]*)(?:\{([^}]*)})?/.exec(statement) ?? [];
  const names = list.split(",").map((item) => item.trim().split(" as ")[0].replace(/^"|"$/g, ""));
  return [...new Set([...(/^(?!from\b)[^\s*]/.test(head) ? ["default"] : []), ...names])].filter(Boolean);
}

const literal = (value: unknown): string => JSON.stringify(value);

/** For CommonJS and JSON, with the statement that imports it. */
export function forCommonJs(
  statement: string,
  names: string[],
  path: string,
  from: string,
): [statement: string, text: string] {
  const lines = [
    `const all = ${contextCall(from)}.importCommonJs(${literal(path)}, ${literal(names)});`,
    ...(statement.includes("* as") ? [`export { all as ${WHOLE} };`] : []),
    ...names.map((name, at) => `const _${at} = all[${literal(name)}]; export { _${at} as ${literal(name)} };`),
  ];
  return [statement.replace(/\* as (\S+)/, `{ ${WHOLE} as $1 }`), lines.join("\n")];
}

/** TypeScript that is compiled to CommonJS may pass a type on as if it were a value. */
export function forTypes(url: string, values: string[], types: string[]): string {
  return `export { ${values.map(literal)} } from ${literal(url)}; let none; export { ${types.map((name) => `none as ${literal(name)}`)} };`;
}
