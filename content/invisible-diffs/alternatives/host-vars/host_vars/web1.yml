agent_id: 1
