import { it } from 'vitest';
import { expectAsShown, guide } from '../guides/follow.ts';
import { ClusterProject } from './cluster.ts';

const FLUX_LABELS = ['kustomize.toolkit.fluxcd.io/name=shop', 'kustomize.toolkit.fluxcd.io/namespace=flux-system'];

it('the guide to Kubernetes works as it shows', async () => {
  const project = new ClusterProject();
  project.actAs('alice');
  // kubectl stands in for Flux, with its labels and field manager.
  const deploy = async (folder: string) => {
    const input = await project.kubectl('label', '--local', '-f', `${folder}/k8s`, '--output=json', ...FLUX_LABELS);
    await project.kubectl('apply', '--server-side', '--field-manager=kustomize-controller', '-f', '-', { input });
  };
  const author = { GIT_AUTHOR_NAME: 'A reader', GIT_COMMITTER_NAME: 'A reader', EMAIL: 'reader@example.com' };

  await expectAsShown(guide('kubernetes'), {
    env: { KUBECONFIG: project.kubeconfig, GIT_CONFIG_NOSYSTEM: '1', ...author },
    byHand: { 'Flux deploys': deploy },
    aliases: { [project.namespace]: 'shop' },
  });
});
