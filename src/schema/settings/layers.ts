const WORKER = ["agent", "model"];

/** Later layers win. Lists add up and maps merge by key, so that no layer drops another's rule. */
export function layered<T extends object>(...layers: T[]): T {
  const merged: Record<string, unknown> = {};
  for (const layer of layers.map(withoutUndefined)) {
    // One worker's name for a model means nothing to another, so a layer that names either replaces both.
    if (WORKER.some((key) => key in layer)) for (const key of WORKER) delete merged[key];
    for (const [key, value] of Object.entries(layer)) {
      const below = merged[key];
      if (Array.isArray(below) && Array.isArray(value)) merged[key] = union(below, value);
      else merged[key] = isMap(below) && isMap(value) ? { ...below, ...value } : value;
    }
  }
  return merged as T;
}

/** For layering with a spread, where an undefined value would hide the one below it. */
export function withoutUndefined<T extends object>(values: T): Partial<T> {
  return keeping(values, (key) => Reflect.get(values, key) !== undefined);
}

export function keeping<T extends object>(values: T, keep: (key: string) => boolean): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([key]) => keep(key))) as Partial<T>;
}

/** Items that are maps are compared by their content, so that giving one again does not double it. */
function union(below: unknown[], above: unknown[]): unknown[] {
  return [...new Map([...below, ...above].map((item) => [JSON.stringify(item), item])).values()];
}

function isMap(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
