import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { OPTIONS } from "../src/core/option-table.ts";
import { flagName } from "../src/core/options.ts";
import { ROOT } from "./support/paths.ts";

test("the reference names every flag, and every link in the docs leads somewhere", () => {
  const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8");
  const named = textOf("docs/reference.md").match(/--[\w-]+/g);
  expect(
    Object.values(OPTIONS)
      .map(flagName)
      .filter((flag) => !named.includes(flag)),
  ).toEqual([]);
  const anchorsOf = (page: string) =>
    textOf(page)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const broken = glob.sync(["*.md", "{docs,src}/**/*.md"], { cwd: ROOT }).flatMap((page) =>
    [...textOf(page).matchAll(/]\(([\w./-]*)(?:#([\w-]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("every file and folder that the architecture names exists", () => {
  const paths = glob.sync("{src,workers,tests}/**", { cwd: ROOT, onlyFiles: false, markDirectories: true });
  const named = readFileSync(join(ROOT, "docs/architecture.md"), "utf8").match(
    /(?<=`)[\w/-]+(\.(ts|h)|\.test\.ts|\/)(?=`)/g,
  );
  expect([named.length > 50, named.filter((name) => !paths.some((path) => `/${path}`.endsWith(`/${name}`)))]).toEqual([
    true,
    [],
  ]);
});
