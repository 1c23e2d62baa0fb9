/** Why work is aborted when the run is paused. The message says who or what paused it. */
export class Paused extends Error {
  /** With `handover`, another process goes on at once, so nobody needs to be told. */
  constructor(
    message?: string,
    readonly handover = false,
  ) {
    super(message);
  }
}

/** Why work is aborted when the time budget runs out. */
export class OutOfTime extends Error {}
