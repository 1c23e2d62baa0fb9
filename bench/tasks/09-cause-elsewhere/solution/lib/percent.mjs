export function percentOf(amount, percent) {
  return (amount * percent) / 100;
}
