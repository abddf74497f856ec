- name: Update the shop
  hosts: web
  become: true
  serial: 1
  tasks:
    - name: Update this server
      when: ansible_local.shop.release != release
      block:
        - name: Take it out of the pool
          ansible.builtin.command: pool out {{ inventory_hostname }}
          delegate_to: lb

        - name: Install the release
          ansible.builtin.command: install-release {{ release }}

        - name: Test it
          ansible.builtin.uri:
            url: http://localhost:8080/

        - name: Put it back
          ansible.builtin.command: pool in {{ inventory_hostname }}
          delegate_to: lb
      rescue:
        - name: Install the release that it had
          ansible.builtin.command: install-release {{ ansible_local.shop.release }}

        - name: Put it back as it was
          ansible.builtin.command: pool in {{ inventory_hostname }}
          delegate_to: lb

        - name: Go no further
          ansible.builtin.fail:
            msg: Release {{ release }} does not work on {{ inventory_hostname }}, which was rolled back.
