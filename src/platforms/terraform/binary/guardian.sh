# Becomes the binary, with a watchman beside it in the same process group. A line on standard input, or its end when
# trueup has died, gets the binary one SIGINT. After the end, nothing of the group outlives the binary for long.
exec 3<&0 </dev/null
(
  if read -r _ <&3; then
    kill -INT $$
    read -r _ <&3
  else
    kill -INT $$
  fi
  tenths=0
  while [ $tenths -lt 6000 ] && kill -0 $$; do
    sleep 0.1
    tenths=$((tenths + 1))
  done
  kill -KILL 0
) >/dev/null 2>&1 &
exec "$@" 3<&-
