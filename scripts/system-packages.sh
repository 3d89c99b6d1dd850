#!/bin/sh
# Installs the Debian packages that a purpose needs and this machine lacks: system-packages.sh venv|run|netbox|test
set -eu

sandbox="bubblewrap strace gcc libc6-dev binutils python3 git procps util-linux gawk file make patch bc xxd bsdextrautils"
case "$1" in
    venv) wanted="python3-venv" ;;
    run) wanted=$sandbox ;;
    netbox) wanted="postgresql redis-server iproute2 util-linux" ;;
    test) wanted="$sandbox chromium-headless-shell fonts-liberation iproute2" ;;
esac

if ! command -v apt-get >/dev/null; then
    echo "This is not a Debian machine. Make sure that it has the equivalents of: $wanted"
    exit 0
fi

missing=
for package in $wanted; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || {
        echo "Missing system packages, and there is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    }
    sudo=sudo
fi
echo "Installing system packages:$missing"
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
