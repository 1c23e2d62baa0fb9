import { createRequire } from "node:module";

createRequire(import.meta.url)("./vitest.cjs").followWorker(Reflect.get(globalThis, "__vitest_worker__"));
