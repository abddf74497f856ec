# The repository of the cases on dnf 4 and dnf 5.
build() {
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: sample\nLicense: MIT\nBuildArch: noarch\n%b\n%%description\nsample\n%%files\n' "$1" "$2" "${3:-}" >/tmp/spec
  rpmbuild --quiet -bb --define "_rpmdir ${4:-/repo}" /tmp/spec
}
build hello 1.0
build hello 1.1
build tool 1.0
build tool 2.0
build php-cli 1.0 'Requires: libphp'
build php-fpm 1.0
build libphp 1.0
build httpd 1.0 'Provides: webserver'
build rival 1.0 'Conflicts: httpd'
build broken 1.0 'Requires: missing'
build hidden 1.0
build member 1.0
build local 1.0 '' /files
build local 2.0 '' /files
cat >/tmp/comps.xml <<'END'
<comps><group><id>web</id><name>Web Tools</name><packagelist><packagereq type="mandatory">member</packagereq></packagelist></group></comps>
END
cat >/tmp/updateinfo.xml <<'END'
<updates><update from="lab" status="stable" type="security" version="1"><id>LAB-1</id><title>tool</title><pkglist><collection>
<package name="tool" version="2.0" release="1" epoch="0" arch="noarch"><filename>tool-2.0-1.noarch.rpm</filename></package>
</collection></pkglist></update></updates>
END
createrepo_c -q -g /tmp/comps.xml /repo
modifyrepo_c /tmp/updateinfo.xml /repo/repodata
mkdir -p /etc/yum.repos.d /etc/dnf/vars
printf '[lab]\nname=lab\nbaseurl=file:///repo\ngpgcheck=0\n' >/etc/yum.repos.d/lab.repo
printf '[main]\nexcludepkgs=hidden\n' >/etc/dnf/dnf.conf
echo 1 >/etc/dnf/vars/releasever
