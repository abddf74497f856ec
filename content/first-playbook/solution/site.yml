- name: A web server
  hosts: web
  become: true
  tasks:
    - name: nginx is installed
      ansible.builtin.apt:
        name: nginx-light
        state: present

    - name: The page is in place
      ansible.builtin.copy:
        src: index.html
        dest: /var/www/html/index.html
        mode: "0644"

    - name: The firewall lets http in
      ansible.posix.firewalld:
        service: http
        state: enabled
        immediate: true
        permanent: true

    - name: nginx runs, now and at boot
      ansible.builtin.service:
        name: nginx
        state: started
        enabled: true
