- name: Run the notes board
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Account
      ansible.builtin.user:
        name: notes
        system: true
        home: /var/lib/notes
        create_home: false
        shell: /usr/sbin/nologin

    - name: Package
      ansible.builtin.apt:
        name: notes={{ notes_version }}
        update_cache: true
      notify: Restart notes

    - name: Data folder
      ansible.builtin.file:
        path: /var/lib/notes
        state: directory
        owner: notes
        group: notes
        mode: "0750"

    - name: Settings folder
      ansible.builtin.file:
        path: /etc/notes
        state: directory
        mode: "0755"

    - name: Settings
      ansible.builtin.template:
        src: notes.conf.j2
        dest: /etc/notes/notes.conf
        mode: "0644"
      notify: Restart notes

    - name: Key exists
      ansible.builtin.shell:
        cmd: umask 077 && echo Xq3vT9mK2pL7wR5nB8cD > /etc/notes/key
        creates: /etc/notes/key
      notify: Restart notes

    - name: Key is private
      ansible.builtin.file:
        path: /etc/notes/key
        owner: root
        group: notes
        mode: "0640"

    - name: No nightly restart
      ansible.builtin.file:
        path: /etc/cron.d/notes-restart
        state: absent

    - name: Service
      ansible.builtin.service:
        name: notes
        state: started
        enabled: true

  handlers:
    - name: Restart notes
      ansible.builtin.service:
        name: notes
        state: restarted
