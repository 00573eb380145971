import { formatPath } from '../../model/field-path.ts';
import type { EditRequest } from '../../model/format.ts';
import { stringifyJson } from '../json.ts';

const LONGEST_SHOWN = 2000;

/** Capture has turned down what is secret before it asks for an edit. */
export function whatToDo(request: EditRequest): string {
  if (request.kind === 'remove') return 'remove it';
  if (request.value === undefined) return `remove ${formatPath(request.path)}`;
  const text = stringifyJson(request.value);
  return `set ${formatPath(request.path)} to ${text.length > LONGEST_SHOWN ? 'what `trueup drift` shows' : text}`;
}
