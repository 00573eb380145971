import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Project } from '../project.ts';

it("kustomize, which clones remote bases with Git, is not told of a hook's repository", async () => {
  const project = new Project({
    'bin/kustomize': '#!/bin/sh\necho "repository: ${GIT_DIR:-none}" >&2\nexit 1\n',
    'app/kustomization.yaml': 'resources: []\n',
  });
  chmodSync(project.path('bin/kustomize'), 0o755);
  Object.assign(project.env, { PATH: `${project.path('bin')}:${project.env.PATH}`, GIT_DIR: project.path('.git') });
  expect((await project.run('validate', '-f', 'app')).stderr).toContain('repository: none');
});
