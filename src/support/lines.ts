/** Each with its line ending. It uses no pattern, as one that spans a line of megabytes can overflow the stack. */
export function linesOf(text: string): string[] {
  const lines = text.split('\n');
  const unended = lines.pop();
  const ended = lines.map((line) => `${line}\n`);
  return unended ? [...ended, unended] : ended;
}
