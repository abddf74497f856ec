- hosts: web
  become: true
  serial: 50%
  order: reverse_inventory
  vars:
    had: "{{ ansible_facts.ansible_local.shop.release }}"
    socket: socat stdio /run/haproxy/admin.sock
  pre_tasks:
    - meta: end_host
      when: had | string == release | string
    - shell: echo disable server shop/{{ inventory_hostname }} | {{ socket }}
      delegate_to: "{{ item }}"
      loop: "{{ groups.balancer }}"
  tasks:
    - block:
        - command: install-release {{ release }}
        - uri: {url: "http://{{ inventory_hostname }}:8080/", return_content: true}
          delegate_to: lb
          register: page
          failed_when: ("release " ~ release) not in page.content
      rescue:
        - command: install-release {{ had }}
        - fail:
      always:
        - shell: echo enable server shop/{{ inventory_hostname }} | {{ socket }}
          delegate_to: "{{ groups.balancer | first }}"
