import { LOCK_MS, PausedClock, takeOver } from '../conformance/shared-store.ts';
import type { Project } from '../project.ts';
import { memoryPlace } from './memory-shelf.ts';

/** Gives the project a shared state. In `pause`, another run takes the lock and ends, and no timer tells the holder. */
export function share(project: Project) {
  const { open } = memoryPlace();
  const clock = new PausedClock();
  project.world = { ...project.world, openStore: () => open({ clock, lockMs: LOCK_MS }) };
  const pause = async () => {
    await (await takeOver(open)).release();
    clock.time += LOCK_MS;
  };
  return { clock, pause };
}
