# shellcheck shell=sh
# The set-up that the tests and the demo share. Sourced in the project's root.

has() { command -v "$1" >/dev/null; }
say() { printf '==> %s\n' "$*"; }

check_node() {
  has node && has npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' && return
  echo 'Ordain needs Node 20 or newer, with npm.' >&2
  exit 1
}

# npm writes its own copy of the lock when an install is complete.
install_packages() {
  if [ -f node_modules/.package-lock.json ] &&
    [ -z "$(find package-lock.json -newer node_modules/.package-lock.json)" ]; then return; fi
  say 'Installing npm packages'
  npm ci --include=dev --ignore-scripts --no-audit --no-fund
}
