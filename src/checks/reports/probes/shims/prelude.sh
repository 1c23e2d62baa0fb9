# Every shim starts with this. It leaves PATH before it looks for the real program, so that it can never call
# itself, not even by way of a version manager's shim.
watch_program=${0##*/}
# With watch_wraps set, the arguments are a whole command, such as `.venv/bin/pytest` or `./gradlew test`.
[ -z "${watch_wraps-}" ] || { watch_program=$1 && shift; }
unset _ watch_wraps

# Sets watch_rest to the list $1 without the entry $2.
without() {
  watch_rest=:$1:
  while :; do
    case $watch_rest in
      *":$2:"*) watch_rest=${watch_rest%%":$2:"*}:${watch_rest#*":$2:"} ;;
      *) break ;;
    esac
  done
  watch_rest=${watch_rest#:}
  watch_rest=${watch_rest%:}
}

# Hides the probes from the tests, which may start runners of their own.
withdraw() {
  . "$watch_bin/../python.env"
  case ${PYTEST_ADDOPTS-} in
    *"$watch_addopts"*) PYTEST_ADDOPTS=${PYTEST_ADDOPTS%%"$watch_addopts"*}${PYTEST_ADDOPTS#*"$watch_addopts"} ;;
  esac
  case ${NODE_OPTIONS-} in
    *"$watch_preload"*) NODE_OPTIONS=${NODE_OPTIONS%%"$watch_preload"*}${NODE_OPTIONS#*"$watch_preload"} ;;
  esac
  [ -n "${PYTEST_ADDOPTS-}" ] || unset PYTEST_ADDOPTS
  [ -n "${NODE_OPTIONS-}" ] || unset NODE_OPTIONS
}

# Notes that the runner $1 starts, in a new file that holds the current folder. Sets watch_run to that file.
begin_run() {
  withdraw
  # Numbered, as process ids repeat in a sandbox and the clock is coarse.
  watch_number=1000
  until (set -C && printf '%s\n' "$PWD" >"$watch_bin/../results/$watch_number.$1") 2>/dev/null; do
    [ -e "$watch_bin/../results/$watch_number.$1" ] || return 1
    watch_number=$((watch_number + 1))
  done
  watch_run=$watch_bin/../results/$watch_number.$1
}

without "$PATH" "$watch_bin"
PATH=$watch_rest
