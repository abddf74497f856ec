notes_version: "1.0"
notes_port: 8080
notes_title: Team notes
