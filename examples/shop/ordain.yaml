name: shop
inventory: hosts.ini
