n: 5
s: hello
nothing: null
l: [3, 1, 2]
d: {b: 1, a: 2}
day: 2024-03-05
moment: 2024-03-05 10:20:30
half: {good: 1, bad: "{{ nope }}"}
halves: [1, "{{ nope }}"]
broken: "{{ 1 / 0 }}"
indirect: "{{ nope }}"
own: {root: /srv, app: "{{ own.root }}/app", log: "{{ own.app }}/log"}
circle: "{{ circle }}"
unsafe: !unsafe "{{ n }}"
omitted: "{{ omit }}"
users:
  - {name: cy, uid: 1002, admin: true, team: ops, groups: [a, b]}
  - {name: al, uid: 1000, admin: false, team: dev, shell: zsh, groups: []}
  - {name: Bo, uid: 1001, admin: true, team: Dev, groups: [c]}
search: {files: ["{{ nope }}.yml", note], paths: [files]}
names: ["{{ nope }}.yml", files/note]
addresses: [192.0.2.10, 192.0.2.10/24, 192.0.2.0/24, 10.1.2.3/255.255.0.0, 10.0.0.1/32, 10.0.0.0/31, 10.0.0.255/24, 8.8.8.8, 127.0.0.1,
  224.0.0.1, "2001:db8::1", "2001:db8::1/64", "2001:db8::/64", "fe80::1/10", "::1", web1, "", 300.1.1.1, 10.0.0.1/33]
