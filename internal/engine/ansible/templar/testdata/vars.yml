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
