// The reader's choices stand in the page's address, so that Back, a reload and a shared link all show the same view.

const choices = (): URLSearchParams => new URLSearchParams(location.search);

export const recalled = (key: string | undefined): string | undefined => (key && choices().get(key)) ?? undefined;

/** A value that is as at first is left out. */
export function remember(key: string | undefined, value: string | undefined): void {
  if (key === undefined) return;
  const search = choices();
  if (value === undefined) search.delete(key);
  else search.set(key, value);
  try {
    history.replaceState(null, "", Object.assign(new URL(location.href), { search: `${search}` }));
  } catch {
    // A page inside another site's frame may not change its address.
  }
}

export function remembered<Field extends HTMLInputElement | HTMLSelectElement>(
  key: string | undefined,
  field: Field,
): Field {
  const [first, earlier = first] = [field.value, recalled(key)];
  // Else the browser restores the field itself, and tells nobody.
  field.autocomplete = "off";
  field.value = earlier;
  if (field.value !== earlier) field.value = first;
  field.addEventListener("input", () => remember(key, field.value === first ? undefined : field.value));
  return field;
}
