"""The assembled service: the app, serving it, backups and the console."""
