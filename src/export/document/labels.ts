// Shortens wide labels to what tells them apart. Each step is taken only while some label is still too wide:
//   anneal[moves=1e5,temperature=30,cooling=0.9]
//   …temperature=30,cooling=0.9    the words that all such labels share are left out
//   te…=30,co…=0.9                 the names of parameters are cut
// What is still too wide then keeps the stretch around the place where it parts from the others.

import { groupBy } from "../../core/lists.ts";

/** A flag of a command and its value are one word, so that the value keeps its name. */
const WORD_END = /(?<=[/,[])|(?=@)|(?<= )(?:(?=--?[a-z])|(?<! --?[a-z][\w-]* ))/i;
const PARAMETER_NAME = /[\w.-]+(?==)/g;

/** A label's family is the labels that start with the same word, so a short one changes along with its wide siblings. */
function dropSharedWords(labels: string[], width: number): string[] {
  const split = labels.map((label) => label.split(WORD_END));
  const wideStarts = new Set(split.flatMap(([first], index) => (labels[index].length > width ? first : [])));
  const family = split.filter(([first]) => wideStarts.has(first));
  if (family.length < 2) return labels;
  const [model] = family;
  const sharedFromStart = model.map((word, at) => family.every((words) => words[at] === word));
  const sharedFromEnd = model.map((_, at) => family.every((words) => words.at(-1 - at) === model.at(-1 - at)));
  const isShared = (at: number, words: string[]): boolean =>
    sharedFromStart[at] || sharedFromEnd[words.length - 1 - at];
  // A label that is all shared, such as that of a solver beside its revisions, would have nothing left to be known by.
  if (family.some((words) => words.every((_, at) => isShared(at, words)))) return labels;
  const shorter = split.map((words, index) => {
    if (!wideStarts.has(words[0])) return labels[index];
    const kept = words.map((word, at) => (isShared(at, words) ? "…" : word));
    const label = kept.join("").replace(/[, ]?…+/g, "…");
    return label.includes("[") ? label : label.replace(/]$/, "");
  });
  return new Set(shorter).size === labels.length ? shorter : labels;
}

function cutParameterNames(labels: string[], width: number): string[] {
  let shorter = labels;
  for (let length = 12; length > 0 && shorter.some((label) => label.length > width); length--) {
    const cut = (name: string): string => (name.length > length + 1 ? `${name.slice(0, length)}…` : name);
    shorter = labels.map((label) => label.replace(PARAMETER_NAME, cut));
  }
  return new Set(shorter).size === labels.length ? shorter : labels;
}

function sharedLength(a: string, b = ""): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function keepParting(labels: string[], width: number): string[] {
  const sorted = labels.toSorted();
  const places = new Map(sorted.map((label, place) => [label, place]));
  const shorter = labels.map((label) => {
    if (label.length <= width) return label;
    const place = places.get(label) ?? 0;
    const parting = Math.max(sharedLength(label, sorted[place - 1]), sharedLength(label, sorted[place + 1]));
    if (parting < width - 1) return `${label.slice(0, width - 1)}…`;
    const start = parting - Math.floor(width / 2);
    return start + width - 1 >= label.length
      ? `…${label.slice(1 - width)}`
      : `…${label.slice(start, start + width - 2)}…`;
  });
  const alike = groupBy(shorter, (label) => label);
  return shorter.map((label, index) =>
    alike.get(label)?.length === 1 ? label : `${index + 1}: ${label}`.slice(0, width),
  );
}

/** Equal labels stay equal, and different ones stay different. */
export function shortLabels(labels: string[], width: number): string[] {
  const distinct = [...new Set(labels)];
  let shorter = distinct;
  for (const step of [dropSharedWords, cutParameterNames, keepParting])
    if (shorter.some((label) => label.length > width)) shorter = step(shorter, width);
  const byLabel = new Map(distinct.map((label, index) => [label, shorter[index]]));
  return labels.map((label) => byLabel.get(label) ?? label);
}

/** Gives a function that names each of these paths without the folders that they all start with. */
export function withoutSharedFolders(paths: string[]): (path: string) => string {
  const split = paths.map((path) => path.split("/"));
  const isShared = (step: number): boolean =>
    split.every((path) => path.length > step + 1 && path[step] === split[0][step]);
  let shared = 0;
  while (split.length > 0 && isShared(shared)) shared++;
  return (path) => path.split("/").slice(shared).join("/") || path;
}
