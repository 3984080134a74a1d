// Elements are built from nodes and never from markup, so users' text stays text.

type Child = Node | string | false | undefined;

/** `tag` may carry classes, as in "div.card". */
export function element<Tag extends HTMLElement = HTMLElement>(tag: string, ...children: Child[]): Tag {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  if (classes.length > 0) node.className = classes.join(" ");
  node.append(...children.filter((child): child is Node | string => Boolean(child)));
  return node as Tag;
}

export function section(id: string, title: string, ...children: Child[]): HTMLElement {
  return Object.assign(element("section", element("h2", title), ...children), { id });
}

export function badge(text: string): HTMLElement {
  return element(`span.badge.${text.toLowerCase()}`, text);
}

/** A heading that starts with ">" makes its column right-aligned. */
export function cell(tag: "td" | "th", heading: string, content: Child): HTMLElement {
  return element(heading.startsWith(">") ? `${tag}.number` : tag, content);
}

export function table(headings: string[], rows: Child[][]): HTMLElement {
  const head = element("tr", ...headings.map((heading) => cell("th", heading, heading.replace(/^>/, ""))));
  const body = rows.map((row) => element("tr", ...row.map((content, column) => cell("td", headings[column], content))));
  return element("div.scroll", element("table", element("thead", head), element("tbody", ...body)));
}

/** Draws again whenever its width changes. */
export function responsive(draw: (width: number) => Element): HTMLElement {
  const frame = element("div.chart");
  let drawnAt = 0;
  new ResizeObserver(() => {
    if (frame.clientWidth === drawnAt) return;
    drawnAt = frame.clientWidth;
    requestAnimationFrame(() => frame.replaceChildren(draw(drawnAt)));
  }).observe(frame);
  return frame;
}
