import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { GITHUB_API } from '../../scripts/git-bed.js';
import { pushAsColleague } from '../git/remote.ts';
import { lacksFile } from '../needs.ts';
import { Clone, stackWith } from './clone.ts';
import { Reviewer, shop } from './reviewer.ts';
import { type Exchange, standIn } from './stand-ins.ts';

interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly nullable?: boolean;
  readonly enum?: readonly unknown[];
  readonly items?: Schema;
  readonly oneOf?: readonly Schema[];
  readonly properties?: Record<string, Schema>;
}

const ROUTES = [
  [/commits\/\w+\/pulls$/, '/repos/{owner}/{repo}/commits/{commit_sha}/pulls'],
  [/pulls$/, '/repos/{owner}/{repo}/pulls'],
  [/pulls\/\d+$/, '/repos/{owner}/{repo}/pulls/{pull_number}'],
  [/comments$/, '/repos/{owner}/{repo}/issues/{issue_number}/comments'],
  [/comments\/\d+$/, '/repos/{owner}/{repo}/issues/comments/{comment_id}'],
  [/^\/user$/, '/user'],
] as const;
const isMissing = lacksFile(GITHUB_API, "GitHub's API description");
const description = isMissing ? {} : JSON.parse(readFileSync(GITHUB_API, 'utf8'));

function resolved(part: { $ref?: string } | undefined) {
  return part?.$ref
    ? part.$ref
        .split('/')
        .slice(1)
        .reduce((inner, key) => inner[key], description)
    : part;
}

/** The parts of a value that the schema does not have, or has otherwise. */
function departures(value: unknown, given: Schema | undefined, path: string): string[] {
  const schema: Schema | undefined = resolved(given);
  if (schema === undefined) return [`${path} is not described`];
  if (schema.oneOf) return departures(value, schema.oneOf[0], path);
  if (value === null) return schema.nullable ? [] : [`${path} is null`];
  if (Array.isArray(value)) return value.flatMap((item) => departures(item, schema.items, `${path}[]`));
  if (typeof value === 'object')
    return Object.entries(value).flatMap(([key, item]) => departures(item, schema.properties?.[key], `${path}.${key}`));
  const fits =
    (schema.type === 'integer' ? Number.isInteger(value) : typeof value === schema.type) &&
    (schema.enum?.includes(value) ?? true);
  return fits ? [] : [`${path} is not as described`];
}

function departuresOf(exchanges: readonly Exchange[]) {
  return exchanges.flatMap(({ path, method, query, body, status, answer }) => {
    const [, route = ''] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [];
    const { parameters = [], requestBody, responses } = description.paths[route][method.toLowerCase()];
    const schemas = Object.fromEntries(
      parameters.map(resolved).map(({ name, schema }: { name: string; schema: Schema }) => [name, schema]),
    );
    const typed = Object.entries(query).map(([name, text]) => [name, /^\d+$/.test(text) ? Number(text) : text]);
    const sent = requestBody?.content['application/json'].schema;
    return [
      ...departures(Object.fromEntries(typed), { properties: schemas }, `${method} query`),
      ...(body ? departures(body, sent, `${method} body`) : []),
      ...(sent?.required ?? []).filter((key: string) => body?.[key] === undefined),
      ...departures(answer, responses[status].content['application/json'].schema, `${method} answer`),
    ];
  });
}

it.skipIf(isMissing)("sends GitHub's stand-in, and gets from it, only what GitHub's own description has", async () => {
  const forge = await standIn('github');
  const clone = await Clone.of(forge.url);
  Object.assign(clone.env, forge.env);
  clone.hotfix({ a: 'two' });
  await clone.capture('--pr', ...forge.flags);
  pushAsColleague(forge.url, { 'trueup.yaml': stackWith({ a: 'two' }) });
  await clone.capture('--pr', ...forge.flags);

  const found = departuresOf(forge.exchanges);
  expect([forge.exchanges.map(({ method }) => method), found]).toEqual([['GET', 'POST', 'GET', 'PATCH'], []]);
});

it.skipIf(isMissing)('does the same for the comments that hold plans', async () => {
  const forge = await standIn('github');
  const reviewer = await Reviewer.of(forge);
  for (const value of ['two', 'three']) await reviewer.review('topic', shop({ a: value }));
  const methods = forge.exchanges.map(({ method }) => method);
  expect([methods.join(' '), departuresOf(forge.exchanges)]).toEqual(['GET GET GET POST GET GET PATCH', []]);
});

it.skipIf(isMissing)('does the same for a result, which it posts later if the forge is down', async () => {
  const forge = await standIn('github');
  const reviewer = await Reviewer.of(forge);
  const pull = await forge.propose('topic', shop({ a: 'two' }));
  await reviewer.merge();
  forge.interruptions.push(500, 500, 500);
  expect([await reviewer.commentsOn(pull), reviewer.bed.status().health]).toEqual([[expect.any(String)], 'healthy']);
  expect((await reviewer.commentsOn(pull))[1]).toContain('**It is applied.** Done: 1 update.');
  expect(departuresOf(forge.exchanges.filter(({ status }) => status !== 304))).toEqual([]);
});
