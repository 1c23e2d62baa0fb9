import type { ChangedFile } from "../../schema/changes.ts";

/** More changed files than this in one place were most likely made by a tool. */
export const CROWD = 10;

const GENERATED =
  /(^|[/._-])(generated|gen|lock|min|map|snap|snapshots|pb2?)([/._-]|$)|(^|\/)(dist|build|out|vendor|node_modules|coverage)\/|\.sum$/i;

/**
 * Source before generated files, so that a list which is cut keeps what a reader came for. First come the files
 * that the model wrote by hand, then those whose names are not a tool's, then those with the fewest like them.
 */
export function inReadingOrder(files: readonly ChangedFile[], byHand: ReadonlySet<string>): ChangedFile[] {
  const kinds = [
    ({ path }: ChangedFile) => path.slice(0, path.lastIndexOf("/") + 1),
    ({ path, status }: ChangedFile) => `${status} ${/^[^/]*\//.exec(path)} ${/\.[^./]*$/.exec(path)}`,
  ];
  const crowds = kinds.map((kindOf) => {
    const sizes = new Map<string, number>();
    for (const file of files) sizes.set(kindOf(file), (sizes.get(kindOf(file)) ?? 0) + 1);
    return (file: ChangedFile) => Math.max(sizes.get(kindOf(file)) ?? 0, CROWD);
  });
  const ranks = [
    ({ path }: ChangedFile) => Number(!byHand.has(path)),
    ({ path }: ChangedFile) => Number(GENERATED.test(path)),
    ...crowds,
  ];
  return files.toSorted((a, b) => ranks.reduce((order, rank) => order || rank(a) - rank(b), 0));
}
