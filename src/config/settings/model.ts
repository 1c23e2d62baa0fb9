import * as z from "zod";
import { Count } from "../quantities.ts";

/** Which model works, and how it is reached. Stored with the run, so never a key. */
export const modelSettings = {
  model: z.string().min(1),
  base_url: z.url({ protocol: /^https?$/, error: "expected a URL, such as http://localhost:8080/v1" }),
  context_window: Count,
};
