export default Reflect.get(globalThis, Symbol.for("untildone.vitest")) as unknown;
