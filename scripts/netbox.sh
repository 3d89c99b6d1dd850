#!/bin/sh
# A throwaway NetBox, from its makers' PyPI package, in a network namespace that has loopback alone.
#
#   netbox.sh check             Say what this machine lacks that setup cannot install.
#   netbox.sh setup             Install it under ~/.cache and keep a dump of its empty database. Slow, once.
#   netbox.sh run COMMAND...    Run COMMAND beside an empty NetBox, with NETBOX_URL, NETBOX_TOKEN
#                               (read-only) and NETBOX_WRITE_TOKEN set. Everything ends with COMMAND.
set -eu

version=4.7.3
repository=$(cd "$(dirname "$0")/.." && pwd)
home=${XDG_CACHE_HOME:-$HOME/.cache}/ogive/netbox
dump=$home/empty-$version.sql

find_python() {
    for python in "${NETBOX_PYTHON:-}" python3.12 python3.13 "$HOME"/.pyenv/versions/3.1[23]*/bin/python; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null && echo "$python" && return
    done
    echo "NetBox needs Python 3.12 or later. Name one in NETBOX_PYTHON." >&2
    return 1
}

install() {
    sh "$repository/scripts/system-packages.sh" netbox
    uv=$repository/.venv/bin/uv
    [ -x "$home/venv/bin/python" ] || "$uv" venv --quiet --python "$(find_python)" "$home/venv"
    "$uv" pip install --quiet --compile-bytecode --python "$home/venv/bin/python" "netbox==$version"
}

isolated() {
    unshare --map-root-user --net --pid --fork --kill-child --mount-proc sh "$0" "$@"
}

# PostgreSQL will not run as root, which is what the namespace makes of every user.
postgres_tool() {
    tool=$(printf '%s\n' /usr/lib/postgresql/*/bin/"$1" | tail -n 1)
    shift
    unshare --map-user=1000 --map-group=1000 "$tool" "$@"
}

configure() {
    mkdir -p "$NETBOX_ROOT/conf"
    cat >"$NETBOX_ROOT/conf/configuration.py" <<CONFIGURATION
ALLOWED_HOSTS = ["127.0.0.1"]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "netbox", "USER": "netbox",
                         "HOST": "127.0.0.1", "CONN_MAX_AGE": 300}}
REDIS = {"tasks": {"HOST": "127.0.0.1", "DATABASE": 0}, "caching": {"HOST": "127.0.0.1", "DATABASE": 1}}
SECRET_KEY = "$("$home/venv/bin/netbox" secret-key)"
API_TOKEN_PEPPERS = {1: SECRET_KEY}
ISOLATED_DEPLOYMENT = True
CENSUS_REPORTING_ENABLED = False
RELEASE_CHECK_URL = None
COPILOT_ENABLED = False
SENTRY_ENABLED = False
CONFIGURATION
}

start_databases() {
    ip link set lo up
    NETBOX_ROOT=$(mktemp -d "$home/run.XXXXXX")
    export NETBOX_ROOT PGHOST=127.0.0.1 PGUSER=netbox
    trap 'postgres_tool pg_ctl -sD "$NETBOX_ROOT/data" stop -m immediate; rm -rf "$NETBOX_ROOT"' EXIT
    trap 'exit 130' INT TERM
    configure
    postgres_tool initdb -D "$NETBOX_ROOT/data" -U netbox -A trust -E UTF8 --locale C.UTF-8 --no-sync >/dev/null
    postgres_tool pg_ctl -swD "$NETBOX_ROOT/data" -l "$NETBOX_ROOT/postgres.log" start \
        -o "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c jit=off"
    postgres_tool createdb netbox
    redis-server --bind 127.0.0.1 --save "" --dir "$NETBOX_ROOT" >/dev/null &
}

migrate() {
    start_databases
    "$home/venv/bin/netbox" migrate --no-input
    postgres_tool pg_dump --file "$dump.partial" netbox
    mv "$dump.partial" "$dump"
}

serve() {
    start_databases
    postgres_tool psql --quiet --output /dev/null --set ON_ERROR_STOP=1 --file "$dump" netbox
    tokens=$("$home/venv/bin/netbox" shell --verbosity 0 --command '
from users.models import Token, User
user = User.objects.create(username="ogive", is_superuser=True)
for writes in (False, True):
    token = Token.objects.create(user=user, write_enabled=writes)
    print(f"nbt_{token.key}.{token.token}", end=" ")')
    NETBOX_TOKEN=$(echo "$tokens" | cut -d " " -f 1)
    NETBOX_WRITE_TOKEN=$(echo "$tokens" | cut -d " " -f 2)
    export NETBOX_URL=http://127.0.0.1:8000 NETBOX_TOKEN NETBOX_WRITE_TOKEN
    "$home/venv/bin/gunicorn" --bind 127.0.0.1:8000 --threads 2 --timeout 900 --log-level warning netbox.wsgi &
    until ss --listening --tcp --numeric | grep -q 127.0.0.1:8000; do
        kill -0 $!
        sleep 0.2
    done
    "$@"
}

check() {
    find_python >/dev/null
    command -v apt-get >/dev/null || { echo "This script needs Debian's PostgreSQL and Redis." >&2 && exit 1; }
    unshare --map-root-user --net --pid --fork --mount-proc true ||
        { echo "NetBox needs permission to make a network namespace." >&2 && exit 1; }
}

setup() {
    [ -f "$dump" ] && command -v redis-server >/dev/null && return
    install
    [ -f "$dump" ] || isolated migrate
}

case "${1:-}" in
    check) check ;;
    setup) setup ;;
    run) shift && setup >&2 && isolated serve "$@" ;;
    migrate | serve)
        [ $$ -eq 1 ] || { echo "Use setup or run: they make the namespace." >&2 && exit 2; }
        "$@"
        ;;
    *) sed -n '2,7s/^# \{0,1\}//p' "$0" >&2 && exit 2 ;;
esac
