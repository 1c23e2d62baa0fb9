import type { Git } from "../git.ts";

/** Hands each item its blob, in order and in pieces, from one git process. `use` must read all of it. */
export async function eachBlob<Item extends { blob: string }>(
  git: Git,
  items: readonly Item[],
  use: (item: Item, content: AsyncIterable<Buffer>) => Promise<void>,
): Promise<void> {
  if (items.length === 0) return;
  const request = items.map(({ blob }) => `${blob}\n`).join("");
  await git.stream(["cat-file", "--batch", "--buffer"], request, async (output) => {
    const reader = new Reader(output[Symbol.asyncIterator]());
    for (const item of items) {
      const size = (await reader.line()).match(/ blob (\d+)$/)?.[1];
      if (size === undefined)
        throw new Error(`The snapshot store ${git.cwd} has lost the object ${item.blob}.`);
      await use(item, reader.bytes(Number(size)));
      await reader.line();
    }
  });
}

class Reader {
  #unread: Buffer = Buffer.alloc(0);

  constructor(private readonly chunks: AsyncIterator<Buffer>) {}

  async line(): Promise<string> {
    while (!this.#unread.includes("\n")) this.#unread = Buffer.concat([this.#unread, await this.#more()]);
    return this.#cut(this.#unread.indexOf("\n") + 1)
      .toString()
      .trimEnd();
  }

  async *bytes(count: number): AsyncGenerator<Buffer> {
    for (let left = count; left > 0; ) {
      if (this.#unread.length === 0) this.#unread = await this.#more();
      const piece = this.#cut(left);
      left -= piece.length;
      yield piece;
    }
  }

  #cut(most: number): Buffer {
    const piece = this.#unread.subarray(0, most);
    this.#unread = this.#unread.subarray(piece.length);
    return piece;
  }

  async #more(): Promise<Buffer> {
    const { done, value } = await this.chunks.next();
    if (done) throw new Error("git stopped in the middle of a snapshot's files.");
    return value;
  }
}
