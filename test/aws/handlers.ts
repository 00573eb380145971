/** moto runs no function, so the handler of a custom resource runs here. */
import type { Bed } from './bed.ts';

export interface HandlerEvent {
  RequestType: 'Create' | 'Update' | 'Delete';
  ResponseURL: string;
  PhysicalResourceId?: string;
  ResourceProperties: Record<string, unknown>;
  OldResourceProperties?: Record<string, unknown>;
}

/** `handle` gives the answer, or undefined to give none. Gives the events as they come. */
export function handleCustomResources(bed: Bed, handle: (event: HandlerEvent) => object | undefined) {
  const events: HandlerEvent[] = [];
  bed.on(/^lambda POST .*\/invocations|^sns Publish/, async ({ name, text }, next) => {
    const isTopic = name.startsWith('sns');
    const event: HandlerEvent = JSON.parse(isTopic ? new URLSearchParams(text).get('Message')! : text);
    events.push(event);
    const answer = handle(event);
    const body = JSON.stringify({ Status: 'SUCCESS', PhysicalResourceId: event.PhysicalResourceId, ...answer });
    if (answer) await fetch(event.ResponseURL, { method: 'PUT', body, headers: { 'content-type': '' } });
    return isTopic ? next() : { status: 202 };
  });
  return events;
}
