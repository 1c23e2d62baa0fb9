
# A script that sets NODE_OPTIONS has dropped the probe. Under the permission model Node could not read it.
case " $* ${NODE_OPTIONS-}" in
  *" --permission"* | *" --experimental-permission"*) withdraw ;;
  *"$watch_preload"*) ;;
  *) export NODE_OPTIONS="$watch_preload${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
exec node "$@"
