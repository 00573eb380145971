/** Spells TypeScript's types. */
export interface Member {
  readonly name: string;
  readonly type: string;
  readonly isRequired?: boolean | undefined;
  readonly description?: string | undefined;
}

export function objectText(members: readonly Member[], rest?: string): string {
  const lines = members.map(({ name, type, isRequired, description }) => {
    const comment = description ? `/** ${description.replaceAll('*/', '*\\/').replaceAll(/\s+/g, ' ')} */\n` : '';
    return `${comment}${/^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name)}${isRequired ? '' : '?'}: ${type};`;
  });
  if (rest !== undefined) lines.push(`[key: string]: ${rest};`);
  return lines.length === 0 ? 'Record<string, never>' : `{\n${lines.join('\n').replaceAll(/^/gm, '  ')}\n}`;
}

/** One constructor, and the names that lead to it, as in `aws.SQS.Queue`. */
export interface Maker {
  readonly path: readonly string[];
  readonly type: string;
  readonly description: string;
}

export interface Part {
  readonly declarations: readonly string[];
  readonly makers: readonly Maker[];
}

export function capitalised(name: string): string {
  return name.replaceAll(/(?:^|\W+)(\w)/g, (_, letter: string) => letter.toUpperCase());
}
