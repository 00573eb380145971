import { runAsProcess } from './process-world.ts';

// A promise that nothing will settle, as a plug-in may return, ends Node with no word and as a success.
const unsettled = (): void => {
  process.stderr.write(
    'error: the command waits for something that never happens\n  This is a fault in trueup or a plug-in.\n',
  );
  process.exitCode = 1;
};
process.once('beforeExit', unsettled);

void runAsProcess(process.argv.slice(2)).then((status) => {
  process.off('beforeExit', unsettled);
  return (process.exitCode = status);
});
