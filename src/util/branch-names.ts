/** Git keeps branches as paths, so a repository cannot have both `a` and `a/b`. */
export function branchesClash(one: string, other: string): boolean {
  return `${one}/`.startsWith(`${other}/`) || other.startsWith(`${one}/`);
}
