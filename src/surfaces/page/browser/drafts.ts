// What was typed and not yet sent. It outlasts a change of screen and a reload, but not the tab.

type Field = HTMLInputElement | HTMLTextAreaElement;

export function saveDraft(field: Field): void {
  const key = field.dataset.draft;
  if (key && field.value) sessionStorage.setItem(key, field.value);
  else if (key) sessionStorage.removeItem(key);
}

/** Fills the fields that have just been drawn. */
export function restoreDrafts(): void {
  for (const field of draftsIn(document))
    if (field.value === "") field.value = sessionStorage.getItem(field.dataset.draft ?? "") ?? "";
}

/** Gives a function that drops what the form holds now. Whatever is typed meanwhile stays. */
export function holdDrafts(form: HTMLFormElement): () => void {
  const held = draftsIn(form).map((field) => ({ field, sent: field.value }));
  return () => {
    for (const { field, sent } of held) {
      if (field.value.startsWith(sent)) field.value = field.value.slice(sent.length);
      saveDraft(field);
    }
  };
}

function draftsIn(parent: ParentNode): Field[] {
  return [...parent.querySelectorAll<Field>("[data-draft]")];
}
