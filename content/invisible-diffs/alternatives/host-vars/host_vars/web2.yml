agent_id: 2
