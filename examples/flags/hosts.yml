all:
  hosts:
    localhost:
      ansible_connection: local
      flags_api: http://127.0.0.1:8477
      ordain_roles: {launch: {}}
