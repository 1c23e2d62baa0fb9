const MAX_MB = 1;
const MAX_DEPTH = 64;

/** The limit that a call's arguments break, told to the model. They are measured before anything parses them. */
export function limitBrokenBy(json: string): string | undefined {
  if (Buffer.byteLength(json) > MAX_MB * 2 ** 20)
    return `The arguments are over the limit of ${MAX_MB} MB, so nothing was run. Do the work in smaller calls.`;
  if (depthOf(json) > MAX_DEPTH)
    return `The arguments are nested deeper than the limit of ${MAX_DEPTH} levels, so nothing was run.`;
  return undefined;
}

function depthOf(json: string): number {
  let [depth, deepest, inString] = [0, 0, false];
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === "\\") index++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "[" || character === "{") deepest = Math.max(deepest, ++depth);
    else if (character === "]" || character === "}") depth--;
  }
  return deepest;
}
