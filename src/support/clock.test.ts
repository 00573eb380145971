import { expect, it, onTestFinished, vi } from 'vitest';
import { systemClock } from './clock.ts';

const DAY = 86_400_000;

it("waits for 30 days, which is more than one of Node's timers can", () => {
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
  });
  const [kept, calledOff] = [vi.fn<() => void>(), vi.fn<() => void>()];
  systemClock.at(systemClock.now() + 30 * DAY, kept);
  const callOff = systemClock.at(systemClock.now() + 30 * DAY, calledOff);
  vi.advanceTimersByTime(30 * DAY - 1);
  expect(kept).not.toHaveBeenCalled();
  callOff();
  vi.advanceTimersByTime(1);
  expect([kept.mock.calls.length, calledOff.mock.calls.length]).toEqual([1, 0]);
});
