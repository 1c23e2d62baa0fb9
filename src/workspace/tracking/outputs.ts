import { dirname } from "node:path";

/**
 * What files that a build names anew each time have in common, such as dist/app.3f9a.js and dist/app.77c1.js: their
 * folder and their extension, without any word that holds a digit.
 */
export function familyOf(path: string): string {
  const extension = path.match(/\.[a-z]{1,5}$/)?.[0] ?? "";
  return `${dirname(path)}/*${extension}`.replace(/[a-z]*\d[a-z\d]*/gi, "#");
}
