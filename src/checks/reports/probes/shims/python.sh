set -- "$watch_program" "$@"

# A script that ends in a plain unittest.main() takes unittest's flags, unless it reads them itself.
is_test_script() {
  grep -Eqs '^[[:space:]]*unittest\.main\((verbosity=[0-9])?\)' "$1" && ! grep -Eq 'argv|argparse' "$1"
}

watch_runner= watch_script= watch_last=
for watch_word; do
  case $watch_runner:${watch_last##*/}:${watch_word##*/} in
    ::pytest | :-m:pytest | :run:pytest) watch_runner=pytest ;;
    :-m:unittest) watch_runner=unittest ;;
    :manage.py:test | :django:test) watch_runner=django ;;
    :*:-c) break ;;
    :*:manage.py | :-m:django | :-m:coverage) ;;
    :-m:*) break ;;
    :*:*.py) is_test_script "$watch_word" && watch_runner=unittest watch_script=$watch_word || break ;;
    ?*:*:-h | ?*:*:--help | pytest:*:-V | pytest:*:--version | pytest:*:--co | pytest:*:--collect-only | \
      pytest:*:--fixtures | pytest:*:--markers) withdraw && exec "$@" ;;
  esac
  watch_last=$watch_word
done

if [ -z "$watch_runner" ]; then
  # A script may go on to start a runner. Only once, or a version manager's shim and this could call each other.
  if [ -z "${watch_restored-}" ] && watch_real=$(command -v "$1"); then
    shift
    export watch_restored=1 PATH="$watch_bin:$PATH"
    exec "$watch_real" "$@"
  fi
  exec "$@"
fi

begin_run $watch_runner || exec "$@"

# Our flags go last, where they win, but before any `--` that follows the runner's name.
watch_xml= watch_last= watch_named= watch_ended= watch_tail=0 watch_verbosity=1
for watch_word; do
  shift
  case $watch_ended:$watch_runner:$watch_last:$watch_word in
    :pytest:*:--junitxml=* | :pytest:*:--junit-xml=*) watch_xml=${watch_word#*=} ;;
    :pytest:--junitxml:* | :pytest:--junit-xml:*) watch_xml=$watch_word ;;
    :pytest:*:-vv*) watch_verbosity=2 ;;
    :*:--) watch_ended=$watch_named ;;
    :unittest:*:-f | :unittest:*:--failfast | :django:*:--failfast) [ -z "$watch_named" ] || continue ;;
  esac
  case ${watch_word##*/} in pytest | unittest | django | *.py) watch_named=1 ;; esac
  [ -z "$watch_ended" ] || watch_tail=$((watch_tail + 1))
  watch_last=$watch_word
  set -- "$@" "$watch_word"
done
watch_count=$#
# The patterns are for unittest, and not for the shell.
set -f
case $watch_runner in
  pytest)
    # Verbose, so that a test which never ends has been named.
    set -- "$@" --continue-on-collection-errors --maxfail=0 --verbosity=$watch_verbosity ${watch_keywords:+-k "$watch_keywords"}
    if [ -z "$watch_xml" ] && [ -n "$watch_wants_xml" ]; then
      watch_xml=$watch_run.xml
      set -- "$@" "--junitxml=$watch_xml"
    fi
    ;;
  unittest) set -- "$@" -v $watch_patterns ;;
  django) set -- "$@" -v 2 $watch_patterns ;;
esac
if [ "$watch_tail" -gt 0 ]; then
  watch_order= watch_moved= watch_at=0
  for watch_word; do
    watch_at=$((watch_at + 1))
    if [ $watch_at -gt $((watch_count - watch_tail)) ] && [ $watch_at -le $watch_count ]; then
      watch_moved="$watch_moved \"\${$watch_at}\""
    else
      watch_order="$watch_order \"\${$watch_at}\""
    fi
  done
  eval "set -- $watch_order $watch_moved"
fi

# A run's file holds its folder, then pytest's XML file or unittest's script, then what unittest printed.
printf '%s\n' "$watch_xml$watch_script" >>"$watch_run"
[ "$watch_runner" != pytest ] || exec "$@"

mkfifo "$watch_run.pipe" || { rm "$watch_run" && exec "$@"; }
# A test that prints in an endless loop must not fill the disk.
(trap '' XFSZ && ulimit -f 524288; exec tee -a "$watch_run") <"$watch_run.pipe" >&2 &
watch_copier=$!
"$@" 2>"$watch_run.pipe"
watch_status=$?
# Not `wait`: a server that a test left running holds the pipe open.
watch_patience=200
while kill -0 $watch_copier 2>/dev/null && [ $((watch_patience -= 1)) -gt 0 ]; do sleep 0.01; done
exit $watch_status
