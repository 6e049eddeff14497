# shellcheck shell=sh disable=SC2154,SC2016,SC2034

# Prints what is to be placed ("want") and what the record is to say ("left"). A folder that was there is not the
# archive's, and keeps its owner and mode; but with `as_packed` it takes those of its entry, or else the declared ones.
choose() {
  enter .
  {
    tag_file O "$record/original"
    tag_file M "$record/manifest"
    survey <"$work/unpacked" | tag N
    tag_file E "$work/folders"
    tag_file W "$work/unpacked"
  } | packed=${as_packed-} declared=${owner:+u}${group:+g}${directory_mode:+d} listings '
    function given(letter, new, old) { return ($6 in entry) || index(ENVIRON["declared"], letter) ? new : old }
    $1 == "E" { entry[$2] }
    $1 == "O" { first[$6] = $2 }
    $1 == "M" { left[$6] = line() }
    $1 == "N" { now[$6] = line() }
    $1 != "W" { next }
    { kind = part(now[$6], 1) }
    $2 == "d" && kind == "d" && (!($6 in first) || first[$6] == "d") {
      if (ENVIRON["packed"] != "true") next
      split($4 ":" part(now[$6], 3), ids, ":")
      $3 = given("d", $3, part(now[$6], 2))
      $4 = given("u", ids[1], ids[3]) ":" given("g", ids[2], ids[4])
      if (!($6 in left) && same(now[$6], line())) next
    }
    $2 == "d" && kind == "l" && !alike(now[$6], left[$6]) { print "linked", $6; next }
    $2 != "d" && kind != "-" && matches($6, "preserved") && !alike(now[$6], left[$6]) {
      if ($6 in left) print "left", left[$6]
      next
    }
    { print "want", line() "\nleft", line() }'
}

# The archive is the file $1.
unpack() {
  fill_stage "$1"
  choose >"$work/chosen"
  linked=$(sed -n "s/^linked$tab\\.//p" "$work/chosen" | sed -n 1p)
  [ -z "$linked" ] || refuse_archive "$root$linked is a link, where the archive has a folder; exclude it, or unpack where it leads"
  sed -n "s/^want$tab//p" "$work/chosen" >"$saved/want"
  sed -n "s/^left$tab//p" "$work/chosen" >"$work/left"
  release_others "$work/unpacked"
  change_tree whole
  write_record "$work/left" "$unpacked"
  rm -f "$record/content" "$record/digest"
  digest_by sha256 <"$1" >"$record/digest"
}

unpack_url() {
  fetch_checked "$work/archive" "$@"
  unpack "$work/archive"
}

# A copy is judged, so that nobody can change the archive between its table of contents and its unpacking.
unpack_file() {
  if (locate "$from" follow && [ -f "./$name" ] && inspect "./$name" && mind_hard_links && cat "./$name" >"$work/archive"); then
    unpack "$work/archive"
  elif is_there "$from" || [ "${before_unpacked-}" != "$unpacked" ]; then
    refuse_archive 'it is not there, or it is not a file that can be read'
  fi
}

# The record keeps the role's archive, as the ledger may ask for the bytes that a content field once had.
unpack_source() {
  unpack "$content_file"
  cp "$content_file" "$record/content"
}
