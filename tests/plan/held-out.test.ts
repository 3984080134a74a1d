import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { holdOut } from "../../src/plan/held-out.ts";
import { madeUpRecord } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";

function folderOf(count: number) {
  const paths = range(count).map((at) => `${at}.in`);
  return { paths, box: new Sandbox(Object.fromEntries(paths.map((path) => [path, path.padEnd(70)]))) };
}

test("one of each five instances is kept for the test, and at least three of six or more", () => {
  const { paths, box } = folderOf(23);
  const testOf = (count) => holdOut(paths.slice(0, count), box.root, undefined, undefined).test;
  expect([5, 6, 14].map((count) => testOf(count).length)).toEqual([0, 3, 3]);
  expect(testOf(23).map((at) => Math.floor(at / 5))).toEqual([0, 1, 2, 3]);
});

test("copies of an instance are all on one side, and only one of them is evidence", () => {
  const paths = range(30).map((at) => `${at}.in`);
  const splitOf = (kinds) =>
    holdOut(paths, new Sandbox(Object.fromEntries(paths.map((path, at) => [path, `${at % kinds}`]))).root);
  const { test: held, copies } = splitOf(10);
  expect([held, copies]).toEqual([
    [0, 10, 20].flatMap((shift) => held.slice(0, 3).map((at) => at + shift)),
    held.slice(3),
  ]);
  expect(splitOf(1)).toEqual({
    test: [],
    copies: [],
    warnings: [expect.stringContaining("tune recommends the starting setting")],
  });
});

test("an instance that a search has seen never joins its test", () => {
  const { paths, box } = folderOf(25);
  const earlier = madeUpRecord(paths.slice(5), ["s"], { tuning: { test: [0, 7], leads: [] } }, { cwd: box.root });
  expect(holdOut(paths, box.root, undefined, earlier).test).toEqual([expect.toBeOneOf(range(5)), 5, 12]);
  expect(() => holdOut(paths, box.root, { training: paths.slice(0, 24), test: ["24.in"] }, earlier)).toThrow(
    "--test: 24.in was a training instance of the search that is resumed",
  );
});

test("a test instance is refused if it is a training instance, under any name", async () => {
  const { paths, box } = folderOf(2);
  await box.shell("ln -s 0.in link.in; cp 1.in copy.in; echo 1 > short.in; echo 1 > same.in");
  const training = [...paths, "short.in"];
  const split = (path) => () => holdOut([...training, path], box.root, { training, test: [path] }, undefined);
  expect(split("link.in")).toThrow("--test: link.in is also a training instance");
  expect(split("copy.in")).toThrow("--test: copy.in is a copy of the training instance 1.in");
  expect(split("same.in")).toThrow("--test: same.in is a copy of the training instance short.in");
});
