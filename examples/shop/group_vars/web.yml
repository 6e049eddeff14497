admins: [ada, grace]

ordain_roles:
  shop: {port: 8080}
