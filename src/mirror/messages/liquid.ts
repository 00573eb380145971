import { Liquid } from 'liquidjs';
import { member } from '../../model/value.ts';
import { type ResourceVariables, shared } from './variables.ts';

const MOST_TEMPLATE_CHARACTERS = 16_384;
const MOST_MESSAGE_CHARACTERS = 2 ** 20;
const MOST_RENDER_MS = 1000;

/** With `templates` empty, no tag can read a file. */
export const liquid: Liquid = new Liquid({
  templates: {},
  strictVariables: true,
  strictFilters: true,
  ownPropertyOnly: true,
  parseLimit: MOST_TEMPLATE_CHARACTERS,
  renderLimit: MOST_RENDER_MS,
  memoryLimit: 8 * MOST_MESSAGE_CHARACTERS,
});

function labelOf({ Labels }: ResourceVariables, key: string): string {
  const value = member(Labels, key);
  return typeof value === 'string' ? value : '';
}

liquid.registerFilter('Label', labelOf);
liquid.registerFilter('LabelValues', (resources: readonly ResourceVariables[], key: string) =>
  [...new Set(resources.map((resource) => labelOf(resource, key)))].filter(Boolean).toSorted(),
);
liquid.registerFilter('LabelValue', (resources: readonly ResourceVariables[], key: string) =>
  shared(resources, (resource) => labelOf(resource, key)),
);

/** Throws if the template does not parse. What it returns throws past a limit, and for a name that stands for nothing. */
export function compile(text: string): (variables: object) => string {
  const parsed = liquid.parse(text);
  return (variables) => {
    // Tags such as `increment` write to the object that they are given.
    const message = liquid.renderSync(parsed, { ...variables }) as string;
    if (message.length > MOST_MESSAGE_CHARACTERS) throw new Error('the message is longer than 1 MiB');
    return message;
  };
}
