import type { Window } from '../../git/writer/model.ts';
import { messageOf } from '../../model/diagnostic.ts';
import { count } from '../../report/text.ts';
import type { LiveChange, Snapshot } from '../model.ts';
import { type LiveVariables, liveVariables, type ResyncVariables, resyncVariables } from './variables.ts';

export const TEMPLATE_NAMES = ['live', 'reconcile', 'request'] as const;
export type TemplateName = (typeof TEMPLATE_NAMES)[number];
export type Templates = { readonly [Name in TemplateName]?: string | undefined };

/** One target's commit messages. Neither method throws. */
export interface Messages {
  live(window: Window<LiveChange>): string;
  resync(snapshots: readonly Snapshot[]): string;
}

/** A template that fails never costs a commit: `failed` is told, and the message is the one without a template. */
export async function openMessages(
  target: string,
  templates: Templates,
  failed: (name: TemplateName, reason: string) => void,
): Promise<Messages> {
  const renderers = new Map<TemplateName, (variables: object) => string>();
  for (const name of TEMPLATE_NAMES) {
    const text = templates[name];
    if (text?.trim()) renderers.set(name, (await import('./liquid.ts')).compile(text));
  }
  const render = (name: TemplateName, variables: object): string | undefined => {
    try {
      const message = renderers.get(name)?.(variables);
      if (message?.trim() === '') throw new Error('the message is blank');
      return message;
    } catch (error) {
      failed(name, messageOf(error));
      return undefined;
    }
  };
  return {
    live(window) {
      const variables = liveVariables(target, window);
      if (window.request !== undefined) return render('request', variables) ?? window.request;
      return render('live', variables) ?? liveMessage(variables);
    },
    resync(snapshots) {
      const variables = resyncVariables(target, snapshots);
      return render('reconcile', variables) ?? resyncMessage(variables);
    },
  };
}

function liveMessage({ Count, Resources }: LiveVariables): string {
  const lines = Resources.map((resource) => `- [${resource.Operation}] ${resource.toString()}`);
  return [`chore: sync ${count(Count, 'resource')}`, '', ...lines].join('\n');
}

function resyncMessage({ Count, Resource, Namespace, ResourceVersion }: ResyncVariables): string {
  const place = Namespace && ` in ${Namespace}`;
  const version = ResourceVersion && ` (last resourceVersion: ${ResourceVersion})`;
  return `chore: reconcile ${Count} ${Resource || 'resources'}${place}${version}`;
}
