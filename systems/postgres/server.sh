# shellcheck shell=sh disable=SC2154,SC2016
# Talks to the host's own server over its socket, as the account `postgres`. SQL travels on standard input only.
unset PGHOST PGHOSTADDR PGPORT PGUSER PGDATABASE PGSERVICE PGOPTIONS PGCLUSTER
export PGCLIENTENCODING=UTF8 PGCONNECT_TIMEOUT=20 PGAPPNAME=ordain LC_ALL=C

as_postgres() {
  # Debian's psql takes the port from the configuration, which may have changed since the server started.
  port=''
  for socket in /var/run/postgresql/.s.PGSQL.*[0-9]; do
    [ ! -S "$socket" ] || port="$port ${socket##*.}"
  done
  case $port in ' '*' '*) ;; ?*) set -- env "PGPORT=${port# }" "$@" ;; esac
  case $(id -un) in
    postgres) "$@" ;;
    root)
      if command -v runuser >/dev/null; then
        runuser -u postgres -- "$@"
      else
        su -s /bin/sh -c 'exec "$0" "$@"' -- postgres "$@"
      fi
      ;;
    *) echo 'only root and postgres can ask PostgreSQL: run with -b' >&2 && return 1 ;;
  esac
}

run_sql() { as_postgres psql --no-psqlrc --no-password --quiet --no-align --tuples-only --set=ON_ERROR_STOP=1 --dbname=postgres; }

# Waits while the server is starting up or recovering. Fails if none answers.
await_server() {
  waited=0
  until as_postgres pg_isready --quiet; do
    [ $? = 1 ] && [ "$waited" -lt 120 ] || return 1
    waited=$((waited + 1))
    sleep 1
  done
}

ask() { printf '%s\n' "$query" | run_sql; }

observe_server() { ask || { [ $? = 2 ] && await_server && ask; }; }

# Status 3 is the server's refusal, after which nothing has changed: what has the name then is not this step's.
change_server() {
  await_server || true
  run_sql <"$statements" || {
    [ $? != 3 ] || : >"$ORDAIN_SAVED/refused"
    return 1
  }
}

# The server ran when the step began, and after a reboot it may not.
undo_change() {
  [ ! -e "$ORDAIN_SAVED/refused" ] || return 0
  await_server || {
    if [ -d /run/systemd/system ]; then systemctl restart postgresql; else service postgresql start; fi
    await_server
  } || true
  if [ -f "$ORDAIN_SAVED/statements" ]; then cat "$statements" "$ORDAIN_SAVED/statements"; else cat "$statements"; fi | run_sql
}
