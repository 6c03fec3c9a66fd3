#!/usr/bin/env bash
# Runs the README's first block in a clone of the last commit, in a new minimal Debian 12 root. It needs root.
#
#   fresh_root.sh [--keep] [COMMAND]   --keep leaves the root; a COMMAND runs there in place of the README's
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
keep=false
if [[ ${1:-} == "--keep" ]]; then
  keep=true
  shift
fi

# The mirror and the proxy are those of the host's apt.
# shellcheck disable=SC2016 # the field is apt's
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p)
[[ $mirror ]] || {
  echo "apt knows no mirror of Debian 12; run apt-get update" >&2
  exit 1
}
eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
export http_proxy=${http_proxy:-} https_proxy=${https_proxy:-}

# Not under /tmp, which is often small or forbids programs.
root=$(mktemp -d -p "${TMPDIR:-/var/tmp}" gcnsim-fresh-XXXXXX)
chmod 755 "$root"
trap 'if $keep; then echo "The root is kept in $root"; else rm -rf --one-file-system "$root"; fi' EXIT

# Whatever a command mounts or starts ends with it.
privately() { unshare --mount --propagation private --pid --fork --kill-child "$@"; }

privately debootstrap --variant=minbase bookworm "$root" "$mirror"
cp /etc/hosts "$root/etc/"
git clone --quiet --no-hardlinks "$checkout" "$root/root/gcnsim"
commands=${1:-$(awk '/^```/ && ++fences == 2 { exit } fences == 1 && !/^```/' "$root/root/gcnsim/README.md")}

# shellcheck disable=SC2016 # the inner shell expands these
privately sh -ec '
  mount -t proc proc "$0/proc"
  mount -t sysfs -o ro sysfs "$0/sys"
  mount --rbind /dev "$0/dev"
  exec chroot "$0" "$@"' "$root" \
  env -i -C /root/gcnsim HOME=/root PATH=/usr/sbin:/usr/bin http_proxy="$http_proxy" https_proxy="$https_proxy" \
  bash -exc "$commands" </dev/null
echo "ok: the commands ran in a fresh Debian 12"
