
withdraw
: >"$watch_bin/../results/ran.maven"
watch_ending=--fail-at-end
for watch_word; do
  shift
  case $watch_word in
    -ff | --fail-fast | -Dsurefire.skipAfterFailureCount=*) continue ;;
    -fn | --fail-never | -fae | --fail-at-end) watch_ending= ;;
  esac
  set -- "$@" "$watch_word"
done
# A title is "package.Class > method", and a parameterised test has more after its method.
case $watch_only in
  *" > "*)
    watch_method=${watch_only#* > }
    watch_method=${watch_method%%[([]*}
    case $watch_method in *[!A-Za-z0-9_]*) watch_method='*' ;; esac
    set -- "$@" "-Dtest=${watch_only%% > *}#$watch_method*" -Dsurefire.failIfNoSpecifiedTests=false
    ;;
esac
exec mvn $watch_ending -Dsurefire.skipAfterFailureCount=0 "$@"
