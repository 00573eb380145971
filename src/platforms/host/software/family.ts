import type { Family } from '../family.ts';
import { buildType } from './build.ts';
import { findContainers } from './container/find.ts';
import { containerType } from './container/type.ts';
import { findDownloads } from './download/find.ts';
import { downloadType } from './download/type.ts';

export const softwareFamily: Family = {
  types: [downloadType, containerType, buildType],
  finders: { download: findDownloads, container: findContainers },
  tools: {
    [downloadType.name]: () => ({ programs: ['curl', 'wget'], packages: ['curl', 'wget'] }),
    [containerType.name]: ({ runtime }) => {
      const programs = typeof runtime === 'string' ? [runtime] : ['docker', 'podman'];
      return {
        programs,
        packages: programs.flatMap((name) => (name === 'docker' ? ['docker.io', 'docker-ce'] : name)),
      };
    },
  },
};
