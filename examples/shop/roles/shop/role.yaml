name: shop
params:
  port: {type: integer, default: 8080}
defaults:
  admins: [ada]
roles:
  base: {}
state:
  package:
    nginx: present
  user:
    "{{ item }}": {for_each: admins, groups: [www-data]}
  file:
    /srv/shop: {type: directory, owner: www-data, mode: "0750", on_revoke: keep}
    /srv/shop/index.html: {content: "Shop on {{ inventory_hostname }}\n", owner: www-data}
    /etc/motd: {content: "Shop on {{ inventory_hostname }}\n"}
    /etc/nginx/conf.d/shop.conf: {template: shop.conf.j2}
    /etc/nginx/sites-enabled/default: absent
  line:
    shop in hosts: {path: /etc/hosts, line: 127.0.0.1 shop, match: '\sshop$'}
  service:
    nginx: {running: true, enabled: true, watch: ["file:/etc/nginx/*"], on_change: reload}
  command:
    seed the catalogue:
      run: echo '["tea", "biscuits"]' > /srv/shop/catalogue.json
      check: test -s /srv/shop/catalogue.json
      undo: rm -f /srv/shop/catalogue.json
      requires: ["file:/srv/shop"]
checks:
  shop answers: {run: 'curl -fsS "localhost:$port/"', within: 10s}
