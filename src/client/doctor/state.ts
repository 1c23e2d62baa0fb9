import { accessSync, constants, mkdirSync } from "node:fs";
import { codeOf } from "../../util/errors.ts";
import { stateFolder } from "../../util/folders.ts";
import type { Probe } from "./probe.ts";

/** Finds nothing unless runs cannot be stored, as in a container whose home is read-only. */
export const stateProbe: Probe = async () => {
  const folder = stateFolder();
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    return [];
  } catch (error) {
    const detail = `Runs are kept in ${folder}, which cannot be written (${codeOf(error)}). Set UNTILDONE_HOME to a folder that can.`;
    return [{ name: "state", status: "problem", detail }];
  }
};
