# shellcheck shell=bash
# Turns a node of a base image into a prepared one. It runs as root, after apt.sh and dnf.sh, with
# labctl as its proxy. A line that starts with "labctl: " is shown as progress.
set -euo pipefail -f
role=$1 versions=$4 repository=/var/lib/labctl/offers
read -ra packages <<<"$2"
read -ra offers <<<"$3"

if dnf_program >/dev/null && [[ -n $(find /etc/yum.repos.d -name '*.repo' 2>/dev/null) ]]; then
  family=dnf
elif command -v apt-get >/dev/null; then
  family=apt
else
  echo "The image has neither apt nor dnf with a repository, so it cannot have packages." >&2
  exit 1
fi

"${family}_versions" | sed 's/^/before /' >"$versions"
read -ra needed <<<"$("${family}_needs" "$role")"
"${family}_install" "${needed[@]}" "${packages[@]}"

mkdir -p $repository
cd $repository
if ((${#offers[@]})); then echo "labctl: fetching ${offers[*]}"; fi
"${family}_offer" "${offers[@]}" >/tmp/offered
sed 's/^/offered /' /tmp/offered >>"$versions"
"${family}_versions" | sed 's/^/installed /' >>"$versions"
"${family}_cut_off" $repository

if [[ $role == server ]]; then
  # On a server, installing a package starts its service.
  rm -f /usr/sbin/policy-rc.d /var/lib/dbus/machine-id
  ssh-keygen -A
  systemctl enable sshd.service 2>/dev/null || systemctl enable ssh.service
  systemctl set-default multi-user.target
  # A node has no console or devices, and housekeeping by the clock would make a grade depend on the hour.
  for unit in console-getty.service getty.target getty-static.service systemd-modules-load.service systemd-remount-fs.service \
    systemd-firstboot.service systemd-pstore.service systemd-binfmt.service e2scrub_reap.service \
    {apt-daily,apt-daily-upgrade,dnf-makecache,dpkg-db-backup,e2scrub_all,fstrim,man-db,systemd-tmpfiles-clean}.timer; do
    ln -sf /dev/null "/etc/systemd/system/$unit"
  done
  # Every generator runs at each boot and reload, and these look only for disks and boot options.
  mkdir -p /etc/systemd/system-generators
  for generator in cryptsetup debug fstab gpt-auto hibernate-resume integritysetup run system-update veritysetup; do
    ln -sf /dev/null "/etc/systemd/system-generators/systemd-$generator-generator"
  done
  [[ ! -d /etc/default || -e /etc/default/locale || -L /etc/default/locale ]] || echo LANG=C.UTF-8 >/etc/default/locale
  mkdir -p /etc/systemd/journald.conf.d /var/log/journal
  printf '[Journal]\nSystemMaxUse=16M\nRuntimeMaxUse=8M\nSplitMode=none\nReadKMsg=no\nAudit=no\n' >/etc/systemd/journald.conf.d/labctl.conf
fi
echo "labctl: saving the image"
