const FREE_SHIPPING_FROM = 50;
const SHIPPING = 5;

export function subtotal(items) {
  return items.map((item) => item.price).reduce((sum, cost) => sum + cost, 0);
}

export function shipping(amount) {
  return amount > FREE_SHIPPING_FROM ? 0 : SHIPPING;
}
