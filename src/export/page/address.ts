// The reader's choices stand in the page's address, so that Back, a reload and a shared link all show the same view.

const choices = new URLSearchParams(location.search);

function writeAddress(): void {
  try {
    history.replaceState(null, "", Object.assign(new URL(location.href), { search: `${choices}` }));
  } catch {
    // A page inside another site's frame may not change its address.
  }
}

// Each jump to a section is an entry in the history. Going back to one leaves the controls as they are, so its address
// has to follow them.
addEventListener("popstate", writeAddress);

export const recall = (key: string): string | undefined => choices.get(key) ?? undefined;

/** Pass undefined for a choice that is at its default, which keeps the address short. */
export function remember(key: string, value: string | undefined): void {
  if (value === undefined) choices.delete(key);
  else choices.set(key, value);
  writeAddress();
}

/** Sets a field from the address, and keeps the address up to date with it. */
export function bindToAddress<Field extends HTMLInputElement | HTMLSelectElement>(key: string, field: Field): Field {
  const initial = field.value;
  const recalled = recall(key) ?? initial;
  // The browser would otherwise restore the field itself, and fire no event.
  field.autocomplete = "off";
  field.value = recalled;
  // A select has no value if the address names an option that it lacks.
  if (field.value !== recalled) field.value = initial;
  field.addEventListener("input", () => remember(key, field.value === initial ? undefined : field.value));
  return field;
}
