/** The small process of spawner.ts. It gives each program three connections to its parent as standard streams. */
const { spawn } = require('node:child_process');
const events = require('node:events');
const { rmSync } = require('node:fs');
const { connect } = require('node:net');

const folder = process.argv[1];
const tell = (news) => process.send(news, () => {});

async function start({ id, command, args }) {
  // Paused, so that nothing which is meant for the program is read here.
  const stdio = [0, 1, 2].map(() => connect(`${folder}/socket`).pause());
  await Promise.all(stdio.map((socket) => events.once(socket, 'connect')));
  const child = spawn(command, args, { detached: true, stdio });
  for (const socket of stdio) socket.destroy();
  tell({ id, pid: child.pid });
  child.on('error', ({ message }) => tell({ id, ending: { message } }));
  child.on('exit', (status, signal) => tell({ id, ending: { status, signal } }));
}

process.on('message', (request) => void start(request));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('disconnect', () => process.exit());
