/** One shell word that means exactly `text`. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** For a command that somebody is to read: quoted only where it must be. */
export function shellWord(text: string): string {
  return /^[\w./@:=+%-]+$/.test(text) ? text : quote(text);
}
