import type { Family } from '../family.ts';
import { reloadingUnits } from '../system/unit-reload.ts';
import { directoryType } from './directory.ts';
import { fileType } from './file.ts';
import { symlinkType } from './symlink.ts';
import { taskType } from './task.ts';

export const pathFamily: Family = {
  types: [reloadingUnits(fileType), directoryType, reloadingUnits(symlinkType), taskType],
  finders: {},
};
