// Short labels for long names, which stay as distinct as the names are.

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** A name that is too long keeps its end if that tells it from the others, and else the place where it parts from them. */
export function distinctLabels(names: string[], longest: number): string[] {
  const room = longest - 1;
  const labels = names.map((name, own) => {
    if (name.length <= longest) return name;
    const others = names.filter((_, at) => at !== own);
    const parting = Math.max(0, ...others.map((other) => sharedLength(name, other)));
    if (parting >= name.length - room && !others.some((other) => other.endsWith(name.slice(-room))))
      return `…${name.slice(-room)}`;
    const start = Math.max(Math.min(parting - Math.floor(room / 2), name.length - room), 0);
    return `${start > 0 ? "…" : ""}${name.slice(start, start + room - 1)}…`;
  });
  return labels.map((label, own) =>
    labels.indexOf(label) === labels.lastIndexOf(label) ? label : `${own + 1}: ${label.slice(4)}`,
  );
}
