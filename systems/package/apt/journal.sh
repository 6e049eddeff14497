# shellcheck shell=sh disable=SC2154
# $SAVED/old/NAME/ is a package that was there: package.deb, conffiles.tar, and its stanza of dpkg's status.
POLICY=/usr/sbin/policy-rc.d
POLICY_MARK='# Put here by Ordain for the time of one change to packages.'

# Scripts of packages break without UTF-8, and must ask nothing.
unattended() {
  LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive APT_LISTCHANGES_FRONTEND=none APT_LISTBUGS_FRONTEND=none \
    NEEDRESTART_SUSPEND=1 UCF_FORCE_CONFFOLD=1 "$@"
}

# apt trusts its cache while dpkg's status keeps its size and its second, which a quick change of version does.
# So the cache goes whenever the status changes behind apt's back.
drop_apt_cache() { rm -f /var/cache/apt/pkgcache.bin; }

# A service that was running may be restarted, as an upgrade needs. No other may start.
forbid_starts() {
  restore_policy
  # Undo goes on without it on a full disk, where `set -e` does not apply: so a torn file must not take its place.
  cat >"$POLICY.ordain-new" <<END || return
#!/bin/sh
$POLICY_MARK
for word in "\$@"; do
  case \$word in --*) continue ;; esac
  [ -n "\${service-}" ] || { service=\$word && continue; }
  case \$word in *start* | *reload*)
    grep -qxF -e "\$service" -e "\$service.service" <<'ACTIVE' || exit 101
$(cat "$SAVED/active")
ACTIVE
  esac
done
[ ! -x "$POLICY.ordain" ] || exec "$POLICY.ordain" "\$@"
END
  chmod 755 "$POLICY.ordain-new" && sync "$POLICY.ordain-new" || return
  if [ -e "$POLICY" ] || [ -L "$POLICY" ]; then mv "$POLICY" "$POLICY.ordain" || return; fi
  mv "$POLICY.ordain-new" "$POLICY"
}

restore_policy() {
  rm -f "$POLICY.ordain-new"
  if grep -qsxF "$POLICY_MARK" "$POLICY"; then rm "$POLICY"; fi
  if [ -e "$POLICY.ordain" ] || [ -L "$POLICY.ordain" ]; then mv "$POLICY.ordain" "$POLICY"; fi
}

# "NAME STATE VERSION SELECTION", with NAME as apt writes it.
list_packages() {
  dpkg-query -W -f '${Package}:${Architecture} ${db:Status-Status} ${Version} ${db:Status-Want}\n' |
    sed -E "s/:(all|$(dpkg --print-architecture)) / /; s/ triggers-[a-z]+ / installed /; / not-installed /d"
}

# The field number $2 of the package $1 in such a list.
field_in() { awk -v name="$1" -v field="$2" '$1 == name { print $field }' "${3:--}"; }

# Marks each package of the list $2 with apt-mark's verb $1.
mark() {
  # shellcheck disable=SC2086
  [ -z "$2" ] || apt-mark -qq "$1" $2 >/dev/null
}

# A repacked package has the edited conffiles, which dpkg would now take for pristine and replace at the next
# upgrade. So the old digests go back, and so does the whole entry of a package that had only its configuration left.
# The arguments are the saved stanzas.
restore_digests() {
  awk -v RS= -v ORS='\n\n' '
    function field(text, name,   start) {
      start = index("\n" text, "\n" name ":")
      if (!start) return ""
      text = substr(text, start) "\nX"
      match(text, /\n[^ ]/)
      return substr(text, 1, RSTART)
    }
    { key = field($0, "Package") field($0, "Architecture") }
    FILENAME ~ /stanza$/ { saved[key] = $0; next }
    !(key in saved) { print; next }
    field(saved[key], "Status") ~ /config-files/ { next }
    {
      now = field($0, "Conffiles")
      cut = index($0, now == "" ? "\nDescription:" : "\n" now)
      print substr($0, 1, cut) field(saved[key], "Conffiles") substr($0, cut + 1 + length(now))
    }
    END { for (key in saved) if (field(saved[key], "Status") ~ /config-files/) print saved[key] }
  ' "$@" /var/lib/dpkg/status >/var/lib/dpkg/status-new
  sync /var/lib/dpkg/status-new
  mv /var/lib/dpkg/status-new /var/lib/dpkg/status
  drop_apt_cache
}
