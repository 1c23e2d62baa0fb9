import type { Runner } from "./runner.ts";

export const tape: Runner = {
  name: "tape",
  language: "JavaScript",
  probe: { module: /\/tape\/lib\/results\.js$/, newest: 5 },
};
