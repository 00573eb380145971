# shellcheck shell=sh
# What requests do to files. A function takes many paths where it can, as starting a program costs more than its work.
# Content and digests go only to built-in commands, so they are in no process's arguments.

MOVED=71
HARD_LINKED=72
NEWLINE='
'
# Names the part of a request that is reporting, when several run side by side.
part=

exists() { [ -e "$1" ] || [ -L "$1" ]; }

# The shell does not say why it cannot enter a folder, so stat gets to.
enter() { cd -P "$1" 2>/dev/null || { stat "$1/." >/dev/null; exit 1; }; }

# For each folder: how many of its levels are missing, and the real path of the rest.
locate() {
  for folder; do
    missing=0
    until cd -P "${folder:-/}" 2>/dev/null || [ -z "$folder" ]; do folder=${folder%/*} missing=$((missing + 1)); done
    printf '%s\0' "$missing" "$PWD"
  done
}

# Passes over all but regular files, as reading a pipe or a device may never end.
digest_files() { # follow or keep, paths: a single one, or several with no newline
  links=$1 files=
  shift
  for path; do
    if [ -f "$path" ] && { [ "$links" = follow ] || [ ! -L "$path" ]; }; then files=$files$path$NEWLINE; fi
  done
  [ -n "$files" ] || return 0
  # shellcheck disable=SC2086
  [ $# = 1 ] || { set -f; IFS=$NEWLINE; set -- $files; }
  sha256sum "$@"
}

read_links() {
  for path; do
    [ ! -L "$path" ] || readlink -n "$path"
    printf '\0'
  done
}

# A condition takes what is expected, a line for each path, and then the paths.
confirm_state() {
  expected=$1
  shift
  [ "$(stat -c '%f %u %g' "$@" 2>/dev/null)" = "$expected" ] || return $MOVED
}

confirm_content() {
  expected=$1
  shift
  found=$(if [ $# = 1 ]; then sha256sum <"$1"; else sha256sum "$@"; fi | cut -c1-64)
  [ "$found" = "$expected" ] || return $MOVED
}

confirm_link() { [ "$(readlink -n "$2" | sha256sum)" = "$1  -" ] || return $MOVED; }

confirm_vacant() { for path; do ! exists "$path" || return $MOVED; done; }

confirm_single_name() { for links in $(stat -c %h "$@"); do [ "$links" = 1 ] || return $HARD_LINKED; done; }

report_attributes() { stat -c "${part}attributes %f:%u:%g:%U:%G" "$1"; }

# Says which of the paths are no longer there, and passes on the status of the step before.
report_gone() { # status, paths
  outcome=$1 position=0
  shift
  for path; do
    exists "$path" || echo "${part}gone $position"
    position=$((position + 1))
  done
  return "$outcome"
}

# Says for each folder how many of its levels were missing.
make_folders() {
  total=0
  for above; do
    missing=0
    until exists "${above:-/}"; do above=${above%/*} missing=$((missing + 1)); done
    echo "made $missing"
    total=$((total + missing))
  done
  [ $total = 0 ] || mkdir -p "$@"
}

# Only saves each enter_stage a program: that still checks what it finds, and says what is wrong.
make_stages() { mkdir "$@" 2>/dev/null || true; }

# Takes inner folders first. A stage stays while another write has something in it.
prune() { rmdir "$@" 2>/dev/null || true; }

# Makes a private folder the current one. Steps then use relative names, so that whoever owns the folder around it
# cannot redirect them with a symlink.
enter_stage() { # folder, name
  enter "$1"
  stage=${PWD%/}/$2
  if exists "$stage" && { [ -L "$stage" ] || ! is_ours "$stage"; }; then rm -rf "$stage" || exit; fi
  { [ -d "$stage" ] || mkdir "$stage"; } && cd -P "$stage" || exit
  { [ "$PWD" = "$stage" ] && is_ours .; } || refuse 'its scratch folder belongs to another user'
  chmod go= . || { rmdir "$stage"; exit 1; }
}

# shellcheck disable=SC3067
is_ours() { [ -O "$1" ]; }

discard() { for path; do ! exists "$path" || { rm -rf "$@"; return; }; done; }

leave_stage() { # status, names
  outcome=$1
  shift
  discard "$@" 2>/dev/null
  exit "$outcome"
}

# The shell does not say why a write failed, so cat gets to try too.
fill() { printf %b "$2" 2>/dev/null >"$1" || printf %b "$2" 2>/dev/null | cat >"$1"; }

# Past a few files, one flush of their file system is quicker than one for each.
flush_files() { if [ $# -gt 32 ]; then sync -f .; else sync "$@"; fi; }

# Some folders cannot be opened or flushed, which takes nothing from the write that was made in them.
flush_folders() { sync "$@" 2>/dev/null || true; }

# Grows the file before it overwrites any of it, so that a full disk leaves the old content whole.
copy_into() { # source, file
  new=$(stat -c %s "$1") && old=$(stat -c %s "$2") && true >>"$2" || return
  if [ "$new" -gt "$old" ] && ! tail -c +$((old + 1)) "$1" >>"$2"; then
    truncate -s "$old" "$2" 2>/dev/null || echo touched
    return 1
  fi
  echo touched
  head -c "$old" "$1" 1<>"$2" || return
  [ "$new" -ge "$old" ] || truncate -s "$new" "$2" || return
  # The kernel's own files cannot be flushed.
  sync "$2" 2>/dev/null || true
}
