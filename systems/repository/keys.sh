# shellcheck shell=sh disable=SC2154
# Keys are checked here, before they are in place and without gpg, which a host may lack.
BEGIN_KEY='-----BEGIN PGP PUBLIC KEY BLOCK-----'
END_KEY='-----END PGP PUBLIC KEY BLOCK-----'

is_armored() { grep -aqF -- '-----BEGIN PGP' "$1"; }
armor() { printf '%s\n\n' "$BEGIN_KEY" && base64 -w 64 <"$1" && printf '%s\n' "$END_KEY"; }

# Each block's base64, on a line. It fails at anything that two readers could take differently.
blocks_of() {
  tr -d '\r' <"$1" | awk -v first="$BEGIN_KEY" -v last="$END_KEY" '
    part == "" { if ($0 == first) part = "head"; else if (index($0, "-----BEGIN")) exit 1; next }
    part == "head" { if ($0 == "") part = "body"; else if (!/^[A-Za-z]+: / || index($0, "-----")) exit 1; next }
    $0 == last { print text; text = part = ""; next }
    part == "body" && /^=[A-Za-z0-9+\/]+$/ { part = "end"; next }
    part == "body" && /^[A-Za-z0-9+\/]*=*$/ { text = text $0; next }
    { exit 1 }
    END { if (part != "") exit 1 }'
}

# "HASH OFFSET LENGTH PREFIX" for each primary key among the packets in $1. Anything but public keys fails.
primary_keys() {
  od -An -v -tu1 "$1" | awk '
    function number(from, size,   value) { while (size-- > 0) value = value * 256 + byte[from++]; return value }
    function octal(value, size) { return size ? octal(int(value / 256), size - 1) sprintf("\\0%o", value % 256) : "" }
    { for (i = 1; i <= NF; i++) byte[count++] = $i }
    END {
      for (at = 0; at < count; at = start + size) {
        first = byte[at]; second = byte[at + 1]
        if (first < 128 || (first < 192 && first % 4 == 3) || (first >= 192 && second >= 224 && second < 255)) exit 1
        tag = first < 192 ? int(first / 4) % 16 : first % 64
        if (first < 192) { width = 2 ^ (first % 4); start = at + 1 + width; size = number(at + 1, width) }
        else if (second < 192) { start = at + 2; size = second }
        else if (second < 224) { start = at + 3; size = (second - 192) * 256 + byte[at + 2] + 192 }
        else { start = at + 6; size = number(at + 2, 4) }
        if (index(" 2 6 10 12 13 14 17 21 ", " " tag " ") == 0 || (at == 0 && tag != 6)) exit 1
        if (tag != 6) continue
        if (byte[start] == 4) print "sha1sum", start, size, "\\0231" octal(size, 2)
        else if (byte[start] == 6) print "sha256sum", start, size, "\\0233" octal(size, 4)
        else exit 1
      }
      exit at != count
    }'
}

# Those of the armored keys in $1, sorted and on one line; or nothing, if that is not all that it holds.
fingerprints_of() (
  packets=$ORDAIN_SAVED/packets found=''
  blocks=$(blocks_of "$1") || exit 0
  for block in $blocks; do
    echo "$block" | base64 -d >"$packets" 2>/dev/null && keys=$(primary_keys "$packets") || exit 0
    found="$found $(printf '%s\n' "$keys" | while read -r hash start size prefix; do
      { printf %b "$prefix" && tail -c "+$((start + 1))" "$packets" | head -c "$size"; } | "$hash" | tr -d ' -'
    done)"
  done
  # shellcheck disable=SC2086
  printf '%s\n' $found | tr a-f A-F | LC_ALL=C sort -u | paste -sd ' '
)

download_key() {
  if command -v curl >/dev/null; then
    printf 'url = "%s"\n' "$key_url" | curl --config - --fail --silent --show-error --location --globoff \
      --proto-redir =https,http --max-time 120 --max-filesize 4194304 --output "$1"
  else
    /usr/lib/apt/apt-helper -q -o APT::Sandbox::User=root download-file "$(echo "$key_url" | sed 's/^file:/copy:/')" "$1"
  fi || { echo "The key could not be downloaded from $key_url." && return 1; }
}

# Leaves the key to install at $1, unless the one in place will do.
obtain_key() {
  if [ -n "${key_file-}" ]; then
    cp "$key_file" "$1"
  elif [ -f "$key_path" ] && [ "$(fingerprints_of "$key_path")" = "$fingerprint" ]; then
    return 0
  elif [ -n "${salvage-}" ] && [ -f "$ORDAIN_STATE/$salvage/key" ]; then
    cp "$ORDAIN_STATE/$salvage/key" "$1"
  else
    download_key "$1"
  fi
  if ! is_armored "$1"; then
    armor "$1" >"$1.asc" && mv "$1.asc" "$1"
    [ -z "$(fingerprints_of "$1")" ] || accept_binary_key
  fi
  found=$(fingerprints_of "$1")
  [ -n "$found" ] || { echo "The key of $name is not an OpenPGP public key." && return 1; }
  [ "$found" = "${fingerprint:-$found}" ] ||
    { echo "The key of $name has the fingerprint $found, and not $fingerprint." && return 1; }
}
