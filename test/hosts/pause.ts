import { quote } from '../../src/platforms/host/command.ts';
import { expectSoon } from '../conformance/host/tasks.ts';
import { newUser, onHost } from './bed.ts';

/** `pause WORDS` waits if the words match the armed point. It leaves the ids of the login's shell and of its sshd. */
const PAUSE = `#!/bin/sh
read -r point <"$HOME/armed" || exit 0
case "$*" in $point) ;; *) exit 0 ;; esac
: >"$HOME/armed"
above=$$
until [ "$(ps -o comm= -p $above)" = sshd ]; do shell=$above above=$(($(ps -o ppid= -p $above))); done
echo $above >"$HOME/sshd"
echo $shell >"$HOME/shell"
until [ -e "$HOME/resumed" ]; do sleep 0.02; done`;

const PAUSING_TOOL = `#!/bin/sh
tool=\${0##*/}
pause before "$tool" "$@"
"/usr/bin/$tool" "$@" || exit
pause after "$tool" "$@"`;

/** A user on host1 whose work can be held at one point: before or after a `mv` or `rm`, or where a command says `pause`. */
export async function newPausingUser() {
  const user = await newUser({ login: 'PATH=$HOME/bin:$PATH' });
  const sh = (script: string) => onHost(`cd /home/${user}; ${script}`);
  await sh(`mkdir bin; install -o ${user} /dev/null armed; cd bin
    printf %s ${quote(PAUSE)} >pause; printf %s ${quote(PAUSING_TOOL)} | tee mv >rm; chmod 755 *`);
  return {
    user,
    /** `point` is a shell pattern, such as `after mv *app.conf*`. */
    arm: (point: string) => sh(`rm -f sshd shell resumed; echo ${quote(point)} >armed`),
    reached: () => expectSoon({ sh }, 'test -s shell'),
    resume: () => sh('touch resumed'),
    dropConnection: () => sh('kill -KILL $(cat sshd)'),
    /** Waits until the login that was held has done all that it will. */
    ended: () => expectSoon({ sh }, '! ps -o stat= -p $(cat shell) | grep -qv Z'),
  };
}
