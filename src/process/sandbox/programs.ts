import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isWithin, realPath } from "./policy.ts";

export function searchPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
}

/** A program on the PATH. One in a `distrusted` folder does not count, as a command may have put it there. */
export function findProgram(name: string, distrusted: readonly string[] = []): string | undefined {
  return searchPath()
    .map((folder) => join(folder, name))
    .find((path) => {
      const real = realPath(path);
      const isTrusted = !distrusted.some((folder) => folder !== "/" && isWithin(folder, path));
      return real !== undefined && isTrusted && allows(real, constants.X_OK);
    });
}

export function isWritable(path: string): boolean {
  return allows(path, constants.W_OK);
}

function allows(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}
