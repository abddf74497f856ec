# unpack lays out a release of the shop, and records it for Ansible's facts.
unpack() {
  mkdir -p /srv/shop /etc/ansible/facts.d
  echo "$(hostname) release $1" >/srv/shop/index.html
  echo "{\"release\": $1}" >/etc/ansible/facts.d/shop.fact
  if [ "$1" = @@broken@@ ]; then touch /srv/shop/broken; else rm -f /srv/shop/broken; fi
}
