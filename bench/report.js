import { statfsSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem, type } from 'node:os';

const TMPFS = 0x01021994;
const COLUMNS = ['Row', 'Work', 'trueup', 'Peer', 'Ratio', 'Target', 'Result'];

export function describeMachine() {
  const hardware = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const machine = `${hardware}, ${type()}, Node ${process.version}; load ${loadavg()[0].toFixed(2)} at the start.`;
  if (statfsSync(tmpdir()).type !== TMPFS) return machine;
  return `${machine}\n${tmpdir()} is in memory, where a flush costs nothing. Point TMPDIR at a disk.`;
}

export function measuredLine(row, own, peer) {
  const { faster, within = Infinity, seconds = Infinity, megabytes = Infinity, growth } = row.target;
  const ratio = faster ? peer.seconds / own.seconds : own.seconds / peer.seconds;
  const isLean = own.megabytes < megabytes && (growth === undefined || own.megabytes <= growth * peer.megabytes);
  const { calls = Infinity, callGrowth } = row.target;
  const isThrifty = (own.calls ?? 0) <= calls && (callGrowth === undefined || own.calls <= callGrowth * peer.calls);
  const isEven = (own.unevenness ?? 0) <= (row.target.unevenness ?? Infinity);
  const isMet = (faster ? ratio >= faster : ratio <= within) && own.seconds <= seconds && isLean && isThrifty && isEven;
  const figures = [
    cost(own),
    `${row.peer.name}: ${cost(peer)}`,
    `${ratio.toFixed(2)}x ${faster ? 'faster' : 'the time'}`,
  ];
  return { isMet, cells: [row.id, row.work, ...figures, describeTarget(row.target), isMet ? 'met' : 'missed'] };
}

export function unmeasuredLine(row, reason) {
  return { isMet: false, cells: [row.id, row.work, '', row.peer.name, '', describeTarget(row.target), reason] };
}

/** Markdown, with its columns lined up for a terminal. */
export function table(lines) {
  const body = lines.map(({ cells }) => cells);
  const widths = COLUMNS.map((title, column) => Math.max(title.length, ...body.map((cells) => cells[column].length)));
  return [COLUMNS, widths.map((width) => '-'.repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

function cost({ seconds, megabytes, calls, unevenness }) {
  const gap = unevenness !== undefined && `${Math.round(unevenness * 100)}% from the mean`;
  return [`${seconds.toPrecision(3)} s`, megabytes && `${Math.round(megabytes)} MB`, calls && `${calls} calls`, gap]
    .filter(Boolean)
    .join(', ');
}

function describeTarget({ faster, within, seconds, megabytes, growth, calls, callGrowth, unevenness }) {
  return [
    faster && `${faster}x faster`,
    within && `within ${within}x`,
    seconds && `within ${seconds} s`,
    megabytes && `under ${megabytes} MB`,
    growth && `memory within ${growth}x`,
    calls && `at most ${calls} calls`,
    callGrowth && `calls within ${callGrowth}x`,
    unevenness && `even within ${unevenness * 100}%`,
  ]
    .filter(Boolean)
    .join(', ');
}
