# shellcheck shell=sh
# What Ordain did that the package manager does not record:
#   brought   the packages that it installed, dependencies included
#   held      the packages that it put on hold
#   made      "WHAT<TAB>PACKAGES": a path, user or group that came with those packages
RECORDS=${ORDAIN_STATE:-/nonexistent}/systems/package
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C LANGUAGE=

is_recorded() { grep -qsxF -- "$2" "$RECORDS/$1"; }

# The end of a trial's output.
print_records() {
  for record in brought held; do
    echo "== $record by Ordain"
    cat "$RECORDS/$record" 2>/dev/null || true
  done
}
