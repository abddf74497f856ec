# One team's bucket: its variables, resources and output.
