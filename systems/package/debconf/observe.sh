# shellcheck shell=sh
# debconf's own programs lock its database and may write to it, so the files are read.
cd /var/cache/debconf || exit
echo '== installed'
dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
for file in config passwords templates; do
  [ -e "$file.dat" ] || continue
  [ -r "$file.dat" ] || { printf '== unreadable\n%s\n' "$file" && continue; }
  # Other packages' passwords stay on the host.
  printf '%s\n' "$@" | LC_ALL=C FILE=$file awk '
    FILENAME == "-" { wanted[$0]; next }
    /^Name: / { is_wanted = $2 in wanted; if (is_wanted) print "== " ENVIRON["FILE"] " " $2 }
    is_wanted && /^(Value|Flags|Type|Default): /' - "$file.dat"
done
