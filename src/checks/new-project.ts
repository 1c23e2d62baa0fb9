import { join } from "node:path";
import { entriesOf } from "../util/folders.ts";

/** What a person puts in a folder before there is any code: a specification, a licence, pictures, sample data. */
const PAPER =
  /^[^.]*(readme|licen[cs]e|notice|copying)[^.]*$|\.(md|mdx|markdown|txt|rst|adoc|org|pdf|docx?|png|jpe?g|gif|svg|webp|csv|tsv|jsonl)$/i;
/** At the top of a project, such a file is a manifest or a tool's configuration. */
const DATA = /\.(json|ya?ml|toml|xml|in|out|expected)$/i;
const MANIFEST_IN_TEXT = /^(CMakeLists|requirements.*)\.txt$/;

/** Whether the folder holds no program yet, so that its checks may need files that the work has still to make. */
export function isNewProject(folder: string, isTop = true): boolean {
  const visible = entriesOf(folder).filter(({ name }) => !name.startsWith("."));
  const isPaper = (name: string): boolean =>
    !MANIFEST_IN_TEXT.test(name) &&
    (PAPER.test(name) || (!isTop && DATA.test(name) && name !== "package.json"));
  // Files first: an existing project nearly always shows itself there, and no folder need be read.
  return (
    visible.every((entry) => entry.isDirectory() || isPaper(entry.name)) &&
    visible.every((entry) => !entry.isDirectory() || isNewProject(join(folder, entry.name), false))
  );
}
