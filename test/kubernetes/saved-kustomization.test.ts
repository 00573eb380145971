import { describeSaved } from '../files/sample.ts';
import { manifest } from '../files/samples.ts';
import { yaml } from '../files/ways.ts';

const beside = { 'app/base.yaml': yaml({ ...manifest, data: { text: 'plain' } }) };
const common = { entry: 'app', field: ['data', 'text'] };

describeSaved('a kustomization', {
  ...common,
  file: 'app/kustomization.yaml',
  value: {
    generatorOptions: { disableNameSuffixHash: true },
    configMapGenerator: [{ name: 'motd', literals: ['text=welcome'] }],
  },
});

describeSaved("a kustomization's patch", {
  ...common,
  file: 'app/patch.yaml',
  value: manifest,
  takesUtf16: true,
  beside: { ...beside, 'app/kustomization.yaml': 'resources: [base.yaml]\npatches:\n  - path: patch.yaml\n' },
});
