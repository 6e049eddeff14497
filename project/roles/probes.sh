# shellcheck shell=sh disable=SC2016,SC2154,SC2015
# The ready-made checks. Each uses whichever client the host has.

has() { command -v "$1" >/dev/null; }

fail() {
  printf '%s\n' "$*"
  exit 1
}

# Connects to port $2 of $1, sends its input, and prints the answer. With no input it only connects.
converse() {
  if has bash; then
    bash -c 'exec 3<>"/dev/tcp/$1/$2" || exit; [ -z "$3" ] || { cat >&3 && cat <&3; }' bash "$@"
  elif has perl && perl -MIO::Socket::IP -e 1 2>/dev/null; then
    perl -MIO::Socket::IP -e '
      $peer = IO::Socket::IP->new(PeerHost => $ARGV[0], PeerPort => $ARGV[1]) or die "$@\n";
      exit unless $ARGV[2];
      print $peer <STDIN>;
      print while <$peer>' -- "$@"
  elif has nc; then
    # BusyBox may lack -z, and then has -e.
    if [ -n "$3" ]; then nc "$1" "$2"; elif nc -h 2>&1 | grep -q -e '-z'; then nc -z "$1" "$2"; else nc "$1" "$2" -e true; fi
  else
    return 127
  fi
}

# Sets $verdict to "open" or "closed", for port $2 of $1.
try_port() {
  status=0
  converse "$1" "$2" '' </dev/null 2>/dev/null || status=$?
  if [ "$status" = 127 ] && has curl; then
    # Whatever then comes of the request, it has connected if it knows its own port.
    case $1 in *:*) set -- "[$1]" "$2" ;; esac
    status=$(curl -qsg --noproxy '*' -m 2 -o /dev/null -w '%{local_port}' "http://$1:$2/" | grep -cv '^[1-9]') || true
  elif [ "$status" = 127 ]; then
    [ "$1" = localhost ] && [ -r /proc/net/tcp ] || fail 'To try a port, the host needs bash, perl, nc or curl.'
    status=$(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null |
      awk -v port="$(printf ':%04X' "$2")" '$4 == "0A" && $2 ~ port "$" { found = 1 } END { print found ? 0 : 1 }')
  fi
  if [ "$status" = 0 ]; then verdict=open; else verdict=closed; fi
}

# $3 is the verdict that passes.
check_port() {
  try_port "$1" "$2"
  [ "$verdict" = "$3" ] || fail "Port $2 of $1 is $verdict."
}

# Prints the server's answer, from its status line on. No redirection is followed, but by wget.
ask() {
  if has curl; then
    printf '%s\n' "$settings" | curl -q --config -
  elif [ "$secure" = no ] && { has bash || has perl || ! has wget; }; then
    printf %s "$request" | converse "$host" "$port" talk ||
      { [ $? != 127 ] || echo 'To ask over HTTP, the host needs curl, bash, perl, wget or nc.'; }
  elif [ "$secure" != no ] && has openssl; then
    case $host in *:*) peer=[$host] ;; *) peer=$host ;; esac
    case $secure:$host in
      any:*) set -- ;;
      *:*:* | *[0-9]) set -- -verify_return_error -verify_ip "$host" ;;
      *) set -- -verify_return_error -verify_hostname "$host" ;;
    esac
    printf %s "$request" | openssl s_client -quiet -verify_quiet -connect "$peer:$port" -servername "$host" "$@" 2>&1
  elif has wget; then
    [ "$plain" = yes ] || fail 'To send headers or a query, the host needs curl, or else openssl for https and bash or perl for http.'
    [ "$secure" != any ] || set -- --no-check-certificate
    no_proxy='*' http_proxy='' https_proxy='' wget -q -S -O - "$@" "$url" 2>&1 |
      awk '!body && !/^ / { body = 1; if (NR > 1) print "" } !body { sub(/^ +/, "") } { print }'
  else
    echo 'To ask over HTTPS, the host needs curl, openssl or wget.'
  fi
}

# $8 is an expression for the statuses that pass, and $9 a text that the body must hold.
check_http() {
  url=$1 host=$2 port=$3 secure=$4 plain=$5 settings=$6 request=$7
  ask 2>&1 | statuses=$8 text=$9 shown=${url%%\?*} LC_ALL=C awk '
    { sub(/\r$/, "") }
    !status && /^HTTP\/[0-9.]+ [2-5][0-9][0-9]/ { status = $2; next }
    !status { if (NR <= 5) said = said "\n" $0; next }
    !body { body = ($0 == ""); next }
    index($0, ENVIRON["text"]) { found = 1 }
    length(start) < 200 { start = start "\n" substr($0, 1, 200) }
    END {
      if (!status) print ENVIRON["shown"] " does not answer." said
      else if (status !~ ENVIRON["statuses"]) print ENVIRON["shown"] " answers with status " status "." start
      else if (ENVIRON["text"] != "" && !found) print ENVIRON["shown"] " answers without \"" ENVIRON["text"] "\"." start
      else exit 0
      exit 1
    }'
}
