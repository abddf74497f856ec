- command: pool out {{ inventory_hostname }}
  delegate_to: lb
- command: install-release {{ release }}
- uri: url=http://127.0.0.1:8080/
  register: health
  ignore_errors: true
- command: install-release {{ old }}
  when: health is failed
- command: pool in {{ inventory_hostname }}
  delegate_to: lb
- assert: {that: health is succeeded}
