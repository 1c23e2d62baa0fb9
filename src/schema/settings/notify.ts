import * as z from "zod";

export const notifySettings = {
  /** A shell command, run when a run ends or needs a person. It gets the event on standard input. */
  notify: z.string({ error: "expected a command, such as notify-send untildone" }).trim().min(1),
};
