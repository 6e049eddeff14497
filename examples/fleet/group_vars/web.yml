release: 1
ordain_roles:
  shop: {}
