import { dirname, resolve } from 'node:path';
import { fail } from '../../model/diagnostic.ts';
import { Unknown } from '../../model/value.ts';
import { stringifyJson } from '../../support/json.ts';
import type { Scope } from './scope.ts';
import { Template } from './template.ts';

const S3_ADDRESSES = [
  /^s3:\/\/([^/]+)\/(.+)$/,
  /^https:\/\/s3[.-][^/]*\/([^/]+)\/([^?]+)/,
  /^https:\/\/([^/]+)\.s3[.-][^/]*\/([^?]+)/,
];

/** The CDK says where its file is. Otherwise `TemplateURL` is a file beside the parent, or an object in S3. */
export function nestedTemplate(scope: Scope, id: string): Template | Unknown {
  const address = stringifyJson(scope.nodeAt(['Resources', id, 'Properties', 'TemplateURL']) ?? null);
  const staged =
    scope.nodeAt(['Resources', id, 'Metadata', 'aws:asset:path']) ??
    scope.stack.app?.templates.find(({ key }) => address.includes(key))?.source.path;
  const url = typeof staged === 'string' ? staged : scope.textAt(['Resources', id, 'Properties', 'TemplateURL']);
  if (url === undefined)
    fail('a nested stack needs "TemplateURL"', 'Give it the path of a file, or the address of an object in S3.');
  if (url instanceof Unknown) return url;
  if (!/^\w+:\/\//.test(url)) {
    const file = resolve(dirname(scope.template.file), url);
    return scope.answers.ask(
      `${scope.stack.name} ${file}`,
      async () => new Template(file, await scope.stack.files.text(file)),
    );
  }
  if (scope.stack.app)
    fail(
      'the assembly does not say where its template is',
      'Synthesize it with the context aws:cdk:enable-asset-metadata set to true, as the CDK does.',
    );
  const [, Bucket, key = ''] =
    S3_ADDRESSES.map((form) => form.exec(url)).find(Boolean) ?? fail('TemplateURL is no address in S3', 'Correct it.');
  return scope.lookUp(`the template ${url}`, async (aws) => {
    const { Body } = await aws.s3('GetObject', { Bucket, Key: decodeURIComponent(key) });
    return new Template(url, (await Body?.transformToString()) ?? '');
  });
}
