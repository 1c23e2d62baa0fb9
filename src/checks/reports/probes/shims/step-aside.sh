
# A build system remembers where it found each program, and the shims will be gone by the next build.
exec "$watch_program" "$@"
