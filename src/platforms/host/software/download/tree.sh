# shellcheck shell=sh
# An unpacked folder lists what came from the archive in a manifest: a name a line, starting with "./", and for a
# folder ending in "/". All else in it is somebody else's.

MANIFEST=.trueup-unpacked

# Feeds the names on its input to a program.
with_names() { tr '\n' '\0' | xargs -0 -r "$@"; }

# Prints nothing for a folder with no manifest. Names that are gone or cannot be read are complained of.
fingerprint() ( # folder
  cd "$1" || exit
  [ -f $MANIFEST ] || exit 0
  # The folder's owner can edit the manifest, so no line of it may reach `find` as an option.
  # shellcheck disable=SC2016
  {
    cat $MANIFEST
    sed -n 's,/$,,; /^\.\//p' $MANIFEST | with_names sh -c 'find "$@" -prune \
      -type f -exec sha256sum {} + -o -type d -print \
      -o -type l -exec sh -c "for link; do echo \"\$link \$(readlink \"\$link\")\"; done" sh {} +' sh
  } | sort | sha256sum | cut -c1-64
)
