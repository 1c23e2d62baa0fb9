
# A script that sets PYTHONPATH has dropped the probe.
without "${PYTHONPATH-}" "$watch_python"
export PYTHONPATH="$watch_python${watch_rest:+:$watch_rest}"
exec "$watch_program" "$@"
