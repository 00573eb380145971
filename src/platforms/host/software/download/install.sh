# shellcheck shell=sh disable=SC2154
# The steps of a download. They run under `set -e` in its private stage, after files.sh and tree.sh. There `asset` is
# what was fetched, `tree` what it holds, `new` what goes to the path, and `old` the folder that was there.

HALF_DONE=73

refuse() { printf '%s\n' "$1" >&2; exit 1; }

no_way_back() { trap '[ $? = 0 ] || exit $HALF_DONE' EXIT; }

need() { command -v "$1" >/dev/null || refuse "the host has no $1, which this archive needs"; }

# Leaves `old`, which may hold other people's files.
clear_stage() {
  chmod -R u+rwX tree new 2>/dev/null || true
  rm -rf asset plain tree new names present ours foreign shared
}

# Prints the status and any redirect's target. The URL and the headers are in no tool's arguments.
fetch() { # curl's configuration, wget's, URL
  if command -v curl >/dev/null; then
    printf %s "$1" | curl -q --config - --silent --show-error --globoff --proto =http,https --connect-timeout 30 \
      --speed-limit 1 --speed-time 60 --output asset --write-out '%{http_code} %{redirect_url}'
  elif wget --version 2>/dev/null | grep -q '^GNU Wget'; then
    fetch_with_wget "$2" "$3"
  else
    refuse 'the host has neither curl nor GNU wget'
  fi
}

# It takes only regular files, so they lose their names before they are filled. Its own complaints would show the URL.
fetch_with_wget() {
  exec 3>names 4>present
  rm names present
  printf %s "$1" >&3
  printf '%s\n' "$2" >&4
  failure=0
  said=$(wget --config=/dev/fd/3 --input-file=/dev/fd/4 --quiet --no-hsts --server-response --max-redirect=0 \
    --tries=1 --timeout=60 --output-document=asset 2>&1) || failure=$?
  case $failure in
    0 | 6 | 8) ;;
    3) refuse 'wget could not write the file' ;;
    4) refuse 'wget could not reach the server, or the connection broke' ;;
    5) refuse "wget does not trust the server's certificate" ;;
    *) refuse "wget exited with status $failure" ;;
  esac
  printf '%s\n' "$said" | sed -n 's/^ *HTTP[^ ]* \([0-9]*\).*/\1/p' | tail -n 1
  printf '%s\n' "$said" | sed -n 's/^ *[Ll]ocation: *//p' | tail -n 1
}

bytes_at() { od -An -tx1 -j "$1" -N "$2" asset 2>/dev/null | tr -d ' \n'; }

# Goes by content, as a URL need not end in a name. Makes no `tree` of an asset that is no archive.
open_archive() {
  case $(bytes_at 0 6) in
    1f8b*) decompress gzip ;;
    425a683?3141) decompress bzip2 ;;
    fd377a585a00) decompress xz ;;
    28b52ffd*) decompress zstd ;;
  esac
  if [ "$(bytes_at 0 4)" = 504b0304 ]; then
    need unzip
    unzip -Z1 asset >names 2>/dev/null || { unzip -qql asset | sed 's/^ *[^ ]*  *[^ ]*  *[^ ]*  *//' >names; }
    refuse_escapes
    unzip -qo asset -d tree
  elif [ "$(bytes_at 257 5)" = 7573746172 ]; then
    need tar
    tar -tf asset >names 2>present || refuse "$(cat present)"
    ! grep -q 'emoving leading' present || refuse 'the archive has a member that leads out of it'
    refuse_escapes
    mkdir tree
    tar -xof asset -C tree
    refuse_outer_links
  else
    return 0
  fi
  rm asset
  chmod -R u+rwX,go-w,ug-s tree
}

decompress() {
  need "$1"
  "$1" -dc <asset >plain
  mv plain asset
}

refuse_escapes() {
  ! grep -Eq '^/|(^|/)\.\.(/|$)' names || refuse 'the archive has a member that leads out of it'
}

# BusyBox makes a hard link to any file. One with more names than the tree holds has a name outside it.
refuse_outer_links() {
  find tree -type d ! -perm -700 -exec chmod u+rwx {} ';'
  find tree ! -type d -links +1 -exec stat -c '%h %i' {} + | sort | uniq -c >present
  grep -qv '^ *\([0-9][0-9]*\) \1 ' present || return 0
  rm -rf tree
  refuse 'the archive has a hard link that leads out of it'
}

