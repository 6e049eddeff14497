ordain_roles:
  balancer: {}
