/** `fold` changes whenever the code that folds events does, and `source` with any code, so that no older cache is trusted. */
export const build: NonNullable<typeof BUILD> =
  typeof BUILD === "undefined" ? { version: "source", fold: "source", source: "source" } : BUILD;
