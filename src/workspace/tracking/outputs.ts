import { dirname, extname } from "node:path";

/**
 * What files that a build names anew each time have in common, such as dist/app.3f9a.js and dist/app.77c1.js: their
 * folder and their extension, without any word that holds a digit.
 */
export function familyOf(path: string): string {
  return `${dirname(path)}/*${extname(path)}`.replace(/[a-z]*\d[a-z\d]*/gi, "#");
}
