import assert from "node:assert/strict";
import test from "node:test";
import { shipping, subtotal } from "./cart.js";

test("a subtotal counts every unit", () => {
  assert.equal(subtotal([{ price: 4, quantity: 3 }]), 12);
});

test("a small order pays for shipping", () => {
  assert.equal(shipping(49), 5);
});

test("shipping is free from 50", () => {
  assert.equal(shipping(50), 0);
});
