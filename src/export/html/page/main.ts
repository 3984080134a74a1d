// The page's script: lays out the sections below the conclusion.
import type { HistoryData, PageData } from "./data.ts";
import { element, note } from "./dom.ts";
import { historySections } from "./history.ts";
import { runSections } from "./run.ts";

const data: PageData | HistoryData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const sections = "sets" in data ? historySections(data) : runSections(data);

const links = sections.map(({ id, firstChild }) =>
  Object.assign(element("a", firstChild?.textContent ?? ""), { href: `#${id}` }),
);
const warnings = data.warnings.map((warning) => element("p.warning", element("strong", "Warning: "), warning));
document
  .querySelector("main")
  ?.append(
    Object.assign(element("nav", ...links), { ariaLabel: "Sections" }),
    element("div", note("root" in data && data.root && `The instances are in ${data.root}`)),
    ...warnings,
    ...sections,
  );
