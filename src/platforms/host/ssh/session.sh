# shellcheck shell=sh disable=SC2154
# The host's end of a connection. `token` is set before this is read.
#
# All that goes back shares one stream. A line that starts with the token is an event; it is short and written at
# once, so it may land in the middle of other output and still be cut out whole.

exec 3>&1
running=
chores=

say() { printf '%s %s\n' "$token" "$*" >&3; }

# A request goes on to tidy up even if nobody is left to read what it prints.
perform() {
  errors=$(trap '' PIPE; export LC_ALL=C; umask 022; request 2>&1 >&3)
  status=$?
}

reply() {
  say stderr
  printf %s "$errors" >&3
  say replied "$status"
}

answer() { perform </dev/null; reply; }

# Gives the request the next bytes of the connection. Unless all of them are taken, the shell must end, as it would
# read the rest as commands.
answer_with_input() { # size
  say ready
  taken=$({ { head -c "$1" && echo all >&4; } | { perform; cat >/dev/null; reply; }; } 4>&1)
  [ "$taken" = all ] || exit 1
}

describe_machine() {
  for tool in base64 cat chmod chown cut dd find head id ln mkdir mktemp mv readlink rm rmdir sha256sum sleep stat \
    sync tail truncate uname; do
    command -v "$tool" >/dev/null || refuse "it has no \"$tool\""
  done
  case $(command -v printf) in */*) refuse 'its sh has no built-in printf, so content would show in process lists' ;; esac
  root_inode=$(stat -c %d:%i /) || refuse 'its stat is neither that of GNU nor that of BusyBox'
  machine_id='' boot_id='' os=''
  {
    read -r machine_id </etc/machine-id
    [ -n "$machine_id" ] || read -r machine_id </var/lib/dbus/machine-id
    read -r boot_id </proc/sys/kernel/random/boot_id
    [ -e /etc/os-release ] && release=/etc/os-release || release=/usr/lib/os-release
    while read -r line || [ -n "$line" ]; do os=$os$line$NEWLINE; done <"$release"
  } 2>/dev/null
  printf '%s\0' "$machine_id" "$boot_id" "$root_inode" "$(uname -nm)" "$(id -u)" "$PWD" "${TMPDIR:-/tmp}" "$os"
}

refuse() { printf '%s\n' "$1" >&2; exit 1; }

# Jobs are users' commands. They run beside the requests, and none outlives the connection.

start_job() { # id, program, how many bytes of output to keep
  supervise "$@" </dev/null >/dev/null 2>&1 &
  running="$running $1:$!"
}

stop_job() { # id
  for job in $running; do [ "${job%:*}" != "$1" ] || kill -TERM "${job#*:}" 2>/dev/null; done
}

forget_job() { # id
  others=
  for job in $running; do
    if [ "${job%:*}" = "$1" ]; then wait "${job#*:}"; else others="$others $job"; fi
  done
  running=$others
}

supervise() {
  id=$1 status=126 signal=
  trap 'signal=KILL' HUP
  trap 'signal=TERM' TERM
  trap 'say job "$id" ended "$status"' EXIT
  if [ "$3" = 0 ]; then exec 4>/dev/null 6>/dev/null; else open_output; fi

  printf %s "$2" | in_own_group sh >&4 2>&6 &
  group=$!
  say job "$id" started
  [ -n "$signal" ] || { wait "$group"; status=$?; }
  [ -z "$signal" ] || stop_group
  [ "$3" = 0 ] || { tail -c "$3" <&5 | forward stdout; tail -c "$3" <&7 | forward stderr; }
  exit
}

# Files with no name, not pipes: a daemon that the command starts would hold a pipe open, and die when it closes.
open_output() {
  folder=$(mktemp -d || mktemp -d -p /dev/shm) || { echo 'no temporary folder can be written' | forward stderr; exit; }
  # shellcheck disable=SC2094
  exec 4>"$folder/out" 5<"$folder/out" 6>"$folder/err" 7<"$folder/err"
  rm -rf "$folder"
}

in_own_group() {
  exec 3>&- 4>&- 5<&- 6>&- 7<&-
  # A shell makes what it starts in the background ignore SIGINT and SIGQUIT, and only bash can undo that by itself.
  trap - INT QUIT
  ! env --default-signal true 2>/dev/null || set -- env --default-signal "$@"
  # GNU's timeout also makes a process group, and takes 0 for no limit.
  if command -v setsid >/dev/null; then exec setsid "$@"; else exec timeout 0 "$@"; fi
}

stop_group() {
  kill -"$signal" -"$group" || kill -"$signal" "$group"
  tenths=20
  while [ $((tenths -= 1)) -ge 0 ] && kill -0 -"$group"; do sleep 0.1; done
  kill -KILL -"$group"
}

forward() { for line in $(base64); do say job "$id" "$1" "$line"; done; }

at_hang_up() { chores=$chores$1$NEWLINE; }

hang_up() {
  for job in $running; do kill -HUP "${job#*:}" 2>/dev/null; done
  eval "$chores" </dev/null >/dev/null 2>&1
}

trap hang_up EXIT
trap 'exit 1' HUP PIPE TERM
say begun
