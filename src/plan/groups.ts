// `--group`. The record finds each instance's group itself, and trusts that the expression ends.
import { capturedIn } from "../core/common-folder.ts";
import { counted, said } from "../core/words.ts";
import { withPatience } from "../engine/search.ts";

export function groupWarnings(source: string, instances: string[]): string[] {
  const pattern = new RegExp(source);
  const without = withPatience(source, () => instances.filter((path) => !capturedIn(path, pattern)));
  return said(
    without.length > 0 &&
      `--group captures nothing in ${counted(without.length, "path")}, such as ${without[0]}, where the folder stays the group`,
  );
}
