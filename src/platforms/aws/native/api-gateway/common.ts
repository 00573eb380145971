import { allPages } from '../../client/aws.ts';
import type { Call, Tagging } from '../../provider.ts';
import { changedOf, lacking } from '../shared.ts';

export interface Patch {
  readonly op: 'add' | 'remove' | 'replace';
  readonly path: string;
  readonly value?: unknown;
}

export const escaped = (key: string): string => key.replaceAll('~', '~0').replaceAll('/', '~1');

/** Sets each of these properties that has changed. */
export function replacements(on: Call, names: string): Patch[] {
  return settingPatches('', changedOf(on, names, ''));
}

/** Under `path`, each goes by its name with a small first letter. */
export function settingPatches(path: string, wanted: object): Patch[] {
  return Object.entries(wanted).map(([name, value]: [string, unknown]) => ({
    op: 'replace',
    path: `${path}/${name.replace(/^./, (letter) => letter.toLowerCase())}`,
    value,
  }));
}

/** Turns one map into another. */
export function entryPatches(path: string, now: object = {}, wanted: object = {}): Patch[] {
  return [
    ...lacking(Object.keys(now), Object.keys(wanted)).map((key): Patch => ({ op: 'remove', path: `${path}/${key}` })),
    ...lacking(Object.entries(wanted), Object.entries(now)).map(
      ([key, value]): Patch => ({ op: 'replace', path: `${path}/${key}`, value }),
    ),
  ];
}

export function gatewayTags<Known>(pathOf: (on: Call<Known>) => string): Tagging<Known> {
  const arnOf = (on: Call<Known>): string => `arn:${on.aws.partition}:apigateway:${on.aws.region}::${pathOf(on)}`;
  return {
    add: (on, tags) => on.aws.apiGateway('TagResource', { resourceArn: arnOf(on), tags }),
    remove: (on, tagKeys) => on.aws.apiGateway('UntagResource', { resourceArn: arnOf(on), tagKeys }),
  };
}

export function allItems<Item>(
  ask: (page: {
    limit: number;
    position: string | undefined;
  }) => Promise<{ items?: Item[] | undefined; position?: string | undefined }>,
): Promise<Item[]> {
  return allPages(async (position) => {
    const page = await ask({ limit: 500, position });
    return [page.items, page.position];
  });
}
