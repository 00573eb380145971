import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { page } from '../../../src/controller/page/page.ts';

it.each(['script', 'style'])('allows its one inline %s by hash, and no other', (tag) => {
  const { html, contentSecurityPolicy } = page();
  const texts = [...html.matchAll(new RegExp(`<${tag}>(.*?)</${tag}`, 'gs'))].map(([, text]) => text);
  expect(texts).toHaveLength(1);
  const hash = createHash('sha256').update(texts[0]).digest('base64');
  expect(contentSecurityPolicy.split('; ')).toContain(`${tag}-src 'sha256-${hash}'`);
});
