/** Why work is aborted when the run is paused. The message says who or what paused it. */
export class Paused extends Error {}

/** Why work is aborted when the time budget runs out. */
export class OutOfTime extends Error {}
