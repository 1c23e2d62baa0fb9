/** `fold` changes whenever the code that folds events does, so that no older checkpoint is trusted. */
export const build: { version: string; fold: string } =
  typeof BUILD === "undefined" ? { version: "source", fold: "source" } : BUILD;
