export default globalThis[Symbol.for("untildone.vitest")];
