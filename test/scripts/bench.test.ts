import { describe, expect, it } from 'vitest';
import { compare, execute } from '../../bench/measure.js';
import { measuredLine } from '../../bench/report.js';

const sample = (seconds: number, megabytes = 50, calls = 10) => ({ seconds, megabytes, calls });

describe('the benchmark', () => {
  it('takes the median time and the highest peak of each job', () => {
    const own = [sample(10, 60), sample(1, 90), sample(2, 70)];
    const peer = [sample(5), sample(100), sample(20)];
    expect(compare([() => own.pop()!, () => peer.pop()!], 3)).toEqual([sample(2, 90), sample(20)]);
  });

  it.each([
    [{ faster: 25 }, sample(4), 'met'],
    [{ faster: 25 }, sample(4.1), 'missed'],
    [{ within: 2 }, sample(200), 'met'],
    [{ within: 2 }, sample(201), 'missed'],
    [{ within: 2, megabytes: 300 }, sample(100, 299), 'met'],
    [{ within: 2, megabytes: 300 }, sample(100, 300), 'missed'],
    [{ seconds: 1 }, sample(1), 'met'],
    [{ seconds: 1 }, sample(1.1), 'missed'],
    [{ within: 2, growth: 1.5 }, sample(100, 75), 'met'],
    [{ within: 2, growth: 1.5 }, sample(100, 76), 'missed'],
    [{ calls: 20 }, sample(900, 50, 20), 'met'],
    [{ calls: 20 }, sample(1, 50, 21), 'missed'],
    [{ within: 2, callGrowth: 10 }, sample(100, 50, 100), 'met'],
    [{ within: 2, callGrowth: 10 }, sample(100, 50, 101), 'missed'],
  ])('holds %j against %j and a peer of 100 seconds: %s', (target, own, result) => {
    const row = { id: 'row', work: 'work', peer: { name: 'peer' }, target };
    expect(measuredLine(row, own, sample(100)).cells.at(-1)).toBe(result);
  });

  it('refuses a command that exits otherwise than expected', () => {
    expect(() => execute(['sh', '-c', 'echo broken >&2; exit 1'])).toThrow(/exited with 1, not 0:\nbroken/);
    expect(() => execute(['true'], { expectedStatus: 2 })).toThrow('exited with 0, not 2');
  });
});
