description: One web host of the shop, with its place on every balancer.
params:
  port: {type: integer, default: 8080}
rollout: {serial: 1}
state:
  package:
    nginx: present
  file:
    /etc/nginx/conf.d/shop.conf: {template: shop.conf.j2}
  service:
    nginx: {running: true, enabled: true, watch: ["file:/etc/nginx/*"], on_change: restart}
checks:
  the shop answers: {http: "http://localhost:{{ port }}/", contains: "release {{ release }}", within: 3s}
delegate:
  balancers:
    state:
      line:
        backend of {{ inventory_hostname }}:
          path: /etc/haproxy/haproxy.cfg
          line: "    server {{ inventory_hostname }} {{ address }}:{{ port }} check"
          match: '^\s*server {{ inventory_hostname }} '
    while_changing:
      command:
        drain {{ inventory_hostname }}:
          run: [/usr/local/sbin/backend, drain, "{{ inventory_hostname }}"]
          check: [/usr/local/sbin/backend, drained, "{{ inventory_hostname }}"]
          undo: [/usr/local/sbin/backend, resume, "{{ inventory_hostname }}"]
          timeout: 5m
