# Run one of the two: `worker` for Socket Mode, `web` for HTTP.
worker: exec threadqa serve
web: exec env HOST=${HOST:-0.0.0.0} threadqa serve
