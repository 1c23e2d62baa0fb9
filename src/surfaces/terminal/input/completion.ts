import { resolve } from "node:path";
import { entriesOf } from "../../../util/folders.ts";
import type { SlashCommand } from "../../chat/session.ts";
import { spelledOut } from "../../text/plain.ts";
import type { MenuItem } from "../draw/menu.ts";
import type { Draft } from "./draft.ts";

type Offer = Omit<SlashCommand, "run">;

export interface Completion extends MenuItem {
  /** It takes the place of what lies between `from` and the cursor. */
  text: string;
  from: number;
  /** Whether Enter takes it too. A word that may as well begin a sentence needs Tab. */
  isSure: boolean;
}

const MOST_FILES = 200;

/** What the word at the cursor could become: a command, its first word, or a path after `@`. */
export function completions({ text, cursor }: Draft, offers: readonly Offer[], here: string): Completion[] {
  if (/\S/.test(text.charAt(cursor))) return [];
  const head = text.slice(0, cursor);
  const [, name, word] = /^\/(\S*)(?: (\S*))?$/.exec(head) ?? [];
  if (name !== undefined && word === undefined) {
    return offers
      .filter((offer) => offer.name.startsWith(name))
      .sort((a, b) => Number(b.name === name) - Number(a.name === name))
      .map(({ name, description }) => ({
        label: `/${name}`,
        note: description,
        text: `/${name} `,
        from: 0,
        isSure: true,
      }));
  }
  const [, folder, start] = /(?:^|\s)@(\S*\/|)([^\s/]*)$/.exec(head.slice(-500)) ?? [];
  if (folder !== undefined && start !== undefined) {
    return entriesOf(resolve(here, folder))
      .filter(({ name }) => name.startsWith(start) && (start !== "" || !name.startsWith(".")))
      .slice(0, MOST_FILES)
      .map((entry) => {
        const label = spelledOut(entry.name) + (entry.isDirectory() ? "/" : "");
        return {
          label,
          text: entry.isDirectory() ? label : `${label} `,
          from: cursor - start.length,
          isSure: false,
        };
      });
  }
  if (word === undefined) return [];
  return (offers.find((offer) => offer.name === name)?.words ?? [])
    .filter((label) => label.startsWith(word))
    .map((label) => ({ label, text: `${label} `, from: cursor - word.length, isSure: false }));
}
