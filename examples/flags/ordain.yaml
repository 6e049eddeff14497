name: flags
inventory: hosts.yml
