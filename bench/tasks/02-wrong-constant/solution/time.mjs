const SECONDS_PER_HOUR = 3600;

export function toSeconds(hours) {
  return hours * SECONDS_PER_HOUR;
}
