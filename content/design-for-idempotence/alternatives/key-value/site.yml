- hosts: web
  become: yes
  tasks:
  - group: name=notes system=yes
  - user: name=notes group=notes system=yes home=/var/lib/notes create_home=no shell=/usr/sbin/nologin
  - file: path=/var/lib/notes state=directory owner=notes group=notes mode=750
  - file: path=/etc/notes state=directory mode=755
  - file: path=/etc/cron.d/notes-restart state=absent
  - template: src=notes.conf.j2 dest=/etc/notes/notes.conf mode=644
    register: settings
  - shell: head -c 24 /dev/urandom | base64 > /etc/notes/key creates=/etc/notes/key
  - file: path=/etc/notes/key owner=root group=notes mode=640
  - apt: name=notes={{ notes_version }} update_cache=yes allow_downgrade=yes
    register: package
  - service: name=notes enabled=yes state={{ 'restarted' if settings.changed or package.changed else 'started' }}
