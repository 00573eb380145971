import { CEL_STRING } from './scan.ts';

/** A key of a map or a position in a list. */
export type Key = string | number;

const NAME = String.raw`\w+(?:-+\w+)*`;
const STEP = new RegExp(String.raw`\.(${NAME})|\[(0|[1-9]\d*)\]|\["([^"\\\n]*)"\]|\['([^'\\\n]*)'\]`, 'gy');
const TOKEN = new RegExp(
  String.raw`${CEL_STRING}|\d+\.\d+(?:[eE][+-]?\d+)?|\w+|\.(?<=[\w)\]}]\s*\.)(\??)(${NAME})`,
  'g',
);
const IDENTIFIER = /^(?!(?:in|true|false|null)$)[A-Za-z_]\w*$/;

/** The keys of an expression that only names a value, such as `params.ports[0]`. It needs no CEL. */
export function plainPath(expression: string): Key[] | undefined {
  const root = /^\w*/.exec(expression)?.[0] ?? '';
  if (!IDENTIFIER.test(root)) return undefined;
  const path: Key[] = [root];
  let length = root.length;
  for (const [step, name, index, doubleQuoted, singleQuoted] of expression.slice(length).matchAll(STEP)) {
    path.push(name ?? doubleQuoted ?? singleQuoted ?? Number(index));
    length += step.length;
  }
  return length === expression.length ? path : undefined;
}

/** Turns `params.max-size` into `params["max-size"]`, which CEL would otherwise read as a subtraction. */
export function quoteDottedNames(expression: string): string {
  return expression.replaceAll(TOKEN, (token, optional: string | undefined, name: string | undefined) =>
    name === undefined || IDENTIFIER.test(name) ? token : `[${optional}"${name}"]`,
  );
}
