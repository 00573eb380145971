import { describe, expect, it } from 'vitest';
import { KUBECTL_YAML } from '../../formats/manifests/dialect.ts';
import { newDocument } from '../../support/yaml/new-document.ts';
import { definitionOf } from './definitions.ts';
import { KINDS } from './kinds.ts';

describe('deploy/crds', () => {
  it.each(KINDS)('has the definition of $kind as its schemas give it', async (kind) => {
    const head = '# Made by: npx vitest run src/controller/operator/definitions.test.ts -u\n';
    await expect(head + newDocument(definitionOf(kind), KUBECTL_YAML)).toMatchFileSnapshot(
      `../../../deploy/crds/${kind.plural}.yaml`,
    );
  });
});
