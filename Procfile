# Run one of the two: `worker` for Socket Mode, `web` for HTTP.
worker: threadqa serve
web: env HOST=${HOST:-0.0.0.0} threadqa serve
