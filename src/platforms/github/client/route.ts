/** A path of the API. What is put into it is one segment each, and a list is several. */
export function route(texts: TemplateStringsArray, ...parts: (string | number | readonly string[])[]): string {
  const encoded = parts.map((part) => (typeof part === 'object' ? part : [String(part)]).map(segmentOf).join('/'));
  return String.raw({ raw: texts }, ...encoded);
}

/** An empty name, or one of dots, would lead to another object however it is escaped. */
function segmentOf(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new Error(`"${name}" cannot be the name of anything on GitHub`);
  return encodeURIComponent(name);
}
