export async function total(ids, priceOf) {
  let sum = 0;
  for (const id of ids) sum += await priceOf(id);
  return sum;
}
