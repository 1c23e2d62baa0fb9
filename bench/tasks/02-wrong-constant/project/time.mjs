const SECONDS_PER_HOUR = 360;

export function toSeconds(hours) {
  return hours * SECONDS_PER_HOUR;
}
