import { didYouMean, messageOf } from '../../model/diagnostic.ts';
import type { Collection, LiveChange, Mirrored } from '../model.ts';
import { inLiquid, isGoTemplate } from './go-syntax.ts';
import { compile, liquid } from './liquid.ts';
import type { TemplateName } from './messages.ts';
import { liveVariables, resyncVariables } from './variables.ts';

export interface TemplateProblem {
  /** It follows the template's name. */
  readonly message: string;
  readonly hint: string;
}

const DEPLOYMENTS: Collection = {
  group: 'apps',
  version: 'v1',
  resource: 'deployments',
  kind: 'Deployment',
  isNamespaced: true,
  namespace: 'shop',
};
const SEEN = { namespace: 'shop', name: 'api', uid: '1', resourceVersion: '7', generation: 1 };
const OBJECT: Mirrored = { ...SEEN, collection: DEPLOYMENTS, content: {} };
const CHANGES: readonly LiveChange[] = [
  { ...OBJECT, operation: 'CREATE' },
  { ...OBJECT, operation: 'UPDATE' },
  { ...SEEN, collection: DEPLOYMENTS, operation: 'DELETE' },
];

const RENAMED: TemplateProblem = { message: 'uses "Revision", which is an old name', hint: 'Write ResourceVersion.' };

function samplesFor(name: TemplateName): readonly [object, ...object[]] {
  if (name === 'reconcile') {
    const snapshot = { collection: DEPLOYMENTS, resourceVersion: '7', objects: [OBJECT], spared: [] };
    return [resyncVariables('sample', [snapshot]), resyncVariables('sample', [{ ...snapshot, objects: [] }])];
  }
  const author = { outcome: 'resolved', user: 'alice' } as const;
  const request = name === 'request' ? 'Raise the limit' : undefined;
  return [
    liveVariables('sample', { changes: CHANGES, author, request }),
    liveVariables('sample', { changes: CHANGES.slice(0, 1), author, request }),
  ];
}

/** Renders samples, and looks at the names in the branches that those do not take. */
export function templateProblem(name: TemplateName, text: string): TemplateProblem | undefined {
  if (text.trim() === '') return undefined;
  if (isGoTemplate(text)) {
    const translated = inLiquid(text);
    const renamed = /\bRevision\b/.test(translated) ? ', where Revision is now ResourceVersion' : '';
    const equivalent = translated.replace(/\bRevision\b/g, 'ResourceVersion');
    return { message: 'is a Go template, and trueup reads Liquid', hint: `In Liquid${renamed}:\n${equivalent}` };
  }
  const samples = samplesFor(name);
  const known = Object.keys(samples[0]);
  try {
    const render = compile(text);
    const unknown = liquid.globalVariablesSync(text, { partials: false }).find((used) => !known.includes(used));
    if (unknown === 'Revision') return RENAMED;
    if (unknown !== undefined) {
      const hint = didYouMean(unknown, known) ?? `Use one of: ${known.join(', ')}.`;
      return { message: `uses "${unknown}", which is not one of its variables`, hint };
    }
    for (const sample of samples) render(sample);
    return undefined;
  } catch (error) {
    const reason = messageOf(error);
    if (/\bRevision\b/.test(reason)) return RENAMED;
    const hint = reason.includes('.Labels')
      ? 'An object may lack a label. Read it with a filter: {{ item | Label: "team" }}.'
      : 'Correct the template.';
    return { message: `cannot be rendered: ${reason}`, hint };
  }
}
