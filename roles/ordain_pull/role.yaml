description: Has a host pull its bundle on a timer. The host needs systemd, and Node.js 20 or newer.

params:
  url:
    description: The folder of bundles, with a slash at its end; or this host's bundle. A URL or an absolute path.
    type: string
    pattern: ^(https?://|file://|/)
  interval:
    description: The time from the end of one run to the next.
    type: string
    pattern: ^[1-9]\d*(s|min|h|d)$
    default: 30min
  splay:
    description: Each run waits for a random time up to this, so that hosts do not all change at once.
    type: string
    pattern: ^\d+(s|min|h|d)$
    default: 5min
  delay:
    description: The time from starting the timer, or from a boot, to the first run.
    type: string
    pattern: ^[1-9]\d*(s|min|h|d)$
    default: 1min
  node:
    description: The Node.js program, by its name or its path.
    type: string
    pattern: ^[\w./+@-]+$
    default: node
  metrics:
    description: The file for the textfile collector of Prometheus.
    type: string
    pattern: ^/[\w./+@-]+\.prom$
    default: /var/lib/ordain-pull/ordain_pull.prom

state:
  tool:
    "{{ node }}": present # Pull mode needs Node.js 20 or newer on the host.

  archive:
    /opt/ordain: {source: "{{ ordain_program }}", requires: ["tool:{{ node }}"]}

  file:
    /usr/local/sbin/ordain-pull: {template: ordain-pull.j2, mode: "0755"}
    /etc/ordain/pull: {type: directory, owner: root, mode: "0755"}
    /etc/ordain/pull/trust.json: {template: trust.json.j2, owner: root, mode: "0600"}
    /etc/systemd/system/ordain-pull.service: {template: ordain-pull.service.j2, mode: "0644"}
    /etc/systemd/system/ordain-pull.timer: {template: ordain-pull.timer.j2, mode: "0644"}

  command:
    make the key for pull mode:
      requires: ["archive:/opt/ordain", "file:/etc/ordain/pull"]
      check: test -s /etc/ordain/pull/host.key && test -s /etc/ordain/pull/host.pub
      run: |
        version=$("$node" -p process.versions.node)
        if [ "${version%%.*}" -lt 20 ]; then
          echo "Pull mode needs Node.js 20 or newer on the host, and $node is $version." >&2
          exit 1
        fi
        "$node" /opt/ordain/dist/ordain.js keys host
      undo: |
        # A pull that is fetching would write its report afterwards. One that prunes this role must live to commit.
        [ "${RUNTIME_DIRECTORY:-}" = /run/ordain-pull ] || systemctl stop ordain-pull.service 2>/dev/null || true
        rm -f /etc/ordain/pull/host.key /etc/ordain/pull/host.pub "$metrics" /var/lib/ordain-pull/report.json
        rmdir /var/lib/ordain-pull 2>/dev/null || true
        systemctl reset-failed ordain-pull.service 2>/dev/null || true

  service:
    ordain-pull.timer:
      running: true
      enabled: true
      watch: ["file:/etc/systemd/system/ordain-pull.timer"]
      requires:
        - command:make the key for pull mode
        - file:/etc/ordain/pull/trust.json
        - file:/etc/systemd/system/ordain-pull.service
        - file:/usr/local/sbin/ordain-pull

checks:
  Ordain runs on this host's Node.js: /usr/local/sbin/ordain-pull --help >/dev/null
