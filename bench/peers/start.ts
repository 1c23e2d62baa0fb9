import { rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../test/support/command.ts";
import type { Contender } from "./contenders.ts";
import type { Request } from "./server.ts";
import { against, type Row, rowOf } from "./table.ts";
import { begin, inNewPlace, inTurns, type Place, runUntil, type Sitting } from "./trial.ts";

const STARTS = 9;

/** From the start of the process to the end of its first request: the first time, and after that. */
export async function start({ us, peers, scale }: Sitting): Promise<Row[]> {
  const count = Math.ceil((STARTS * scale) / 3);
  const results = await inTurns([us, ...peers], 3, (contender) =>
    inNewPlace(async (place) => {
      // Ours lies beside the command, and not in the home.
      if (contender === us) rmSync(join(ROOT, "dist/compiled"), { recursive: true, force: true });
      const first = await wholeTurn(contender, place);
      const later: Request[] = [];
      while (later.length < count) later.push(await firstRequest(contender, place));
      return { first, later };
    }),
  );
  const later = new Map([...results].map(([who, taken]) => [who, taken.flatMap(({ later }) => later)]));
  return [
    against(
      rowOf("start to the first request, ms", later, ({ waitedMs }) => waitedMs),
      1,
      "no slower than Pi",
      "Pi",
    ),
    rowOf("the same, the first time after installing", results, ({ first }) => first.waitedMs),
    rowOf("the first request, bytes", later, ({ body }) => body.length),
  ];
}

/** Left to end by itself, so that it can store whatever makes its next start quicker. */
async function wholeTurn(contender: Contender, place: Place): Promise<Request> {
  const requests: Request[] = [];
  const trial = await begin(contender, place, {}, (request) => {
    requests.push(request);
    return { text: "Hello." };
  });
  const exitCode = await trial.exitCode;
  await place.crowd.end();
  if (exitCode !== 0 || !requests[0])
    throw new Error(`${contender.name} did not finish a turn (${exitCode}).`);
  return requests[0];
}

async function firstRequest(contender: Contender, place: Place): Promise<Request> {
  const request = await runUntil<Request>(contender, place, {}, (finish) => finish);
  await place.crowd.end();
  return request;
}
