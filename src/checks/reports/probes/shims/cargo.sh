
for watch_word; do
  case $watch_word in
    test | t) withdraw && exec "$watch_node" "$watch_bin/../node/cargo-test.cjs" "$@" ;;
    +* | -*) ;;
    *) break ;;
  esac
done
exec cargo "$@"
