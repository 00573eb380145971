import type { Family } from '../family.ts';
import { directoryType } from './directory.ts';
import { fileType } from './file.ts';
import { symlinkType } from './symlink.ts';
import { taskType } from './task.ts';

export const pathFamily: Family = { types: [fileType, directoryType, symlinkType, taskType], finders: {} };
