// Most chunks hold nothing but paths. One text and one array cross to a thread several times faster than objects.
import type { Item } from "../engine/protocol.ts";

export type PackedItems = Item[] | { instances: Int32Array; paths: string };

/** No path holds it. */
const SEPARATOR = "\0";

function isOnlyPath(item: Item): boolean {
  let fields = 0;
  for (const _ in item) fields++;
  return fields === 2 && typeof item.source === "string";
}

export function packItems(items: Item[]): PackedItems {
  if (items.length === 0 || !items.every(isOnlyPath)) return items;
  return {
    instances: new Int32Array(items.map(({ instance }) => instance)),
    paths: items.map(({ source }) => source).join(SEPARATOR),
  };
}

export function unpackItems(packed: PackedItems): Item[] {
  if (Array.isArray(packed)) return packed;
  return packed.paths.split(SEPARATOR).map((source, at) => ({ instance: packed.instances[at], source }));
}