take_member() { # name
  member=$(readlink -f "tree/$1") || member=
  case $member in "$PWD"/tree/*) ;; *) refuse "$1 is a symlink that leads out of the archive" ;; esac
  [ -f "$member" ] || refuse "$1 in the archive is not a file"
  mv "$member" new
  case $(stat -c %A new) in ???x*) chmod 755 new ;; *) chmod 644 new ;; esac
}

take_tree() { # how many folders to strip
  [ -d tree ] || refuse 'it is not a tar or zip archive, so it cannot be unpacked'
  [ -z "$(find tree -name "*$NEWLINE*")" ] || refuse 'the archive has a name with a line break'
  top=tree levels=$1
  while [ $((levels -= 1)) -ge 0 ]; do
    top=$(find "$top" -mindepth 1 -maxdepth 1 -type d ! -name __MACOSX)
    case $top in '' | *"$NEWLINE"*) refuse "\"strip\" is $1, but the archive has fewer enclosing folders" ;; esac
  done
  mv "$top" new
  chmod 755 new
  rm -rf "new/$MANIFEST"
  [ -z "$(find new ! -type d ! -type f ! -type l)" ] || refuse 'the archive holds a device or a pipe'
  (cd new && find . -type l) >names
  while IFS= read -r link; do
    stays_inside "$link" || refuse "${link#./} is a symlink that leads out of the archive"
  done <names
  listing new >names
}

# A ".." may only come first: after another symlink, there is no telling from the text where it leads.
stays_inside() {
  text=$(readlink "new/$1") above=${1%/*}
  while :; do
    case $text in
      ./*) text=${text#./} ;;
      .. | ../*) [ "$above" != . ] || return; above=${above%/*} text=${text#..}; text=${text#/} ;;
      /* | */.. | */../*) return 1 ;;
      *) return 0 ;;
    esac
  done
}

# As a manifest would list it. No symlink is followed.
listing() (
  cd "$1"
  find . -mindepth 1 -name "*$NEWLINE*" -prune -o -type d -print | sed 's,$,/,'
  find . -mindepth 1 -name "*$NEWLINE*" -prune -o ! -type d ! -path "./$MANIFEST" -print
)

# Lists what a folder holds in `ours` and `foreign`.
sort_out() { # folder
  listing "$1" >present
  { cat present; [ ! -f "$1/$MANIFEST" ] || sort -u "$1/$MANIFEST"; } | sort | uniq -d >ours
  sort present ours | uniq -u >foreign
}

is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }

is_same() {
  if [ -L "$1" ] || [ -L "$2" ]; then [ "$(readlink "$1")" = "$(readlink "$2")" ]
  else [ -f "$1" ] && [ -f "$2" ] && [ "$(sha256sum <"$1")" = "$(sha256sum <"$2")" ]; fi
}

has_no_room_for() { # name
  above=./$1
  while above=${above%/*}; [ "$above" != . ]; do
    ! exists "new/$above" || is_folder "new/$above" || return 0
  done
  return 1
}

# Writes the manifest of `new`, unless it would overwrite somebody's file. Their folders stay theirs.
claim() { # path
  : >shared
  if is_folder "$1"; then
    sort_out "$1"
    while IFS= read -r line; do
      name=${line#./}; name=${name%/}
      if is_folder "new/$name" && is_folder "$1/$name"; then
        chown "$(stat -c %u:%g "$1/$name")" "new/$name"
        chmod "$(stat -c %a "$1/$name")" "new/$name"
        printf '%s\n' "$line" >>shared
      elif has_no_room_for "$name" || { exists "new/$name" && ! is_same "new/$name" "$1/$name"; }; then
        refuse "the archive would overwrite $1/$name, which trueup did not put there: move it away first"
      fi
    done <foreign
  fi
  sort names shared | uniq -u >"new/$MANIFEST"
}

confirm_tree() { [ "$(fingerprint "$2" 2>/dev/null)" = "$1" ] || return "$MOVED"; }

swap_in() { # path
  ! exists "$1" || mv "$1" old
  mv -T new "$1" || { ! exists old || mv -T old "$1" || exit $HALF_DONE; exit 1; }
}

# The manifest goes last, so that a removal that is cut short can be taken up again.
remove_ours() { # folder
  sort_out "$1"
  grep -v '/$' ours | (cd "$1" && with_names rm -f)
  grep '/$' ours | sort -r | (cd "$1" && with_names rmdir 2>/dev/null) || true
  rm -f "$1/$MANIFEST"
}

# Moves what others had put in the old folder into the new one.
hand_over() { # path
  { exists old && is_folder "$1"; } || return 0
  remove_ours old
  merge old "$1" 2>/dev/null || refuse "files that trueup did not put in $1 could not be moved back from $PWD/old"
}

merge() ( # from, into
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    exists "$entry" || continue
    there=$2/${entry##*/}
    if ! exists "$there"; then mv -nT "$entry" "$there"
    elif is_folder "$entry" && is_folder "$there"; then merge "$entry" "$there"
    elif is_same "$entry" "$there"; then rm -f "$entry"; fi
  done
  rmdir "$1"
)
