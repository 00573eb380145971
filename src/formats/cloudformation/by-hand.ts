import type { EditRequest } from '../../model/format.ts';
import { whatToDo } from '../../support/code/by-hand.ts';

export function byHand(construct: string, request: EditRequest): string {
  return `In the construct ${construct}, ${whatToDo(request)}.`;
}
