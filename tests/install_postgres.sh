#!/bin/sh
# Make sure that the tests can find a PostgreSQL server's programs. They start their own server.
set -eu
cd "$(dirname "$0")/.."

.venv/bin/python -m tests.postgres && exit

if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq
    apt-get install -qq --no-install-recommends postgresql-common
    # Otherwise the package makes a server of its own, which starts at every boot.
    mkdir -p /etc/postgresql-common/createcluster.d
    echo "create_main_cluster = false" >/etc/postgresql-common/createcluster.d/threadqa-tests.conf
    apt-get install -qq --no-install-recommends postgresql
    rm /etc/postgresql-common/createcluster.d/threadqa-tests.conf
else
    echo "Tests on PostgreSQL will be skipped. To run them: sudo $0 (Debian, Ubuntu) or brew install postgresql." >&2
fi
