name: fleet
inventory: hosts.ini
always:
  two web hosts serve: {hosts: web, at_least: 2, where: .service.nginx.running}
