import { percentOf } from "./lib/percent.mjs";

export function discounted(price, percent) {
  return price - percentOf(price, percent);
}
