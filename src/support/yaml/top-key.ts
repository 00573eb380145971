/** The spaces before the first line that is no comment, directive or `---`. */
const MARGIN = /^\uFEFF?( *)(?!---)[^\s#%]/m;

/** Whether a YAML text has a key at its top, however that is quoted or indented. It need not parse. Both are patterns. */
export function hasTopKey(text: string, key: string, value = ''): boolean {
  const margin = MARGIN.exec(text)?.[1]?.length ?? 0;
  return new RegExp(String.raw`^\uFEFF? {${margin}}["']?(?:${key})["']?[ \t]*:${value}`, 'm').test(text);
}
