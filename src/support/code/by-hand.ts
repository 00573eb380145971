import { Bytes } from '../../model/bytes.ts';
import { formatPath } from '../../model/field-path.ts';
import type { EditRequest } from '../../model/format.ts';
import { contains } from '../../model/value.ts';
import { stringifyJson } from '../json.ts';

const LONGEST_SHOWN = 2000;

export function whatToDo(request: EditRequest): string {
  if (request.kind === 'remove') return 'remove it';
  const { path, value, holdsSecret } = request;
  if (value === undefined) return `remove ${formatPath(path)}`;
  const text = holdsSecret || contains(value, (part) => part instanceof Bytes) ? undefined : stringifyJson(value);
  return `set ${formatPath(path)} to ${text && text.length <= LONGEST_SHOWN ? text : 'what `trueup drift` shows'}`;
}
