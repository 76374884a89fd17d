/** `original` with some methods replaced. The others still work on the original, and never meet the replacements. */
export function overriding<T extends object>(original: T, replacements: Partial<T>): T {
  return new Proxy(original, {
    get(target, key): unknown {
      const member: unknown = Reflect.get(Object.hasOwn(replacements, key) ? replacements : target, key);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
