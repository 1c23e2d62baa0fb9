import { join } from "node:path";
import { entriesOf } from "./folders.ts";
import { learnSecrets } from "./masking.ts";
import { readTypedFile } from "./typed-file.ts";

const ENV_FILE = /^\.env(rc|\..+)?$/;
/** These hold placeholders, which also stand in the project's code and tests. */
const EXAMPLE = /\.(example|sample|template|dist|defaults?|test|testing|ci)$/;
const NOT_THE_PROJECT = /^(\.|(node_modules|vendor|target|dist|build|venv|tests?|fixtures)$)/;
const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;
/** Deep enough for `apps/web/.env`, and bounded so that a huge workspace starts as quickly as a small one. */
const MAX_DEPTH = 2;
const MAX_FOLDERS = 200;
const MAX_CHARACTERS = 256 * 1024;

/** From now on, masks the secrets in the workspace's `.env` files. */
export function learnWorkspaceSecrets(workspace: string): void {
  let room = MAX_CHARACTERS;
  for (const path of envFiles(workspace)) {
    try {
      const text = readTypedFile(path).slice(0, room);
      room -= text.length;
      learnSecrets(parseEnvFile(text));
    } catch {
      // A folder called .env, as Python projects have, or a file that no tool could read either.
    }
  }
}

/** The variables that have a value of their own, and not one taken from another. */
export function parseEnvFile(text: string): Record<string, string> {
  const variables = [...text.matchAll(ASSIGNMENT)].map(([, name = "", double, single, back, bare = ""]) => {
    const value = double ?? single ?? back ?? (bare.split(/[ \t]#/, 1)[0] ?? "").trim();
    return [name, value] as const;
  });
  return Object.fromEntries(variables.filter(([, value]) => !/^\$(\w+|\{.*\}|\(.*\))$/.test(value)));
}

function* envFiles(workspace: string): Generator<string> {
  const folders = [{ path: workspace, depth: 0 }];
  for (const { path, depth } of folders) {
    for (const entry of entriesOf(path)) {
      const { name } = entry;
      if (ENV_FILE.test(name) && !EXAMPLE.test(name)) yield join(path, name);
      const hasRoom = depth < MAX_DEPTH && folders.length < MAX_FOLDERS;
      if (hasRoom && entry.isDirectory() && !NOT_THE_PROJECT.test(name))
        folders.push({ path: join(path, name), depth: depth + 1 });
    }
  }
}
