
if [ "${1-}" = test ] || { [ "${1-}" = -C ] && [ "${3-}" = test ]; }; then
  withdraw
  exec "$watch_node" "$watch_bin/../node/go-test.cjs" "$@"
fi
exec go "$@"
