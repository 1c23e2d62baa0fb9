import { messageOf, UsageError } from "../../../util/errors.ts";
import { fit } from "../../text/fit.ts";
import { type Line, line } from "../../text/line.ts";
import { type MenuItem, menuRows, movedPick } from "../draw/menu.ts";
import { colors, lineRows } from "../draw/rows.ts";
import { INPUT_MARGIN } from "../frame.tsx";
import { draftOf, edited } from "../input/draft.ts";
import { draftRows } from "../input/layout.ts";
import type { Screen } from "../screen.tsx";

/** Thrown when the user leaves a question with Esc or Ctrl+C. */
export class Declined extends Error {}

const LEAVING = ["escape", "ctrl+c"];

export function askChoice<Item extends MenuItem>(
  screen: Screen,
  title: string,
  items: Item[],
): Promise<Item> {
  let picked = 0;
  return new Promise((resolve, reject) =>
    screen.show({
      draw: ({ width, height }) => ({
        above: [...titleRows(title, width), ...menuRows(items, picked, width, Math.max(1, height - 4))],
        below: ["", colors.dim(fit("↑ ↓ to choose · Enter to go on · Esc to leave", width))],
      }),
      press({ name }) {
        picked = movedPick(picked, items.length, name) ?? picked;
        if (name === "enter") resolve(items[picked] as Item);
        else if (LEAVING.includes(name)) reject(new Declined());
      },
    }),
  );
}

interface TextQuestion {
  title: string;
  hint: string;
  /** It shows as dots. */
  isSecret?: boolean;
  /** Throws for an answer that will not do, which is then asked for again. */
  check(answer: string): void;
}

export function askText(screen: Screen, { title, hint, isSecret, check }: TextQuestion): Promise<string> {
  let draft = draftOf("");
  let note = line(hint, "quiet");
  return new Promise((resolve, reject) =>
    screen.show({
      draw: ({ width }) => ({
        above: titleRows(title, width),
        input: draftRows(
          isSecret ? { ...draft, text: "•".repeat(draft.text.length) } : draft,
          width - INPUT_MARGIN,
          3,
        ),
        below: lineRows([note], width),
      }),
      press(key) {
        draft = edited(draft, key);
        if (LEAVING.includes(key.name)) reject(new Declined());
        if (key.name !== "enter") return;
        try {
          check(draft.text.trim());
          resolve(draft.text.trim());
        } catch (error) {
          note = line(messageOf(error), "bad");
        }
      },
    }),
  );
}

/** One of `names`, which typing narrows down, or any name typed in full. */
export function askName(screen: Screen, title: string, names: readonly string[]): Promise<string> {
  let [draft, picked] = [draftOf(""), 0];
  const items = (): MenuItem[] => {
    const typed = draft.text.trim();
    const others = names.filter((name) => name !== typed && name.toLowerCase().includes(typed.toLowerCase()));
    const matches = (names.includes(typed) ? [typed, ...others] : others).map((label) => ({ label }));
    const isNew = /^\S+$/.test(typed) && !names.includes(typed);
    return isNew ? [...matches, { label: typed, note: "as typed" }] : matches;
  };
  return new Promise((resolve, reject) =>
    screen.show({
      draw: ({ width, height }) => ({
        above: [
          ...titleRows(title, width),
          ...menuRows(items(), picked, width, Math.max(1, Math.min(12, height - 7))),
        ],
        input: draftRows(draft, width - INPUT_MARGIN, 1),
        below: [colors.dim(fit("Type to narrow the list · ↑ ↓ to choose · Enter to go on", width))],
      }),
      press(key) {
        const item = items()[picked];
        if (LEAVING.includes(key.name)) return reject(new Declined());
        if (key.name === "enter") return item && resolve(item.label);
        const moved = item && movedPick(picked, items().length, key.name);
        if (moved === undefined) draft = edited(draft, key);
        picked = moved ?? 0;
      },
    }),
  );
}

/** Shows `title` until `work` is done, and lets the user leave meanwhile. */
export function whileWaiting<Result>(screen: Screen, title: string, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    screen.show({
      draw: ({ width }) => ({ above: titleRows(title, width), below: [] }),
      press: ({ name }) => void (LEAVING.includes(name) && reject(new Declined())),
    });
    work.then(resolve, reject);
  });
}

export function tell(screen: Screen, ...lines: Line[]): void {
  screen.print((width) => ["", ...lineRows(lines, width)]);
}

function titleRows(title: string, width: number): string[] {
  return ["", ...lineRows([line(title, "strong")], width)];
}

export function demand(holds: boolean, otherwise: string): void {
  if (!holds) throw new UsageError(otherwise);
}
