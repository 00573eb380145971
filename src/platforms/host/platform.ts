import { LOCAL_TARGET } from '../../model/address.ts';
import type { Platform } from '../../model/platform.ts';
import { hostEdges } from './edges.ts';
import type { Host } from './host.ts';
import { connectLocally } from './local/connect.ts';
import { sshSettingsSchema } from './ssh-settings.ts';
import { directoryType } from './types/directory.ts';
import { fileType } from './types/file.ts';
import { symlinkType } from './types/symlink.ts';
import { taskType } from './types/task.ts';

export const hostPlatform: Platform<Host> = {
  name: 'host',
  targetSchema: sshSettingsSchema,
  types: [fileType, directoryType, symlinkType, taskType],
  async connect(target, context) {
    if (target.name === LOCAL_TARGET) return connectLocally(target.root, context);
    const { connectOverSsh } = await import('./ssh/connect.ts');
    return connectOverSsh(target, context);
  },
  edges: hostEdges,
};
