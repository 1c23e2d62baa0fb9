import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Snapshots } from "../../src/workspace/snapshots.ts";
import { writeFiles } from "../support/files.ts";
import { scratch } from "../support/scratch.ts";

test("what the checkout has changed always stays, even where a file meets a folder", async () => {
  const [store, workspace] = ["store", "work"].map((name) => join(scratch(), name));
  const snapshots = new Snapshots(store, workspace);
  const treeOf = (files) => {
    rmSync(workspace, { recursive: true, force: true });
    writeFiles(workspace, files);
    return snapshots.take();
  };
  const before = await treeOf({ edited: "1", deleted: "1", split: "1", same: "1" });
  const after = await treeOf({ edited: "2", "split/a": "2", same: "2", file: "2", "folder/a": "2" });
  const onto = await treeOf({ deleted: "3", split: "1", same: "2", "file/b": "3", folder: "3" });

  const { tree, conflicts } = await snapshots.merge({ before, after, onto });
  expect(conflicts.toSorted()).toEqual(["deleted", "edited", "file", "folder/a"]);
  expect(await snapshots.changes(onto, tree)).toEqual([
    { path: "split", status: "deleted" },
    { path: "split/a", status: "added" },
  ]);
});
