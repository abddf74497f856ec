svc_limits: "{{ [svc_limits_base, svc_limits_extra | d({})] | combine(recursive=true) }}"
svc_limits_base: {cpu: 1, memory: 256}
